"""Harvest the literals of a converter, callback or class of the program's own. They are its best sample values.

The harvest starts at the code, and follows each name in it to its value: into tables, patterns and closures, and into
the functions and classes of the program's own packages. So with

    UNITS = {"k": 1024, "m": 1048576}
    def size(text):
        return int(text[:-1]) * UNITS[text[-1]]

the literals of `size` are 1, k, 1024, m and 1048576. The source text on the way is hashed with them. That hash lets a
report say that code was edited. It never decides whether the code is asked, so a miss hides nothing.
"""

from __future__ import annotations

import ast
import contextlib
import enum
import functools
import hashlib
import inspect
import linecache
import re
from collections import ChainMap, deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..runtime import gaps, places
from . import redaction
from .custom_code import is_custom, module_of, own_constructor_parameters

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_ADDRESSES = range(1 << 44, 1 << 48)  # What `id` gives, as in the keys of a table. It differs in each process.
_MOST_DEFINITIONS = 50  # Functions and classes, the nearest first. One call may lead to all of a large program.


class Harvest(NamedTuple):
    hash: str
    literals: list[str]  # The nearest to the code come first.


_harvests: dict[int, tuple[object, Harvest]] = {}  # Holding the object keeps its id from being reused.


def of(*subjects: object) -> Harvest:
    """The harvest of these functions, classes or instances."""
    hashes: list[str] = []
    literals: dict[str, None] = {}
    for subject in subjects:
        if id(subject) not in _harvests:
            _harvests[id(subject)] = (subject, _Harvester(subject).run())
        harvest = _harvests[id(subject)][1]
        hashes.append(harvest.hash)
        literals.update(dict.fromkeys(harvest.literals))
    return Harvest(_hashed(hashes), list(literals))


def _hashed(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode("utf-8", "backslashreplace")).hexdigest()[:16]


class _Harvester:
    def __init__(self, start: object) -> None:
        self._waiting: deque[Any] = deque([start])
        while isinstance(start, functools.partial):
            start = start.func
        self._packages = {*places.own_packages, _package(start)}
        self._seen: dict[int, object] = {}
        self._definitions = 0
        self._texts: list[str] = []
        self._literals: list[str] = []

    def run(self) -> Harvest:
        while self._waiting:
            value = self._waiting.popleft()
            if value is None or type(value) in (str, int, float, bool):
                self._take(value)
            elif id(value) not in self._seen:
                self._seen[id(value)] = value
                with contextlib.suppress(Exception):  # A lazy proxy of the program's may raise at any question.
                    self._waiting += self._parts(value)
        return Harvest(_hashed(self._texts), self._literals)

    def _take(self, value: object) -> None:
        text = _text_of(value)
        if text is not None:
            self._texts.append(text)
            if value is not None and not isinstance(value, bool):
                self._literals.append(text)

    def _parts(self, value: Any) -> list[object]:
        """What the value is made of, or refers to."""
        if not (inspect.isfunction(value) or inspect.isclass(value)):
            return _contents(value)
        if not is_custom(value) or _package(value) not in self._packages:
            return [vars(value)["__wrapped__"]] if "__wrapped__" in vars(value) else self._named(value)
        self._definitions += 1
        if self._definitions > _MOST_DEFINITIONS:
            gaps.note(
                f"Some converters or callbacks in the package `{_package(value)}` lead to over {_MOST_DEFINITIONS} "
                "functions. They are asked, but the literals of the farther ones are not among their samples."
            )
            return []
        if inspect.isclass(value):
            return _members(value)
        source, parts = _read(value)
        self._texts.append(source)
        return parts

    def _named(self, foreign: Any) -> list[object]:
        """Another package's code counts by its name alone."""
        self._texts.append(foreign.__name__)
        return []


@functools.lru_cache(maxsize=None, typed=True)
def _text_of(value: object) -> str | None:
    """None for a secret, an address, and a number of thousands of digits, which Python refuses to print."""
    if type(value) is int and value in _ADDRESSES:
        return None
    try:
        text = redaction.scrub(redaction.without_version(str(value)))
    except ValueError:
        return None
    return None if redaction.is_secret(text) else text


