"""Explores a problem that is defined by a start state, a goal test and a successor function."""

from __future__ import annotations

import ast
import contextlib
import heapq
import json
import time
from collections.abc import Callable, Hashable
from typing import Any

from hstar_channel import Channel, load_object
from hstar_errors import UsageError, format_exception
from hstar_states import StatePickler, format_state, identity_classes, list_objects, make_state_key

# The limit on the size of the pickled states and the edges, so that they fit in a reply.
MAX_REPLY_BYTES = 100 << 20
EDGE_BYTES = 16


def get_member(problem: Any, *names: str) -> Any:
    """Returns the first of the attributes `names` that `problem` has."""
    for name in names:
        if hasattr(problem, name):
            return getattr(problem, name)
    raise UsageError(
        f"the problem has no `{names[0]}`; it must define `start`, `successors(state)`, "
        "and `goal` or `goal_test(state)`"
    )


def resolve_value(value: Any) -> Any:
    return value() if callable(value) else value


class Problem:
    """The user's problem. The start and the goals in the request override its own."""

    def __init__(self, request: dict[str, Any]) -> None:
        problem = resolve_value(load_object(request["file"], request["name"]))
        self.start = resolve_value(get_member(problem, "start", "initial"))
        self.successors = get_member(problem, "successors")
        self.is_goal: Callable[[Any], Any]
        self.goals = [self.parse_state(text) for text in request["goals"]]
        if request["start"] is not None:
            self.start = self.parse_state(request["start"])
        has_goal_test = not self.goals and (
            hasattr(problem, "goal_test") or hasattr(problem, "is_goal")
        )
        if not self.goals and (hasattr(problem, "goal") or not has_goal_test):
            self.goals = [resolve_value(get_member(problem, "goal"))]
        if request["goals"] and hasattr(problem, "goal"):
            problem.goal = self.goals[0]
        self.pickler = StatePickler(load_object(request["file"], None))
        identity_classes.update(
            self.find_shared_classes(self.pickler.module_objects + list_objects(problem))
        )
        goal_keys = set(map(make_state_key, self.goals))
        self.is_goal = (
            get_member(problem, "goal_test", "is_goal")
            if has_goal_test
            else lambda state: make_state_key(state) in goal_keys
        )

    def find_shared_classes(self, module_objects: list[Any]) -> list[type]:
        """Returns the classes of the start's successors that are among `module_objects`."""
        shared_ids = set(map(id, module_objects)) - {
            id(item) for item in list_objects(self.start)[:1]
        }
        if not shared_ids:
            return []
        # The exploration will raise any exception again, and report it.
        with contextlib.suppress(Exception):
            successor_objects = [
                item for pair in self.successors(self.start) for item in list_objects(pair[0])[:1]
            ]
            return [type(item) for item in successor_objects if id(item) in shared_ids]
        return []

    def parse_state(self, text: str) -> Any:
        try:
            return text if isinstance(self.start, str) else ast.literal_eval(text)
        except (ValueError, SyntaxError):
            raise UsageError(
                f"`{text}` is not a Python literal like the start state, {format_state(self.start)}"
            ) from None


def parse_successor(state: Any, successor: Any) -> tuple[Any, float]:
    """Returns the next state and the cost in `successor`, or raises `UsageError`."""
    if (
        isinstance(successor, (tuple, list))
        and len(successor) == 2
        and hasattr(successor[1], "__float__")
    ):
        # A cell without a cost is also a pair of numbers.
        if not (isinstance(state, (tuple, list)) and isinstance(successor[0], int)):
            return successor[0], float(successor[1])
    raise UsageError(
        f"the successors of {format_state(state)} must be pairs (next_state, cost), "
        f"but one is {successor!r:.200}"
    )


def explore_problem(channel: Channel, request: dict[str, Any]) -> bytes:
    """Expands states in uniform-cost order, so that the result has an optimal path to each."""
    problem = Problem(request)
    deadline = time.process_time() + request["timeout"]
    ids: dict[Hashable, int] = {}
    # Store copies, because the user's code may modify a state after it has yielded it.
    pickles: list[bytes] = []
    # States that are compared by identity cannot be copied.
    originals: list[Any] = []
    names: list[str] = []
    reply_bytes = 0

    def intern_state(state: Any) -> int:
        nonlocal reply_bytes
        state_id = ids.setdefault(make_state_key(state), len(pickles))
        if state_id == len(pickles):
            pickles.append(problem.pickler.dumps(state))
            originals.append(state if identity_classes else None)
            names.append(format_state(state)[:200])
            reply_bytes += len(pickles[-1]) + len(names[-1])
        return state_id

    frontier = [(0.0, intern_state(problem.start))]
    expanded: dict[int, list[tuple[int, float]]] = {}
    goals = []
    while (
        frontier
        and len(expanded) < request["max_states"]
        and reply_bytes < MAX_REPLY_BYTES
        and time.process_time() < deadline
    ):
        g, current_id = heapq.heappop(frontier)
        if current_id in expanded:
            continue
        channel.call_index += 1
        state = (
            originals[current_id]
            if identity_classes
            else problem.pickler.loads(pickles[current_id])
        )
        edges = []
        try:
            if problem.is_goal(state):
                goals.append(current_id)
            for successor in problem.successors(state) or ():
                next_state, cost = parse_successor(state, successor)
                if not 0 <= cost < float("inf"):
                    raise UsageError(
                        f"the edge from {names[current_id]} "
                        f"to {format_state(next_state)} costs {cost}"
                    )
                edges.append((intern_state(next_state), cost))
        except (UsageError, MemoryError):
            raise
        except Exception as error:
            raise UsageError(
                f"the problem raised an exception on the state {names[current_id]}:\n"
                f"{format_exception(error)}"
            ) from None
        expanded[current_id] = edges
        reply_bytes += EDGE_BYTES * len(edges)
        for next_id, cost in edges:
            if next_id not in expanded:
                heapq.heappush(frontier, (g + cost, next_id))
    channel.call_index += 1
    reply = {
        "names": names,
        "pickles": [pickle.hex() for pickle in pickles],
        "expanded": list(expanded.items()),
        "goals": goals,
        "goal_pickles": [problem.pickler.dumps(goal).hex() for goal in problem.goals],
        "timed_out": time.process_time() >= deadline,
    }
    return json.dumps(reply, separators=(",", ":")).encode()
