# Keeps its table in a default argument.
from heapq import heappop, heappush
from itertools import count


def astar_search(start, goal_test, successors, heuristic, best={}):
    order = count()
    frontier = [(heuristic(start), next(order), 0, start)]
    best[start], parents = 0, {start: None}
    while frontier:
        f, _, g, state = heappop(frontier)
        if g > best[state]:
            continue
        if goal_test(state):
            return path_to(state, parents)
        for child, cost in successors(state):
            new = g + cost
            if child not in best or new < best[child]:
                best[child], parents[child] = new, state
                heappush(frontier, (new + heuristic(child), next(order), new, child))
    return None


def path_to(state, parents):
    path = []
    while state is not None:
        path.append(state)
        state = parents[state]
    return path[::-1]
