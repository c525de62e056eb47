"""Whose code is whose, and where in the program's source each command and parameter is declared."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Iterable, Iterator
from types import FrameType, ModuleType
from typing import Any

Place = tuple[str, int]

_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_PROBE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "")

PROBE_PACKAGE = f"{__name__.rsplit('.', 2)[0]}."

_framework_packages: set[str] = set()  # As the loaded adapters declare them.
_import_prefixes = {""}  # What stands before their names: nothing, or "app._vendor." for a vendored copy.
own_packages: set[str] = set()  # The entry point's, and those that declare a parameter.
files: set[str] = set()  # Those that declare a parameter.
_places: dict[int, tuple[object, Place]] = {}  # Holding the object keeps its id from being reused.


@functools.cache
def is_plumbing(filename: str) -> bool:
    """Whether the file is the probe's or the standard library's."""
    if filename.startswith((_PROBE, "<")):
        return True
    return filename.startswith(_STANDARD_LIBRARY) and "site-packages" not in filename


@functools.cache
def in_framework(module: object) -> bool:
    """Whether this is the name of a framework's module, vendored or not."""
    name = str(module)
    for prefix in _import_prefixes:
        if name.startswith(prefix) and name.removeprefix(prefix).partition(".")[0] in _framework_packages:
            return True
    return False


def add_framework(packages: Iterable[str]) -> None:
    _framework_packages.update(packages)
    _forget_owners()


def _forget_owners() -> None:
    in_framework.cache_clear()
    _may_be_the_programs.cache_clear()


def add_hooked_module(module: str) -> None:
    """An adapter has recognised this module as a framework's. So `app.click` is a copy of click, and no namesake."""
    prefix = ""
    for part in module.split("."):
        if part in _framework_packages:
            _import_prefixes.add(prefix)
            _forget_owners()
            return
        prefix += f"{part}."


def is_program_code(frame: FrameType) -> bool:
    # The module comes first, since each use of `f_code` calls the audit hooks.
    name, file = frame.f_globals.get("__name__"), frame.f_globals.get("__file__")
    return _may_be_the_programs(name, file) and not is_plumbing(frame.f_code.co_filename)


@functools.cache
def _may_be_the_programs(module: object, file: object) -> bool:
    return not in_framework(module) and not str(module).startswith(PROBE_PACKAGE) and not is_plumbing(str(file))


def frames_of(frame: FrameType | None) -> Iterator[FrameType]:
    """The frame and its callers, without the plumbing."""
    while frame is not None:
        if not is_plumbing(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


def namespace_of(module: object) -> dict[str, Any]:
    """What an entry of `sys.modules` holds so far. A lazy one would import, or fail, if it were asked itself."""
    if not issubclass(type(module), ModuleType):
        return {}
    namespace: dict[str, Any] = vars(ModuleType)["__dict__"].__get__(module)
    return namespace


def imported_files() -> dict[str, str]:
    """The file of each imported module, by its name."""
    found = {}
    for name, module in list(sys.modules.items()):
        file = namespace_of(module).get("__file__")
        if isinstance(file, str):
            found[name] = file
    return found


def track(owner: object, method: str, argument: int = 0) -> None:
    """Remember who calls this method, as the place of the given argument."""
    original = getattr(owner, method)

    @functools.wraps(original)
    def tracked(*arguments: Any, **keywords: Any) -> Any:
        frame: FrameType | None = sys._getframe(1)
        while frame is not None and not is_program_code(frame):
            frame = frame.f_back
        if frame is not None:
            subject = arguments[argument]
            _places.setdefault(id(subject), (subject, _place(frame.f_globals, frame.f_lineno)))
        return original(*arguments, **keywords)

    setattr(owner, method, tracked)


def count() -> int:
    """How many tracked objects have been made."""
    return len(_places)


def of(subject: object) -> Place | None:
    """Where a tracked object was made, or a function defined."""
    if tracked := _places.get(id(subject)):
        return tracked[1]
    function = inspect.unwrap(subject) if callable(subject) else None
    function = getattr(function, "__func__", function)
    if inspect.isfunction(function):
        return _place(function.__globals__, function.__code__.co_firstlineno)
    return None


def _place(module: dict[str, Any], line: int) -> Place:
    return _import_path(str(module.get("__file__")), str(module.get("__name__"))), line


@functools.cache
def _import_path(file: str, module: str) -> str:
    """The file as its import path spells it, since an installed copy lies elsewhere than its source."""
    files.add(file)
    own_packages.add(module.partition(".")[0])
    parts = file.replace(os.sep, "/").split("/")
    depth = module.count(".") + 1
    if parts[-1] == "__init__.py":
        depth += 1
    return "/".join(parts[-depth:])
