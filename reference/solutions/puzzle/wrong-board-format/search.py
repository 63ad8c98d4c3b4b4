# Expects a string.
def puzzle_h(state, goal):
    total = 0
    for index, tile in enumerate(state):
        if tile != "0":
            goal_index = goal.index(tile)
            total += abs(index // 3 - goal_index // 3) + abs(index % 3 - goal_index % 3)
    return total
