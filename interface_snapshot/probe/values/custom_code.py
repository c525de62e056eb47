"""What can be told about a converter, callback or subclass of the program's own without running it."""

from __future__ import annotations

import contextlib
import functools
import inspect
import re
from collections.abc import Iterator

from ..runtime import places
from . import text

_DEPTH = 3


def overrides(subject: object, *methods: str) -> bool:
    """Whether a class from outside the frameworks defines one of these methods for it."""
    return any(is_foreign(base) and not vars(base).keys().isdisjoint(methods) for base in type(subject).__mro__)


def arguments_of(*subjects: object) -> str:
    """The plain values that they were made with, such as `1, 100` for `bounded(1, 100)`."""
    values = [value for subject in subjects for name, value in _arguments(subject) if "version" not in name]
    return text.abridged(", ".join(_words(values, _DEPTH)))


def is_foreign(owner: object) -> bool:
    module = str(getattr(owner, "__module__", ""))
    return not places.in_framework(module) and module != "builtins"


def _arguments(subject: object) -> Iterator[tuple[str, object]]:
    if isinstance(subject, functools.partial):
        yield from (("", subject.args), *sorted(subject.keywords.items()))
    elif inspect.isfunction(subject):
        function = inspect.unwrap(subject)
        if inspect.isfunction(function) and is_foreign(function):
            for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
                with contextlib.suppress(ValueError):  # A cell may be empty.
                    yield name, cell.cell_contents
    else:
        kind: object = type(subject)
        attributes = (attribute for name in _own_parameters(kind) for attribute in (name, f"_{name}"))
        yield from ((name, getattr(subject, name, None)) for name in attributes)


@functools.cache
def _own_parameters(kind: object) -> list[str]:
    """Those of its constructors that no framework's takes. The rest are described already, and differ by version."""
    names: dict[bool, list[str]] = {True: [], False: []}
    for base in getattr(kind, "__mro__", ()):
        if code := getattr(inspect.unwrap(vars(base).get("__init__", object)), "__code__", None):
            names[is_foreign(base)] += code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    return [name for name in dict.fromkeys(names[True]) if name not in names[False]]


def _words(value: object, depth: int) -> list[str]:
    if isinstance(value, (list, tuple, set, frozenset)) and depth:
        words = [word for item in value for word in _words(item, depth - 1)]
        return words if isinstance(value, (list, tuple)) else sorted(words)
    value = value.pattern if isinstance(value, re.Pattern) else value
    return [text.plain(value)] if type(value) in (str, int, float, bool) else []
