from heapq import heappop, heappush
from itertools import count


def search(start, goal_test, successors, heuristic, goal, predecessors, backward_heuristic):
    order, steps, h = count(), [successors, predecessors], [heuristic, backward_heuristic]
    frontiers = [[(0, next(order), 0, end)] for end in (start, goal)]
    routes = [{end: (0, [end])} for end in (start, goal)]
    least, path = (0, [start]) if start == goal else (float("inf"), None)
    side = 1
    while all(frontiers) and max(frontier[0][0] for frontier in frontiers) < least:
        side = 1 - side
        _, _, g, state = heappop(frontiers[side])
        own, other = routes[side], routes[1 - side]
        if g > own[state][0]:
            continue
        for child, cost in steps[side](state):
            if child not in own or g + cost < own[child][0]:
                own[child] = (g + cost, own[state][1] + [child])
                heappush(frontiers[side], (g + cost + h[side](child), next(order), g + cost, child))
                if child in other and g + cost + other[child][0] < least:
                    least = g + cost + other[child][0]
                    path = routes[0][child][1] + routes[1][child][1][-2::-1]
    return path
