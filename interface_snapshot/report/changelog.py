"""The changes between two revisions as release notes, with the semver step that they call for."""

from collections.abc import Sequence

from interface_snapshot.report.entries import Entry, entries
from interface_snapshot.report.escaping import markdown
from interface_snapshot.report.markdown import bullet
from interface_snapshot.report.model import Report

_SECTIONS = {
    "blocking": "Breaking",
    "authorized": "Renamed (the old names still work)",
    "additions": "Added",
    "warnings": "Worth noting",
}


def render(report: Report, start: str, end: str) -> str:
    listed = entries(report)
    lines = [f"## Interface changes from {markdown(start)} to {markdown(end)}", ""]
    lines.append(f"Semantic versioning calls for a **{semver_step(listed)}** release.")
    if not listed:
        lines[-1] += " The interface is unchanged."
    for level, heading in _SECTIONS.items():
        if chosen := [entry for entry in listed if entry.level == level]:
            lines += ["", f"### {heading}", "", *map(_item, chosen)]
    for note in report.notes:
        lines += ["", f"> Note: {markdown(note)}"]
    return "\n".join(lines) + "\n"


def semver_step(listed: Sequence[Entry]) -> str:
    levels = {entry.level for entry in listed}
    if "blocking" in levels:
        return "major"
    deprecates = any(entry.finding.kind.endswith("_deprecated") for entry in listed)
    return "minor" if levels & {"additions", "authorized"} or deprecates else "patch"


def _item(entry: Entry) -> str:
    reason = entry.finding.reason
    return f"{bullet(entry)}. {markdown(reason)}" if reason else bullet(entry)
