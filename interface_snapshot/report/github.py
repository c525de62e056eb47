"""The report as GitHub Actions annotations."""

from collections.abc import Iterator, Sequence

from interface_snapshot.report.entries import Entry, abridged, against, entries, summary
from interface_snapshot.report.escaping import plain
from interface_snapshot.report.model import SCAN, Report
from interface_snapshot.report.way_out import way_out

_COMMANDS = {"blocking": "error", "warnings": "warning", "authorized": "notice"}


def render(report: Report) -> str:
    listed = entries(report)
    lines = [_annotation("error", {"title": error.code}, error.message.splitlines()) for error in report.errors]
    for entry in listed:
        is_news = entry.level == "blocking" or not entry.finding.inherited
        if entry.level in _COMMANDS and is_news:
            location = entry.finding.location
            place = {"file": location.file, "line": str(location.line)} if location else {}
            properties = {**place, "title": entry.finding.kind}
            lines.append(_annotation(_COMMANDS[entry.level], properties, [*explanation(report, entry)]))
    for edit in report.records:
        lines.append(_annotation("notice", {"title": "record"}, [f"{edit.sentence}.", f"Reason: {edit.reason}"]))
    if inherited := [entry.name for entry in listed if entry.level == "warnings" and entry.finding.inherited]:
        lines.append(_annotation("warning", {"title": "Already in the base"}, [abridged(inherited)]))
    return "\n".join([*lines, *closing_lines(report, listed)]) + "\n"


def closing_lines(report: Report, listed: Sequence[Entry]) -> Iterator[str]:
    """The notes, the verdict and the way out, for a log."""
    for note in report.notes:
        yield f"Note: {plain(note)}"
    yield plain(summary(report, listed))
    for sentence, commands in way_out(report, listed):
        yield sentence
        for command in commands:
            yield f"  {command}"


def explanation(report: Report, entry: Entry) -> Iterator[str]:
    if entry.references == (SCAN,):
        yield f"{entry.title}."
    else:
        yield f"{entry.title}, against {against(report, entry.references)}."
    if entry.others:
        yield f"Also in {entry.others}."
    if entry.outcome and entry.level != "authorized":
        yield f"{entry.command_line or entry.arguments}  # {entry.outcome}"
    if entry.circumstances and entry.level != "authorized":
        yield entry.circumstances
    yield from entry.finding.detail.splitlines()
    yield f"Approved: {entry.approval}" if entry.level == "authorized" else entry.fix


def _annotation(command: str, properties: dict[str, str], lines: list[str]) -> str:
    named = ",".join(f"{k}={_data(v).replace(':', '%3A').replace(',', '%2C')}" for k, v in properties.items())
    return f"::{command} {named}::{'%0A'.join(map(_data, lines))}"


def _data(text: str) -> str:
    return plain(text).replace("%", "%25")
