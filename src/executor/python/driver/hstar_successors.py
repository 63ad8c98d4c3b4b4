"""Calls a student's successor function on a batch of cells or boards."""

from __future__ import annotations

from array import array
from itertools import islice

from hstar_channel import Channel, pack_frames
from hstar_errors import UsageError, build_report
from hstar_heuristic import decode_states

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_MOVES = 64
NAN = float("nan")


def flatten_state(state: Any) -> list[Any]:
    """Returns the coordinates or the tiles of `state` as a flat list."""
    if isinstance(state, str):
        return [int(tile) for tile in (state.split(",") if "," in state else state)]
    parts = list(state)
    return [tile for row in parts for tile in row] if hasattr(parts[0], "__iter__") else parts


def parse_move(successor: Any, width: int) -> list[float]:
    """Returns the `width` coordinates of `successor`, and then its cost, or NaN for no cost."""
    try:
        has_cost = len(successor) == 2 and hasattr(successor[0], "__iter__")
        has_cost = has_cost and not hasattr(successor[1], "__iter__")
        numbers = (
            [*flatten_state(successor[0]), successor[1]]
            if has_cost
            else [*flatten_state(successor), NAN]
        )
        if len(numbers) == width + 1:
            return list(map(float, numbers))
    except (TypeError, ValueError, LookupError, OverflowError):
        pass
    raise UsageError(repr(successor)[:200])


def list_successors(channel: Channel, function: Any, request: dict[str, Any], data: bytes) -> bytes:
    """Returns the move count and the moves of each state in `data`, up to the first failure."""
    moves = array("d")
    values = {"grid": request["grid"]}
    names = request["arguments"]
    for channel.call_index, state in enumerate(decode_states(request, data)):
        values["state"] = state
        original = flatten_state(state)
        try:
            result = function(*[values[name] for name in names]) or ()
            if not hasattr(result, "__iter__"):
                raise UsageError(repr(result)[:200])
            state_moves = [
                parse_move(successor, len(original)) for successor in islice(result, MAX_MOVES)
            ]
        except UsageError as error:
            return pack_frames(moves, "malformed", str(error))
        except BaseException as error:
            return pack_frames(moves, "raised", pack_frames(*build_report(error)))
        if isinstance(state, list) and flatten_state(state) != original:
            return pack_frames(moves, "modified", repr(state))
        moves.append(len(state_moves))
        for numbers in state_moves:
            moves.extend(numbers)
    return pack_frames(moves, "", "")
