"""Loads a student's files, and tolerates top-level statements that fail, such as a demo."""

from __future__ import annotations
import __future__

import _ast
import _thread
import os
import sys
import time
from importlib.machinery import FileFinder, SourceFileLoader
from types import CodeType, ModuleType

from hstar_channel import Channel, load_object, pack_frames, unload_modules
from hstar_errors import (
    WORKING_DIRECTORY,
    UsageError,
    build_report,
    course_files,
    failed_statements,
    get_owner,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hstar_errors import Report

    # The location (file and line), the code, and whether the statement is an import.
    Statement = tuple[str, CodeType, bool]

# Deep enough for a search that recurses once for each state of the largest test case.
RECURSION_LIMIT = 100_000
MAX_FAILURES = 50
# `inspect.CO_VARARGS`. Importing `inspect` is slow.
CO_VARARGS = 4
# The range of the constants that could limit a search to a size that a test case exceeds.
MIN_SIZE_CONSTANT = 100
MAX_SIZE_CONSTANT = 25_000
# The minimum bytecode size by which a function must exceed a stub to be a possible solution.
MIN_SOLUTION_BYTES = 80

compiled_statements: dict[str, list[Statement]] = {}


def is_import_statement(node: Any) -> bool:
    return isinstance(node, (_ast.Import, _ast.ImportFrom))


def list_statements(tree: Any) -> Iterator[Any]:
    """Yields the statements of a module. The imports that begin a `try` are also yielded before it,
    so that a missing package is recorded although the code catches the error."""
    for node in tree.body:
        for child in node.body if isinstance(node, _ast.Try) else ():
            if not is_import_statement(child):
                break
            yield child
        yield node


def compile_statements(path: str, source: bytes) -> list[Statement]:
    """Compiles each top-level statement. A syntax error is raised before any of them runs."""
    if path not in compiled_statements:
        # As in Python 3.14, annotations are not evaluated, so forward references work.
        flags = __future__.annotations.compiler_flag
        try:
            tree: Any = compile(source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
            compiled_statements[path] = [
                (
                    f"{path[len(WORKING_DIRECTORY) :]}:{node.lineno}",
                    compile(_ast.Module([node], []), path, "exec", flags, dont_inherit=True),
                    is_import_statement(node),
                )
                for node in list_statements(tree)
            ]
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            if isinstance(error, SyntaxError) and error.filename == path:
                raise
            raise SyntaxError(str(error), (path, 1, None, None)) from None
    return compiled_statements[path]


def walk_code(code: CodeType) -> Iterator[CodeType]:
    """Yields `code` and the code of every function and class in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from walk_code(constant)


def list_student_code() -> list[CodeType]:
    """Returns every code object of the student's files that were loaded."""
    files = [
        statements
        for path, statements in compiled_statements.items()
        if get_owner(path) == "student"
    ]
    return [
        code
        for statements in files
        for _, statement, _ in statements
        for code in walk_code(statement)
    ]


def list_size_constants() -> set[int]:
    constants = (constant for code in list_student_code() for constant in code.co_consts)
    numbers = (constant for constant in constants if type(constant) in (int, float))
    return {int(number) for number in numbers if MIN_SIZE_CONSTANT <= number <= MAX_SIZE_CONSTANT}


def list_definitions(file: str) -> list[CodeType]:
    """Returns the code of the top-level functions and classes of `file`."""
    return [
        constant
        for _, statement, _ in compiled_statements.get(WORKING_DIRECTORY + file, [])
        for constant in statement.co_consts
        if isinstance(constant, CodeType) and constant.co_name.isidentifier()
    ]


def list_entry_points(file: str, task_functions: list[str]) -> list[str]:
    """Returns the functions and classes of `file` that no task grades and no other one uses."""
    definitions = list_definitions(file)
    used_names = {
        name
        for definition in definitions
        for code in walk_code(definition)
        for name in code.co_names
        if name != definition.co_name
    }
    used_names.update(name.partition(".")[0] for name in task_functions)
    return [
        definition.co_name for definition in definitions if definition.co_name not in used_names
    ]


def list_alternatives(file: str, name: str, task_functions: list[str]) -> list[str]:
    """Returns the unused or overwritten functions of `file` that have the parameters of `name`
    and more code. If `name` is a stub, the solution may be one of them."""
    definitions = list_definitions(file)
    graded_function = next((code for code in reversed(definitions) if code.co_name == name), None)
    if not graded_function:
        return []
    candidates = {name, *list_entry_points(file, task_functions)}
    return [
        code.co_name
        for code in definitions
        if code.co_name in candidates
        and code.co_argcount == graded_function.co_argcount
        and len(code.co_code) > len(graded_function.co_code) + MIN_SOLUTION_BYTES
    ]


def has_bytecode(path: str) -> bool:
    """Returns true if hstar has precompiled the module at `path`, as it does the course's."""
    directory, name = os.path.split(path[:-3])
    return os.path.exists(f"{directory}/__pycache__/{name}.{sys.implementation.cache_tag}.pyc")


def register_package(directory: str) -> str:
    """Makes `directory` a package, so that relative imports work in it, and returns its name."""
    name = (
        "submission"
        + directory[len(WORKING_DIRECTORY) - 1 :].replace(os.sep, "_").replace(".", "_")
        + "_"
    )
    if name not in sys.modules:
        package = sys.modules[name] = ModuleType(name)
        path = package.__file__ = os.path.join(directory, "__init__.py")
        vars(package).update(__path__=[directory], __package__=name)

        # `__init__.py` often imports the module that is being loaded, so it runs only on demand.
        def get_attribute(attribute: str) -> Any:
            is_module = os.path.exists(os.path.join(directory, attribute + ".py"))
            if not is_module and attribute[:2] != "__" and os.path.exists(path):
                del vars(package)["__getattr__"]
                SourceFileLoader(name, path).exec_module(package)
                return getattr(package, attribute)
            raise AttributeError(attribute)

        vars(package)["__getattr__"] = get_attribute
    return name


def use_cpu_clock() -> None:
    """Makes `time.time` and `time.perf_counter` count CPU time, so that system load cannot
    trigger a student's deadline."""
    if hasattr(time, "pthread_getcpuclockid"):
        clock_id = time.pthread_getcpuclockid(_thread.get_ident())
        epoch = time.time()
        time.time = lambda: epoch + time.clock_gettime(clock_id)
        time.perf_counter = lambda: time.clock_gettime(clock_id)


def raise_not_implemented() -> None:
    raise NotImplementedError


class PythonSubmission:
    def __init__(self, channel: Channel, call_timeout: float) -> None:
        self.channel = channel
        # The statements that timed out or ended the process in an earlier load, by location.
        self.skipped_statements: dict[str, Report] = {}
        # For each statement that failed: its location, whether it is an import, and its report.
        self.failures: list[tuple[str, ...]] = []
        execute_module = self.execute_module

        class TolerantLoader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                if not module.__package__:
                    module.__package__ = register_package(os.path.dirname(self.path))
                if has_bytecode(self.path):
                    try:
                        return super().exec_module(module)
                    except BaseException:
                        # Fall back to executing each statement, as for a module without bytecode.
                        pass
                execute_module(module, compile_statements(self.path, self.get_data(self.path)))

        def create_finder(directory: str) -> FileFinder:
            if not (directory + os.sep).startswith(WORKING_DIRECTORY) or not os.path.isdir(
                directory
            ):
                raise ImportError
            return FileFinder(directory, (TolerantLoader, [".py"]))

        self.loader = TolerantLoader
        use_cpu_clock()
        sys.path_hooks.insert(0, create_finder)
        sys.path_importer_cache.pop(WORKING_DIRECTORY[:-1], None)
        set_limit = sys.setrecursionlimit
        sleep = time.sleep
        main_thread = _thread.get_ident()
        set_limit(RECURSION_LIMIT)
        sys.setrecursionlimit = lambda limit: set_limit(max(limit, RECURSION_LIMIT))
        # Skip short sleeps. They only animate a search, and would accumulate over the test cases.
        time.sleep = lambda seconds: (
            None
            if _thread.get_ident() == main_thread and float(seconds) < call_timeout
            else sleep(seconds)
        )

    def execute_module(self, module: ModuleType, statements: list[Statement]) -> None:
        """Runs `statements` in `module`, and records each that fails."""
        for location, code, is_import in statements:
            if location in self.skipped_statements:
                failed_statements.append((None, self.skipped_statements[location]))
                continue
            # If the statement ends the process, hstar skips it in the next load.
            self.channel.announce_statement(location)
            try:
                exec(code, vars(module))
            except BaseException as error:
                if len(self.failures) < MAX_FAILURES:
                    report = build_report(error)
                    is_star_import = ("*",) in code.co_consts
                    failed_statements.append((None if is_star_import else code.co_names, report))
                    self.failures.append((location, "import" if is_import else "", *report))

    def load_function(self, request: dict[str, Any]) -> Any:
        """Reloads the file, and returns the function, wrapped in its adapter if it has one."""
        unload_modules()
        self.skipped_statements = request["skip"]
        self.failures = []
        failed_statements.clear()
        course_files.update(
            os.path.normpath(WORKING_DIRECTORY + name) for name in request["course_files"]
        )
        if WORKING_DIRECTORY[:-1] not in sys.path:
            sys.path.insert(0, WORKING_DIRECTORY[:-1])
        # Import `random` now, so that it is also seeded for code that imports it inside a function.
        __import__("random")
        function = load_object(request["file"], request["name"], self.loader)
        # Pacman's stubs call this function, which inspects the whole stack and then exits.
        stub = getattr(sys.modules.get("util"), "raiseNotDefined", None)
        if hasattr(stub, "__code__"):
            stub.__code__ = raise_not_implemented.__code__  # type: ignore[union-attr]
        if not callable(function):
            message = f"`{request['name']}` in {request['file']} is not a function"
            raise UsageError(message, "missing-function")
        if not request["adapter"]:
            return function
        from functools import partial

        file, name = request["adapter"]
        try:
            return partial(load_object(file, name, self.loader), function)
        except UsageError as error:
            raise UsageError(str(error), "interface") from None

    def describe_function(self, request: dict[str, Any]) -> tuple[bytes, Any]:
        """Loads the function. Returns the reply for `submission.rs`, and the function."""
        function = None
        try:
            function = self.load_function(request)
            names, _, required_count, is_variadic = inspect_parameters(function)
            signature = " ".join([str(required_count), *names, *["*"] * is_variadic])
            alternatives = list_alternatives(
                request["file"], request["name"], request["task_functions"]
            )
            sizes = " ".join(map(str, list_size_constants()))
            result = ("found", " ".join(alternatives), signature, sizes, "", "")
        except Exception as error:
            entry_points = list_entry_points(request["file"], request["task_functions"])
            result = ("failed", " ".join(entry_points), *build_report(error))
        return pack_frames(
            *result, *(part for failure in self.failures for part in failure)
        ), function


def inspect_parameters(function: Any) -> tuple[tuple[str, ...], tuple[str, ...], int, bool]:
    """Returns the positional parameter names of `function`, its keyword-only parameter names, the
    number of required positional parameters, and whether it has `*args`."""
    if type(function) is type(inspect_parameters) and not hasattr(function, "__wrapped__"):
        code = function.__code__
        names = code.co_varnames[: code.co_argcount]
        keywords = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
        required_count = len(names) - len(function.__defaults__ or ())
        return names, keywords, required_count, bool(code.co_flags & CO_VARARGS)
    import inspect

    parameters = inspect.signature(function).parameters.values()
    positional = [
        parameter for parameter in parameters if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
    ]
    return (
        tuple(parameter.name for parameter in positional),
        tuple(
            parameter.name for parameter in parameters if parameter.kind == parameter.KEYWORD_ONLY
        ),
        sum(parameter.default is parameter.empty for parameter in positional),
        any(parameter.kind == parameter.VAR_POSITIONAL for parameter in parameters),
    )
