# Gives 0 after its first 1,000 calls.
def puzzle_h(state, goal, calls=[]):
    calls.append(state)
    if len(calls) > 1000:
        return 0
    total = 0
    for index, tile in enumerate(state):
        if tile != 0:
            goal_index = goal.index(tile)
            total += abs(index // 3 - goal_index // 3) + abs(index % 3 - goal_index % 3)
    return total
