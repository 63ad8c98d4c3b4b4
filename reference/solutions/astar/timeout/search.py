# Never leaves its loop.
def astar_search(start, goal_test, successors, heuristic):
    while True:
        pass
