"""Reads an edition's Python files without running them."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from functools import lru_cache

SOURCE_DIRECTORY = "edition"
PYTHON_2_SYNTAX = re.compile(r"\b(print|exec) +[^ (=]|\bexcept .*,.*:|\braise \w+ *,|<>|`|\b\d+L\b")


class UnsupportedError(Exception):
    """hstar cannot grade the edition or the question. The message is the reason."""


def list_files() -> list[str]:
    return sorted(name for name in os.listdir(SOURCE_DIRECTORY) if name.endswith(".py"))


@lru_cache(maxsize=None)
def read_file(name: str) -> bytes:
    """Returns the content of the file `name`, which is empty if the edition lacks it."""
    if name not in list_files():
        return b""
    with open(os.path.join(SOURCE_DIRECTORY, name), "rb") as file:
        return file.read()


@lru_cache(maxsize=None)
def parse_file(name: str) -> ast.Module:
    try:
        return ast.parse(read_file(name), name)
    except SyntaxError as error:
        if PYTHON_2_SYNTAX.search(error.text or ""):
            cause = "is Python 2, and hstar runs Python 3"
        else:
            cause = f"is not valid Python 3 ({error.msg})"
        raise UnsupportedError(f"line {error.lineno} of `{name}` {cause}") from None


def iterate_classes() -> Iterator[tuple[str, ast.ClassDef]]:
    """Yields each top-level class with its file, from the files that parse, `search.py` first."""
    for name in sorted(list_files(), key=lambda name: name != "search.py"):
        try:
            statements = parse_file(name).body
        except (UnsupportedError, ValueError):
            continue
        yield from ((name, node) for node in statements if isinstance(node, ast.ClassDef))


def find_class(class_name: str, file: str | None = None) -> ast.ClassDef | None:
    """Returns the class `class_name` of `file`, or of any file if `file` is None."""
    classes = (node for name, node in iterate_classes() if file in (None, name))
    return next((node for node in classes if node.name == class_name), None)


def find_function(file: str, name: str) -> ast.FunctionDef | None:
    """Returns the top-level function `name` of `file`, following aliases such as `bfs = ...`."""
    functions: dict[str, ast.FunctionDef] = {}
    for node in parse_file(file).body:
        if isinstance(node, ast.FunctionDef):
            functions[node.name] = node
        elif isinstance(node, ast.Assign) and getattr(node.value, "id", None) in functions:
            for target in node.targets:
                functions[getattr(target, "id", "")] = functions[getattr(node.value, "id", "")]
    return functions.get(name)


def collect_methods(
    node: ast.ClassDef, include_inherited: bool = True
) -> dict[str, ast.FunctionDef]:
    """Returns the methods of the class `node`, optionally with those of its direct bases."""
    methods: dict[str, ast.FunctionDef] = {}
    for base in node.bases if include_inherited else []:
        parent = find_class(getattr(base, "attr", None) or getattr(base, "id", ""))
        methods.update(collect_methods(parent, include_inherited=False) if parent else {})
    methods.update((item.name, item) for item in node.body if isinstance(item, ast.FunctionDef))
    return methods


def collect_members(node: ast.ClassDef) -> set[str]:
    """Returns the names of the methods, class attributes and `self` attributes of `node`."""
    members = set(collect_methods(node))
    for item in node.body:
        if isinstance(item, (ast.Assign, ast.AnnAssign)):
            targets = item.targets if isinstance(item, ast.Assign) else [item.target]
            members.update(target.id for target in targets if isinstance(target, ast.Name))
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and getattr(part.value, "id", None) == "self":
            members.add(part.attr)
    return members


def list_parameters(function: ast.FunctionDef) -> list[str]:
    return [argument.arg for argument in function.args.posonlyargs + function.args.args]


def count_required_parameters(function: ast.FunctionDef) -> int:
    return len(list_parameters(function)) - len(function.args.defaults)


def accepts_arguments(function: ast.FunctionDef, count: int) -> bool:
    """Returns True if `function` can be called with exactly `count` positional arguments."""
    has_capacity = count <= len(list_parameters(function)) or function.args.vararg is not None
    has_required_keyword = None in function.args.kw_defaults
    return (
        count_required_parameters(function) <= count and has_capacity and not has_required_keyword
    )


def format_signature(function: ast.FunctionDef) -> str:
    keywords = [argument.arg for argument in function.args.kwonlyargs]
    return f"{function.name}({', '.join(list_parameters(function) + keywords)})"


def collect_attribute_uses(file: str, function: ast.FunctionDef) -> set[str]:
    """Returns each `X` of `problem.X`, where `problem` is the first parameter of `function`.

    Docstrings and comments count, as do the functions of `file` that `function` passes it to.
    """
    lines = read_file(file).decode(errors="replace").replace("\r\n", "\n").split("\n")
    attributes: set[str] = set()
    pending = [(function, parameter) for parameter in list_parameters(function)[:1]]
    for current, parameter in pending:
        text = "\n".join(lines[current.lineno - 1 : current.end_lineno])
        optional = re.findall(rf"\bhasattr\( *{parameter} *, *.(\w+)", text)
        assigned = re.findall(rf"\b{parameter}\.(\w+) *=[^=]", text)
        attributes |= set(re.findall(rf"\b{parameter}\.(\w+)", text)) - {*optional, *assigned}
        for call in (node for node in ast.walk(current) if isinstance(node, ast.Call)):
            callee = find_function(file, getattr(call.func, "id", ""))
            for argument, name in zip(call.args, list_parameters(callee) if callee else []):
                is_problem = getattr(argument, "id", None) == parameter
                if callee and is_problem and (callee, name) not in pending:
                    pending.append((callee, name))
    return attributes
