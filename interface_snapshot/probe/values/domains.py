"""Which words a parameter accepts, in the snapshot's terms."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from . import redaction, text

Json = dict[str, Any]

DATETIME_FORMATS = ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S"]


class Domain:
    """A type of the snapshot, with the fields of its `accepts`."""

    def __init__(self, type_name: str = "string", **accepts: Any) -> None:
        self.type = type_name
        self.accepts = accepts
        self.members: dict[enum.Enum, str] = {}

    def fields(self) -> Json:
        return {"type": self.type, "accepts": self.accepts}

    def has_converter(self) -> bool:
        return any("converter" in accepts for accepts in (self.accepts, *self.accepts.get("items", ())))

    def word(self, value: object) -> str:
        """A value as users would type it."""
        if isinstance(value, enum.Enum) and value in self.members:
            return self.members[value]
        if isinstance(value, str) and self.type in ("int", "float"):
            try:
                return text.plain(int(value) if self.type == "int" else float(value))
            except ValueError:
                pass
        return text.plain(value)

    def with_choices(self, choices: Iterable[Any], spell: Callable[[Any], str], *, ignore_case: bool = False) -> Domain:
        words: dict[str, str] = {}
        for choice in choices:
            word = redaction.scrub(spell(choice))
            words.setdefault(word.casefold() if ignore_case else word, word)  # The first of two that collide wins.
            if isinstance(choice, enum.Enum):
                self.members[choice] = word
        self.accepts["choices"] = sorted(words.values())
        if ignore_case:
            self.accepts["case"] = "ignore"
        return self


def value_word(choice: object) -> str:
    """The word for a choice, where a member of an enum goes by its value."""
    return str(choice.value if isinstance(choice, enum.Enum) else choice)


def number(type_name: str, bounds: Any) -> Domain:
    """`bounds` has `min` and `max`, and perhaps `min_open`, `max_open` and `clamp`."""
    accepts: Json = {}
    for attribute, field, inwards in (("min", "minimum", 1), ("max", "maximum", -1)):
        bound, is_open = getattr(bounds, attribute, None), bool(getattr(bounds, f"{attribute}_open", False))
        if bound is None or math.isinf(bound):
            continue
        if type_name == "int":
            closed = math.ceil(bound) if inwards > 0 else math.floor(bound)
            accepts[field] = closed + inwards if is_open and closed == bound else closed
        else:
            accepts[field], accepts[f"{field}_open"] = float(bound), is_open
    return Domain(type_name, **accepts, clamp=bool(accepts and getattr(bounds, "clamp", False)))


def path(rules: Any) -> Domain:
    """`rules` has `exists`, `file_okay`, `dir_okay` and `allow_dash`, and perhaps `executable` and `resolve_path`."""
    checks = {"exists": rules.exists, "not-file": not rules.file_okay, "not-directory": not rules.dir_okay}
    checks["dash"] = rules.allow_dash and rules.exists and rules.file_okay
    checks.update(executable=getattr(rules, "executable", False), resolve=getattr(rules, "resolve_path", False))
    return Domain(path=[check for check, holds in checks.items() if holds])


def file(mode: str) -> Domain:
    """A file that the parser opens. Whether as text or as bytes is the program's own affair."""
    checks = ["exists", "not-directory", "dash"] if "r" in mode else ["dash"]
    return Domain(path=checks, mode="".join(letter for letter in "rwax+" if letter in mode))


def custom(converter: object) -> Domain:
    """Any word, for a converter that only a replay can judge."""
    return Domain(converter=text.name_of(converter))


def of_function(function: Any) -> Domain:
    """For a plain callable that turns a word into a value."""
    if function is None or function is str or getattr(function, "__module__", "") in ("pathlib", "pathlib._local"):
        return Domain()
    if function is int or function is float:
        return Domain(function.__name__)
    if function in (str.lower, str.casefold, str.upper):
        return Domain(case="upper" if function is str.upper else "lower")
    if isinstance(function, enum.EnumMeta) and not _overrides_missing(function):
        members: Iterable[Any] = function
        return Domain().with_choices((m for m in members if isinstance(m.value, str)), lambda member: member.value)
    if text.name_of(function) == "UUID":
        return Domain("uuid")
    return custom(function)


def _overrides_missing(members: Any) -> bool:
    return bool(members._missing_.__module__ != "enum")


def of_items(items: Sequence[Domain]) -> Domain:
    if all(item.fields() == items[0].fields() for item in items):
        return items[0]
    return Domain(",".join(item.type for item in items), items=[item.accepts for item in items])
