"""Two revisions of one CLI, as the stages that ask its program get them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from interface_snapshot.compare.declaration import Severity
from interface_snapshot.compare.findings import Finding
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.differences import severity_of
from interface_snapshot.projects.sources import Cli
from interface_snapshot.surface.tree import Surface


class RevisionPair(NamedTuple):
    """Two revisions of one CLI, for a stage that runs them or reads their documents. Both have a surface."""

    cli: Cli
    reference: str  # The older one's role: "base" or "stable".
    old: CapturedCli
    new: CapturedCli  # The candidate, or else the base, to learn what that already breaks in stable.
    severities: Mapping[str, Severity]

    def blocks(self, finding: Finding) -> bool:
        return severity_of(finding, self.severities) == "block"

    def explaining(self, findings: Iterable[Finding]) -> list[Finding]:
        """Those that no line need tell again: they block, or would if the policy had not made their kind a warning."""
        return [finding for finding in findings if self.blocks(finding) or severity_of(finding, {}) == "block"]

    @property
    def can_run(self) -> bool:
        """Whether both programs are at hand, and not just their snapshots."""
        return self.old.capture.can_run and self.new.capture.can_run

    @property
    def surfaces(self) -> tuple[Surface, Surface]:
        assert self.old.view.surface and self.new.view.surface
        return self.old.view.surface, self.new.view.surface


class Observed(NamedTuple):
    """What running two revisions, or reading their documents, showed."""

    findings: Sequence[Finding]
    notes: Sequence[str] = ()
