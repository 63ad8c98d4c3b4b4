"""Serves hstar's requests by running the user's code. `protocol.rs` describes the messages."""

from __future__ import annotations

import _thread
import os
import sys

from hstar_channel import Channel, load_object, pack_frames, unload_modules
from hstar_errors import build_report
from hstar_heuristic import HeuristicEvaluator
from hstar_submission import PythonSubmission

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_IDLE_THREADS = 16


class Server:
    """Has one method for each request. Modules that few requests need are imported lazily."""

    def __init__(self) -> None:
        self.call_timeout = float(sys.argv[1])
        self.channel = Channel(self.call_timeout)
        self.evaluator = HeuristicEvaluator(
            self.channel, os.path.join(os.path.dirname(__file__), "values")
        )
        self.submission: Any = None
        self.search_runner: Any = None
        self.pacman_session: Any = None
        self.function: Any = None

    def prepare_grading(self, request: dict[str, Any], data: bytes) -> bytes:
        """Prepares to run a student's code. No error in this step is the student's."""
        from hstar_search import SearchRunner

        self.submission = PythonSubmission(self.channel, self.call_timeout)
        self.search_runner = SearchRunner(self.channel)
        return b""

    def describe_function(self, request: dict[str, Any], data: bytes) -> bytes:
        reply, self.function = self.submission.describe_function(request)
        return reply  # type: ignore[no-any-return]

    def run_search(self, request: dict[str, Any], data: bytes) -> bytes:
        return self.search_runner.run_search(self.function, request, data)  # type: ignore[no-any-return]

    def list_successors(self, request: dict[str, Any], data: bytes) -> bytes:
        from hstar_successors import list_successors

        return list_successors(self.channel, self.function, request, data)

    def run_pacman_operation(self, request: dict[str, Any], data: bytes) -> bytes:
        from hstar_pacman import PacmanSession

        self.pacman_session = self.pacman_session or PacmanSession(
            self.channel, self.submission, self.evaluator
        )
        return getattr(self.pacman_session, request["operation"])(request)  # type: ignore[no-any-return]

    def load_heuristic(self, request: dict[str, Any], data: bytes) -> bytes:
        unload_modules()
        function = self.submission and self.submission.load_function(request)
        problem = request["problem"] and load_object(request["problem"], None)
        function = function or load_object(request["file"], request["name"])
        return self.evaluator.bind_function(function, problem, request, data)

    def evaluate_heuristic(self, request: dict[str, Any], data: bytes) -> bytes:
        return self.evaluator.evaluate_states(data)

    def explore_problem(self, request: dict[str, Any], data: bytes) -> bytes:
        from hstar_problem import explore_problem

        return explore_problem(self.channel, request)


def cancel_timers() -> None:
    """Cancels the timers that a call left running, which would fire during another call."""
    if hasattr(sys.modules.get("signal"), "alarm"):
        sys.modules["signal"].alarm(0)
    threading = sys.modules.get("threading")
    for thread in threading.enumerate() if threading else []:
        if hasattr(thread, "cancel") and hasattr(thread, "interval"):
            thread.cancel()
            thread.join(1)


def main() -> None:
    server = Server()
    channel = server.channel
    sys.argv = sys.argv[:1]
    while True:
        request, data = channel.receive_request()
        try:
            reply = b"o" + getattr(server, request["method"])(request, data)
        except BaseException as error:
            reply = b"e" + pack_frames(*build_report(error))
        if server.submission:
            cancel_timers()
        # End the process before the threads that searches leak reach the sandbox's limit.
        if (
            request["method"] == "run_search"
            and reply[:1] == b"o"
            and _thread._count() > MAX_IDLE_THREADS
        ):
            reply = b"l" + reply[1:]
        channel.send_reply(reply)


main()
