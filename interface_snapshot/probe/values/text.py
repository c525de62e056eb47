"""Turn a program's values into stable text, with no secret, machine path or time in it."""

from __future__ import annotations

import enum
import functools
import inspect
import linecache
import math
import os
import re
import sys
import zlib
from collections.abc import Callable, Mapping

from ..runtime import places

_SUMMARY_LENGTH = 200
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}")
_SCRATCH = "interface-snapshot-run-"
_SHARED_PREFIXES = ("/", "/usr", "/usr/local")

_tokens: dict[str, str] = {}
_first_environment = dict(os.environ)


class Computed(Exception):
    """The value is not the same on every run, so it has no text."""


def learn_paths(source_roots: list[str], checkout: str) -> None:
    """Where two tokens name one path, the later one wins."""
    first, cwd = _first_environment, os.path.join(os.path.dirname(_first_environment["HOME"]), "work")
    above = (os.path.dirname(root) for root in source_roots)
    known = {folder: "<source>/.." for folder in above if folder.count(os.sep) > 1}
    for name in ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "PYTHONUSERBASE", "USER"):
        known[first.get(name, "")] = f"<{name.lower()}>"
    known.update(
        {sys.base_prefix: "<prefix>", sys.prefix: "<prefix>", sys.executable: "<python>", checkout: "<project>"}
    )
    known.update((root, "<source>") for root in [*source_roots, *(p for p in sys.path if "site-packages" in p)])
    known.update({_real_home(): "~", first["HOME"]: "~", first["TMPDIR"]: "<tmp>", cwd: "<cwd>"})
    known.update({os.path.realpath(path): token for path, token in known.items() if os.path.isabs(path)})
    for path in sorted(known, key=len, reverse=True):
        if path and path not in _SHARED_PREFIXES:
            _tokens[path] = known[path]


def _real_home() -> str:
    if sys.platform == "win32":
        return ""
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:
        return ""


def scrub(text: str) -> str:
    for path, token in _tokens.items():
        if path in text:
            text = re.sub(rf"(?<![\w.]){re.escape(path)}(?!\w)", token, text).replace(os.sep, "/")
    return text.encode("utf-8", "backslashreplace").decode()


def summary(help_text: object) -> str:
    """The first paragraph."""
    if not isinstance(help_text, str):
        return ""
    paragraph = " ".join(re.split(r"\n\s*\n|\f", help_text.replace("\b", "").strip())[0].split())
    paragraph = scrub(paragraph)
    return "" if _is_private(paragraph) else _ADDRESS.sub("...", paragraph)[:_SUMMARY_LENGTH]


def abridged(text: str) -> str:
    """Short, but different for every text."""
    if _is_private(text):
        return ""
    return text if len(text) <= 80 else f"{text[:60]}... {zlib.crc32(text.encode()):08x}"


def default_fields(value: object, word: Callable[[object], str]) -> dict[str, object]:
    value = () if any(value is kind for kind in (list, tuple, set)) else value  # As a factory, each gives nothing.
    try:
        if callable(value) and not isinstance(value, enum.Enum):
            raise Computed
        found = '""' if isinstance(value, str) and not value else as_text(value, word)
        if _is_private(found):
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
    return "" if value is None else word(value)


def plain(value: object) -> str:
    if isinstance(value, enum.Enum):
        return plain(value.value) if isinstance(value.value, (str, int, float)) else value.name
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if math.isfinite(value) and value.is_integer() else repr(value)
    if isinstance(value, (bytes, os.PathLike)):
        return scrub(os.fsdecode(value).replace(os.sep, "/"))
    if any(value is stream for stream in (sys.stdin, sys.stdout, sys.stderr)):
        return "<stderr>" if value is sys.stderr else "-"
    if inspect.isroutine(value) or inspect.isclass(value):
        return name_of(value)
    found = str(value)
    if not isinstance(value, str) and _ADDRESS.search(found):
        raise Computed
    return scrub(found)


def name_of(function: object) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def _is_private(text: str) -> bool:
    return _SCRATCH in text or any(value == text or (len(value) > 7 and value in text) for value in _loaded())


@functools.cache
def _loaded() -> list[str]:
    """What the program put into its environment without its source spelling it out: perhaps a file of secrets."""
    changed = [value for name, value in os.environ.items() if _first_environment.get(name) != value]
    source = "".join(line for file in places.files for line in linecache.getlines(file)) if changed else ""
    return [value for value in changed if value.lower() not in ("0", "1", "true", "false") and value not in source]
