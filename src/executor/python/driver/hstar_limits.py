"""Stops non-terminating code by counting lines, which is deterministic, unlike a timeout.

Counting lines makes Python ten times slower, so it starts only when a timer finds that the code has
not expanded a state for a full interval. Only the line count decides the result.
"""

from __future__ import annotations

import signal
import sys

from hstar_channel import Channel
from hstar_errors import (
    WORKING_DIRECTORY,
    find_stack_source,
    format_stack,
    list_frames,
    list_owners,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any, NoReturn

TIMER_INTERVAL = 0.01
# The number of times that the code may catch `LimitExceeded` before its process is ended.
MAX_CATCH_COUNT = 20
# The number of additional lines that are traced to find the first line of a loop.
LOOP_SAMPLE_LINES = 2000
# In Python 3.11, `while True: pass` is one instruction, which produces no line event.
JUMP_TO_ITSELF = b"\x8c\x01" if sys.version_info[:2] == (3, 11) else None


class LimitExceeded(BaseException):
    """Unwinds the student's code."""


def rank_frame(frame: FrameType) -> tuple[bool, int, int]:
    """Returns a sort key that prefers the student's files, then outer frames, then early lines."""
    depth = 0
    outer = frame.f_back
    while outer and depth < 50:
        depth = depth + 1
        outer = outer.f_back
    return not frame.f_code.co_filename.startswith(WORKING_DIRECTORY), depth, frame.f_lineno


class LimitMonitor:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        # `remaining` counts down lines, and timer intervals once a limit is exceeded.
        self.max_lines = self.remaining = self.last_call_index = self.catch_count = 0
        self.is_counting = self.is_enabled = self.detects_deadlock = False
        self.exceeded_limit = self.stack = self.source = ""
        self.loop_head = (True, 0, 0)
        self.exit_process: Callable[[], None] = lambda: None

    def enable(self, max_lines: int, exit_process: Callable[[], None]) -> None:
        """Allows `max_lines` between expansions. `exit_process` replies and exits, and is called if
        the code cannot be unwound."""
        self.max_lines = max_lines
        self.exit_process = exit_process
        self.last_call_index = -1
        self.catch_count = 0
        self.exceeded_limit = ""
        self.is_counting = False
        self.is_enabled = True
        if "threading" in sys.modules and not self.detects_deadlock:
            self.install_deadlock_detector(sys.modules["threading"])
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGPROF, self.handle_timer)
            signal.setitimer(signal.ITIMER_PROF, TIMER_INTERVAL, TIMER_INTERVAL)

    def disable(self) -> None:
        self.is_enabled = False
        sys.settrace(None)
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_PROF, 0)

    def stop_search(self, exceeded_limit: str) -> NoReturn:
        """Records `exceeded_limit` and the stack, and raises `LimitExceeded`."""
        if not self.exceeded_limit:
            frames = list_frames(sys._getframe())
            self.stack = format_stack(frames[-1])
            # Attribute a loop to the owner of its file, and any other limit to the student.
            is_student_fault = exceeded_limit != "lines" and "student" in list_owners(frames)
            self.source = "student" if is_student_fault else find_stack_source(frames)
            # Set these last and together, because the timer can then send the report at any time.
            self.exceeded_limit, self.remaining = exceeded_limit, 0
        self.catch_count += 1
        if self.catch_count > MAX_CATCH_COUNT:
            self.exit_process()
        raise LimitExceeded

    def handle_timer(self, _signal: int, frame: FrameType | None) -> None:
        if not self.is_enabled:
            return
        if self.exceeded_limit:
            # Unwinding a deep recursion takes several intervals, and must not be interrupted.
            self.remaining -= 1
            if self.remaining < -50:
                self.exit_process()
        elif self.channel.call_index != self.last_call_index:
            self.last_call_index = self.channel.call_index
        elif not self.is_counting:
            self.is_counting = True
            self.remaining = self.max_lines
            sys.settrace(self.count_line)
            while frame:
                frame.f_trace = self.count_line
                frame = frame.f_back
        elif frame and frame.f_code.co_code[frame.f_lasti :][:2] == JUMP_TO_ITSELF:
            self.stop_search("lines")

    def count_line(self, frame: FrameType, event: str, _value: Any) -> Any:
        if (
            self.channel.call_index != self.last_call_index
            or self.exceeded_limit
            or not self.is_enabled
        ):
            self.is_counting = False
            sys.settrace(None)
            return None
        self.remaining -= 1
        if self.remaining == -1:
            self.loop_head = (True, sys.maxsize, 0)
        elif self.remaining < 0 and event == "line":
            # The count ends at an arbitrary line, but the reported line must be deterministic.
            rank = rank_frame(frame)
            if self.remaining < -2 * LOOP_SAMPLE_LINES or (
                self.remaining < -LOOP_SAMPLE_LINES and rank <= self.loop_head
            ):
                self.stop_search("lines")
            self.loop_head = min(self.loop_head, rank)
        return self.count_line

    def install_deadlock_detector(self, threading: Any) -> None:
        """Detects a wait with no other thread, as in `get()` on an empty `PriorityQueue`."""
        wait = threading.Condition.wait
        self.detects_deadlock = True

        def wait_or_stop(condition: Any, timeout: float | None = None) -> Any:
            if self.is_enabled and timeout is None and threading.active_count() == 1:
                self.stop_search("deadlock")
            return wait(condition, timeout)

        threading.Condition.wait = wait_or_stop
