"""What people read: one entry for a finding, however many references or commands it holds for."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from interface_snapshot.compare.findings import Finding, Identity
from interface_snapshot.report import rulebook
from interface_snapshot.report.escaping import shell_line
from interface_snapshot.report.model import Level, Report

_NAMED_COMMANDS = 4


class Entry(NamedTuple):
    level: Level
    finding: Finding
    references: tuple[str, ...]
    also: list[str]  # Further commands for which the same holds.

    @property
    def title(self) -> str:
        return f"{rulebook.place(self.finding)}: {rulebook.headline(self.finding)}"

    @property
    def remedy(self) -> str:
        return rulebook.RULES[self.finding.kind].remedy

    @property
    def others(self) -> str:
        more = len(self.also) - _NAMED_COMMANDS
        return ", ".join(self.also[:_NAMED_COMMANDS]) + (f" and {more} more" if more > 0 else "")

    @property
    def command_line(self) -> str:
        witness = self.finding.witness
        return shell_line(self.finding.path.partition(" ")[0], witness) if witness else ""

    @property
    def arguments(self) -> str:
        return "" if self.finding.example is None else msgspec.json.encode(self.finding.example).decode()

    @property
    def outcome(self) -> str:
        witness = self.finding.witness
        if witness is None:
            return "valid before, rejected now" if self.arguments else ""
        now = "is rejected now" if witness.effect == "rejected" else "means something else now"
        return f"worked before, {now}" + " (confirmed by both real parsers)" * witness.confirmed

    @property
    def approval(self) -> str:
        return "self-approved in this change: " * self.finding.self_approved + self.finding.reason


def entries(report: Report, *, fold: bool = True) -> list[Entry]:
    """The most serious first. With `fold`, a finding on the same flag of many commands is one entry."""
    seen: dict[tuple[Level, Identity], tuple[Finding, list[str]]] = {}
    for comparison in report.comparisons:
        for level, findings in comparison.levels():
            for finding in findings:
                seen.setdefault((level, finding.identity), (finding, []))[1].append(comparison.reference)
    folded: dict[object, Entry] = {}
    for (level, identity), (finding, references) in seen.items():
        shared = (finding.kind, finding.flag, finding.before, finding.after, finding.reason, *references)
        key = (level, shared if fold and finding.flag else identity)
        if key in folded:
            folded[key].also.append(rulebook.place(finding))
        else:
            folded[key] = Entry(level, finding, tuple(references), [])
    order = ("blocking", "warnings", "authorized", "additions")
    return sorted(folded.values(), key=lambda entry: (order.index(entry.level), entry.finding.path))


def against(report: Report, references: Iterable[str]) -> str:
    """Such as "base (main) and stable (v1.4.0)"."""
    revisions = report.revisions or {}
    return " and ".join(f"{name} ({revisions[name].ref})" if name in revisions else name for name in references)


def summary(report: Report, listed: list[Entry]) -> str:
    if report.errors:
        return "No verdict."
    nouns = {
        "blocking": "breaking change",
        "warnings": "warning",
        "authorized": "approved change",
        "additions": "addition",
    }
    counts = {noun: sum(1 + len(e.also) for e in listed if e.level == level) for level, noun in nouns.items()}
    tally = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count)
    broken = [comparison for comparison in report.comparisons if not comparison.compatible]
    references = against(report, dict.fromkeys(c.reference for c in broken or report.comparisons))
    if not references:
        return "Nothing to compare yet."
    return f"{'Compatible' if report.compatible else 'Not compatible'} with {references}: {tally or 'no changes'}."
