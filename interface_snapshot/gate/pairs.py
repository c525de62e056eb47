"""Two revisions of one CLI, as the stages that ask its program get them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from interface_snapshot.compare.declaration import Severity
from interface_snapshot.compare.findings import Finding
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.projects.sources import Cli
from interface_snapshot.report.rulebook import severity


class RevisionPair(NamedTuple):
    """Two revisions of one CLI, for a stage that runs them or reads their documents. Both have a surface."""

    cli: Cli
    reference: str  # The older one's role: "base" or "stable".
    old: CapturedCli
    new: CapturedCli  # The candidate, or else the base, to learn what that already breaks in stable.
    severities: Mapping[str, Severity]

    def blocks(self, finding: Finding) -> bool:
        return severity(finding.kind, self.severities) == "block" and not finding.only_warns


class Observed(NamedTuple):
    """What running two revisions, or reading their documents, showed."""

    findings: Sequence[Finding]
    notes: Sequence[str] = ()
