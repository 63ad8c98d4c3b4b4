"""Formats exceptions and stacks, and attributes them to the student, the course or the system.

The sources and the kinds are those of `ErrorSource` and `ErrorKind` in `execution.rs`.
"""

from __future__ import annotations

import errno
import os
import sys

# Importing `typing` would take longer than the rest of the startup.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from traceback import StackSummary
    from types import FrameType, TracebackType

    # The source, the kind, the name of the exception's class, and the text.
    Report = tuple[str, str, str, str]

# This ends with a separator, so it can be used as a path prefix.
WORKING_DIRECTORY = os.getcwd() + os.sep
# The path prefixes of the driver and of the built-in adapters.
HARNESS_PREFIXES = (os.path.dirname(__file__) + os.sep + "hstar_", WORKING_DIRECTORY + "hstar_")
MAX_FRAMES = 20
DENIED_ERRNOS = (errno.EPERM, errno.EACCES, errno.EFBIG, errno.EMFILE, errno.ENOSYS)
NO_TERMINAL_ERRNOS = (errno.ENOTTY, errno.ENXIO)
SYSTEM_ERRNOS = (errno.ENOSPC, errno.EIO, errno.ENFILE, getattr(errno, "EDQUOT", -1))
# The first version of Python that accepts a line with each of these patterns.
NEWER_SYNTAX = (
    ((3, 10), r"^\s*match\b.*:"),
    ((3, 11), r"^\s*except\s*\*|\[\s*\*"),
    ((3, 12), r"""^\s*type\s+\w+.*=|^\s*(def|class)\s+\w+\[|\bf(["']).*\{[^}]*(\2|\\)"""),
    ((3, 14), r"""^\s*except\s+[\w.]+\s*,\s*[A-Z]|\bt["']"""),
    ((3, 15), r"^\s*lazy\s+(import|from)\b"),
)
# Matches a notebook command, or the first line of an RTF document or of a Git LFS pointer.
OTHER_FORMATS = r"^\s*(\w+\s*=\s*)?[!%]+[a-z]|^\{\\rtf|^version https://git-lfs"

# The full paths of the course's files in the working directory.
course_files: set[str] = set()
# For each top-level statement that failed, the names that it could have bound (None for any).
failed_statements: list[tuple[tuple[str, ...] | None, Report]] = []


class UsageError(Exception):
    """The code violates its contract. The message is shown without a traceback."""

    def __init__(self, message: str, kind: str = "invalid-result") -> None:
        super().__init__(message)
        self.kind = kind


def get_owner(filename: str) -> str:
    """Returns the owner of `filename`: `student`, `course`, `harness` or `library`."""
    if filename.startswith(HARNESS_PREFIXES):
        return "harness"
    if not filename.startswith(WORKING_DIRECTORY):
        return "library"
    return "course" if filename in course_files else "student"


def list_owners(frames: Iterable[FrameType]) -> list[str]:
    """Returns the owner of each of `frames` that is not a library's."""
    owners = (get_owner(frame.f_code.co_filename) for frame in frames)
    return [owner for owner in owners if owner != "library"]


def list_frames(frame: FrameType | None) -> list[FrameType]:
    """Returns the stack that ends in `frame`, outermost first."""
    frames = []
    while frame:
        frames.append(frame)
        frame = frame.f_back
    return frames[::-1]


def find_stack_source(frames: list[FrameType]) -> str:
    """Returns the responsible party if the innermost of `frames` does not return."""
    owners = [owner for owner in list_owners(frames) if owner != "harness"]
    return owners[-1] if owners else "student"


def format_frames(stack: StackSummary) -> str:
    """Formats the frames from the first one in the working directory, without the harness."""
    first_index = next(
        (
            index
            for index, frame in enumerate(stack)
            if frame.filename.startswith(WORKING_DIRECTORY)
        ),
        len(stack),
    )
    hidden_prefixes = ("<frozen", *HARNESS_PREFIXES)
    frames = [
        frame for frame in stack[first_index:] if not frame.filename.startswith(hidden_prefixes)
    ]
    # Omit the installation path of a library from the feedback.
    for frame in frames:
        if not frame.filename.startswith(WORKING_DIRECTORY):
            frame.filename = os.path.basename(frame.filename)
    return "".join(type(stack).from_list(frames).format()[-MAX_FRAMES:]).replace(
        WORKING_DIRECTORY, ""
    )


def format_stack(frame: FrameType) -> str:
    import traceback

    return format_frames(traceback.extract_stack(frame, 5 * MAX_FRAMES))


def format_exception(error: BaseException) -> str:
    import traceback

    frames = format_frames(traceback.extract_tb(error.__traceback__, -5 * MAX_FRAMES))
    cause = "".join(traceback.format_exception_only(type(error), error)).replace(
        WORKING_DIRECTORY, ""
    )
    heading = "Traceback (most recent call last):\n" if frames else ""
    return f"{heading}{frames}{cause[:2000]}".rstrip()


def classify_missing_name(module_name: str | None) -> tuple[str, str] | None:
    """Classifies a name that a module lacks. Returns None if the module is the student's."""
    path = getattr(sys.modules.get(module_name or ""), "__file__", None) or ""
    owner = get_owner(path)
    if owner == "student":
        return None
    return (
        ("course", "interface") if owner == "course" else ("infrastructure", "missing-dependency")
    )


