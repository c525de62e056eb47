"""What a word means to a parameter."""

import math
import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from interface_snapshot.surface.model import ANYTHING, EMPTY_DEFAULTS, Accepts, Parameter

# The binder looks at no file system. It knows these three paths, and lets any other pass.
DIRECTORY, FILE, MISSING = ".", "/etc/hosts", "no-such-file"

_FLOATS = ("float", "float32", "float64")
_INTEGERS = re.compile(r"u?int(8|16|32|64)?|count")
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "on", "1"), "true")
_TRUTH |= dict.fromkeys(("false", "f", "no", "n", "off", "0"), "false")
_UUID = re.compile(r"(urn:uuid:)?\{?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?", re.IGNORECASE)
_EXAMPLES = {
    "bool": ("true", "false"),
    "uuid": ("00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"),
    "duration": ("1s", "2s"),
    "ip": ("192.0.2.1", "192.0.2.2"),
    "intSlice": ("1", "2"),
    "stringToString": ("a=b", "c=d"),
}


class Refusal(Enum):
    TYPE = "type"
    CHOICE = "choice"
    RANGE = "range"
    PATH = "path"
    FORMAT = "format"


class Domain(NamedTuple):
    type: str
    accepts: Accepts = ANYTHING

    @property
    def integer(self) -> bool:
        return bool(_INTEGERS.fullmatch(self.type))

    @property
    def numeric(self) -> bool:
        return self.type in _FLOATS or self.integer

    def widens_to(self, other: "Domain") -> bool:
        if other.type == "string":
            return self.type != "count" and (self.numeric or self.type in ("uuid", "datetime"))
        return self.type == "int" and other.type in _FLOATS

    def convert(self, word: str) -> str | Refusal:
        """The value in canonical text. A custom converter may accept anything."""
        accepts = self.accepts
        if accepts.converter:
            return word
        value = self._typed({"lower": word.lower(), "upper": word.upper()}.get(accepts.case, word))
        if isinstance(value, Refusal) or accepts.choices is None:
            return value
        if accepts.case == "ignore":
            return next((c for c in accepts.choices if c.casefold() == value.casefold()), Refusal.CHOICE)
        return value if value in accepts.choices else Refusal.CHOICE

    def examples(self) -> list[str]:
        """Ordinary words that it accepts, with distinct values. Never empty, so that a line can always be built."""
        distinct: dict[str | Refusal, str] = {}
        for word in self._ordinary():
            distinct.setdefault(self.convert(word), word)
        accepted = [word for value, word in distinct.items() if not isinstance(value, Refusal)]
        return sorted(accepted, key=lambda word: word[:1] == "-" and word != "-") or ["a"]

    def _ordinary(self) -> Iterator[str]:
        accepts = self.accepts
        if accepts.choices is not None:
            yield from accepts.choices[:8]
        elif self.numeric:
            yield from "12345"
            for bound in (accepts.minimum, accepts.maximum):
                yield from near(bound)
            if accepts.minimum is not None and accepts.maximum is not None:
                yield number_text((accepts.minimum + accepts.maximum) / 2)
        elif self.type == "datetime":
            yield from dates(accepts.formats)
        elif "exists" in accepts.path:
            yield from ("-", DIRECTORY, FILE)
        elif accepts.converter and "dash" not in accepts.path:
            yield from "12345"  # The best guess: most converters take a small number.
        else:
            yield from ("-", "a") if "dash" in accepts.path else _EXAMPLES.get(self.type, "abcde")

    def _typed(self, word: str) -> str | Refusal:
        if self.numeric:
            return self._number(word)
        if self.type == "bool":
            return _TRUTH.get(word.strip().lower(), Refusal.TYPE)
        if self.type == "uuid":
            return word.lower() if _UUID.fullmatch(word) else Refusal.TYPE
        if self.accepts.formats:
            return _moment(word, self.accepts.formats)
        return Refusal.PATH if self.accepts.path and self._refuses_path(word) else word

    def _number(self, word: str) -> str | Refusal:
        try:
            number = int(word) if self.integer else float(word)
        except ValueError:
            return Refusal.TYPE
        low, high, accepts = self.accepts.minimum, self.accepts.maximum, self.accepts
        if low is not None and (number <= low if accepts.minimum_open else number < low):
            return number_text(low) if accepts.clamp else Refusal.RANGE
        if high is not None and (number >= high if accepts.maximum_open else number > high):
            return number_text(high) if accepts.clamp else Refusal.RANGE
        return number_text(number)

    def _refuses_path(self, word: str) -> bool:
        checks = self.accepts.path
        if word == "-":
            return "exists" in checks and "dash" not in checks
        return {MISSING: "exists", FILE: "not-file", DIRECTORY: "not-directory"}.get(word) in checks


def domains(parameter: Parameter) -> list[Domain]:
    """One domain for all of a parameter's words, or one for each item of a tuple."""
    types, items = parameter.type.split(","), parameter.accepts.items
    if len(items) == len(types):
        return list(map(Domain, types, items))
    return [Domain(parameter.type, parameter.accepts)]


def number_text(number: float) -> str:
    whole = isinstance(number, float) and math.isfinite(number) and number.is_integer()
    return str(int(number) if whole else number)


def near(bound: float | None) -> list[str]:
    if bound is None:
        return []
    floats = (math.nextafter(bound, -math.inf), math.nextafter(bound, math.inf)) if abs(bound) < 1e300 else ()
    halves = (bound - 0.5, bound + 0.5) if floats else ()
    return [number_text(number) for number in (bound, bound - 1, bound + 1, *halves, *floats)]


def dates(formats: tuple[str, ...]) -> Iterator[str]:
    """One moment whose day and month can be swapped, and one where they cannot, in each format."""
    from contextlib import suppress
    from datetime import UTC, datetime

    for day in (2, 23):
        for pattern in formats or ("%Y-%m-%d",):
            with suppress(ValueError):
                yield datetime(2020, 1, day, 3, 4, 5, tzinfo=UTC).strftime(pattern)


def same_default(old: Parameter, new: Parameter) -> bool:
    if old.computed_default or new.computed_default:
        return old.computed_default == new.computed_default
    if old.accepts.case == "ignore":
        return old.default.casefold() == new.default.casefold() or {old.default, new.default} <= EMPTY_DEFAULTS
    return old.default == new.default or {old.default, new.default} <= EMPTY_DEFAULTS


def _moment(word: str, formats: tuple[str, ...]) -> str | Refusal:
    from datetime import datetime

    for pattern in formats:
        try:
            return datetime.strptime(word, pattern).isoformat()
        except (ValueError, re.error):
            continue
    return Refusal.FORMAT
