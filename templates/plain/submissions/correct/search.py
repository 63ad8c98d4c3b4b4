from heapq import heappop, heappush
from itertools import count


def astar_search(start, goal_test, successors, heuristic):
    order = count()
    frontier = [(heuristic(start), next(order), 0, [start])]
    best = {start: 0}
    while frontier:
        _, _, g, path = heappop(frontier)
        state = path[-1]
        if g > best[state]:
            continue
        if goal_test(state):
            return path
        for child, cost in successors(state):
            if child not in best or g + cost < best[child]:
                best[child] = g + cost
                f = g + cost + heuristic(child)
                heappush(frontier, (f, next(order), g + cost, path + [child]))
    return None


def puzzle_h(state, goal):
    total = 0
    for index, tile in enumerate(state):
        if tile != 0:
            goal_index = goal.index(tile)
            total += abs(index // 3 - goal_index // 3) + abs(index % 3 - goal_index % 3)
    return total
