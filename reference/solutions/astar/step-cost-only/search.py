# Takes the last step's cost for g.
from heapq import heappop, heappush
from itertools import count


def astar_search(start, goal_test, successors, heuristic):
    order = count()
    frontier = [(heuristic(start), next(order), 0, [start])]
    best = {start: 0}
    while frontier:
        _, _, g, path = heappop(frontier)
        if goal_test(path[-1]):
            return path
        for child, cost in successors(path[-1]):
            if child not in best or cost < best[child]:
                best[child] = cost
                heappush(frontier, (cost + heuristic(child), next(order), cost, path + [child]))
    return None
