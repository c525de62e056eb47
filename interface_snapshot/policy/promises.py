"""What a deprecation promises: "will be removed in 3.0", or "stays until 2099-01-01"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from packaging.version import Version

# A number promises something only after one of these words. "Deprecated since 1.2; use Python 3.12" promises nothing.
_ABOUT_THE_END = re.compile(
    r"\b(?:remov|drop|delet|disappear|retir|discontinu|sunset|(?:go|goes|going) away|gone\b|stop|end of life|eol\b"
    r"|no longer|unsupported|not be|(?=until\b|through\b))[^.;()]*?"
    r"\b(?P<when>in|on|by|at|with|from|for|after|until|through|as of)\b"
    r"(?P<rest>.*?)(?:[.!?](?: (?![0-9])|$)|[;)]|\buse\b|$)",
    re.IGNORECASE,
)
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES, start=1)}
_YEAR = r"(?P<year>20[0-9]{2}|2[1-9][0-9]{2})(?![0-9]|\.[0-9])"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_DATES = (
    rf"\b{_YEAR}[-/](?P<month>[0-9]{{1,2}})(?:[-/]{_DAY})?",
    rf"\b{_MONTH} {_DAY},? {_YEAR}",
    rf"\b(?:{_DAY} )?{_MONTH},? {_YEAR}",
    rf"\b{_YEAR}",
)
_VERSION = re.compile(
    r"\b(?:v|version |release )([0-9]+(?:\.[0-9]+)*)|(?<![\w.])([0-9]+(?:(?:\.[0-9]+)+|(?=\.x)))", re.I
)


class Promise(NamedTuple):
    words: str  # As the mark has them.
    due: Version | date
    is_exclusive: bool = False  # "after 3.0"

    def is_due(self, version: Version | None, today: date) -> bool:
        """`version` is the one that the project has reached. A pre-release of 3.0 counts as 3.0."""
        if isinstance(self.due, date):
            return today > self.due if self.is_exclusive else today >= self.due
        if version is None:
            return False
        reached = Version(version.base_version)
        return reached > self.due if self.is_exclusive else reached >= self.due


def promises_in(mark: str, released_as: Version | None) -> Iterator[Promise]:
    """`released_as` is the version of the release that carries the mark."""
    for sentence in _ABOUT_THE_END.finditer(mark):
        rest = sentence["rest"]
        is_exclusive = sentence["when"].lower() in ("after", "through")
        if dated := _date_in(rest):
            yield Promise(*dated, is_exclusive)
        elif version := _VERSION.search(rest):
            number = version[1] or version[2]
            yield Promise(number, Version(number), is_exclusive)
        elif released_as and re.search("(?:next|future) major", rest, re.IGNORECASE):
            number = f"{released_as.major + 1}.0"
            yield Promise(number, Version(number))


def _date_in(text: str) -> tuple[str, date] | None:
    """A month or a year is due on its first day."""
    for pattern in _DATES:
        if found := re.search(pattern, text, re.IGNORECASE):
            parts = found.groupdict()
            month = parts.get("month", "1").lower()
            with suppress(ValueError):
                return found[0], date(int(parts["year"]), _MONTHS.get(month) or int(month), int(parts.get("day") or 1))
    return None
