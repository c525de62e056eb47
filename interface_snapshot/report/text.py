"""The report for a terminal or a CI log: what broke, against which reference, and what to do."""

import shutil
import textwrap
from collections.abc import Iterator

from click import style

from interface_snapshot.report import rulebook
from interface_snapshot.report.entries import Entry, against, entries, summary
from interface_snapshot.report.escaping import plain, plain_lines
from interface_snapshot.report.model import Report

_LABELS = {"blocking": ("BREAKS", "red"), "warnings": ("WARN", "yellow")}
_LABELS |= {"authorized": ("OK", "green"), "additions": ("NEW", "cyan")}
_LISTED_ADDITIONS = 20
_LONGEST_TITLE = 400
_WIDEST = 100


def render(report: Report) -> str:
    listed = entries(report)
    additions = [entry for entry in listed if entry.level == "additions"]
    blocks = [[*_heading(report)]]
    blocks += [[*_entry(report, entry)] for entry in listed if entry.level != "additions"]
    blocks.append([_title(entry) for entry in additions[:_LISTED_ADDITIONS]])
    if len(additions) > _LISTED_ADDITIONS:
        blocks[-1].append(_detail("", f"and {len(additions) - _LISTED_ADDITIONS:,} more; --format json lists them all"))
    blocks.append([style("note: ", dim=True) + plain(note) for note in report.notes])
    blocks.append([style(plain(summary(report, listed)), fg="green" if report.compatible else "red", bold=True)])
    if report.errors:
        blocks[-1] += [plain_lines(failure.message) for failure in report.errors]
    elif not report.compatible and not report.needs_approval:
        blocks[-1].append(f"For a rule's reason and remedies: {style('interface-snapshot explain RULE', bold=True)}")
    elif report.needs_approval:
        blocks[-1].append(f"If that is intended, record it: {style(rulebook.PROPOSE, bold=True)}")
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _heading(report: Report) -> Iterator[str]:
    for role, revision in (report.revisions or {}).items():
        commit = "" if revision.commit.startswith(revision.ref) else " " + style(f"({revision.commit[:9]})", dim=True)
        yield style(f"{role:<10}", dim=True) + plain(revision.ref) + commit
    if report.checker:
        yield style(f"{'checker':<10}", dim=True) + plain(report.checker)


def _title(entry: Entry) -> str:
    label, colour = _LABELS[entry.level]
    title = entry.title if len(entry.title) <= _LONGEST_TITLE else f"{entry.title[:_LONGEST_TITLE]}..."
    others = f" (also {entry.others})" if entry.also and entry.level == "additions" else ""
    return style(f"{label:<7}", fg=colour, bold=True) + style(plain(title + others), bold=entry.level == "blocking")


def _detail(label: str, text: str, colour: str | None = None) -> str:
    return " " * 7 + style(f"{label:<9}", dim=True) + style(plain(text), fg=colour)


def _prose(label: str, text: str) -> Iterator[str]:
    """Wrapped to the terminal. A command line never is, so that it can be pasted."""
    room = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST) - 16
    lines = textwrap.wrap(plain(text), max(room, 30), break_on_hyphens=False, break_long_words=False)
    return (_detail("" if index else label, line) for index, line in enumerate(lines))


def _entry(report: Report, entry: Entry) -> Iterator[str]:
    finding = entry.finding
    yield _title(entry)
    if entry.also:
        yield from _prose("also in", entry.others)
    yield _detail("against", f"{against(report, entry.references)}, by rule {finding.kind}")
    if entry.level == "authorized":
        yield from _prose("reason", entry.approval)
        return
    if finding.location:
        yield _detail("at", f"{finding.location.file}:{finding.location.line}")
    if entry.outcome:
        yield _detail("try", entry.command_line or entry.arguments, "cyan")
        yield from _prose("", entry.outcome)
    yield from (part for line in finding.detail.splitlines() for part in _prose("", line))
    yield from _prose("fix", entry.remedy)
