from typing import Any


def adapter(search: Any, start: Any, goal_test: Any, successors: Any, heuristic: Any = None) -> Any:
    """Builds a Pacman search problem, and converts the returned actions to a path of states."""
    action_names: Any = {}
    edges: Any = {}
    costs: Any = {}

    def generate_successors(state: Any) -> Any:
        for child, cost in successors(state):
            action = action_names.setdefault((state, child, cost), f"a{len(action_names)}")
            edges[action], costs[action] = (state, child), cost
            yield child, action, cost

    def sum_costs(actions: Any) -> Any:
        try:
            return sum(map(costs.__getitem__, actions))
        except (KeyError, TypeError):
            raise ValueError(f"{actions!r:.200} is not a list of actions") from None

    base = getattr(search, "__globals__", {}).get("SearchProblem")

    class Problem:
        # For `isinstance(problem, SearchProblem)`.
        __class__: Any = base if isinstance(base, type) else object
        _expanded = 0
        getStartState = staticmethod(lambda: start)
        isGoalState = staticmethod(goal_test)
        getSuccessors = expand = staticmethod(lambda state: list(generate_successors(state)))
        getActions = staticmethod(
            lambda state: [action for _, action, _ in generate_successors(state)]
        )
        getNextState = staticmethod(lambda state, action: edges[action][1])
        getActionCost = staticmethod(lambda state, action, child: costs[action])
        getCostOfActions = getCostOfActionSequence = staticmethod(sum_costs)

        def __getattr__(self, name: str) -> Any:
            raise AttributeError(f"the grader's problem has no attribute {name!r}")

    heuristic_arguments = [lambda state, problem=None: heuristic(state)] if heuristic else []
    actions = search(Problem(), *heuristic_arguments)
    if not actions:
        return [start] if actions is not None and goal_test(start) else None
    actions = list(actions) if hasattr(actions, "__iter__") else [actions]
    if all(isinstance(action, str) and action in edges for action in actions):
        for direction in (1, -1):
            pairs = [edges[action] for action in actions[::direction]]
            if all(first[1] == second[0] for first, second in zip(pairs, pairs[1:])):
                return [pairs[0][0], *(child for _, child in pairs)][::direction]
    return {"not a valid sequence of actions": actions}
