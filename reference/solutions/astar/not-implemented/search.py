# The stub of the handout.
def astar_search(start, goal_test, successors, heuristic):
    raise NotImplementedError
