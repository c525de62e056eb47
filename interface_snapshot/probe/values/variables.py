"""Which environment variables the program reads, and which texts it may expect in them."""

from __future__ import annotations

import functools
import linecache
import os
import re
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

from ..runtime import places
from .custom_code import running_frames

_COMPARISON = re.compile(r"==|!=| in ")
_SHORT_STRING = re.compile(r"""["'](\w{1,16})["']""")
_MAPPING_MODULES = ("os", "collections.abc", "_collections_abc")  # Those of `os.getenv` and `os.environ.get`.
_TRUTH = (("1", "true", "True", "yes", "on"), ("0", "false", "False", "no", "off"))

# By name, the most recent last: the packages on whose behalf it was read, and the texts to try.
_reads: dict[str, tuple[set[str], list[str]]] = {}
_looked_up: set[str] = set()  # By anyone, a framework too.
_ALL = "="  # It stands for a walk over all variables, since none can have that name.


def watch() -> None:
    """From now on, note each variable that is looked up."""
    environ = type(os.environ)
    original, original_walk = environ.__getitem__, environ.__iter__

    def walk(self: Any) -> Any:
        _looked_up.add(_ALL)
        return original_walk(self)

    def look_up(self: Any, name: str) -> Any:
        _looked_up.add(name.decode("latin-1") if isinstance(name, bytes) else name)
        if isinstance(name, str) and name.isidentifier():
            _note(name)
        return original(self, name)

    environ.__getitem__ = look_up  # type: ignore[method-assign]
    environ.__iter__ = walk  # type: ignore[method-assign]


def seen_so_far() -> Callable[[Iterable[str]], bool]:
    """A test of whether any of some variables has been looked at by now."""
    seen = set(_looked_up)
    return lambda names: any(name in seen or _ALL in seen for name in names)


def read() -> dict[str, list[str]]:
    """The variables that the program's own code asked for, the most recent last, each with the texts to try."""
    return {name: texts for name, (packages, texts) in _reads.items() if not packages.isdisjoint(places.own_packages)}


def add(reads: dict[str, list[str]]) -> None:
    """Take over what `read` gave in a fork."""
    for name, texts in reads.items():
        _reads[name] = (set(places.own_packages), texts)


def _note(name: str) -> None:
    if _is_for_a_framework():  # Most are, and that takes fewer frames to tell.
        return
    frames = running_frames()
    if not frames:
        return
    packages, texts = _reads.pop(name) if name in _reads else (set(), _expected_texts(frames[0], name))
    packages.update(str(frame.f_globals.get("__name__")).partition(".")[0] for frame in frames)
    _reads[name] = (packages, texts)


def _is_for_a_framework() -> bool:
    """Whether a framework looks the variable up for itself: a parameter declares it, or it styles the help.

    That is not so where the program calls the very function that reads it, as with `click.get_app_dir`.
    """
    calls = 0  # Those between the program's code and the look-up.
    has_framework = False
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        module = frame.f_globals.get("__name__")
        if not _only_looks_up(module):
            if places.is_program_code(frame):
                break
            calls += 1
            has_framework = has_framework or places.in_framework(module)
            if calls > 1 and has_framework:
                return True
        frame = frame.f_back
    return False


@functools.cache
def _only_looks_up(module: object) -> bool:
    return module in _MAPPING_MODULES or str(module).startswith(places.PROBE_PACKAGE)


def _expected_texts(reader: FrameType, name: str) -> list[str]:
    """What the code that reads a variable compares it with, or else a word for true."""
    line = linecache.getline(reader.f_code.co_filename, reader.f_lineno)
    _, *compared = _COMPARISON.split(line.rpartition(name)[2], maxsplit=1)
    if texts := _SHORT_STRING.findall("".join(compared)):
        return texts
    literals = {text for constant in reader.f_code.co_consts for text in _strings(constant)}
    found = [next((word for word in words if word in literals), "") for words in _TRUTH]
    return list(filter(None, found)) or ["true"]


def _strings(constant: object) -> list[str]:
    items = constant if isinstance(constant, (tuple, frozenset)) else [constant]
    return [item for item in items if isinstance(item, str)]
