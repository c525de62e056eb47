"""Console scripts and extras as packaging files declare them."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

_GROUP = "console_scripts"
_REFERENCE = re.compile(r"\s*(?P<module>[\w.]+)\s*:\s*(?P<attribute>[\w.]+)\s*(?:\[(?P<extras>[^\]]*)\])?\s*(?:#.*)?")
_SECTION = re.compile(rf"\[{_GROUP}\](.*?)(?=^\s*\[|\Z)", re.DOTALL | re.MULTILINE)


class EntryPoint(NamedTuple):
    target: str  # module:attr
    extras: tuple[str, ...] = ()


def entry_point(declaration: object) -> EntryPoint | None:
    """The meaning of `module:attr [extra]`, or of the table that Poetry takes in its place."""
    extras: list[str] = []
    if isinstance(declaration, dict):
        extras += declaration.get("extras", ())
        declaration = declaration.get("callable") or declaration.get("reference")
    match = _REFERENCE.fullmatch(str(declaration))
    if not match:
        return None
    extras += (match["extras"] or "").replace(",", " ").split()
    return EntryPoint(f"{match['module']}:{match['attribute']}", tuple(extras))


def parse_lines(text: str) -> dict[str, EntryPoint]:
    """The scripts in lines of the form `name = module:attr`."""
    scripts = {}
    for line in text.splitlines():
        name, _, reference = map(str.strip, line.partition("="))
        if re.fullmatch(r"\w[\w.+-]*", name) and (entry := entry_point(reference)):
            scripts[name] = entry
    return scripts


def scripts_in_setup_py(source: str) -> dict[str, EntryPoint]:
    """The scripts that a setup.py spells out. The entry points of other groups, such as plugins, are none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError):  # It may be written for a newer Python, so every string has to do.
        return parse_lines(re.sub("[\"']", "\n", source))
    lines = []
    for node in ast.walk(module):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            lines += _SECTION.findall(node.value)
        for value in _values_of_group(node):
            lines += _strings_in(value, module, set())
    return parse_lines("\n".join(lines))


def extras_in_setup_py(source: str) -> dict[str, str]:
    """The extras that a setup.py spells out, each with the text of its requirements."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError):
        return {}
    tables: list[ast.AST] = []
    for node in ast.walk(module):
        if isinstance(node, ast.keyword) and node.arg == "extras_require":
            tables += _definitions(node.value.id, module) if isinstance(node.value, ast.Name) else [node.value]
    extras = {}
    for table in tables:
        if isinstance(table, ast.Dict):
            for key, value in zip(table.keys, table.values, strict=True):
                if isinstance(key, ast.Constant) and re.fullmatch(r"[\w.-]+", str(key.value)):
                    extras[str(key.value)] = " ".join(_strings_in(value, module, set()))
    return extras


def _values_of_group(node: ast.AST) -> Iterator[ast.AST]:
    """What a node gives to the group: by key, by keyword, by assignment or by a method such as `append`."""
    if isinstance(node, ast.Dict):
        for key, item in zip(node.keys, node.values, strict=True):
            if _names_group(key):
                yield item
    elif isinstance(node, ast.keyword) and node.arg == _GROUP:
        yield node.value
    else:
        for target, value in _assignments(node):
            if any(map(_names_group, ast.walk(target))):
                yield value


def _names_group(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value == _GROUP


def _assignments(node: ast.AST) -> list[tuple[ast.AST, ast.AST]]:
    """Each target with what a statement or a method call puts into it."""
    if isinstance(node, ast.Assign):
        return [(target, node.value) for target in node.targets]
    if isinstance(node, ast.AugAssign | ast.AnnAssign) and node.value:
        return [(node.target, node.value)]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return [(node.func.value, argument) for argument in node.args]
    return []


def _strings_in(value: ast.AST, module: ast.Module, seen: set[str]) -> Iterator[str]:
    """The string literals of an expression, and of the variables and functions that it names."""
    for node in ast.walk(value):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Name) and node.id not in seen:
            seen.add(node.id)
            for definition in _definitions(node.id, module):
                yield from _strings_in(definition, module, seen)


def _definitions(name: str, module: ast.Module) -> Iterator[ast.AST]:
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            yield node
        for target, value in _assignments(node):
            if isinstance(target, ast.Name) and target.id == name:
                yield value
