"""The changes between two revisions as release notes, with the semver step that they call for."""

from interface_snapshot.report.entries import entries
from interface_snapshot.report.escaping import markdown
from interface_snapshot.report.markdown import bullet
from interface_snapshot.report.model import Report

_SECTIONS = (("Breaking", ("blocking", "authorized")), ("Added", ("additions",)), ("Worth noting", ("warnings",)))


def render(report: Report, start: str, end: str) -> str:
    listed = entries(report)
    levels = {entry.level for entry in listed}
    deprecates = any(entry.finding.kind.endswith("_deprecated") for entry in listed)
    step = (
        "major" if levels & {"blocking", "authorized"} else "minor" if "additions" in levels or deprecates else "patch"
    )
    lines = [f"## Interface changes from {markdown(start)} to {markdown(end)}", ""]
    lines.append(f"Semantic versioning calls for a **{step}** release." + " The interface is unchanged." * (not listed))
    for heading, wanted in _SECTIONS:
        if chosen := [entry for entry in listed if entry.level in wanted]:
            lines += ["", f"### {heading}", ""]
            lines += [bullet(e) + (f". {markdown(e.finding.reason)}" if e.finding.reason else "") for e in chosen]
    lines += [line for note in report.notes for line in ("", f"> Note: {markdown(note)}")]
    return "\n".join(lines) + "\n"
