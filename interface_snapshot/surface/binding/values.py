"""What a word means to a parameter, as far as its declaration says."""

import math
import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

from interface_snapshot.surface.model import ANYTHING, EMPTY_DEFAULTS, Accepts, Flag, Parameter

# The binder looks at no file system. It knows these paths, and lets any other pass.
DIRECTORY, FILE, EMPTY_FILE, MISSING = ".", "/etc/hosts", "/dev/null", "no-such-file"
EXISTING = (DIRECTORY, FILE, "-", EMPTY_FILE)
COMPUTED = "(computed)"
VERSION = "<version>"  # Stands for the program's own version.

Values = tuple[str, ...]

NEGATIVE_NUMBER = re.compile(r"-\d+|-\d*\.\d+")

_A_VERSION = r"v?\d+\.\d[\w.+!-]*"
_HUGE = 1e300  # Beyond this, arithmetic in floats may overflow.
_FLOATS = ("float", "float32", "float64")
_INTEGERS = {"count", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64"}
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
    """Why a word is not accepted."""

    TYPE = "type"
    CHOICE = "choice"
    RANGE = "range"
    PATH = "path"
    FORMAT = "format"


class Domain(NamedTuple):
    """The words that one value of a parameter may be."""

    type: str
    accepts: Accepts = ANYTHING

    @property
    def integer(self) -> bool:
        return self.type in _INTEGERS

    @property
    def numeric(self) -> bool:
        return self.type in _FLOATS or self.integer

    def widens_to(self, other: "Domain") -> bool:
        """Whether the other type takes each of its words, with the same meaning."""
        if other.type == "string":
            return self.type != "count" and (self.numeric or self.type in ("uuid", "datetime"))
        return self.type == "int" and other.type in _FLOATS

    def convert(self, word: str) -> str | Refusal:
        """The value in canonical text. A custom converter may accept anything."""
        accepts = self.accepts
        if accepts.converter:
            return word
        if accepts.case == "lower":
            word = word.lower()
        elif accepts.case == "upper":
            word = word.upper()
        value = self._typed(word)
        if isinstance(value, Refusal) or accepts.choices is None:
            return value
        if accepts.case == "ignore" and value not in accepts.choices:
            return _folded(accepts.choices).get(value.casefold(), Refusal.CHOICE)
        return value if value in accepts.choices else Refusal.CHOICE

    def takes(self, word: str) -> bool:
        return not isinstance(self.convert(word), Refusal)

    def examples(self) -> list[str]:
        """Ordinary words that it accepts, with distinct values. Never empty, so that a line can always be built."""
        return list(_examples(self))

    def negative(self) -> str | None:
        """A negative number that it accepts."""
        words = ("-5", "-1", *near(self.accepts.minimum), *near(self.accepts.maximum), *(self.accepts.choices or ()))
        return next((word for word in words if NEGATIVE_NUMBER.fullmatch(word) and self.takes(word)), None)

    def _ordinary(self) -> Iterator[str]:
        accepts = self.accepts
        if accepts.choices is not None:
            yield from accepts.choices[:8]
        elif self.numeric:
            yield from "12345"
            low, high = accepts.minimum, accepts.maximum
            if low is not None and high is not None and max(abs(low), abs(high)) < _HUGE:
                yield number_text((low + high) / 2)
            yield from (*near(low), *near(high))
        elif self.type == "datetime":
            yield from dates(accepts.formats)
        elif "exists" in accepts.path:
            yield from ("-", DIRECTORY, FILE)
        elif "dash" in accepts.path:
            yield from ("-", "a")
        elif accepts.converter:
            yield from "12345"  # The best guess: most converters take a small number.
        else:
            yield from _EXAMPLES.get(self.type, "abcde")

    def _typed(self, word: str) -> str | Refusal:
        if self.numeric:
            return self._number(word)
        if self.type == "bool":
            return _TRUTH.get(word.strip().lower(), Refusal.TYPE)
        if self.type == "uuid":
            return word.lower() if _UUID.fullmatch(word) else Refusal.TYPE
        if self.accepts.formats:
            return _moment(word, self.accepts.formats)
        if self.accepts.path and self._refuses_path(word):
            return Refusal.PATH
        if "resolve" in self.accepts.path and word[:1] not in "/-":
            return f"<cwd>/{word}"
        return word

    def _number(self, word: str) -> str | Refusal:
        try:
            number = int(word) if self.integer else float(word)
        except ValueError:
            return Refusal.TYPE
        bound = self._passed_bound(number)
        if bound is None:
            return number_text(number)
        return number_text(bound) if self.accepts.clamp else Refusal.RANGE

    def _passed_bound(self, number: float) -> float | None:
        """The bound that the number lies beyond, if any."""
        accepts = self.accepts
        low, high = accepts.minimum, accepts.maximum
        if low is not None and (number < low or (number == low and accepts.minimum_open)):
            return low
        if high is not None and (number > high or (number == high and accepts.maximum_open)):
            return high
        return None

    def _refuses_path(self, word: str) -> bool:
        checks = self.accepts.path
        if word == "-":
            return "exists" in checks and "dash" not in checks
        failed = {MISSING: "exists", FILE: "not-file", DIRECTORY: "not-directory", EMPTY_FILE: "executable"}
        return failed.get(word) in checks


@lru_cache(maxsize=1024)
def _examples(domain: Domain) -> Values:
    distinct: dict[str | Refusal, str] = {}
    for word in domain._ordinary():
        distinct.setdefault(domain.convert(word), word)
    accepted = [word for value, word in distinct.items() if not isinstance(value, Refusal)]
    return tuple(sorted(accepted, key=_looks_like_a_flag)) or ("a",)


def _looks_like_a_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


@lru_cache(maxsize=64)
def _folded(choices: Values) -> dict[str, str]:
    return {choice.casefold(): choice for choice in reversed(choices)}


def domains(parameter: Parameter) -> list[Domain]:
    """One domain for all of a parameter's words, or one for each item of a tuple."""
    items = parameter.accepts.items
    if items and len(items) == len(types := parameter.type.split(",")):
        return list(map(Domain, types, items))
    return [Domain(parameter.type, parameter.accepts)]


@lru_cache(maxsize=256)
def number_text(number: float) -> str:
    """A number in canonical text, in which 1.0 is 1."""
    whole = isinstance(number, float) and math.isfinite(number) and number.is_integer()
    try:
        return str(int(number) if whole else number)
    except ValueError:  # Python refuses to print thousands of digits.
        return "inf" if number > 0 else "-inf"


def near(bound: float | None) -> list[str]:
    """A bound and the numbers on either side of it."""
    if bound is None:
        return []
    numbers = [bound, bound - 1, bound + 1]
    if abs(bound) < _HUGE:
        numbers += [bound - 0.5, bound + 0.5, math.nextafter(bound, -math.inf), math.nextafter(bound, math.inf)]
    return [number_text(number) for number in numbers]


def dates(formats: tuple[str, ...]) -> Iterator[str]:
    """In each format: a moment whose fields can be mistaken for each other, and one whose fields cannot."""
    from contextlib import suppress
    from datetime import UTC, datetime

    for moment in ((2020, 1, 2, 3, 4, 5), (1950, 11, 23, 15, 44, 55)):
        for pattern in formats or ("%Y-%m-%d",):
            with suppress(ValueError):
                yield datetime(*moment, tzinfo=UTC).strftime(pattern)


def default_values(parameter: Parameter) -> Values:
    """The default, word by word, in the text that giving it would bind."""
    text = parameter.default
    if parameter.computed_default:
        return (COMPUTED,)
    several = parameter.arity not in ("0", "1", "?") or (isinstance(parameter, Flag) and parameter.repeat == "append")
    is_list = several and text.startswith("[") and text.endswith("]")
    words = filter(None, re.split(r"[][,]", text) if is_list else [text])
    return tuple(_canonical(word, domain) for word, domain in zip(words, cycle(domains(parameter)), strict=False))


def _canonical(word: str, domain: Domain) -> str:
    value = word if word in EMPTY_DEFAULTS else domain.convert(word)
    if value == Refusal.FORMAT:  # A datetime object, which no format has to read.
        return word.replace(" ", "T")
    return word if isinstance(value, Refusal) else value


def same_values(old: Parameter, was: Values, new: Parameter, now: Values) -> bool:
    """Whether two values are alike. Unset, false and empty are, and so are the ways to write a widened number."""
    if was == now or (_is_nothing(was) and _is_nothing(now)):
        return True
    retyped_number = old.type != new.type and (domains(old)[0].numeric or domains(new)[0].numeric)
    return retyped_number and len(was) == len(now) and all(map(_same_number, was, now))


def _is_nothing(values: Values) -> bool:
    return len(values) < 2 and EMPTY_DEFAULTS.issuperset(values)


def _same_number(one: str, other: str) -> bool:
    number = Domain("float")
    return one == other or (number.takes(one) and number.convert(one) == number.convert(other))


def same_default(old: Parameter, new: Parameter) -> bool:
    """Whether the declared defaults are alike. Any two computed ones are."""
    if old.computed_default or new.computed_default:
        return old.computed_default == new.computed_default
    return same_text(old.default, new.default) or same_values(old, default_values(old), new, default_values(new))


def same_text(one: str, other: str) -> bool:
    """Whether two texts are equal, given that format 1 spelled the program's version out."""
    if (VERSION in one) == (VERSION in other):
        return one == other
    template, spelled = (one, other) if VERSION in one else (other, one)
    pattern = _A_VERSION.join(map(re.escape, template.split(VERSION)))
    return re.fullmatch(pattern, spelled) is not None


@lru_cache(maxsize=256)
def _moment(word: str, formats: tuple[str, ...]) -> str | Refusal:
    from datetime import datetime

    for pattern in formats:
        try:
            return datetime.strptime(word, pattern).isoformat()
        except (ValueError, re.error):
            continue
    return Refusal.FORMAT
