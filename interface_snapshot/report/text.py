"""The report for a terminal or a CI log: what broke, against which reference, and what to do."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from click import style

from interface_snapshot.report import rulebook
from interface_snapshot.report.entries import Entry, abridged, against, entries, summary
from interface_snapshot.report.escaping import plain, plain_lines
from interface_snapshot.report.model import SCAN, RecordEdit, Report

_LABELS = {"blocking": ("BREAKS", "red"), "warnings": ("WARN", "yellow"), "authorized": ("OK", "green")}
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
    inherited = [entry for entry in listed if entry.finding.inherited and entry.level in ("blocking", "warnings")]
    details = [list(_entry(report, entry)) for entry in own if entry.level != "additions"]
    details += [list(_record(edit)) for edit in report.records]
    if inherited:
        details.append([style("Already in the base, and not caused by this change:", bold=True)])
        details += [list(_entry(report, entry)) for entry in inherited]
    brief = list(_additions([entry for entry in own if entry.level == "additions"]))
    brief += [style("note: ", dim=True) + plain(note) for note in report.notes]
    conclusion = list(_conclusion(report, listed))
    if not details:
        if report.checker:
            conclusion[0] += style(f" Judged by {plain(report.checker)}.", dim=True)
        return "\n".join([*brief, *conclusion]) + "\n"
    blocks = [list(_heading(report)), *details, brief, conclusion]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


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
    if report.needs_approval:
        yield f"If that is intended, record it: {style(rulebook.PROPOSE, bold=True)}"
    elif not report.compatible and not report.errors:
        yield f"For a rule's reason and remedies: {style('interface-snapshot explain RULE', bold=True)}"


def _additions(additions: Sequence[Entry]) -> Iterator[str]:
    """All in one line; the JSON and Markdown reports list each."""
    names = [f"{rulebook.place(entry.finding)} {rulebook.subject(entry.finding)}".strip() for entry in additions]
    if len(additions) == 1:
        names = [additions[0].title]
    if names:
        yield _label("NEW", "cyan") + plain(abridged(names))


def _record(edit: RecordEdit) -> Iterator[str]:
    yield _label("RECORD", "magenta") + plain(edit.sentence)
    yield from _prose("reason", edit.reason)


def _entry(report: Report, entry: Entry) -> Iterator[str]:
    finding = entry.finding
    title = entry.title if len(entry.title) <= _LONGEST_TITLE else f"{entry.title[:_LONGEST_TITLE]}..."
    yield _label(*_LABELS[entry.level]) + style(plain(title), bold=entry.level == "blocking")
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
    for line in finding.detail.splitlines():
        if entry.surface == "examples":  # A diff, whose lines must stay as they are.
            yield _detail("", line)
        else:
            yield from _prose("", line)
    yield from _prose("fix", entry.remedy)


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
