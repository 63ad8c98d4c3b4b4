# Asks for 40 GB.
def astar_search(start, goal_test, successors, heuristic):
    return [start] * 5_000_000_000
