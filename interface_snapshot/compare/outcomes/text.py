"""Compare text, apart from what promises nothing: times, the program's version, and whatever differs between runs."""

import hashlib
import re
from collections.abc import Collection, Sequence
from difflib import unified_diff
from itertools import islice
from typing import NamedTuple

from interface_snapshot.compare.outcomes.changes import Change
from interface_snapshot.lines.model import Outcome

_DAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*"
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|(?:Sep|Oct|Nov|Dec)(?:tember|ober|ember)?)"
)
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[ ]?[AP]M)?(?:Z|[ ]?[+-]\d\d:?\d\d|[ ](?:UTC|GMT))?"
_TIME = re.compile(
    rf"""(?<![0-9A-Za-z:])(?:
        \d{{4}}[-/]\d\d[-/]\d\d(?:[T_ ](?:{_CLOCK}|\d\d-?\d\d-?\d\d))?
      | \d\d?[/.]\d\d?[/.]20\d\d
      | 20\d\d[01]\d[0-3]\d(?:[T_-]?\d{{4,6}}Z?)?
      | (?:{_DAY},?[ ])?(?:{_MONTH}[ ]+\d\d?|\d\d?[ ]{_MONTH})(?:,?[ ]\d{{4}})?
      | {_CLOCK}(?:[ ]20\d\d)?
    )(?![0-9A-Za-z]|:\d)""",
    re.VERBOSE,
)
_TIMESTAMP = re.compile(r"(?<![0-9A-Za-z.])(?:1[6-9]|2[01])\d{8}(?:\d{3}){0,3}(?:\.\d+)?(?![0-9A-Za-z])")
# A measured duration has a fraction or a small unit. "Retry in 30 seconds" is a setting.
_DURATION = re.compile(r"(?<![\w.])(?:\d+\.\d+ ?(?:s|secs?|seconds?)|\d+(?:\.\d+)? ?(?:ms|[uµ]s|ns|milliseconds?))\b")
_NUMBER = re.compile(r"[\d.]+")
_FRACTION = re.compile(r"(?<=:\d\d)[.,]\d+")
_ANY_VERSION = re.compile(r"v?(?<!\d)\d+(?:\.\d+)+(?:[.+-]?(?:a|b|rc|dev|post|alpha|beta)[.\d]*\b)*(?:\+[\w.]+)?")
_VERSION_MARK = "<version>"
_TOKEN = re.compile(r"[\w.+-]+|\s+|.")

CUT = "and more"  # The last line of a diff that is cut short.

_ERROR_LINES = 3
_DIFF_LINES = 8
_DIFF_WIDTH = 160
_COMPARED_LINES = 200  # A diff is worked out over these, from the first that differs.


class ProgramVersion(NamedTuple):
    """What tells the program's own version from other numbers in a reference's output."""

    program: str
    declared: Collection[str] = ()  # By the packaging and the tags of both revisions.
    is_asked_for: bool = False  # The whole line is `--version` or the like.

    def positions(self, text: str, label: str = "") -> list[bool]:
        """For each number in the text that looks like a version: whether it is the program's."""
        found = []
        for match in _ANY_VERSION.finditer(text):
            before = f"{label} {text[max(match.start() - 40, 0) : match.start()]}".lower().rstrip(" \"':=,(/@-")
            is_announced = before.endswith(("version", self.program.lower()))
            found.append(self.is_asked_for or is_announced or match[0].removeprefix("v") in self.declared)
        return found


class TextDifference(NamedTuple):
    line: int  # The first that differs, from 1.
    diff: str


def without_times(text: str) -> str:
    """The text with only the form of each time and duration: `2026-01-02 in 1.5s` gives `0000-0-0 in 0s`."""
    text = _TIME.sub(_form_of_time, text)
    text = _TIMESTAMP.sub(lambda match: "0" * len(match[0].partition(".")[0]), text)
    return _DURATION.sub(lambda match: _NUMBER.sub("0", match[0]), text)


def may_be_masked(was: str, now: str) -> bool:
    """Whether a change between two values could go unseen in output, as one of a time or of the version."""
    if any(without_times(value) != value for value in (was, now)):
        return True
    return was != now and _ANY_VERSION.sub("", was) == _ANY_VERSION.sub("", now)


def _form_of_time(match: re.Match[str]) -> str:
    form = _FRACTION.sub("", " ".join(match[0].split()))
    form = re.sub(_MONTH, "Jan", re.sub(_DAY, "Mon", form)).replace("PM", "AM")
    return re.sub(r"\d+", lambda digits: "0" * (len(digits[0]) if len(digits[0]) > 2 else 1), form)


