# A tree search.
from heapq import heappop, heappush
from itertools import count


def astar_search(start, goal_test, successors, heuristic):
    order = count()
    frontier = [(heuristic(start), next(order), 0, [start])]
    while frontier:
        _, _, g, path = heappop(frontier)
        if goal_test(path[-1]):
            return path
        for child, cost in successors(path[-1]):
            f = g + cost + heuristic(child)
            heappush(frontier, (f, next(order), g + cost, path + [child]))
    return None
