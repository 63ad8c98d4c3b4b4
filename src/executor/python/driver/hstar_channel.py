"""The channel to hstar, the heartbeats of each call, and the loader of the user's files."""

from __future__ import annotations

import _thread
import faulthandler
import os
import sys
import time
from importlib.machinery import SourceFileLoader
from types import FrameType, ModuleType

from hstar_errors import WORKING_DIRECTORY, UsageError, find_stack_source, format_stack, list_frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

HEARTBEAT_INTERVAL = 0.2


class Channel:
    def __init__(self, call_timeout: float) -> None:
        os.closerange(3, 1024)
        # Redirect the standard streams to the null device, so user code cannot corrupt the channel.
        self.requests = open(os.dup(0), "rb")
        self.replies = open(os.dup(1), "wb")
        self.stderr = os.dup(2)
        null_device = os.open(os.devnull, os.O_RDWR)
        for descriptor in range(3):
            os.dup2(null_device, descriptor)
        faulthandler.enable(self.stderr)
        self.lock = _thread.allocate_lock()
        # Together, these two counters identify the current call.
        self.request_count = 0
        self.call_index = 0
        self.is_busy = False
        # By default the thread would get the main thread's large stack size.
        _thread.stack_size(8 << 20)
        _thread.start_new_thread(self.send_heartbeats, (_thread.get_ident(), call_timeout))

    def receive_request(self) -> tuple[dict[str, Any], bytes]:
        """Waits for the next request, and returns its header and its data."""
        header = self.read_frame()
        data = self.read_frame()
        self.request_count += 1
        self.is_busy = True
        # The header is trusted JSON, which is valid Python once these three names are defined.
        return eval(header, {"true": True, "false": False, "null": None}), data

    def read_frame(self) -> bytes:
        """Reads one frame. Exits the process if hstar has closed the channel."""
        length = self.requests.read(4)
        if not length:
            os._exit(0)
        return self.requests.read(int.from_bytes(length, "little"))

    def send_reply(self, message: bytes) -> None:
        self.is_busy = False
        self.send_frame(message)

    def announce_statement(self, location: str) -> None:
        """Reports the `location` of the next top-level statement, which restarts the timeout."""
        self.call_index += 1
        self.send_frame(b"h" + location.encode(errors="replace"))

    def send_frame(self, message: bytes) -> None:
        with self.lock:
            self.replies.write(len(message).to_bytes(4, "little") + message)
            self.replies.flush()

    def send_heartbeats(self, main_thread: int, call_timeout: float) -> None:
        """Reports the start of each call, and the stack of a long-running call."""
        sleep = time.sleep
        last_call = (0, 0)
        elapsed = 0.0
        persistent_frames: list[FrameType] = []
        while True:
            sleep(HEARTBEAT_INTERVAL)
            elapsed += HEARTBEAT_INTERVAL
            if not self.is_busy or last_call != (self.request_count, self.call_index):
                last_call = (self.request_count, self.call_index)
                elapsed = 0.0
                persistent_frames = []
                if self.is_busy:
                    self.send_frame(b"h")
            elif elapsed > call_timeout / 4:
                frames = list_frames(sys._current_frames()[main_thread])
                # The innermost frame that is in every sample is the one that does not return.
                pairs = zip(persistent_frames or frames, frames)
                persistent_frames = [old for old, new in pairs if old is new]
                source = find_stack_source(persistent_frames)
                self.send_frame(b"s" + pack_frames(source, format_stack(persistent_frames[-1])))


def split_frames(data: bytes) -> Iterator[bytes]:
    """Yields the payload of each frame in `data`."""
    offset = 0
    while offset < len(data):
        end = offset + 4 + int.from_bytes(data[offset : offset + 4], "little")
        yield data[offset + 4 : end]
        offset = end


def pack_frames(*fields: Any) -> bytes:
    """Encodes each of `fields`, a string or an array, as one frame."""
    frames = [
        field.encode(errors="replace") if isinstance(field, str) else bytes(field)
        for field in fields
    ]
    return b"".join(len(frame).to_bytes(4, "little") + frame for frame in frames)


def unload_modules() -> None:
    """Removes the user's modules from `sys.modules`, so that the next load executes them again."""
    for name, module in list(sys.modules.items()):
        if (getattr(module, "__dict__", {}).get("__file__") or "").startswith(WORKING_DIRECTORY):
            del sys.modules[name]


def seed_generators() -> None:
    """Seeds the random number generators that are loaded, so that results are reproducible."""
    for generator in ("random", "numpy.random"):
        path = getattr(sys.modules.get(generator), "__file__", WORKING_DIRECTORY)
        if not path.startswith(WORKING_DIRECTORY):
            sys.modules[generator].seed(0)


def load_object(file: str, name: str | None, loader: Any = SourceFileLoader) -> Any:
    """Imports `file` with `loader`. Returns its attribute `name`, or the module if that is None."""
    path = WORKING_DIRECTORY + file
    module_name = os.path.basename(file)[:-3].replace(".", "_")
    if getattr(sys.modules.get(module_name), "__file__", None) != path:
        if os.path.dirname(path) not in sys.path:
            sys.path.insert(0, os.path.dirname(path))
        module = sys.modules[module_name] = ModuleType(module_name)
        module.__file__ = path
        loader(module_name, path).exec_module(module)
    seed_generators()
    value = sys.modules[module_name]
    for part in name.split(".") if name else []:
        if not hasattr(value, part):
            raise UsageError(
                f"there is no `{part}` in {file}; {suggest_names(part, value)}", "missing-function"
            )
        value = getattr(value, part)
    return value


def suggest_names(missing_name: str, owner: object) -> str:
    """Returns a hint with the function of `owner` whose name is most like `missing_name`."""
    import difflib

    names = [name for name in dir(owner) if name[0] != "_" and callable(getattr(owner, name, None))]
    matches = difflib.get_close_matches(missing_name, names, n=1)
    return (
        f"did you mean `{matches[0]}`?"
        if matches
        else f"it has {', '.join(names[:20]) or 'no functions'}"
    )
