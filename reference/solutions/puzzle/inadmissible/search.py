# Counts the blank.
def puzzle_h(state, goal):
    total = 0
    for place, tile in enumerate(state):
        if tile >= 0:
            home = goal.index(tile)
            total += abs(place // 3 - home // 3) + abs(place % 3 - home % 3)
    return total
