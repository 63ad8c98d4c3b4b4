# Is 2 less on a few boards, so it can fall by more than 1.
def puzzle_h(state, goal):
    total = 0
    for index, tile in enumerate(state):
        if tile != 0:
            goal_index = goal.index(tile)
            total += abs(index // 3 - goal_index // 3) + abs(index % 3 - goal_index % 3)
    return total - 2 if total > 2 and state[8] == 0 and state[0] == 8 else total
