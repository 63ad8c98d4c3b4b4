import inspect
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=None)
def count_arguments(problem_class: Any) -> int:
    parameters = inspect.signature(problem_class).parameters.values()
    count = sum(parameter.kind <= parameter.POSITIONAL_OR_KEYWORD for parameter in parameters)
    return (
        max(count, 2)
        if any(parameter.kind == parameter.VAR_POSITIONAL for parameter in parameters)
        else count
    )


def adapter(problem_class: Any, state: Any, grid: Any = None) -> Any:
    """Returns the moves of `state`, from a problem that has it as both its start and its goal."""
    argument_count = count_arguments(problem_class)
    problem = problem_class(*[state, state, grid][: min(argument_count, 3 if grid else 2)])

    def generate_moves() -> Any:
        actions = problem.actions(state)
        assert actions is not None, "actions returns None"
        for action in actions:
            child = problem.result(state, action)
            cost = problem.path_cost(100, state, action, child)
            assert cost is not None, "path_cost returns None"
            yield child, cost - 100

    moves = list(generate_moves())
    assert moves == list(generate_moves()), "the problem returns different moves on a second call"
    if argument_count > 1:
        assert problem.goal_test(state), "goal_test is false on the problem's goal"
        non_goals = [child for child, _ in moves]
        if grid is None and isinstance(state, tuple) and 0 in state:
            # Add the boards in which three tiles are rotated and the blank does not move.
            indices = [index for index, tile in enumerate(state) if tile]
            for a, b, c in zip(indices, indices[1:], indices[2:]):
                tiles = list(state)
                tiles[a], tiles[b], tiles[c] = state[b], state[c], state[a]
                non_goals.append(tuple(tiles))
        false_goals = [
            candidate
            for candidate in non_goals
            if candidate != state and problem.goal_test(candidate)
        ][:1]
        assert not false_goals, f"goal_test is true on {false_goals[0]}, and the goal is {state}"
    return moves
