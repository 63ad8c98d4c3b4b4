def search(start, goal_test, successors, heuristic):
    beyond = [heuristic(start)]
    while beyond:
        bound, beyond = min(beyond), []
        stack = [(0, [start])]
        while stack:
            g, path = stack.pop()
            f = g + heuristic(path[-1])
            if f > bound:
                beyond.append(f)
            elif goal_test(path[-1]):
                return path
            else:
                for child, cost in successors(path[-1]):
                    if child not in path:
                        stack.append((g + cost, path + [child]))
    return None
