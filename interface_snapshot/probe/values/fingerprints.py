"""A digest of a converter, callback or class of the program's own, and the literals in it.

The digest says when samples are worth replaying. It is made from the source, so that it is the same on every version
of Python, and it leaves out what cannot change a value: names, comments, annotations and the wording of errors.
"""

from __future__ import annotations

import ast
import enum
import functools
import hashlib
import inspect
import linecache
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..runtime import places
from . import redaction
from .custom_code import own_constructor_parameters

_MOST_DEFINITIONS = 60  # How many functions and classes one digest follows.
_MOST_ITEMS = 200  # How much of one list or table it reads.
_NESTING = 4
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_UNREAD_FIELDS = {"annotation", "returns", "type_comment", "decorator_list", "ctx", "kind", "type_params"}
_COMPLAINTS = {"fail", "error", "echo", "secho", "print", "warn", "warning", "info", "debug"}
# Methods that only describe a type or a parameter.
_DESCRIBING = re.compile(
    r"__repr__|__annotate\w*|name|shell_complete|to_info_dict|(get|make|format)_(metavar|help|usage)\w*"
)
_MISSING = object()


class Fingerprint(NamedTuple):
    digest: str
    literals: list[str]


def of(*subjects: object) -> Fingerprint:
    """The fingerprint of these functions, classes or instances, and of what they call in their own package."""
    parts = [_of_one(_ByIdentity(subject)) for subject in subjects]
    digest = _hashed([part.digest for part in parts])
    return Fingerprint(digest, list(dict.fromkeys(word for part in parts for word in part.literals)))


def is_code(subject: object) -> bool:
    """Whether it is a function or class, or an instance that the program has given behaviour of its own."""
    if inspect.isroutine(subject) or inspect.isclass(subject) or isinstance(subject, functools.partial):
        return True
    return is_custom(type(subject)) or (callable(subject) and not places.in_framework(type(subject).__module__))


def is_custom(subject: object) -> bool:
    """Whether neither Python nor a framework defines this function or class."""
    module = _module(subject)
    file = getattr(sys.modules.get(module), "__file__", None)
    is_built_in = module in sys.builtin_module_names or (file is not None and places.is_plumbing(file))
    return not is_built_in and not places.in_framework(module)


class _ByIdentity:
    """A cache key for an object that may not be hashable."""

    def __init__(self, subject: object) -> None:
        self.subject = subject

    def __hash__(self) -> int:
        return id(self.subject)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.subject is self.subject


@functools.cache
def _of_one(key: _ByIdentity) -> Fingerprint:
    reader = _Reader(key.subject)
    reader.read_value(key.subject, _NESTING)
    return Fingerprint(_hashed(reader.tokens), reader.literals)


def _hashed(tokens: list[str]) -> str:
    return hashlib.sha256("\0".join(tokens).encode("utf-8", "backslashreplace")).hexdigest()[:12]


class _Reader:
    """Turns a value, and the code and values that it refers to, into a list of tokens."""

    def __init__(self, start: object) -> None:
        self.tokens: list[str] = []
        self.literals: list[str] = []
        self._packages = {*places.own_packages, _package(start)}
        self._followed: dict[int, int] = {}

    def read_value(self, value: Any, nesting: int) -> None:
        if value is None or isinstance(value, (str, bytes, int, float)):
            self.read_literal(value.value if isinstance(value, enum.Enum) else value)
        elif isinstance(value, re.Pattern):
            self.read_value([value.pattern, int(value.flags)], 1)
        elif isinstance(value, (staticmethod, classmethod)):
            self.read_value(value.__func__, nesting)
        elif inspect.isfunction(value) or inspect.isclass(value):
            self._read_definition(value)
        elif inspect.ismodule(value) or inspect.isbuiltin(value):
            self.tokens.append(value.__name__)
        elif nesting:
            self.tokens.append("(")
            for part in _parts(value)[:_MOST_ITEMS]:
                self.read_value(part, nesting - 1)
            self.tokens.append(")")

    def read_literal(self, value: object) -> None:
        text = redaction.scrub(redaction.without_version(str(value)))
        self.tokens.append(f"{type(value).__name__} {text}")
        if type(value) in (str, int, float) and not redaction.is_secret(text):
            self.literals.append(text)

    def _read_definition(self, definition: Any) -> None:
        if id(definition) in self._followed:
            self.tokens.append(f"again {self._followed[id(definition)]}")
            return
        follows = is_custom(definition) and _package(definition) in self._packages
        if not follows or len(self._followed) >= _MOST_DEFINITIONS:
            if "__wrapped__" in vars(definition):
                self.read_value(definition.__wrapped__, _NESTING)
            else:
                self.tokens.append(definition.__name__)
            return
        self._followed[id(definition)] = len(self._followed)
        if inspect.isclass(definition):
            self._read_class(definition)
        else:
            self._read_function(definition)

    def _read_class(self, kind: Any) -> None:
        if issubclass(kind, enum.Enum):
            self.read_value({name: member.value for name, member in kind.__members__.items()}, _NESTING)
            self.read_value(inspect.getattr_static(kind, "_missing_"), _NESTING)
            return
        for base in filter(is_custom, kind.__mro__):
            for name, member in vars(base).items():
                if not _DESCRIBING.fullmatch(name) and _is_declared(name, member):
                    self.read_value(member, _NESTING)

    def _read_function(self, function: Any) -> None:
        nodes = _definitions_in(function.__code__.co_filename).get(function.__code__.co_firstlineno)
        if not nodes:
            self.tokens.append(function.__name__)
            return
        self.read_value([function.__defaults__, function.__kwdefaults__], _NESTING)
        for node in nodes:
            _FunctionReader(self, function, node).read()