@functools.cache  # Many callbacks call the same helpers.
def _read(function: Any) -> tuple[str, list[object]]:
    """A function's source, and the values in it."""
    file, first_line = function.__code__.co_filename, function.__code__.co_firstlineno
    scope = ChainMap(_closure(function), function.__globals__)
    source: list[str] = []
    parts: list[object] = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for node in _definitions_in(file).get(first_line, ()):
        source.append(_source_of(node, file))
        for statement in node.body if isinstance(node.body, list) else [node.body]:
            parts += _values_in(statement, scope)
    return "".join(source), parts


def _source_of(node: Any, file: str) -> str:
    """Its own text alone, since a lambda shares its line with the declaration of its flag. Columns count bytes."""
    lines = [line.encode() for line in linecache.getlines(file)[node.lineno - 1 : node.end_lineno]]
    lines[-1] = lines[-1][: node.end_col_offset]
    return b"".join(lines)[node.col_offset :].decode()


def _values_in(node: ast.AST, scope: Mapping[str, object]) -> Iterator[object]:
    """The constants in a piece of code, and what its global names stand for. Docstrings and errors are no samples."""
    if isinstance(node, ast.Raise) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return
    if isinstance(node, ast.Constant):
        yield node.value
    elif found := _looked_up(node, scope):
        yield from found
    else:
        for child in ast.iter_child_nodes(node):
            yield from _values_in(child, scope)


def _looked_up(node: ast.AST, scope: Mapping[str, Any]) -> list[Any]:
    """What a global name, or an attribute of one of the program's modules, stands for. Empty if it is neither."""
    if isinstance(node, ast.Name) and node.id in scope:
        return [scope[node.id]]
    if isinstance(node, ast.Attribute):
        for owner in _looked_up(node.value, scope):
            # What other modules hold, such as `sys.argv` and `os.environ`, differs from run to run.
            is_own = inspect.ismodule(owner) and owner.__name__.partition(".")[0] in places.own_packages
            if is_own and node.attr in vars(owner):
                return [vars(owner)[node.attr]]
    return []


def _contents(value: Any) -> list[object]:
    """What a container or an instance holds."""
    if inspect.ismodule(value):
        return []
    if inspect.isbuiltin(value):  # As in `TABLE.get`.
        return [value.__self__] if isinstance(value.__self__, (dict, re.Pattern)) else []
    if isinstance(value, enum.Enum):
        return [value.name, value.value]
    if isinstance(value, re.Pattern):
        return [value.pattern, int(value.flags)]
    if isinstance(value, functools.partial):
        return [value.func, *value.args, *value.keywords.values()]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if isinstance(value, (staticmethod, classmethod)):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, (set, frozenset)):
        return sorted((item for item in value if isinstance(item, (str, int, float))), key=str)
    if isinstance(value, (list, tuple)):
        return list(value)
    if type(value).__module__ in ("builtins", "collections") and isinstance(value, Mapping):
        return [*value.keys(), *value.values()]
    if isinstance(value, range):
        return [value.start, value.stop, value.step]
    attributes = getattr(value, "__dict__", {})
    if "__wrapped__" in attributes:  # As in a cached function.
        return [attributes["__wrapped__"]]
    kind: Any = type(value)
    parts: list[object] = [kind]
    for name in own_constructor_parameters(kind):
        parts += [attributes[key] for key in (name, f"_{name}") if key in attributes]
    return parts


def _members(kind: Any) -> list[object]:
    """What the source of a class and of its own bases holds, as against what Python or a decorator made."""
    if issubclass(kind, enum.Enum):
        return [*kind.__members__.values(), inspect.getattr_static(kind, "_missing_")]
    members = []
    for base in filter(is_custom, kind.__mro__):
        for name, member in vars(base).items():
            if inspect.isfunction(member):
                if not places.is_plumbing(member.__code__.co_filename) and not name.startswith("__annotate"):
                    members.append(member)
            elif not name.startswith(("__", "_abc_")):
                members.append(member)
    return list(members)


def _package(subject: object) -> str:
    return module_of(subject).partition(".")[0]


def _closure(function: Any) -> dict[str, object]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # The variable has no value yet.
            values[name] = cell.cell_contents
    return values


@functools.cache
def _definitions_in(filename: str) -> dict[int, list[Any]]:
    """A file's functions by their first line. One line may hold several lambdas."""
    try:
        tree = ast.parse("".join(linecache.getlines(filename)))
    except (SyntaxError, ValueError):
        return {}
    definitions: dict[int, list[Any]] = {}
    for node in ast.walk(tree):
        if isinstance(node, _FUNCTIONS):
            first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
            definitions.setdefault(first, []).append(node)
    return definitions
