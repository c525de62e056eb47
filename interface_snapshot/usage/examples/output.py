"""How what one line printed and wrote departs from what a reference's two runs promise."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from interface_snapshot.usage.examples.changes import Change
from interface_snapshot.usage.examples.json_output import Values, compare_json, read_json, read_json_lines
from interface_snapshot.usage.examples.runs import Step
from interface_snapshot.usage.examples.tables import compare_table, read_table
from interface_snapshot.usage.examples.text import (
    ProgramVersion,
    compare_text,
    fingerprint,
    keeps_promise,
    short_diff,
    without_times,
)

Strictness = Literal["shape", "exact", "none"]

_ESCAPE_CODE = "\x1b"
_VERSION_WORDS = frozenset({"--version", "version", "-V"})
_TABLE_WORD = re.compile(r"(?:^|[-=])[ct]sv$", re.IGNORECASE)
_PRIVATE_FILE = re.compile(r"^~/.*(?:cache|\blogs?\b|\.local/state/)|(?:^|/)(?:\.git|__pycache__)/", re.IGNORECASE)
_COMPARED_FILES = 50


class Steps(NamedTuple):
    """What one line did in a reference's two runs, and in the candidate's."""

    first: Step
    second: Step
    candidate: Step


def output_changes(argv: Sequence[str], steps: Steps, strictness: Strictness, version: ProgramVersion) -> list[Change]:
    if strictness == "none":
        return []
    version = version._replace(is_asked_for=not _VERSION_WORDS.isdisjoint(argv))
    changes = _stdout_changes(argv, steps, version)
    if strictness == "exact" and not any(change.breaks for change in changes):
        changes = list(_exact_changes("the output", [step.stdout for step in steps], version))
    return [*changes, *_file_changes(steps, strictness, version)]


def is_structured(text: str) -> bool:
    """Whether output is JSON or JSON Lines, and more than a single value."""
    values = read_json(text) or read_json_lines(text)
    return values is not None and isinstance(values[0], dict | list)


def _stdout_changes(argv: Sequence[str], steps: Steps, version: ProgramVersion) -> list[Change]:
    first, second, new = (step.stdout for step in steps)
    if new in (first, second):
        return []
    if _ESCAPE_CODE in new and _ESCAPE_CODE not in first + second:
        return [Change(True, "the output", "has escape codes, although it goes to a pipe")]
    if moved := _moved_to_stderr(steps):
        return [Change(True, "the output", "moved to standard error", short_diff([f"-{line}" for line in moved]))]
    difference = compare_text(first, second, new, version)
    diff = difference.diff if difference else ""
    if is_structured(first) or difference:  # A lone `1.4` is JSON too, but a version promises nothing.
        for name, read in (("JSON", read_json), ("JSON Lines", read_json_lines)):
            old_values, other_values = read(first), read(second)
            if old_values is None or other_values is None:
                continue
            new_values = read(new)
            if new_values is None:
                return [Change(True, "the output", f"is no longer {name}", diff)]
            return compare_json(Values(old_values, other_values, new_values), version)
    if table := read_table(first, second, is_asked_for=any(map(_TABLE_WORD.search, argv))):
        return compare_table(table, new, version)
    return [Change(False, "the output", "has other text", diff)] if difference else []


def _moved_to_stderr(steps: Steps) -> list[str]:
    """The lines that have left standard output for standard error."""
    first, second, candidate = steps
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


def _exact_changes(name: str, texts: Sequence[str], version: ProgramVersion) -> Iterator[Change]:
    first, second, candidate = texts
    if difference := compare_text(first, second, candidate, version):
        event = f"differs (revision {fingerprint(first, second, candidate)})"
        yield Change(True, f"line {difference.line} of {name}", event, difference.diff)


def _file_changes(steps: Steps, strictness: Strictness, version: ProgramVersion) -> Iterator[Change]:
    old, other, new = ({without_times(name): text for name, text in step.files.items()} for step in steps)
    added = sorted(set(new) - set(old))[:_COMPARED_FILES]
    for name in sorted(set(old) & set(other)):
        if _PRIVATE_FILE.search(name):
            continue
        if name in new:
            if strictness == "exact":
                yield from _exact_changes(f"the file {name}", (old[name], other[name], new[name]), version)
        elif not any(keeps_promise(name, name, new_name, version) for new_name in added):
            detail = f"New beside it: {', '.join(added[:5])}." if added else ""
            yield Change(True, f"the file {name}", "is no longer written", detail)
