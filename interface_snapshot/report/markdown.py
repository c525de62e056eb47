"""The report for a pull request's comment or a job summary."""

from collections.abc import Iterator

from interface_snapshot.report import rulebook
from interface_snapshot.report.entries import Entry, against, entries, summary
from interface_snapshot.report.escaping import code, markdown
from interface_snapshot.report.model import Report

_HEADINGS = {"blocking": "Breaking changes", "warnings": "Warnings"}
_HEADINGS |= {"authorized": "Approved changes", "additions": "Additions"}
_LISTED = 200  # Of each level; GitHub drops a job summary that passes 1 MiB.


def render(report: Report) -> str:
    listed = entries(report)
    lines = [f"## {markdown(summary(report, listed))}"]
    for failure in report.errors:
        lines += ["", *(f"- {code(line)}" for line in failure.message.splitlines() if line.strip())]
    for level, heading in _HEADINGS.items():
        if chosen := [entry for entry in listed if entry.level == level]:
            lines += ["", f"### {heading}", "", *(line for entry in chosen[:_LISTED] for line in _entry(report, entry))]
            lines += [f"- And {len(chosen) - _LISTED:,} more; the JSON report lists them all."] * (
                len(chosen) > _LISTED
            )
    if report.needs_approval:
        lines += ["", f"If that is intended, record it: `{rulebook.PROPOSE}`"]
    for note in [*report.notes, *filter(None, [report.checker and f"Judged by {report.checker}."])]:
        lines += ["", f"> Note: {markdown(note)}"]
    return "\n".join(lines) + "\n"


def bullet(entry: Entry) -> str:
    also = f" (also {markdown(entry.others)})" if entry.also else ""
    return f"- {code(rulebook.place(entry.finding))}: {markdown(rulebook.headline(entry.finding))}{also}"


def _entry(report: Report, entry: Entry) -> Iterator[str]:
    finding = entry.finding
    yield bullet(entry)
    if entry.level == "additions":
        return
    at = f", at {code(f'{finding.location.file}:{finding.location.line}')}" if finding.location else ""
    yield f"  - Against {markdown(against(report, entry.references))}, by rule `{finding.kind}`{at}"
    if entry.level == "authorized":
        yield f"  - Reason: {markdown(entry.approval)}"
        return
    if entry.outcome:
        yield f"  - {code(entry.command_line or entry.arguments)} {entry.outcome}"
    yield from (f"  - {code(line)}" for line in finding.detail.splitlines() if line.strip())
    yield f"  - Fix: {entry.remedy}"
