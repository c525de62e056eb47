"""The report as GitHub Actions annotations."""

from collections.abc import Iterator

from interface_snapshot.report.entries import Entry, against, entries, summary
from interface_snapshot.report.escaping import plain
from interface_snapshot.report.model import Report

_COMMANDS = {"blocking": "error", "warnings": "warning", "authorized": "notice"}


def render(report: Report) -> str:
    listed = entries(report)
    lines = [_annotation("error", {"title": error.code}, error.message.splitlines()) for error in report.errors]
    for entry in listed:
        if entry.level in _COMMANDS:
            location = entry.finding.location
            place = {"file": location.file, "line": str(location.line)} if location else {}
            properties = {**place, "title": entry.finding.kind}
            lines.append(_annotation(_COMMANDS[entry.level], properties, [*explanation(report, entry)]))
    return (
        "\n".join([*lines, *(f"Note: {plain(note)}" for note in report.notes), plain(summary(report, listed))]) + "\n"
    )


def explanation(report: Report, entry: Entry) -> Iterator[str]:
    yield f"{entry.title}, against {against(report, entry.references)}."
    if entry.also:
        yield f"Also in {entry.others}."
    if entry.outcome and entry.level != "authorized":
        yield f"{entry.command_line or entry.arguments}  # {entry.outcome}"
    yield from entry.finding.detail.splitlines()
    yield f"Approved: {entry.approval}" if entry.level == "authorized" else entry.remedy


def _annotation(command: str, properties: dict[str, str], lines: list[str]) -> str:
    named = ",".join(f"{k}={_data(v).replace(':', '%3A').replace(',', '%2C')}" for k, v in properties.items())
    return f"::{command} {named}::{'%0A'.join(map(_data, lines))}"


def _data(text: str) -> str:
    return plain(text).replace("%", "%25")
