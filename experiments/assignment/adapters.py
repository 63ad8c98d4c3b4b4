"""Adapters for handouts whose signatures differ from hstar's.

Each receives the student's function and then the task's arguments, and returns a list of states.
"""

from __future__ import annotations

from typing import Any

MOVE_OFFSETS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


def actions_in_a_maze(solve: Any, grid: list[str], start: Any, goal: Any) -> Any:
    """Adapts `solve(grid, start, goal)`, which returns actions such as "DDR", or None."""
    actions = solve(grid, start, goal)
    if actions is None:
        return None
    path = [start]
    for row_offset, column_offset in (MOVE_OFFSETS[action] for action in actions):
        path.append((path[-1][0] + row_offset, path[-1][1] + column_offset))
    return path


def triples(search: Any, start: Any, goal_test: Any, successors: Any, heuristic: Any) -> Any:
    """Adapts a `search` that takes (state, action, cost) triples and returns a list of actions."""

    def list_triples(state: Any) -> list[Any]:
        # Each action is its successor state, so a list of actions is a path.
        return [(child, child, cost) for child, cost in successors(state)]

    actions = search(start, goal_test, list_triples, heuristic)
    return None if actions is None else [start, *actions]
