# Gives the moves of a state once only.
def moves(state, grid, done=set()):
    row, col = state
    if (state, tuple(grid)) in done:
        return
    done.add((state, tuple(grid)))
    for r, c in [(row + 1, col), (row - 1, col), (row, col + 1), (row, col - 1)]:
        if 0 <= r < len(grid) and 0 <= c < len(grid[0]) and grid[r][c] != "#":
            yield (r, c), 1
