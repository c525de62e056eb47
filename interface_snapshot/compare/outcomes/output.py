"""How what one line printed and wrote departs from what a reference's two runs promise.

Say that the reference printed `{"id": 7, "at": 1.25}` and then `{"id": 7, "at": 1.31}`. It promises an object with
both keys, two numbers, and the value 7. A candidate that prints `{"key": 7, "at": 2}` breaks `$.id`. One that prints
`{"id": 8, "at": 2}` only has other values, which warns.
"""

import re
from collections.abc import Sequence

from interface_snapshot.compare.outcomes.changes import Change, Outcomes, Strictness
from interface_snapshot.compare.outcomes.files import file_changes
from interface_snapshot.compare.outcomes.json_output import Values, compare_json, read_json, read_json_lines
from interface_snapshot.compare.outcomes.tables import compare_table, read_table
from interface_snapshot.compare.outcomes.text import (
    ProgramVersion,
    compare_text,
    exact_change,
    short_diff,
    without_times,
)

_ESCAPE_CODE = "\x1b"
_VERSION_WORDS = ("--version", "version", "-V")
_TABLE_WORD = re.compile(r"(?:^|[-=])[ct]sv$", re.IGNORECASE)


def output_changes(
    words: Sequence[str], outcomes: Outcomes, strictness: Strictness, version: ProgramVersion
) -> list[Change]:
    """The changes of a line that ended with the same status each time."""
    if strictness == "none":
        return []
    version = version._replace(is_asked_for=asks_for_the_version(words))
    changes = _stdout_changes(words, outcomes, version, is_automatic=strictness == "automatic")
    if strictness == "exact" and not any(change.breaks for change in changes):
        changes = exact_change("the output", [outcome.stdout for outcome in outcomes], version)
    return [*changes, *file_changes(outcomes, strictness, version)]


def asks_for_the_version(words: Sequence[str]) -> bool:
    return len(words) == 1 and words[0] in _VERSION_WORDS


def is_structured(text: str) -> bool:
    """Whether output is JSON or JSON Lines, and more than a single value."""
    values = read_json(text) or read_json_lines(text)
    return values is not None and isinstance(values[0], dict | list)


def format_of(text: str) -> str:
    """The name of its format if the output has keys or columns, and otherwise an empty text."""
    if is_structured(text):
        return "JSON"
    table = read_table(text, text, is_asked_for=False)
    return table.format if table else ""


def _stdout_changes(
    words: Sequence[str], outcomes: Outcomes, version: ProgramVersion, *, is_automatic: bool
) -> list[Change]:
    first, second, new = (outcome.stdout for outcome in outcomes)
    if new in (first, second):
        return []
    if _ESCAPE_CODE in new and _ESCAPE_CODE not in first + second:
        return [
            Change(
                not is_automatic or is_structured(first), "the output", "has escape codes, although it goes to a pipe"
            )
        ]
    moved = _moved_to_stderr(outcomes)
    if moved and not (is_automatic and new.strip()):
        return [Change(True, "the output", "moved to standard error", _as_lost(moved))]
    if is_automatic and first.strip() and second.strip() and not new.strip():
        return [Change(True, "the output", "is empty", _as_lost(first.splitlines()))]
    difference = compare_text(first, second, new, version)
    diff = difference.diff if difference else ""
    # A lone `1.4` is JSON too, but a version promises nothing.
    if is_structured(first) or (difference and not is_automatic):
        for name, read in (("JSON", read_json), ("JSON Lines", read_json_lines)):
            old_values, other_values = read(first), read(second)
            if old_values is None or other_values is None:
                continue
            new_values = read(new)
            if new_values is None and is_automatic:  # One record is a document too, and may have got company.
                new_values = read_json_lines(new)
            if new_values is None:
                return [Change(True, "the output", f"is no longer {name}", diff)]
            return compare_json(Values(old_values, other_values, new_values), version, is_lenient=is_automatic)
    if table := read_table(first, second, is_asked_for=any(map(_TABLE_WORD.search, words))):
        return compare_table(table, new, version)
    if not difference:
        return []
    return [Change(False, "the output", "has other text", diff)]


def _moved_to_stderr(outcomes: Outcomes) -> list[str]:
    """The lines that have left standard output for standard error."""
    first, second, candidate = outcomes
    if not first.stdout.strip() or not second.stdout.strip():
        return []
    arrived = _lines(candidate.stderr) - _lines(first.stderr) - _lines(second.stderr)
    if not arrived:
        return []
    if not candidate.stdout.strip():
        return first.stdout.splitlines()
    moved = (arrived & _lines(second.stdout)) - _lines(candidate.stdout)
    return [line for line in first.stdout.splitlines() if without_times(line.strip()) in moved]


def _lines(text: str) -> set[str]:
    return {line.strip() for line in without_times(text).splitlines()} - {""}


def _as_lost(lines: Sequence[str]) -> str:
    return short_diff([f"-{line}" for line in lines])
