"""Two typical student heuristics. As a script, calls the one named in argv on 181,440 boards."""

import itertools
import sys

Board = tuple[int, ...]


def compute_manhattan(state: Board, goal: Board) -> int:
    total = 0
    for cell, tile in enumerate(state):
        if tile:
            goal_cell = goal.index(tile)
            total += abs(cell // 3 - goal_cell // 3) + abs(cell % 3 - goal_cell % 3)
    return total


def count_misplaced(state: Board, goal: Board) -> int:
    return sum(tile != 0 and tile != goal_tile for tile, goal_tile in zip(state, goal))


def main() -> None:
    function = globals()[sys.argv[1]]
    goal = (1, 2, 3, 4, 5, 6, 7, 8, 0)
    for state in itertools.islice(itertools.permutations(range(9)), 0, None, 2):
        function(state, goal)


if __name__ == "__main__":
    main()
