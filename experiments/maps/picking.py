"""An inadmissible heuristic for tours."""

Cell = tuple[int, int]


def nearest_next(state: tuple[Cell, tuple[Cell, ...]], goal: None) -> int:
    """Returns the length of the greedy nearest-target tour from `state`, ignoring walls."""
    (row, column), remaining = state[0], list(state[1])
    length = 0
    while remaining:
        step, (row, column) = min((abs(row - r) + abs(column - c), (r, c)) for r, c in remaining)
        remaining.remove((row, column))
        length += step
    return length