class _FunctionReader:
    """Reads the syntax tree of one function. Its variables are numbered, and other names give way to their values."""

    def __init__(self, reader: _Reader, function: Any, definition: Any) -> None:
        self._reader = reader
        self._definition = definition
        self._scope = {**function.__globals__, **_closure(function)}
        self._variables = {node.arg for node in ast.walk(definition) if isinstance(node, ast.arg)}
        stored = (node for node in ast.walk(definition) if isinstance(node, ast.Name))
        self._variables |= {node.id for node in stored if isinstance(node.ctx, ast.Store)}
        self._numbers: dict[str, int] = {}

    def read(self) -> None:
        body = self._definition.body
        self._read([ast.Return(body)] if isinstance(self._definition, ast.Lambda) else body)

    def _read(self, node: Any) -> None:
        tokens = self._reader.tokens
        if isinstance(node, list):
            tokens.append("[")
            for item in node:
                self._read(item)
            tokens.append("]")
        elif not isinstance(node, ast.AST):
            tokens.append(str(node))
        elif isinstance(node, ast.Constant):
            self._reader.read_literal(node.value)
        elif isinstance(node, ast.Raise):
            tokens.append("raise")
        elif isinstance(node, ast.Call) and _called_name(node) in _COMPLAINTS:
            tokens.append("complain")
        elif isinstance(node, ast.AnnAssign):
            self._read(ast.Assign(targets=[node.target], value=node.value or ast.Constant(None)))
        elif isinstance(node, ast.Name) and node.id in self._variables:
            tokens.append(f"variable {self._numbers.setdefault(node.id, len(self._numbers))}")
        elif (value := self._resolved(node)) is not _MISSING:
            self._reader.read_value(value, _NESTING)
        elif not _is_docstring(node):
            self._read_fields(node)

    def _read_fields(self, node: ast.AST) -> None:
        self._reader.tokens.append(type(node).__name__)
        for field, child in ast.iter_fields(node):
            is_local_name = field in ("name", "arg") and not isinstance(node, (ast.keyword, ast.alias))
            # Versions of Python differ in which empty fields a node has.
            if field not in _UNREAD_FIELDS and not is_local_name and child not in (None, []):
                self._read(child)

    def _resolved(self, node: ast.AST) -> object:
        """What a global name, or an attribute of a module, stands for."""
        if isinstance(node, ast.Name) and node.id not in self._variables:
            return self._scope.get(node.id, _MISSING)
        if isinstance(node, ast.Attribute):
            owner = self._resolved(node.value)
            # What Python's own modules hold, such as `sys.argv` and `os.environ`, differs from run to run.
            if inspect.ismodule(owner):
                value = vars(owner).get(node.attr, _MISSING)
                is_own = owner.__name__.partition(".")[0] in places.own_packages
                return value if is_own or inspect.isroutine(value) or inspect.isclass(value) else _MISSING
        return _MISSING


def _parts(value: Any) -> list[object]:
    """What a container or an instance is made of."""
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if isinstance(value, enum.Enum):
        return [value.value]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, (set, frozenset)):
        return sorted((item for item in value if isinstance(item, (str, int, float))), key=str)
    if isinstance(value, (list, tuple)):
        return list(value)
    if type(value).__module__ in ("builtins", "collections") and isinstance(value, Mapping):
        return [part for item in value.items() for part in item]
    if isinstance(value, range):
        return [value.start, value.stop, value.step]
    wrapped = getattr(value, "__dict__", {}).get("__wrapped__")  # As in a cached function.
    return [wrapped] if wrapped else [type(value), *_constructor_arguments(value)]


def _constructor_arguments(instance: object) -> Iterator[object]:
    kind: Any = type(instance)
    for name in own_constructor_parameters(kind):
        yield from (vars(instance)[key] for key in (name, f"_{name}") if key in getattr(instance, "__dict__", ()))


def _is_declared(name: str, member: object) -> bool:
    """Whether the class's source holds this member, and not Python or a decorator made it."""
    if inspect.isfunction(member):
        return not places.is_plumbing(member.__code__.co_filename)
    return not name.startswith(("__", "_abc_"))


def _package(subject: Any) -> str:
    while isinstance(subject, functools.partial):
        subject = subject.func
    return _module(subject).partition(".")[0]


def _module(subject: object) -> str:
    """The module that holds its code. A wrapper's `__module__` is that of the function which it wraps."""
    if inspect.isfunction(subject):
        return str(subject.__globals__.get("__name__"))
    return str(getattr(subject, "__module__", "builtins"))


def _closure(function: Any) -> dict[str, object]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # The variable has no value yet.
            continue
    return values


def _called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@functools.cache
def _definitions_in(filename: str) -> dict[int, list[ast.AST]]:
    """A file's functions by their first line. One line may hold several lambdas."""
    try:
        tree = ast.parse("".join(linecache.getlines(filename)))
    except (SyntaxError, ValueError):
        return {}
    definitions: dict[int, list[ast.AST]] = {}
    for node in ast.walk(tree):
        if isinstance(node, _FUNCTIONS):
            first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
            definitions.setdefault(first, []).append(node)
    return definitions
