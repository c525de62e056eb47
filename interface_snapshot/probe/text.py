"""Turn a program's values into stable text, with no secret, machine path or time in it."""

from __future__ import annotations

import base64
import datetime
import enum
import functools
import inspect
import linecache
import math
import os
import random
import re
import sys
import time
from collections.abc import Callable, Mapping

from . import places

_SUMMARY_LENGTH = 200
# A time of day, a Unix time or an object's address.
_CHANGEABLE = re.compile(r"\d\d:\d\d:\d\d\.\d+|\b\d{10}\.\d+|0x[0-9a-fA-F]{8,}")
_SHARED_PREFIXES = ("/", "/usr", "/usr/local")

_tokens: dict[str, str] = {}
_random_marks: set[str] = set()
_first_environment: dict[str, str] = {}


class Computed(Exception):
    """The value is not the same on every run, so it has no text."""


class _ProcessorCount(int):
    pass


def watch_the_machine() -> None:
    """Pin what a default is often computed from, or note it so that it can be recognised."""
    _first_environment.update(os.environ)
    random.seed(0)
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: _ProcessorCount(4))
    real_urandom = os.urandom

    def urandom(size: int) -> bytes:
        data = real_urandom(size)
        if size >= 4:
            _random_marks.update((data[:4].hex(), base64.urlsafe_b64encode(data[:6]).decode().rstrip("=")))
        return data

    os.urandom = random._urandom = urandom  # type: ignore[attr-defined]


def learn_paths(source_roots: list[str], checkout: str) -> None:
    known = {sys.base_prefix: "<prefix>", sys.prefix: "<prefix>", sys.executable: "<python>", checkout: "<project>"}
    known.update((root, "<source>") for root in [*source_roots, *(p for p in sys.path if "site-packages" in p)])
    for variable, token in (("HOME", "~"), ("TMPDIR", "<tmp>"), ("PATH", "<path>"), ("USER", "<user>")):
        known[_first_environment.get(variable, "")] = token
    known[os.path.join(os.path.dirname(_first_environment["HOME"]), "work")] = "<cwd>"
    known.update({os.path.realpath(path): token for path, token in known.items() if os.path.isabs(path)})
    for path in sorted(known, key=len, reverse=True):
        if path and path not in _SHARED_PREFIXES:
            _tokens[path] = known[path]


def scrub(text: str) -> str:
    for path, token in _tokens.items():
        if path in text:
            text = text.replace(path, token).replace(os.sep, "/")
    return text.encode("utf-8", "backslashreplace").decode()


def summary(help_text: object) -> str:
    """The first paragraph, without what the frameworks add to it."""
    if not isinstance(help_text, str):
        return ""
    paragraph = " ".join(re.split(r"\n\s*\n|\f", help_text.replace("\b", "").strip())[0].split())
    paragraph = scrub(re.sub(r" ?\((DEPRECATED(: .*)?|default: %\(default\)s)\)$", "", paragraph))
    paragraph = _CHANGEABLE.sub("...", paragraph)
    for mark in filter(paragraph.__contains__, _volatile_marks()):
        paragraph = re.sub(rf"\S*{re.escape(mark)}\S*", "...", paragraph)
    return paragraph[:_SUMMARY_LENGTH]


def default_fields(value: object, word: Callable[[object], str]) -> dict[str, object]:
    try:
        if callable(value) and not isinstance(value, enum.Enum):
            raise Computed
        found = '""' if isinstance(value, str) and not value else as_text(value, word)
        if any(mark in found for mark in _volatile_marks()) or found in _volatile_values():
            raise Computed
    except Computed:
        return {"computed_default": True}
    return {"default": found}


def constant(value: object, word: Callable[[object], str]) -> str:
    """What a flag stores when it is given bare. Never empty, since that would say that it cannot be."""
    fields = {"default": name_of(value)} if callable(value) else default_fields(value, word)
    return str(fields.get("default", "computed") or "none")


def as_text(value: object, word: Callable[[object], str]) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(sorted(f"{plain(key)}={as_text(item, plain)}" for key, item in value.items())) + "}"
    if isinstance(value, (list, tuple, set, frozenset)):
        items = [as_text(item, word) for item in value]
        return "[" + ",".join(items if isinstance(value, (list, tuple)) else sorted(items)) + "]"
    return "" if is_unset(value) else word(value)


def plain(value: object) -> str:
    if isinstance(value, enum.Enum):
        return plain(value.value) if isinstance(value.value, (str, int, float)) else value.name
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, _ProcessorCount) or _is_now(value):
        raise Computed
    if isinstance(value, float):
        return str(int(value)) if math.isfinite(value) and value.is_integer() else repr(value)
    if isinstance(value, (bytes, os.PathLike)):
        return scrub(os.fsdecode(value).replace(os.sep, "/"))
    if any(value is stream for stream in (sys.stdin, sys.stdout, sys.stderr)):
        return "-"
    if inspect.isroutine(value) or inspect.isclass(value):
        return name_of(value)
    found = str(value)
    if not isinstance(value, str) and re.search(r"0x[0-9a-fA-F]{6,}", found):
        raise Computed
    return scrub(found)


def name_of(function: object) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def is_unset(value: object) -> bool:
    return value is None or (isinstance(value, enum.Enum) and value.name == "UNSET" and "click" in value.__module__)


def _is_now(value: object) -> bool:
    if isinstance(value, datetime.datetime):
        return bool(value.microsecond)
    return isinstance(value, (int, float)) and time.time() - 600 < value < time.time() + 600


def _volatile_marks() -> tuple[str, ...]:
    """Fresh random bytes, today's date, and long values that the program loaded, perhaps from a file of secrets."""
    loaded = (value for value in _loaded() if len(value) > 7)
    return (*_random_marks, *_unwritten(*loaded, time.strftime("%Y-%m-%d"), time.strftime("%Y%m%d")))


def _volatile_values() -> list[str]:
    host = os.uname().nodename if sys.platform != "win32" else os.environ.get("COMPUTERNAME", "")
    return _unwritten(*_loaded(), time.strftime("%Y"), host)


@functools.cache
def _loaded() -> list[str]:
    changed = (value for name, value in os.environ.items() if _first_environment.get(name) != value)
    return [value for value in changed if value.lower() not in ("0", "1", "true", "false")]


@functools.cache
def _unwritten(*candidates: str) -> list[str]:
    """Those that the source does not spell out, and so must have been computed."""
    source = "".join(line for file in places.files for line in linecache.getlines(file))
    return [candidate for candidate in candidates if candidate not in source]
