"""Checks that an edition fits hstar's tasks. Each check raises `UnsupportedError` if it does not.

A TA's copy may hold the starter code or a solution, and may lack either file.
"""

from __future__ import annotations

import ast
import inspect
import os
import re
from importlib import import_module
from typing import Any

import edition_rules as rules
import edition_source as source
from edition_source import UnsupportedError
from pacman_search import adapter

SEARCH_FILE = "search.py"
AGENTS_FILE = "searchAgents.py"
GAME_FILES = ["util.py", "game.py", "layout.py", "pacman.py"]
# Students also run these files, so their syntax shows the Python version of the course.
GRADER_FILES = ["autograder.py", "grading.py", "testClasses.py", "searchTestClasses.py"]
# A problem needs one method of each group.
REQUIRED_METHODS = [["getStartState"], ["isGoalState"], ["getSuccessors", "expand"]]
SAMPLE_LAYOUT = ["%%%%%", "% %P%", "%.  %", "%%%%%"]


def require_methods(owner: str, methods: set[str]) -> None:
    """Raises unless `methods` has one name of each required group. `owner` names the class."""
    for names in REQUIRED_METHODS:
        if methods.isdisjoint(names):
            public_names = ", ".join(sorted(name for name in methods if not name.startswith("_")))
            raise UnsupportedError(
                f"{owner} has renamed its methods: it has no `{names[0]}`, only {public_names}"
            )


def require_arguments(function: ast.FunctionDef, file: str, arguments: list[str]) -> None:
    if not source.accepts_arguments(function, len(arguments)):
        raise UnsupportedError(
            f"`{file}` declares `{source.format_signature(function)}`, "
            f"but hstar calls it with ({', '.join(arguments)})"
        )


def check_method_names() -> None:
    """Checks the method names of `SearchProblem` or, if it is absent, of every problem class."""
    declared_class = source.find_class("SearchProblem")
    if declared_class and source.collect_methods(declared_class):
        require_methods("its `SearchProblem`", set(source.collect_methods(declared_class)))
        return
    methods: set[str] = set()
    for _, node in source.iterate_classes():
        if node.name.endswith("Problem"):
            methods.update(source.collect_methods(node))
    required = {name.lower() for names in REQUIRED_METHODS for name in names}
    for function in ast.walk(source.parse_file(SEARCH_FILE)):
        if isinstance(function, ast.FunctionDef) and function.name.replace("_", "") in required:
            methods.update({function.name} - {"expand"})
    if methods:
        require_methods("it", methods)


def check_starter_imports(package_names: list[str]) -> None:
    for file in (SEARCH_FILE, AGENTS_FILE):
        for node in source.parse_file(file).body:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            for module in (name.split(".")[0] for name in names):
                if os.path.exists(f"{module}.py"):
                    import_module(module)
                elif module in package_names and module not in ("search", "searchAgents"):
                    raise UnsupportedError(
                        f"`{file}` imports the package `{module}`, and hstar copies only modules"
                    )


def check_game() -> None:
    game = rules.create_game(SAMPLE_LAYOUT)
    walls = set(game.getWalls().asList())
    food = game.getFood().asList()
    if (walls, food, game.getPacmanPosition()) != (
        rules.find_cells(SAMPLE_LAYOUT, "%"),
        [(1, 1)],
        (3, 2),
    ):
        raise UnsupportedError("`layout.py` does not number cells as (x, y) from the bottom left")


def check_edition(package_names: list[str]) -> None:
    """Checks the requirements of all questions. `package_names` are the course's subdirectories."""
    for file in [*GAME_FILES, SEARCH_FILE, AGENTS_FILE, *GRADER_FILES]:
        source.parse_file(file)
    check_method_names()
    for file in GAME_FILES:
        import_module(file[: -len(".py")])
    check_starter_imports(package_names)


def capture_problem() -> Any:
    """Returns the problem object that hstar passes to a search."""
    problems: list[Any] = []
    adapter(problems.append, "start", lambda state: False, lambda state: [])
    return problems[0]


def check_declared_methods(declared_class: ast.ClassDef, problem: Any) -> None:
    """Checks that each method of `declared_class` has a compatible signature on `problem`."""
    for name, method in source.collect_methods(declared_class).items():
        if name.startswith("_") or name not in dir(type(problem)):
            continue
        try:
            argument_count = source.count_required_parameters(method) - 1
            inspect.signature(getattr(problem, name)).bind(*range(argument_count))
        except TypeError:
            signature = source.format_signature(method)
            raise UnsupportedError(f"hstar's problem has no `{signature}`") from None
        tuples = re.findall(r"\(([\w\s']+,[\w\s',]+)\)", ast.get_docstring(method) or "")
        fields = [field.strip() for field in tuples[0].lower().split(",")] if tuples else []
        is_standard = len(fields) == 3 and "action" in fields[1] and "cost" in fields[2]
        mentions_step = any("action" in field or "cost" in field for field in fields)
        if name in REQUIRED_METHODS[-1] and mentions_step and not is_standard:
            raise UnsupportedError(
                f"`{name}` yields ({', '.join(fields)}), not (state, action, cost)"
            )


def check_position_problem() -> None:
    """Checks the successor format of the starter `PositionSearchProblem`, if it runs."""
    try:
        problem = rules.load_starter().PositionSearchProblem(rules.create_game(SAMPLE_LAYOUT))
        successors = rules.list_successors(problem, problem.getStartState())
    except (Exception, SystemExit):
        return
    rules.check_successor_format("PositionSearchProblem", successors)


