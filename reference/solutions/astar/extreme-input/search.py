# Takes a large number for infinity.
from heapq import heappop, heappush
from itertools import count


def astar_search(start, goal_test, successors, heuristic):
    order = count()
    frontier = [(heuristic(start), next(order), 0, start)]
    best, parents = {start: 0}, {start: None}
    while frontier:
        f, _, g, state = heappop(frontier)
        if g > best[state]:
            continue
        if goal_test(state):
            return path_to(state, parents)
        for child, cost in successors(state):
            new = g + cost
            if new < best.get(child, 10**9):
                best[child], parents[child] = new, state
                heappush(frontier, (new + heuristic(child), next(order), new, child))
    return None


def path_to(state, parents):
    path = []
    while state is not None:
        path.append(state)
        state = parents[state]
    return path[::-1]
