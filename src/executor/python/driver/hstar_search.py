"""Calls a student's search function on a serialized problem, and logs its expansions."""

from __future__ import annotations

import os
import sys
from array import array
from itertools import islice
from struct import iter_unpack

from hstar_channel import Channel, pack_frames, seed_generators, split_frames
from hstar_errors import WORKING_DIRECTORY, build_report
from hstar_limits import LimitMonitor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from hstar_errors import Report

UNKNOWN_STATE = 0xFFFFFFFF
BACKWARD_FLAG = 0x80000000


class State:
    """A state that can be hashed and compared for equality, and has no order."""

    __slots__ = ("name",)
    # The number of operations on states, which distinguishes a hash table from a linear search.
    operation_count = 0

    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: object) -> bool:
        State.operation_count += 1
        return isinstance(other, State) and self.name == other.name

    def __hash__(self) -> int:
        State.operation_count += 1
        return hash(self.name)

    def __repr__(self) -> str:
        State.operation_count += 20
        return f"State({self.name!r})"


def count_student_line(frame: FrameType, _event: str, _value: Any) -> Any:
    """A trace function that adds each line of the student's code to the operation count."""
    State.operation_count += 1
    return count_student_line if frame.f_code.co_filename.startswith(WORKING_DIRECTORY) else None


class SuccessorList(list):  # type: ignore[type-arg]
    """A list that also supports `next`, for code that expects a generator."""

    def __next__(self) -> Any:
        if not self:
            raise StopIteration
        return self.pop(0)


