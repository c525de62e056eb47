"""Everything that two revisions of one CLI show when they are asked. All of a check's lines are run from here.

First the declarations are compared. Then lines are run until they are parsed, and then until they exit. Each later
stage may settle what an earlier one only suspected.
"""

from contextlib import ExitStack
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.compare.engine import compare
from interface_snapshot.compare.findings import Finding
from interface_snapshot.confinement.mechanisms import partial_confinement_note
from interface_snapshot.gate.pairs import Observed, RevisionPair
from interface_snapshot.gate.surfaces import documents, replays
from interface_snapshot.report.model import Coverage, SurfaceName
from interface_snapshot.surface.gaps import reads_help
from interface_snapshot.usage.automatic.coverage import commands_to_cover


class Observations(NamedTuple):
    findings: dict[SurfaceName, list[Finding]]  # For each surface that the CLI has, apart from the Schema.
    notes: list[str]
    coverage: Coverage | None = None  # At the older revision. None for a server that has no command line.


def observe(pair: RevisionPair) -> Observations:
    """The findings between two revisions that both have the CLI."""
    declared = compare(*pair.surfaces)
    if not pair.cli.has_command_line:
        return Observations({"interface": declared}, [])
    is_unchanged = not declared and _installs_the_same(pair)
    with ExitStack() as runners:
        if pair.can_run and (pair.cli.example or not is_unchanged):
            for side in (pair.old, pair.new):  # Their processes start with the first line, and serve all stages.
                runners.enter_context(side.capture.runner)
        interface = Observed(declared) if is_unchanged else replays.replay_findings(pair, declared)
        if pair.can_run and interface.findings and any(reads_help(surface.snapshot) for surface in pair.surfaces):
            from interface_snapshot.gate.surfaces.asking import asked_findings

            asked = asked_findings(pair, interface.findings)
            interface = Observed(asked.findings, [*interface.notes, *asked.notes])
        findings: dict[SurfaceName, list[Finding]] = {"interface": list(interface.findings)}
        notes = list(interface.notes)
        if pair.cli.docs != ():
            docs = documents.document_findings(pair, interface.findings)
            findings["docs"] = list(docs.findings)
            notes += docs.notes

        automatic = bool(pair.cli.run) and pair.can_run and not is_unchanged
        if automatic and partial_confinement_note():
            automatic = False
            notes.append(f"No generated, documented or recorded line of {pair.cli.name} ran: confinement is partial.")
        paths = commands_to_cover(pair.surfaces[0])
        coverage = Coverage(pair.cli.name, len(paths), paths, {})
        if pair.can_run and (automatic or pair.cli.example or declared or interface.findings):
            from interface_snapshot.gate.running.stages import run_lines

            ran = run_lines(pair, interface.findings, findings.get("docs", ()), automatic=automatic)
            findings["interface"], coverage = ran.interface, ran.coverage
            if automatic or pair.cli.example:
                findings["examples"] = ran.findings
            notes += ran.notes
    return Observations(findings, notes, replace(coverage, unchanged=is_unchanged))


def _installs_the_same(pair: RevisionPair) -> bool:
    """Whether the change touches nothing that the program installs. It then has nothing new to show."""
    installed = pair.old.capture.installed_digest()
    return bool(installed) and installed == pair.new.capture.installed_digest()
