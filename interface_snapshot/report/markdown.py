"""The report for a pull request's comment or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from interface_snapshot.report import rulebook
from interface_snapshot.report.entries import Entry, against, entries, summary, tally
from interface_snapshot.report.escaping import code, markdown, plain
from interface_snapshot.report.model import SCAN, Level, RecordEdit, Report
from interface_snapshot.report.way_out import way_out

# GitHub drops a job summary that passes 1 MiB. Nine sections of this size stay below that.
_SECTION_BYTES = 110_000
_LONGEST_TEXT = 1_000


def render(report: Report) -> str:
    listed = entries(report)
    own = [entry for entry in listed if not entry.finding.inherited]
    inherited = [entry for entry in listed if entry.finding.inherited and entry.level != "additions"]
    lines = [f"## {markdown(summary(report, listed))}"]
    messages = [line for failure in report.errors for line in failure.message.splitlines() if line.strip()]
    lines += _section("Errors", ([f"- {code(_short(line))}"] for line in messages))
    lines += _section("Breaking changes", _items(report, own, "blocking"))
    lines += _section("Warnings", _items(report, own, "warnings"))
    lines += _section("Records to review", map(_record, report.records))
    lines += _section("Approved changes", _items(report, own, "authorized"))
    lines += _section("Additions", _items(report, own, "additions"))
    lines += _section("Already in the base, and still blocking", _items(report, inherited, "blocking"))
    for sentence, commands in way_out(report, listed):  # Its sentences hold none of the user's text.
        lines += ["", sentence]
        if commands:
            lines += ["", *_fenced(commands, "sh")]
    notes = list(report.notes)
    if report.checker:
        notes.append(f"Judged by {report.checker}.")
    lines += _within_budget([["", f"> Note: {markdown(_short(note))}"] for note in notes])
    lines += _folded(report, [entry for entry in inherited if entry.level != "blocking"])
    return "\n".join(lines) + "\n"


def _items(report: Report, listed: Sequence[Entry], level: Level) -> Iterator[list[str]]:
    return (list(_entry(report, entry)) for entry in listed if entry.level == level)


def _folded(report: Report, inherited: Sequence[Entry]) -> list[str]:
    if not inherited:
        return []
    items = _within_budget([list(_entry(report, entry)) for entry in inherited])
    return ["", f"<details><summary>Already in the base: {tally(inherited)}</summary>", "", *items, "", "</details>"]


def _fenced(lines: Sequence[str], language: str) -> list[str]:
    """A block of code that none of its lines can end."""
    lines = [plain(line) for line in lines]
    longest = max(map(len, re.findall("`+", "\n".join(lines))), default=0)
    fence = "`" * max(longest + 1, 3)
    return [fence + language, *lines, fence]


def bullet(entry: Entry) -> str:
    place, headline = rulebook.place(entry.finding), rulebook.headline(entry.finding)
    line = f"- {code(_short(place))}: {markdown(_short(headline))}"
    return f"{line} (also {markdown(_short(entry.others))})" if entry.others else line


def _section(heading: str, items: Iterable[list[str]]) -> list[str]:
    lines = _within_budget(list(items))
    return ["", f"### {heading}", "", *lines] if lines else []


def _within_budget(items: Sequence[list[str]]) -> list[str]:
    lines: list[str] = []
    room = _SECTION_BYTES
    for index, item in enumerate(items):
        room -= len("\n".join(item).encode()) + 1
        if room < 0:
            return [*lines, f"- And {len(items) - index:,} more; the JSON report lists them all."]
        lines += item
    return lines


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."


def _record(edit: RecordEdit) -> list[str]:
    return [f"- {markdown(_short(edit.sentence))}", f"  - Reason: {markdown(_short(edit.reason))}"]


def _entry(report: Report, entry: Entry) -> Iterator[str]:
    finding = entry.finding
    yield bullet(entry)
    if entry.level == "additions":
        return
    source = f"Against {markdown(against(report, entry.references))}, by rule `{finding.kind}`"
    if entry.references == (SCAN,):
        source = f"By rule `{finding.kind}`"
    if finding.location:
        source += f", at {code(f'{finding.location.file}:{finding.location.line}')}"
    yield f"  - {source}"
    if entry.level == "authorized":
        yield f"  - Reason: {markdown(_short(entry.approval))}"
        return
    if entry.outcome:
        yield f"  - {code(_short(entry.command_line or entry.arguments))} {entry.outcome}"
    if entry.circumstances:
        yield f"  - {markdown(_short(entry.circumstances))}"
    detail = [_short(line) for line in finding.detail.splitlines() if line.strip()]
    if len(detail) == 1:
        yield f"  - {code(detail[0])}"
    elif detail:
        opening, *rest = _fenced(detail, "diff")
        yield f"  - {opening}"
        yield from (f"    {line}" for line in rest)
    yield f"  - Fix: {entry.remedy} {markdown(entry.advice)}".rstrip()
