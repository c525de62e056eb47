"""The report for a pull request's comment or a job summary."""

from collections.abc import Iterable, Iterator, Sequence

from interface_snapshot.report import rulebook
from interface_snapshot.report.entries import Entry, against, entries, summary
from interface_snapshot.report.escaping import code, markdown
from interface_snapshot.report.model import SCAN, Level, RecordEdit, Report

# GitHub drops a job summary that passes 1 MiB. Eight sections of this size stay below that.
_SECTION_BYTES = 120_000
_LONGEST_TEXT = 1_000


def render(report: Report) -> str:
    listed = entries(report)
    own = [entry for entry in listed if not entry.finding.inherited]
    inherited = [entry for entry in listed if entry.finding.inherited and entry.level != "additions"]

    def at_level(level: Level) -> Iterator[list[str]]:
        return (list(_entry(report, entry)) for entry in own if entry.level == level)

    lines = [f"## {markdown(summary(report, listed))}"]
    messages = [line for failure in report.errors for line in failure.message.splitlines() if line.strip()]
    lines += _section("Errors", ([f"- {code(_short(line))}"] for line in messages))
    lines += _section("Breaking changes", at_level("blocking"))
    lines += _section("Warnings", at_level("warnings"))
    lines += _section("Records to review", map(_record, report.records))
    lines += _section("Approved changes", at_level("authorized"))
    lines += _section("Additions", at_level("additions"))
    lines += _section("Already in the base", (list(_entry(report, entry)) for entry in inherited))
    if report.needs_approval:
        lines += ["", f"If that is intended, record it: `{rulebook.PROPOSE}`"]
    notes = list(report.notes)
    if report.checker:
        notes.append(f"Judged by {report.checker}.")
    lines += _within_budget([["", f"> Note: {markdown(_short(note))}"] for note in notes])
    return "\n".join(lines) + "\n"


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
    for line in finding.detail.splitlines():
        if line.strip():
            yield f"  - {code(_short(line))}"
    if finding.advice:  # It may quote the user's names, which a rule's own remedy never does.
        yield f"  - {markdown(finding.advice)}"
    yield f"  - Fix: {entry.remedy.removeprefix(finding.advice).strip()}"