def classify_environment(error: BaseException) -> tuple[str, str] | None:
    """Returns the source and the kind of `error` if the environment caused it, or else None."""
    import re

    if isinstance(error, ModuleNotFoundError):
        return "infrastructure", "missing-dependency"
    if isinstance(error, ImportError):
        return classify_missing_name(error.name)
    if isinstance(error, AttributeError):
        module = re.match(r"module '([\w.]+)' has no attribute", str(error))
        return classify_missing_name(module[1]) if module else None
    if isinstance(error, SyntaxError):
        patterns = [pattern for version, pattern in NEWER_SYNTAX if sys.version_info < version]
        if any(re.search(pattern, error.text or "") for pattern in patterns):
            return "infrastructure", "missing-dependency"
        if re.search(OTHER_FORMATS, error.text or ""):
            return "course", "interface"
    if type(error).__module__ == "locale":
        return "infrastructure", "missing-dependency"
    if isinstance(error, OSError) and error.errno in SYSTEM_ERRNOS:
        return "infrastructure", "system"
    if isinstance(error, FileNotFoundError):
        return "course", "missing-dependency"
    if (
        (isinstance(error, OSError) and error.errno in DENIED_ERRNOS + NO_TERMINAL_ERRNOS)
        or (type(error) is KeyError and str(error).startswith("'getpw"))
        or type(error).__name__ in ("gaierror", "TclError")
        or (type(error) is RuntimeError and error.args == ("can't start new thread",))
    ):
        return "infrastructure", "denied"
    return None


def find_error_kind(error: BaseException) -> str:
    import re

    if isinstance(error, TypeError):
        types = re.search(r"not supported between instances of '(.*)' and '(.*)'", str(error))
        if types:
            return (
                "unordered-number" if {"int", "float"} & {*types.groups()} else "unordered-values"
            )
    kinds = (
        (MemoryError, "out-of-memory"),
        (RecursionError, "stack-overflow"),
        (NotImplementedError, "not-implemented"),
        (SyntaxError, "syntax"),
    )
    return next((kind for base, kind in kinds if isinstance(error, base)), "exception")


def is_raise_statement(entry: TracebackType) -> bool:
    """Returns true if the innermost traceback `entry` is at a `raise` or an `assert`."""
    from opcode import opmap

    return entry.tb_frame.f_code.co_code[entry.tb_lasti] == opmap["RAISE_VARARGS"]


def classify_by_frames(error: BaseException) -> tuple[str, str]:
    """Returns the source and the kind of `error`, from its innermost frame outside a library."""
    entries = []
    entry = error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    owners = list_owners(entry.tb_frame for entry in entries)
    kind = find_error_kind(error)
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(WORKING_DIRECTORY):
        return get_owner(error.filename or "").replace("harness", "infrastructure"), kind
    has_student_frame = "student" in owners
    if owners[-1] == "student" or (
        has_student_frame and kind in ("out-of-memory", "stack-overflow", "not-implemented")
    ):
        return "student", kind
    if owners[-1] == "course":
        is_bad_index = has_student_frame and isinstance(error, IndexError)
        return "course", "index-out-of-range" if is_bad_index else kind
    # The harness passed arguments that the function does not accept, or lacks a handout attribute.
    if isinstance(error, (TypeError, AttributeError)):
        return "course", "interface"
    # The harness rejects an invalid argument or result explicitly.
    is_explicit = list_owners([entries[-1].tb_frame]) and is_raise_statement(entries[-1])
    return ("student", kind) if is_explicit else ("infrastructure", "system")


def find_failed_statement(error: BaseException) -> Report | None:
    """Returns the report of a failed top-level statement that could have bound a missing name."""
    import re

    is_missing_name = (
        type(error) in (NameError, ImportError)
        or (isinstance(error, AttributeError) and str(error).startswith("module "))
        or (isinstance(error, UsageError) and error.kind == "missing-function")
    )
    if not is_missing_name:
        return None
    missing_names = set(re.findall(r"['`](\w+)['`]", str(error).partition(";")[0]))
    reports = (
        report for names, report in failed_statements if names is None or missing_names & {*names}
    )
    return next(reports, None)


def build_report(error: BaseException) -> Report:
    """Returns the report of `error`, or of its root cause."""
    # The frames of a MemoryError still reference the allocated objects.
    entry = error.__traceback__
    while entry:
        try:
            entry.tb_frame.clear()
        except RuntimeError:
            # The frame is still executing.
            pass
        entry = entry.tb_next
    root_cause = find_failed_statement(error)
    if root_cause:
        return root_cause
    if isinstance(error, UsageError):
        source = "course" if error.kind in ("interface", "missing-function") else "student"
        return source, error.kind, "", str(error)
    cause: BaseException | None = error
    for _ in range(MAX_FRAMES):
        if cause is None:
            break
        classification = classify_environment(cause)
        if classification:
            return (*classification, type(cause).__name__, format_exception(cause))
        cause = cause.__cause__ or cause.__context__
    return (*classify_by_frames(error), type(error).__name__, format_exception(error))
