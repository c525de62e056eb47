"""Everything that two revisions of one CLI show when they are asked. All of a check's lines are run from here."""

from typing import NamedTuple

from interface_snapshot.compare.engine import compare
from interface_snapshot.compare.findings import Finding
from interface_snapshot.gate.pairs import Observed, RevisionPair
from interface_snapshot.gate.surfaces import documents, examples, replays
from interface_snapshot.report.model import Coverage, SurfaceName


class Observations(NamedTuple):
    findings: dict[SurfaceName, list[Finding]]  # For each surface that the CLI has, apart from the Schema.
    notes: list[str]
    coverage: Coverage | None = None  # At the older revision. None where no line can be run.


def observe(pair: RevisionPair) -> Observations:
    """The findings between two revisions that both have the CLI."""
    assert pair.old.view.surface and pair.new.view.surface
    interface = replays.replay_findings(pair, compare(pair.old.view.surface, pair.new.view.surface))
    found: dict[SurfaceName, Observed] = {"interface": interface}
    if pair.cli.has_command_line and pair.cli.docs != ():
        found["docs"] = documents.document_findings(pair, interface.findings)
    if pair.cli.example:
        found["examples"] = examples.example_findings(pair, interface.findings)
    findings = {surface: list(observed.findings) for surface, observed in found.items()}
    return Observations(findings, [note for observed in found.values() for note in observed.notes])
