import inspect
from typing import Any


class Action:
    def __init__(self, state: Any, child: Any, cost: float) -> None:
        self.state, self.child, self.cost = state, child, cost


class Path(list):  # type: ignore[type-arg]
    """A list of states, with the final `path_cost` and the index of the first wrong `action`."""

    reported_cost: Any
    wrong_action_index: int


def check_action(action: Any) -> Any:
    if not isinstance(action, Action):
        raise ValueError(f"{action!r:.200} is not one of the problem's actions")
    return action


def build_path(node: Any) -> Path:
    nodes = []
    while node is not None:
        nodes.append(node)
        node = node.parent
    nodes.reverse()
    path = Path(node.state for node in nodes)
    cost: Any = getattr(nodes[-1], "path_cost", "absent")
    if cost is None or hasattr(cost, "__float__"):
        path.reported_cost = float("nan" if cost is None else cost)
    for index in reversed(range(1, len(nodes))):
        edge = path[index - 1], path[index]
        action = getattr(nodes[index], "action", Action(*edge, 0))
        if not isinstance(action, Action) or (action.state, action.child) != edge:
            path.wrong_action_index = index
    return path


def adapter(
    search: Any, start: Any, goal_test: Any, successors: Any, h: Any = None, weight: Any = None
) -> Any:
    """Builds a problem as aima-python does, and converts the returned node to a path."""

    base = getattr(search, "__globals__", {}).get("Problem")

    class Problem:
        # For `isinstance(problem, Problem)`.
        __class__: Any = base if isinstance(base, type) else object

        def __getattr__(self, name: str) -> Any:
            raise AttributeError(f"the grader's problem has no attribute {name!r}")

    class Goal(Problem):
        """Compares equal to every goal state, because there may be several."""

        def __eq__(self, state: object) -> bool:
            return bool(goal_test(state))

        def __hash__(self) -> int:
            raise TypeError("the grader's `problem.goal` can only be compared with a state")

        def __getitem__(self, _index: int) -> Any:
            return hash(self)

    problem: Any = Problem()
    problem.initial, problem.goal = start, Goal()
    problem.actions = lambda state: [Action(state, *edge) for edge in successors(state)]
    problem.result = lambda state, action: check_action(action).child
    problem.path_cost = lambda path_cost, state, action, child: (
        path_cost + check_action(action).cost
    )
    problem.goal_test = problem.is_goal = goal_test
    problem.h = lambda node: h(getattr(node, "state", node)) if h else 0
    parameters = inspect.signature(search).parameters.values()
    parameter_count = sum(
        parameter.kind <= parameter.POSITIONAL_OR_KEYWORD for parameter in parameters
    )
    if any(parameter.kind == parameter.VAR_POSITIONAL for parameter in parameters):
        parameter_count = 3
    node = search(
        problem, *[problem.h, weight][: min(parameter_count - 1, bool(h) + (weight is not None))]
    )
    if not hasattr(node, "state"):
        return node if node is None else {"not a Node": node}
    return build_path(node)
