"""Where in the program's source each parameter is declared, and which environment variables its own code reads."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

_FRAMEWORKS = {"click", "_click", "asyncclick", "typer", "rich_click", "cloup", "click_option_group", "configargparse"}
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_OURS = (os.path.dirname(__file__), "<")
# These describe the terminal or the machine, and are no part of a program's interface.
_AMBIENT = ("PYTHON", "XDG_", "LC_", "LANG", "TERM", "NO_COLOR", "FORCE_COLOR", "LINES", "VIRTUAL_ENV", "_")

own_packages: set[str] = set()
files: set[str] = set()
_places: dict[int, tuple[object, tuple[str, int]]] = {}  # Holding the object keeps its id from being reused.
_reads: dict[str, str] = {}


def is_plumbing(filename: str) -> bool:
    return filename.startswith(_OURS) or (filename.startswith(_STANDARD_LIBRARY) and "site-packages" not in filename)


def in_framework(module: object) -> bool:
    """Whether this is the name of a framework's module, vendored or not."""
    return not _FRAMEWORKS.isdisjoint(str(module).split("."))


def frames_of(frame: FrameType | None, *, plumbing: bool = False) -> Iterator[FrameType]:
    while frame is not None:
        if plumbing or not is_plumbing(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


def imported_files() -> dict[str, str]:
    """By module name. A lazy module is not woken by the question."""
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    return {name: file for name, file in files.items() if isinstance(file, str)}


def track(owner: type, method: str, argument: int = 0) -> None:
    """Remember who called this method, as the place of the given argument."""
    original = getattr(owner, method)

    @functools.wraps(original)
    def tracked(*arguments: Any, **keywords: Any) -> Any:
        callers = frames_of(sys._getframe(1))
        frame = next((each for each in callers if not in_framework(each.f_globals.get("__name__"))), None)
        if frame is not None:
            subject = arguments[argument]
            _places.setdefault(id(subject), (subject, _place(frame.f_globals, frame.f_lineno)))
        return original(*arguments, **keywords)

    setattr(owner, method, tracked)


def of(subject: object) -> tuple[str, int] | None:
    return _places.get(id(subject), (None, None))[1]


def of_function(function: Any) -> tuple[str, int] | None:
    function = inspect.unwrap(function) if callable(function) else None
    return _place(function.__globals__, function.__code__.co_firstlineno) if inspect.isfunction(function) else None


def watch_the_environment() -> None:
    environ = type(os.environ)
    original = environ.__getitem__

    def read(self: Any, name: str) -> Any:
        frame = next(frames_of(sys._getframe(1)), None)
        if frame is not None and isinstance(name, str):
            _reads.pop(name, None)
            _reads[name] = str(frame.f_globals.get("__name__")).partition(".")[0]
        return original(self, name)

    environ.__getitem__ = read  # type: ignore[method-assign]


def variables_read() -> list[str]:
    """The variables that the program's own code asked for, the most recent last."""
    return [name for name, package in _reads.items() if package in own_packages and _is_setting(name)]


def _is_setting(name: str) -> bool:
    return name.isidentifier() and not name.startswith(_AMBIENT)


def _place(module: dict[str, Any], line: int) -> tuple[str, int]:
    """The file as its import path spells it, since an installed copy lies elsewhere than its source."""
    file, name = str(module.get("__file__")), str(module.get("__name__"))
    files.add(file)
    own_packages.add(name.partition(".")[0])
    parts = file.replace(os.sep, "/").split("/")
    return "/".join(parts[-(name.count(".") + 1 + (parts[-1] == "__init__.py")) :]), line
