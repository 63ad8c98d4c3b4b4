from heapq import heappop, heappush
from itertools import count


def astar_search(start, goal_test, successors, heuristic):
    order = count()
    frontier = [(heuristic(start), next(order), 0, [start])]
    closed = set()
    while frontier:
        _, _, g, path = heappop(frontier)
        state = path[-1]
        if goal_test(state):
            return path
        if state in closed:
            continue
        closed.add(state)
        for child, cost in successors(state):
            f = g + cost + heuristic(child)
            heappush(frontier, (f, next(order), g + cost, path + [child]))
    return None


def puzzle_h(state, goal):
    return sum(tile != expected for tile, expected in zip(state, goal))