def check_search_heuristics(function: ast.FunctionDef | None, test_heuristics: list[str]) -> None:
    """Checks that the heuristics passed to the search `function` take `(state, problem)`."""
    defaults = [getattr(node, "id", "") for node in function.args.defaults] if function else []
    names = [(SEARCH_FILE, name) for name in defaults]
    for file, name in names + [(AGENTS_FILE, name) for name in test_heuristics]:
        heuristic = source.find_function(file, name)
        if heuristic is None:
            continue
        second_parameter = "".join(source.list_parameters(heuristic)[1:2]).lower()
        takes_state = re.search("goal|target|dest|state|pos|point|xy", second_parameter)
        if takes_state or not any(source.accepts_arguments(heuristic, count) for count in (1, 2)):
            raise UnsupportedError(
                f"`{file}` declares `{source.format_signature(heuristic)}`, "
                "but hstar's heuristic takes (state, problem)"
            )


def check_search(
    name: str, is_informed: bool, test_heuristics: list[str], has_graph_test: bool
) -> None:
    """Checks that the search `name` needs no more than hstar's problem and heuristic provide."""
    function = source.find_function(SEARCH_FILE, name)
    problem = capture_problem()
    if function:
        require_arguments(function, SEARCH_FILE, ["problem", "heuristic"][: 1 + is_informed])
    if test_heuristics and not is_informed:
        raise UnsupportedError(f"its tests pass a heuristic to `{name}`, which is uninformed")
    declared_class = source.find_class("SearchProblem")
    required_members = source.collect_members(declared_class) if declared_class else set()
    required_members = {member for member in required_members if not member.startswith("_")}
    if declared_class:
        check_declared_methods(declared_class, problem)
    check_position_problem()
    if function:
        known_members = {
            name for _, node in source.iterate_classes() for name in source.collect_members(node)
        }
        uses = source.collect_attribute_uses(SEARCH_FILE, function)
        # Prose such as "a problem.The" is not an attribute access.
        required_members |= {use for use in uses if use in known_members or not use[0].isupper()}
    graph_problem = source.find_class("GraphSearch") if has_graph_test else None
    if graph_problem:
        # A search that passes the course's graph tests uses only what their problem has.
        required_members &= source.collect_members(graph_problem)
    missing_members = sorted(required_members - set(dir(type(problem))))
    if missing_members:
        raise UnsupportedError(
            f"`{SEARCH_FILE}` lets `{name}` use `problem.{missing_members[0]}`, "
            "which hstar's problem lacks"
        )
    if not graph_problem:
        check_search_heuristics(function, test_heuristics)


def require_standard_symbols(layouts: list[list[str]]) -> None:
    """Raises if `layouts` have a symbol, such as a capsule, that may change the game's rules."""
    symbols = {symbol for rows in layouts for row in rows for symbol in row} - set("%.PG1234 ")
    if symbols:
        raise UnsupportedError(
            f"its layouts have `{min(symbols)}`, and no stored cost or starter class shows "
            "that this symbol leaves the goal and the step costs unchanged"
        )


def find_targets(class_name: str, rows: list[str]) -> set[rules.Cell]:
    if class_name == "CornersProblem":
        return {(x, y) for x in (1, len(rows[0]) - 2) for y in (1, len(rows) - 2)}
    return rules.find_cells(rows, ".")


def check_tour(
    class_name: str, heuristic: str | None, layouts: list[list[str]], has_matching_costs: bool
) -> None:
    """Checks a question on the problem `class_name`, or on a `heuristic` for it.

    `has_matching_costs` is True if the course stores hstar's optimal cost for each of `layouts`.
    """
    check_game()
    function = source.find_function(AGENTS_FILE, heuristic or "")
    if function:
        require_arguments(function, AGENTS_FILE, ["state", "problem"])
    elif heuristic == "cornersHeuristic" and source.read_file(AGENTS_FILE):
        raise UnsupportedError(f"`{AGENTS_FILE}` has no `{heuristic}`")
    declared_class = source.find_class(class_name, AGENTS_FILE)
    if declared_class:
        methods = source.collect_methods(declared_class)
        if "__init__" in methods:
            require_arguments(methods["__init__"], AGENTS_FILE, ["self", "gameState"])
        if methods.keys() - {"__init__"}:
            require_methods(f"its `{class_name}`", set(methods))
    problem_class = getattr(rules.load_starter(), class_name, None)
    if problem_class is None and source.read_file(AGENTS_FILE):
        raise UnsupportedError(f"`{AGENTS_FILE}` has no `{class_name}` that loads")
    # Students write `CornersProblem`, so the stored costs take precedence over the TA's copy of it.
    if has_matching_costs and class_name == "CornersProblem":
        return
    if problem_class and any(rules.is_implemented(problem_class, rows) for rows in layouts):
        for rows in layouts:
            rules.compare_with_model(problem_class, rows, find_targets(class_name, rows))
    elif not has_matching_costs:
        require_standard_symbols(layouts)


def check_closest_dot(name: str, layouts: list[list[str]], has_matching_costs: bool) -> None:
    """Checks the question on the method `name`, given as `Class.method`."""
    check_game()
    class_name, method_name = name.split(".")
    agent = source.find_class(class_name, AGENTS_FILE)
    methods = source.collect_methods(agent) if agent else {}
    if method_name in methods:
        require_arguments(methods[method_name], AGENTS_FILE, ["self", "gameState"])
    elif source.read_file(AGENTS_FILE):
        raise UnsupportedError(f"`{AGENTS_FILE}` has no `{name}`")
    if "__init__" in methods:
        require_arguments(methods["__init__"], AGENTS_FILE, ["self"])
    if not has_matching_costs:
        require_standard_symbols(layouts)
