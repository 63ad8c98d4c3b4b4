"""Runs an edition's problem classes, and compares them with hstar's model of the game."""

from __future__ import annotations

import ast
import sys
from collections import deque
from importlib import import_module
from types import ModuleType
from typing import Any, FrozenSet, Tuple

from edition_source import UnsupportedError, parse_file

Cell = Tuple[int, int]
# Pacman's position, and the remaining targets.
ModelState = Tuple[Cell, FrozenSet[Cell]]

MOVES = {"North": (0, 1), "South": (0, -1), "East": (1, 0), "West": (-1, 0)}
# The maximum number of states in one traversal of one layout.
MAX_STATES = 400
# The exceptions of an unimplemented method. The course's `raiseNotDefined` exits.
STUB_ERRORS = (NotImplementedError, SystemExit)


def create_game(rows: list[str]) -> Any:
    game = import_module("pacman").GameState()
    game.initialize(import_module("layout").Layout(rows), 0)
    return game


def find_cells(rows: list[str], symbol: str) -> set[Cell]:
    """Returns the cells of `rows` that hold `symbol`, as (x, y) from the bottom left."""
    return {
        (x, y) for y, row in enumerate(rows[::-1]) for x, char in enumerate(row) if char == symbol
    }


def load_starter() -> ModuleType:
    """Runs `search.py` and `searchAgents.py` without their demo code, and returns the second."""
    for name in ("search", "searchAgents"):
        module = sys.modules[name] = ModuleType(name)
        for node in parse_file(f"{name}.py").body:
            if not isinstance(node, (ast.Expr, ast.If, ast.For, ast.While)):
                try:
                    exec(compile(ast.Module([node], []), f"{name}.py", "exec"), vars(module))
                except Exception:
                    # A solution may import a missing module. Only its dependent classes fail.
                    continue
    return module


def list_successors(problem: Any, state: Any) -> list[Any]:
    has_expand = "expand" in vars(type(problem)) or not hasattr(problem, "getSuccessors")
    return list((problem.expand if has_expand else problem.getSuccessors)(state) or [])


def check_successor_format(class_name: str, successors: list[Any]) -> None:
    for successor in successors:
        is_triple = isinstance(successor, (tuple, list)) and len(successor) == 3
        if not (is_triple and isinstance(successor[1], str)):
            raise UnsupportedError(
                f"`{class_name}` has the successor {successor!r:.80}, not (state, action, cost)"
            )


def is_implemented(problem_class: Any, rows: list[str]) -> bool:
    """Returns False if `problem_class` is a stub for students to complete."""
    try:
        problem = problem_class(create_game(rows))
        start = problem.getStartState()
        if start is None or problem.isGoalState(start) is None:
            return False
        return bool(list_successors(problem, start))
    except STUB_ERRORS:
        return False


def compare_state(problem: Any, state: Any, model: ModelState, walls: set[Cell]) -> list[Any]:
    """Raises if `state` of `problem` differs from `model`. Returns their paired successors."""
    (x, y), remaining = model
    prefix = f"at {(x, y)} with {len(remaining)} targets remaining, `{type(problem).__name__}`"
    if bool(problem.isGoalState(state)) != (not remaining):
        raise UnsupportedError(f"{prefix} has a goal test other than visiting every target")
    if not remaining:
        return []
    moves = {action: (x + dx, y + dy) for action, (dx, dy) in MOVES.items()}
    moves = {action: cell for action, cell in moves.items() if cell not in walls}
    successors = list_successors(problem, state)
    check_successor_format(type(problem).__name__, successors)
    actions = sorted(action for _, action, _ in successors)
    if actions != sorted(moves):
        raise UnsupportedError(f"{prefix} has the actions {actions}, not {sorted(moves)}")
    for _, action, cost in successors:
        if cost != 1:
            raise UnsupportedError(f"{prefix} gives {action} the cost {cost}, not 1")
    return [
        (child, (moves[action], remaining - {moves[action]})) for child, action, _ in successors
    ]


def compare_with_model(problem_class: Any, rows: list[str], targets: set[Cell]) -> None:
    """Raises if `problem_class` is not the problem of visiting `targets` with moves of cost 1."""
    walls = find_cells(rows, "%")
    (start,) = find_cells(rows, "P")
    # One traversal reaches every cell, one the states near the start, and one the goals.
    for is_keyed_by_cell, is_depth_first in ((True, False), (False, False), (False, True)):
        problem = problem_class(create_game(rows))
        frontier = deque([(problem.getStartState(), (start, frozenset(targets - {start})))])
        visited: set[Any] = set()
        while frontier and (is_keyed_by_cell or len(visited) < MAX_STATES):
            state, model = frontier.pop() if is_depth_first else frontier.popleft()
            key = model[0] if is_keyed_by_cell else model
            if key not in visited:
                visited.add(key)
                frontier.extend(compare_state(problem, state, model, walls))
