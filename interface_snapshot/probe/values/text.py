"""A program's declared values as text, the way that users would type them."""

from __future__ import annotations

import enum
import functools
import inspect
import math
import os
import re
import sys
import zlib
from collections.abc import Callable, Mapping

from .encoding import ADDRESS
from .redaction import is_secret, names_scratch_folder, scrub, without_version

_SUMMARY_LENGTH = 200
_SCALARS = (str, int, float, bool)

Word = Callable[[object], str]


class Computed(Exception):
    """The value is not the same on every run, so it has no text."""


def summary(help_text: object) -> str:
    """The first paragraph."""
    return _first_paragraph(str.__str__(help_text)) if isinstance(help_text, str) else ""


@functools.cache  # Many commands share their flags.
def _first_paragraph(help_text: str) -> str:
    paragraph = " ".join(re.split(r"\n\s*\n|\f", help_text.replace("\b", "").strip())[0].split())
    paragraph = scrub(without_version(paragraph))
    return "" if _is_private(paragraph) else ADDRESS.sub("...", paragraph)[:_SUMMARY_LENGTH]


def abridged(text: str) -> str:
    """Short, but different for every text."""
    if _is_private(text):
        return ""
    return text if len(text) <= 80 else f"{text[:60]}... {zlib.crc32(text.encode()):08x}"


def default_fields(value: object, word: Word) -> dict[str, object]:
    """A default as `default`, or else `computed_default`. `word` spells one item."""
    if value is None:
        return {"default": ""}
    if type(value) is int and not is_secret(str(value)):  # The commonest, and neither a path nor a version.
        return {"default": word(value)}
    if value is list or value is tuple or value is set:
        value = ()  # As a factory, each gives nothing.
    if callable(value) and not isinstance(value, enum.Enum):
        return {"computed_default": True}
    if isinstance(value, str) and not value:
        return {"default": '""'}
    try:
        found = as_text(value, lambda item: without_version(word(item)))
    except Computed:
        return {"computed_default": True}
    return {"computed_default": True} if _is_private(found) else {"default": found}


def constant(value: object, word: Word) -> str:
    """What a flag stores when it is given bare. Never empty, since that would say that it cannot be."""
    if callable(value):
        return name_of(value)
    return str(default_fields(value, word).get("default", "computed") or "none")


def as_text(value: object, word: Word) -> str:
    """A value with its items spelled by `word`: `[a,b]` for a list, `{a=b}` for a mapping."""
    if type(value) in _SCALARS:
        return word(value)
    if isinstance(value, Mapping):
        return "{" + ",".join(sorted(f"{plain(key)}={as_text(item, plain)}" for key, item in value.items())) + "}"
    if isinstance(value, (list, tuple, set, frozenset)):
        items = [as_text(item, word) for item in value]
        return "[" + ",".join(items if isinstance(value, (list, tuple)) else sorted(items)) + "]"
    return "" if value is None else word(value)


def plain(value: object) -> str:
    """One value as a word. Raises `Computed` for an object that only prints its address."""
    if type(value) is int:
        return str(value)
    if type(value) is str:
        return scrub(value)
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
    if not isinstance(value, str) and ADDRESS.search(found):
        raise Computed
    return scrub(found)


def name_of(function: object) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def _is_private(text: str) -> bool:
    return names_scratch_folder(text) or is_secret(text)
