from heapq import heappop, heappush
from itertools import count

from core import Node, Problem


def astar_search(problem, h=None):
    h, order, closed = h or problem.h, count(), set()
    frontier = [(0, next(order), Node(problem.initial))]
    while frontier:
        node = heappop(frontier)[2]
        if problem.goal_test(node.state):
            return node
        if node.state not in closed:
            closed.add(node.state)
            for child in node.expand(problem):
                heappush(frontier, (child.path_cost + h(child), next(order), child))
    return None


class EightPuzzle(Problem):
    def actions(self, state):
        row, col = divmod(state.index(0), 3)
        steps = [(-3, row > 0), (3, row < 2), (-1, col > 0), (1, col < 2)]
        return [step for step, allowed in steps if allowed]

    def result(self, state, action):
        tiles, blank = list(state), state.index(0)
        tiles[blank], tiles[blank + action] = tiles[blank + action], 0
        return tuple(tiles)

    def h(self, node):
        return sum(tile not in (0, expected) for tile, expected in zip(node.state, self.goal))
