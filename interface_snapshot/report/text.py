"""The report for a terminal or a CI log: what broke, against which reference, and what to do."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from click import style

from interface_snapshot.report.entries import Entry, abridged, against, entries, summary
from interface_snapshot.report.escaping import plain, plain_lines
from interface_snapshot.report.model import SCAN, RecordEdit, Report
from interface_snapshot.report.way_out import way_out

_LABELS = {"blocking": ("BREAKS", "red"), "warnings": ("WARN", "yellow"), "authorized": ("OK", "green")}
_QUIET_LINES = 3  # A pass with nothing to review, and a few notes, is no longer than this.
_JOINED_NOTES = 4
_LONGEST_TITLE = 400
_WIDEST = 100
_LABEL_WIDTH = 7
_DETAIL_WIDTH = 9


def render(report: Report) -> str:
    messages = "".join(f"{plain_lines(failure.message)}\n" for failure in report.errors)
    return render_without_errors(report) + messages


def render_without_errors(report: Report) -> str:
    """For standard output, when the errors go to standard error. A pass with nothing to review is a few lines."""
    listed = entries(report)
    own = [entry for entry in listed if not entry.finding.inherited]
    inherited = [entry for entry in listed if entry.finding.inherited]
    details = [list(_entry(report, entry)) for entry in own if entry.level != "additions"]
    details += [list(_record(edit)) for edit in report.records]
    if still_blocking := [entry for entry in inherited if entry.level == "blocking"]:
        details.append([style("Already in the base, and not caused by this change:", bold=True)])
        details += [list(_entry(report, entry)) for entry in still_blocking]
    brief = [
        *_in_one_line("NEW", "cyan", [entry for entry in own if entry.level == "additions"]),
        *_in_one_line("BASE", "yellow", [entry for entry in inherited if entry.level == "warnings"]),
    ]
    conclusion = list(_conclusion(report, listed))
    if details:
        blocks = [list(_heading(report)), *details, [*brief, *map(_note, report.notes)], conclusion]
        return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
    notes = report.notes
    if 1 < len(notes) <= _JOINED_NOTES and len(brief) + len(notes) >= _QUIET_LINES:
        notes = [" ".join(notes)]
    if report.checker:
        conclusion[0] += style(f" Judged by {plain(report.checker)}.", dim=True)
    return "\n".join([*brief, *map(_note, notes), *conclusion]) + "\n"


def _note(text: str) -> str:
    return style("note: ", dim=True) + plain(text)


def _heading(report: Report) -> Iterator[str]:
    for role, revision in (report.revisions or {}).items():
        line = style(f"{role:<10}", dim=True) + plain(revision.ref)
        if revision.commit and not revision.commit.startswith(revision.ref):
            line += style(f" ({revision.commit[:9]})", dim=True)
        yield line
    if report.checker:
        yield style(f"{'checker':<10}", dim=True) + plain(report.checker)


def _conclusion(report: Report, listed: Sequence[Entry]) -> Iterator[str]:
    yield style(plain(summary(report, listed)), fg="green" if report.compatible else "red", bold=True)
    steps = way_out(report, listed)
    for sentence, commands in steps:
        yield sentence
        for command in commands:
            yield "  " + style(command, bold=True)
    if not steps and not report.compatible and not report.errors:
        yield f"For a rule's reason and remedies: {style('interface-snapshot explain RULE', bold=True)}"


def _in_one_line(label: str, colour: str, listed: Sequence[Entry]) -> Iterator[str]:
    """The JSON and Markdown reports list each."""
    if len(listed) > 1:
        yield _label(label, colour) + plain(abridged([entry.name for entry in listed]))
    elif listed:
        [entry] = listed
        also = f" (also {abridged(entry.also)})" if entry.also else ""
        yield _label(label, colour) + plain(_title(entry) + also)


def _title(entry: Entry) -> str:
    title = entry.title
    return title if len(title) <= _LONGEST_TITLE else f"{title[:_LONGEST_TITLE]}..."


def _record(edit: RecordEdit) -> Iterator[str]:
    yield _label("RECORD", "magenta") + plain(edit.sentence)
    yield from _prose("reason", edit.reason)


def _entry(report: Report, entry: Entry) -> Iterator[str]:
    finding = entry.finding
    yield _label(*_LABELS[entry.level]) + style(plain(_title(entry)), bold=entry.level == "blocking")
    yield from _prose("also in", entry.others)
    if entry.references == (SCAN,):
        yield _detail("rule", finding.kind)
    else:
        yield _detail("against", f"{against(report, entry.references)}, by rule {finding.kind}")
    if entry.level == "authorized":
        yield from _prose("reason", entry.approval)
        return
    if finding.location:
        yield _detail("at", f"{finding.location.file}:{finding.location.line}")
    if entry.outcome:
        yield _detail("try", entry.command_line or entry.arguments, "cyan")
        yield from _prose("", entry.outcome)
    yield from _prose("", entry.circumstances)
    for line in finding.detail.splitlines():
        if entry.surface == "examples" or line.startswith(("+", "-", " ")):  # A diff's lines must stay as they are.
            yield _detail("", line)
        else:
            yield from _prose("", line)
    yield from _prose("fix", entry.fix)


def _label(text: str, colour: str) -> str:
    return style(text.ljust(_LABEL_WIDTH), fg=colour, bold=True)


def _detail(label: str, text: str, colour: str | None = None) -> str:
    return " " * _LABEL_WIDTH + style(label.ljust(_DETAIL_WIDTH), dim=True) + style(plain(text), fg=colour)


def _prose(label: str, text: str) -> Iterator[str]:
    """Wrapped to the terminal. A command line never is, so that it can be pasted."""
    room = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST) - _LABEL_WIDTH - _DETAIL_WIDTH
    for line in textwrap.wrap(plain(text), max(room, 30), break_on_hyphens=False, break_long_words=False):
        yield _detail(label, plain(line))
        label = ""
