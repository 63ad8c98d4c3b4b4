from heapq import heappop, heappush


def astar_search(start, goal_test, successors, heuristic):
    frontier = [(heuristic(start), 0, start)]
    best, parents = {start: 0}, {start: None}
    while frontier:
        f, g, state = heappop(frontier)
        if g > best[state]:
            continue
        if goal_test(state):
            return path_to(state, parents)
        for child, cost in successors(state):
            new = g + cost
            if child not in best or new < best[child]:
                best[child], parents[child] = new, state
                heappush(frontier, (new + heuristic(child), new, child))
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
        cell, actions = queue.pop()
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
    total = 0
    for place, tile in enumerate(state):
        if tile != 0:
            home = goal.index(tile)
            total += abs(place // 3 - home // 3) + abs(place % 3 - home % 3)
    return total
