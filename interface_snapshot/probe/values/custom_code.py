"""Which code is the program's own, and what its converters, callbacks and classes were made with."""

from __future__ import annotations

import contextlib
import functools
import inspect
import re
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from ..runtime import places
from . import text

_DEPTH = 3


def running_frames() -> list[FrameType]:
    """The code outside the standard library on whose behalf a patched function is running, the innermost first.

    It ends at the nearest import, and at the probe, whose own doings are not the program's.
    """
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and is_probe(frame):
        frame = frame.f_back
    frames = []
    while frame is not None and not is_probe(frame):
        if not places.is_plumbing(frame.f_code.co_filename):
            frames.append(frame)
        if frame.f_code.co_name == "<module>":
            break
        frame = frame.f_back
    return frames


def is_probe(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(places.PROBE_PACKAGE)


def overrides(subject: object, *methods: str) -> bool:
    """Whether a class from outside the frameworks defines one of these methods for it."""
    kind: object = type(subject)
    return _defines(kind, methods)


@functools.cache
def _defines(kind: Any, methods: tuple[str, ...]) -> bool:
    return any(is_foreign(base) and not vars(base).keys().isdisjoint(methods) for base in kind.__mro__)


def arguments_of(*subjects: object) -> str:
    """The plain values that they were made with, such as `1, 100` for `bounded(1, 100)`."""
    values = [value for subject in subjects for name, value in _arguments(subject) if "version" not in name]
    return text.abridged(", ".join(_words(values, _DEPTH))) if values else ""


def is_foreign(owner: object) -> bool:
    """Whether this function or class comes from outside the frameworks."""
    module = str(getattr(owner, "__module__", ""))
    return not places.in_framework(module) and module != "builtins"


def is_code(subject: object) -> bool:
    """Whether it is a function or class, or an instance that the program has given behaviour of its own."""
    if inspect.isroutine(subject) or inspect.isclass(subject) or isinstance(subject, functools.partial):
        return True
    return is_custom(type(subject)) or (callable(subject) and not places.in_framework(type(subject).__module__))


def is_custom(subject: object) -> bool:
    """Whether neither Python nor a framework defines this function or class."""
    module = module_of(subject)
    file = getattr(sys.modules.get(module), "__file__", None)
    is_built_in = module in sys.builtin_module_names or (file is not None and places.is_plumbing(file))
    return not is_built_in and not places.in_framework(module)


def module_of(subject: object) -> str:
    """The module that holds its code. A wrapper's `__module__` is that of the function which it wraps."""
    if inspect.isfunction(subject):
        return str(subject.__globals__.get("__name__"))
    return str(getattr(subject, "__module__", "builtins"))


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
        for name in own_constructor_parameters(kind):
            yield from ((attribute, getattr(subject, attribute, None)) for attribute in (name, f"_{name}"))


@functools.cache
def own_constructor_parameters(kind: object) -> list[str]:
    """The parameters of a class's constructors that no framework's takes. The rest are described already."""
    own: list[str] = []
    frameworks: list[str] = []
    for base in getattr(kind, "__mro__", ()):
        if code := getattr(inspect.unwrap(vars(base).get("__init__", object)), "__code__", None):
            names = own if is_foreign(base) else frameworks
            names += code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    return [name for name in dict.fromkeys(own) if name not in frameworks]


def _words(value: object, depth: int) -> list[str]:
    if isinstance(value, (list, tuple, set, frozenset)) and depth:
        words = [word for item in value for word in _words(item, depth - 1)]
        return words if isinstance(value, (list, tuple)) else sorted(words)
    value = value.pattern if isinstance(value, re.Pattern) else value
    return [text.plain(value)] if type(value) in (str, int, float, bool) else []