def keeps_promise(first: str, second: str, candidate: str, version: ProgramVersion, label: str = "") -> bool:
    """Whether a candidate's line or value agrees with a reference's two, wherever those agree with each other.

    `label` is the name under which it stands, such as a key in JSON.
    """
    if candidate in (first, second):
        return True
    first, second, candidate = map(without_times, (first, second, candidate))
    own_versions = version.positions(first, label)
    for index, (old, now) in enumerate(zip(_ANY_VERSION.findall(first), _ANY_VERSION.findall(candidate), strict=False)):
        if old != now and _is_respelling(old, now):
            own_versions[index] = False
    tokens, others, new = (_TOKEN.findall(_mask_versions(text, own_versions)) for text in (first, second, candidate))
    if len(tokens) == len(others) == len(new):
        return all(token != other or token == now for token, other, now in zip(tokens, others, new, strict=True))
    if tokens == others:
        return False
    # What varies may have any length, so only the words before and after it are held.
    head = _common_length(tokens, others)
    tail = _common_length(tokens[head:][::-1], others[head:][::-1])
    return new[:head] == tokens[:head] and new[::-1][:tail] == tokens[::-1][:tail]


def compare_text(first: str, second: str, candidate: str, version: ProgramVersion) -> TextDifference | None:
    """How a candidate's text departs from what a reference's two runs have in common; None if it does not."""
    if candidate in (first, second):
        return None
    old, other, new = first.split("\n"), second.split("\n"), candidate.split("\n")
    if len(old) != len(other) or (old != other and sorted(old) == sorted(other)):
        return _compare_unordered(old, other, new)
    # A line that keeps its promise is shown as the reference had it, so that the diff holds only what counts.
    shown = list(new)
    for index, lines in enumerate(zip(old, other, new, strict=False)):
        if keeps_promise(*lines, version):
            shown[index] = old[index]
    return None if shown == old else _difference(old, shown)


def fingerprint(first: str, second: str, candidate: str, version: ProgramVersion) -> str:
    """Tells one change of a text from another, so that the approval of one excuses no other."""
    timeless = map(without_times, (first, second, candidate))
    old, other, new = (_mask_versions(text, version.positions(text)) for text in timeless)
    if old != other:  # The candidate's text will vary too, but which lines it has lost will not.
        lost = set(old.split("\n")).intersection(other.split("\n")).difference(new.split("\n"))
        new = "\n".join(sorted(lost))
    return hashlib.sha256(new.encode(errors="backslashreplace")).hexdigest()[:12]


def _compare_unordered(old: list[str], other: list[str], new: list[str]) -> TextDifference | None:
    """Where the order or the number of lines varies, each line that both runs have must still be there."""
    promised = set(map(without_times, other)) - set(map(without_times, new))
    lost = [index for index, line in enumerate(old) if without_times(line) in promised]
    if not lost:
        return None
    return TextDifference(lost[0] + 1, short_diff([f"-{old[index]}" for index in lost]))


def _difference(old: list[str], new: list[str]) -> TextDifference:
    start = _common_length(old, new)
    window = slice(start, start + _COMPARED_LINES)
    lines = islice(unified_diff(old[window], new[window], n=0, lineterm=""), 2, None)
    return TextDifference(start + 1, short_diff([line for line in lines if not line.startswith("@@")]))


def short_diff(lines: Sequence[str]) -> str:
    shown = [line if len(line) <= _DIFF_WIDTH else f"{line[:_DIFF_WIDTH]}..." for line in lines[:_DIFF_LINES]]
    if len(lines) > _DIFF_LINES:
        shown.append(CUT)
    return "\n".join(line.replace("\r", "\\r") for line in shown)


def _is_respelling(old: str, new: str) -> bool:
    """Whether two texts name one version, as `1.0.0-beta.1` and `1.0.0b1` do. No release explains that difference."""
    from packaging.version import InvalidVersion, Version

    try:
        return Version(old) == Version(new)
    except InvalidVersion:
        return False


def _mask_versions(text: str, own_versions: Sequence[bool]) -> str:
    remaining = iter(own_versions)
    return _ANY_VERSION.sub(lambda match: _VERSION_MARK if next(remaining, False) else match[0], text)


def _common_length(one: Sequence[str], other: Sequence[str]) -> int:
    length = 0
    while length < min(len(one), len(other)) and one[length] == other[length]:
        length += 1
    return length


def exact_change(name: str, texts: Sequence[str], version: ProgramVersion) -> list[Change]:
    """The difference in a text that is promised exactly, if there is one. `texts` are those of the three runs."""
    first, second, candidate = texts
    difference = compare_text(first, second, candidate, version)
    if not difference:
        return []
    event = f"differs (revision {fingerprint(first, second, candidate, version)})"
    return [Change(True, f"line {difference.line} of {name}", event, difference.diff)]


def last_words(outcome: Outcome) -> str:
    """What may explain how a line ended."""
    lines = outcome.stderr.strip().splitlines()[-_ERROR_LINES:]
    if outcome.crashed:  # The frames of a trace are indented, and name paths of this machine.
        lines = [line for line in lines if not line.startswith(" ")]
    complaint = short_diff(lines)
    return f"{complaint}\n{outcome.advice}".strip()
