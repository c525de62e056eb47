"""Write a Python value as JSON that keeps its type and is the same on every run and machine.

A value that JSON cannot hold becomes an object whose "$" names its kind. docs/snapshots.md lists the kinds.
"""

from __future__ import annotations

import enum
import hashlib
import inspect
import io
import json
import math
import os
import re
import sys
from collections import deque
from collections.abc import Mapping
from typing import Any

from ..runtime import places
from . import redaction

VARIES = {"$": "varies"}
REFUSED = {"$": "refused"}
ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}")

_NESTING = 6
_LONGEST = 2000  # Characters of JSON. A longer value is stored as its digest.
_LARGEST_INTEGER = 2**63 - 1
# A private field, or one with such a name, is stored as its digest. That keeps it out of sight, and shows a change.
_CREDENTIAL = re.compile(r"(?i)secret|token|passw|credential|key(?!word)|auth(?!ors?\b)")


class _Secret(Exception):
    pass


def encode(value: object) -> Any:
    """The value as JSON."""
    if value is None or value is True or value is False:
        return value
    try:
        encoded = _encode(value, _NESTING)
    except _Secret:
        return VARIES
    if isinstance(encoded, (int, float)):
        return encoded
    text = _canonical(encoded)
    if redaction.names_scratch_folder(text):
        return VARIES
    return _digest(encoded) if len(text) > _LONGEST else encoded


def _digest(encoded: Any) -> Any:
    return {"$": "digest", "of": hashlib.sha256(_canonical(encoded).encode()).hexdigest()[:12]}


def _canonical(encoded: Any) -> str:
    """The digests in stored snapshots were made without the mark of an ordinal."""
    return json.dumps(encoded, sort_keys=True).replace('"ordinal": true, "value"', '"value"')


def is_unset(value: object) -> bool:
    """Whether it is None, or a framework's own marker for no value."""
    return value is None or (isinstance(value, enum.Enum) and value.name == "UNSET" and "click" in value.__module__)


def is_plain(value: object) -> bool:
    """Whether it is data, as against a function, class or other object that only the program understands."""
    if isinstance(value, Mapping):
        return all(map(is_plain, value.values()))
    if isinstance(value, (list, tuple, set, frozenset)):
        return all(map(is_plain, value))
    return value is None or isinstance(value, (str, int, float, enum.Enum, os.PathLike))


def _encode(value: Any, nesting: int) -> Any:
    if is_unset(value):
        return None
    if isinstance(value, enum.Enum):
        member = {"$": "enum", "name": value.name, "value": _encode(value.value, nesting - 1)}
        return {**member, "ordinal": True} if _is_only_numbered(type(value)) else member
    if isinstance(value, (int, float)):
        return _number(value)
    if isinstance(value, str):
        return _text(str.__str__(value))
    if isinstance(value, (bytes, os.PathLike)):
        return _text(os.fsdecode(value).replace(os.sep, "/"))
    if nesting <= 0 or inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value):
        return _opaque("code" if nesting > 0 else "nested")
    if isinstance(value, (list, tuple, deque)):
        return [_encode(item, nesting - 1) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted((_encode(item, nesting - 1) for item in value), key=json.dumps)
    if isinstance(value, Mapping):
        return _mapping(value, nesting)
    return _file_name(value) or _object(value, nesting)


def _is_only_numbered(members: Any) -> bool:
    """Whether the members are no numbers themselves, and their values only count them, as those of `auto()` do."""
    values = [member.value for member in members]
    return not issubclass(members, int) and values == list(range(1, len(values) + 1))


def _number(number: float) -> Any:
    if isinstance(number, bool):
        return number
    if isinstance(number, int):
        return int(number) if abs(number) <= _LARGEST_INTEGER else _printed("int", hex(number))
    return float(number) if math.isfinite(number) else _printed("float", repr(number))


def _text(text: str) -> str:
    if redaction.is_secret(text):
        raise _Secret
    return redaction.scrub(redaction.without_version(text))


def _mapping(mapping: Mapping[Any, Any], nesting: int) -> Any:
    if mapping is os.environ:
        return _opaque("environment")
    items = {_key(key): _encode(item, nesting - 1) for key, item in mapping.items()}
    return dict(sorted(items.items()))


def _key(key: object) -> str:
    """A key as text. One that starts with "$" gets another, so that none is taken for a kind."""
    encoded = _encode(key.value if isinstance(key, enum.Enum) else key, 2)
    text = encoded if isinstance(encoded, str) else json.dumps(encoded)
    return f"${text}" if text.startswith("$") else text


def _file_name(value: Any) -> str:
    """The word that opens this file; "" if the value is no file."""
    # A lazy file opens itself for any attribute that it lacks.
    name = getattr(value, "__dict__", {}).get("name") if "File" in type(value).__name__ else None
    is_standard = any(value is stream for stream in (sys.stdin, sys.stdout, sys.stderr))
    if is_standard or isinstance(value, io.IOBase):
        name = getattr(value, "name", "-")
    if name is None:
        return ""
    if value is sys.stderr or name == "<stderr>":
        return "<stderr>"
    return "-" if is_standard or name in ("<stdin>", "<stdout>") or isinstance(name, int) else _text(str(name))


def _object(value: Any, nesting: int) -> Any:
    kind: Any = type(value)
    if isinstance(value, re.Pattern):
        return _printed(kind.__name__, value.pattern)
    # A `__repr__` is for programmers, so a change to one says nothing.
    prints_itself = kind.__str__ is not object.__str__ or isinstance(value, range)
    if prints_itself and not ADDRESS.search(text := str(value)):
        return _printed(kind.__name__, text)
    plain = {}
    for name in _field_names(value):
        field = getattr(value, name, None)
        if is_plain(field):
            plain[name] = _field(name, field, nesting)
    return {**_opaque(kind.__name__), "fields": plain} if plain else _opaque(kind.__name__)


def _field_names(value: Any) -> list[str]:
    """What another package keeps private in its objects is no value of this program's."""
    kind: Any = type(value)
    names = {*getattr(value, "__dict__", ()), *getattr(kind, "__dataclass_fields__", ())}
    for base in kind.__mro__:
        names.update(name for name, member in vars(base).items() if inspect.ismemberdescriptor(member))
    is_own = kind.__module__.partition(".")[0] in places.own_packages
    return sorted(name for name in names if not name.startswith("__" if is_own else "_"))


def _field(name: str, value: object, nesting: int) -> Any:
    try:
        encoded = _encode(value, nesting - 1)
    except _Secret:
        return VARIES
    is_telling = encoded and not isinstance(encoded, (int, float))
    if is_telling and (name.startswith("_") or _CREDENTIAL.search(name)):
        return VARIES if redaction.names_scratch_folder(json.dumps(encoded)) else _digest(encoded)
    return encoded


def _printed(type_name: str, text: object) -> Any:
    return {**_opaque(type_name), "text": _text(str(text))}


def _opaque(type_name: str) -> dict[str, Any]:
    return {"$": "object", "type": type_name}
