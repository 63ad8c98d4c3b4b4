# A queue makes it breadth-first.
def search(start, goal_test, successors):
    stack, seen = [[start]], set()
    while stack:
        path = stack.pop(0)
        if goal_test(path[-1]):
            return path
        if path[-1] not in seen:
            seen.add(path[-1])
            stack.extend(path + [child] for child, _ in successors(path[-1]))
    return None