class Problem:
    def __init__(self, request: dict[str, Any], data: bytes, monitor: LimitMonitor) -> None:
        names, *frames = split_frames(data)
        self.arrays = [memoryview(frame[1:]).cast(chr(frame[0])) for frame in frames]  # type: ignore[call-overload]
        self.states: list[Any]
        # As in a real problem, each successor is a new object, so identity comparison fails.
        self.copy_state: Callable[[Any], Any] = lambda state: state
        if request["state_type"] == "integers":
            self.states = memoryview(names).cast("i").tolist()
        elif request["state_type"] == "tuples":
            self.states = list(iter_unpack(f"{request['width']}i", names))
            self.copy_state = lambda state: (*state,)
        else:
            self.states = names.decode().split("\0")
        if request["state_type"] == "objects":
            self.states = [State(str(name)) for name in self.states]
            self.copy_state = lambda state: State(state.name)
        self.ids = {state: state_id for state_id, state in enumerate(self.states)}
        self.request = request
        self.monitor = monitor
        self.expansion_log = array("I")
        self.start_goal_test_count = 0
        # From an adapter's path: the cost that the search reports, and its first wrong action.
        self.reported_cost = self.wrong_action_index = ""

    def find_state_id(self, state: Any) -> int:
        """Returns the ID of `state`, or `UNKNOWN_STATE` if it is not a state of the problem."""
        try:
            return self.ids.get(state, UNKNOWN_STATE)
        except TypeError:
            # Accept a cell that was converted to a list.
            is_cell = type(state) is list and all(type(part) is int for part in state)
            return self.ids.get(tuple(state), UNKNOWN_STATE) if is_cell else UNKNOWN_STATE

    def create_callbacks(self, arrays: list[Any], direction_flag: int) -> tuple[Any, Any]:
        """Returns the successor function and the heuristic for one search direction."""
        offsets, targets, costs, heuristic_values = arrays
        ids = self.ids
        states = self.states
        copy_state = self.copy_state
        expansion_log = self.expansion_log
        monitor = self.monitor
        channel = monitor.channel
        max_expansions = self.request["max_expansions"]

        def successors(state: Any) -> SuccessorList:
            state_id = self.find_state_id(state)
            if state_id == UNKNOWN_STATE:
                raise ValueError(f"{state!r:.200} is not a state, so it has no successors")
            if len(expansion_log) >= max_expansions:
                monitor.stop_search("expansions")
            channel.call_index += 1
            expansion_log.append(state_id | direction_flag)
            edges = range(offsets[state_id], offsets[state_id + 1])
            return SuccessorList(
                [(copy_state(states[targets[edge]]), costs[edge]) for edge in edges]
            )

        def heuristic(state: Any) -> Any:
            try:
                return heuristic_values[ids[state]]
            except (KeyError, TypeError):
                raise ValueError(
                    f"{state!r:.200} is not a state, so it has no heuristic value"
                ) from None

        return successors, heuristic

    def build_arguments(self) -> list[Any]:
        request = self.request
        goals = set(self.request["goals"])

        def goal_test(state: Any) -> bool:
            state_id = self.find_state_id(state)
            self.start_goal_test_count += state_id == request["start"]
            return state_id in goals

        values = {"goal_test": goal_test, "weight": request["weight"], "grid": request["grid"]}
        values["start"] = self.copy_state(self.states[request["start"]])
        values["goal"] = self.copy_state(self.states[request["goals"][0]])
        values["successors"], values["heuristic"] = self.create_callbacks(self.arrays[:4], 0)
        if self.arrays[4:]:
            backward = self.create_callbacks(self.arrays[4:], BACKWARD_FLAG)
            values["predecessors"], values["backward_heuristic"] = backward
        return [values[name] for name in request["arguments"]]

    def parse_result(self, result: Any) -> tuple[str, list[int], str]:
        """Returns the outcome name of `result`, the state IDs in it, and its `repr`."""
        if result is None:
            return "none", [], ""
        if isinstance(result, (str, bytes, dict, set)) or not hasattr(result, "__iter__"):
            return "invalid" if result else "empty", [], repr(result)
        self.reported_cost = str(getattr(result, "reported_cost", ""))
        self.wrong_action_index = str(getattr(result, "wrong_action_index", ""))
        items = list(islice(result, 20 * len(self.states) + 1000))
        path = [self.find_state_id(item) for item in items]
        if UNKNOWN_STATE not in path:
            return "path" if path else "empty", path, "" if path else "[]"
        # Look for a nested path, as in `(path, cost)`.
        for item in items[:4]:
            parts = item if isinstance(item, (list, tuple)) else []
            nested_path = [self.find_state_id(part) for part in parts]
            if nested_path and UNKNOWN_STATE not in nested_path:
                return "wrapped", nested_path, repr(result)
        return "invalid", [], repr(items[:12])


class SearchRunner:
    def __init__(self, channel: Channel) -> None:
        self.monitor = LimitMonitor(channel)

    def run_search(self, function: Any, request: dict[str, Any], data: bytes) -> bytes:
        monitor = self.monitor
        problem = Problem(request, data, monitor)

        def build_reply(
            outcome: str, path: list[int], text: str, report: Report | None = None
        ) -> bytes:
            if monitor.exceeded_limit:
                outcome = monitor.exceeded_limit
                path = []
                report = (monitor.source, "timeout", "", monitor.stack)
            details = [problem.start_goal_test_count, State.operation_count]
            details += [problem.reported_cost, problem.wrong_action_index]  # type: ignore[list-item]
            return pack_frames(
                outcome,
                pack_frames(*report) if report else text[:6000],
                " ".join(map(str, details)),
                array("I", path),
                problem.expansion_log,
            )

        def exit_process() -> None:
            monitor.channel.send_reply(b"l" + build_reply("", [], ""))
            os._exit(1)

        arguments = problem.build_arguments()
        seed_generators()
        State.operation_count = 0
        try:
            try:
                monitor.enable(request["max_lines"], exit_process)
                if request["counts_lines"]:
                    sys.settrace(count_student_line)
                parsed_result = problem.parse_result(function(*arguments))
            finally:
                monitor.disable()
        except BaseException as error:
            return build_reply(
                "raised", [], "", None if monitor.exceeded_limit else build_report(error)
            )
        return build_reply(*parsed_result)
