from heapq import heappop, heappush
from itertools import count


def astar_search(start, goal_test, successors, heuristic):
    order = count()
    frontier = [(heuristic(start), next(order), 0, start)]
    best, parents = {start: 0}, {start: None}
    closed = set()
    while frontier:
        f, _, g, state = heappop(frontier)
        if g > best[state]:
            continue
        if goal_test(state):
            return path_to(state, parents)
        closed.add(state)
        for child, cost in successors(state):
            new = g + cost
            if child not in closed and (child not in best or new < best[child]):
                best[child], parents[child] = new, state
                heappush(frontier, (new + heuristic(child), next(order), new, child))
    return None


def path_to(state, parents):
    path = []
    while state is not None:
        path.append(state)
        state = parents[state]
    return path[::-1]


def moves(state, grid):
    row, col = state
    for r, c in [(row + 1, col), (row - 1, col), (row, col + 1), (row, col - 1)]:
        if 0 <= r < len(grid) and 0 <= c < len(grid[0]) and grid[r][c] != "#":
            yield (r, c), 1


def solve_maze(grid, start, goal):
    queue, seen = [(start, "")], {start}
    while queue:
        cell, actions = queue.pop(0)
        if cell == goal:
            return actions
        for action, (down, right) in zip("UDLR", [(-1, 0), (1, 0), (0, -1), (0, 1)]):
            r, c = cell[0] + down, cell[1] + right
            inside = 0 <= r < len(grid) and 0 <= c < len(grid[0])
            if inside and grid[r][c] != "#" and (r, c) not in seen:
                seen.add((r, c))
                queue.append(((r, c), actions + action))
    return None


def puzzle_h(state, goal):
    return sum(tile not in (0, wanted) for tile, wanted in zip(state, goal))
