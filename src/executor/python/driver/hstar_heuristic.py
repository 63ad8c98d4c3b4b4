"""Calls a heuristic on batches of states."""

from __future__ import annotations

import mmap
from struct import iter_unpack

from hstar_channel import Channel, split_frames
from hstar_errors import UsageError
from hstar_submission import inspect_parameters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

GRID_PARAMETER_NAMES = ("grid", "maze", "map")


def decode_states(request: dict[str, Any], data: bytes) -> Iterable[Any]:
    """Decodes the states in `data` to the format that `request` specifies."""
    state_format = request["state_format"]
    if state_format == "cell":
        return iter_unpack("<ii", data)
    if state_format == "tour":
        targets = [(1 << bit, tuple(cell)) for bit, cell in enumerate(request["targets"])]
        return (
            ((row, column), tuple([cell for bit, cell in targets if remaining & bit]))
            for row, column, remaining in iter_unpack("<iiQ", data)
        )
    if state_format in ("name", "number"):
        return map(int if state_format == "number" else bytes.decode, split_frames(data))
    if state_format == "pickle":
        return map(request["loads"], split_frames(data))
    side = request["side"]
    boards = iter_unpack(f"{side * side}B", data)
    if state_format == "list":
        return map(list, boards)
    if state_format == "string":
        return (("" if side <= 3 else ",").join(map(str, board)) for board in boards)
    if state_format == "rows":
        return (
            [list(board[offset : offset + side]) for offset in range(0, side * side, side)]
            for board in boards
        )
    return boards


def count_arguments(function: Any) -> tuple[int, str | None]:
    """Returns how many of `state`, `goal` and `grid` to pass to `function`, and the keyword for
    `grid` if that parameter is keyword-only."""
    names, keywords, required_count, _ = inspect_parameters(function)
    if required_count > 3 or names[:1] == ("self",):
        message = f"it takes ({', '.join(names)}), but a heuristic takes (state, goal)"
        raise UsageError(message, "interface")
    keyword = next((name for name in keywords if name in GRID_PARAMETER_NAMES), None)
    if keyword or required_count == 3 or (len(names) > 2 and names[2] in GRID_PARAMETER_NAMES):
        return 3, keyword
    return 1 if len(names) == 1 else 2, None


class HeuristicEvaluator:
    def __init__(self, channel: Channel, shared_file: str) -> None:
        self.channel = channel
        with open(shared_file, "r+b") as file:
            self.values = memoryview(mmap.mmap(file.fileno(), 0)).cast("d")
        self.decode: Callable[[bytes], Iterable[Any]] = iter
        self.function: Callable[[Any, Any], Any] = max
        self.goal: Any = None

    def bind_function(
        self, function: Any, problem: Any, request: dict[str, Any], data: bytes
    ) -> bytes:
        """Binds `function` to the goals in `data`. Returns its argument count as one byte."""
        if problem:
            from hstar_states import StatePickler

            request["loads"] = StatePickler(problem).loads
        if not callable(function) or isinstance(function, type):
            raise UsageError(f"`{request['name']}` is not a function", "interface")
        argument_count, keyword = count_arguments(function)
        grid = request["grid"]
        goals = list(decode_states(request, data)) if data else [None]
        if problem and data:
            # The function may read `goal` from its problem, so apply the value of `--goal` there.
            for owner in (problem, getattr(function, "__self__", None)):
                if not callable(getattr(owner, "goal", max)):
                    owner.goal = goals[0]  # type: ignore[union-attr]

        def call_heuristic(state: Any, goal: Any) -> Any:
            if keyword:
                return function(state, goal, **{keyword: grid})
            return function(*(state, goal, grid)[:argument_count])

        def minimize_over_goals(state: Any, _: Any) -> Any:
            values = [call_heuristic(state, goal) for goal in goals]
            # `min` can drop a NaN, and raises an exception on a value that is not a number.
            invalid_values = [
                value for value in values if not hasattr(value, "__float__") or value != value
            ]
            return invalid_values[0] if invalid_values else min(values)

        self.decode = lambda states: decode_states(request, states)
        self.goal = goals[0]
        if len(goals) > 1:
            self.function = minimize_over_goals
        else:
            self.function = function if argument_count == 2 else call_heuristic
        return bytes([argument_count])

    def evaluate_states(self, data: bytes) -> bytes:
        """Writes the heuristic value of each state in `data` to the shared memory."""
        channel = self.channel
        function = self.function
        goal = self.goal
        values = self.values
        for channel.call_index, state in enumerate(self.decode(data)):
            value = function(state, goal)
            try:
                values[channel.call_index] = value
            except (TypeError, ValueError, OverflowError):
                raise UsageError(
                    f"it returned {repr(value)[:200]}, which is not a number",
                    "returned-none" if value is None else "invalid-result",
                ) from None
        return b""
