"""Which environment variables the program's own code reads."""

from __future__ import annotations

import os
import sys
from typing import Any

from ..runtime import places

# These describe the terminal or the machine, and are no part of a program's interface.
_AMBIENT = ("PYTHON", "XDG_", "LC_", "LANG", "TERM", "NO_COLOR", "FORCE_COLOR", "LINES", "VIRTUAL_ENV", "_")

_reads: dict[str, str] = {}  # The package that last read each variable.


def watch() -> None:
    environ = type(os.environ)
    original = environ.__getitem__

    def read(self: Any, name: str) -> Any:
        frame = next(places.frames_of(sys._getframe(1)), None)
        if frame is not None and isinstance(name, str):
            _reads.pop(name, None)
            _reads[name] = str(frame.f_globals.get("__name__")).partition(".")[0]
        return original(self, name)

    environ.__getitem__ = read  # type: ignore[method-assign]


def read() -> list[str]:
    """The variables that the program's own code asked for, the most recent last."""
    return [name for name, package in _reads.items() if package in places.own_packages and _is_setting(name)]


def _is_setting(name: str) -> bool:
    return name.isidentifier() and not name.startswith(_AMBIENT)
