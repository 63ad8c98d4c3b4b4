import inspect
import sys
from functools import lru_cache
from typing import Any

problems: Any = {}


class Node:
    parent = action = None
    path_cost = depth = 0

    def __init__(self, state: Any) -> None:
        self.state = state

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.state == other.state

    def __hash__(self) -> int:
        return hash(self.state)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the grader's Node has no attribute {name!r}")


@lru_cache(maxsize=None)
def inspect_heuristic(h: Any) -> Any:
    """Returns the class that has h as a method, or None, and the argument count of it or of h."""
    values = (
        value
        for module in list(sys.modules.values())
        for value in list(getattr(module, "__dict__", {}).values())
    )
    classes = (value for value in values if issubclass(type(value), type))
    owner = next(
        (
            candidate
            for candidate in classes
            if any(h is member for member in vars(candidate).values())
        ),
        None,
    )
    parameters = inspect.signature(owner or h).parameters.values()
    positional = [
        parameter for parameter in parameters if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
    ]
    if owner is None:
        return None, sum(parameter.default is parameter.empty for parameter in positional)
    is_variadic = any(parameter.kind == parameter.VAR_POSITIONAL for parameter in parameters)
    return owner, 2 if is_variadic else len(positional)


def adapter(h: Any, state: Any, goal: Any, grid: Any = None) -> Any:
    """Calls h(node), or the method h(self, node) of a problem with this goal."""
    owner, argument_count = inspect_heuristic(h)
    if owner is None:
        return h(Node(state), goal) if argument_count > 1 else h(Node(state))
    if problems.get(id(goal), [None])[0] is not goal or goal is None:
        arguments = [state, goal, grid][: min(argument_count, 3 if grid else 2)]
        problems[id(goal)] = goal, owner(*arguments)
    return h(problems[id(goal)][1], Node(state))
