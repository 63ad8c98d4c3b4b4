# Counts misplaced tiles only.
def puzzle_h(state, goal):
    return sum(tile not in (0, expected) for tile, expected in zip(state, goal))
