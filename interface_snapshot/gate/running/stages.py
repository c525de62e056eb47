"""The stages that run lines until exit, in their order."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.confinement.mechanisms import partial_confinement_note
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.gate.running.automatic import automatic_findings
from interface_snapshot.gate.running.baseline import Baseline, baseline_of, with_lost_literals
from interface_snapshot.gate.running.bindings import judged_by_running, judged_without_running
from interface_snapshot.gate.running.examples import Examined, example_findings
from interface_snapshot.projects.sources import Cli
from interface_snapshot.report.model import Coverage
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.automatic.coverage import commands_to_cover


class Ran(NamedTuple):
    interface: list[Finding]  # Those of the parser, as the runs have judged them.
    findings: list[Finding]  # Those of the examples and the automatic lines.
    notes: list[str]
    coverage: Coverage


def run_lines(pair: RevisionPair, interface: Sequence[Finding], docs: Sequence[Finding], *, automatic: bool) -> Ran:
    """Without `automatic`, only the examples run."""
    baseline = Baseline()
    if automatic:
        baseline = with_lost_literals(pair.cli, baseline_of(pair.cli, pair.old), pair.old, pair.new)
        interface = judged_by_running(pair, baseline, interface)
    else:
        interface = judged_without_running(pair, interface)
    examples = example_findings(pair, interface)
    findings = examples.findings
    if automatic:
        findings = [*findings, *automatic_findings(pair, baseline, [*interface, *docs], findings)]
    coverage = _coverage_of(pair.surfaces[0], baseline, examples)
    return Ran(interface, findings, [*examples.notes, *baseline.notes], coverage)


def recorded_coverage(cli: Cli, captured: CapturedCli) -> tuple[Coverage, list[str]]:
    """What the lines from a revision's own tests cover, and the notes on them."""
    assert captured.view.surface
    baseline = Baseline()
    if captured.capture.can_run and not partial_confinement_note():
        with captured.capture.runner:
            baseline = baseline_of(replace(cli, run=("tests",)), captured)
    return _coverage_of(captured.view.surface, baseline), baseline.notes


def _coverage_of(surface: Surface, baseline: Baseline, examples: Examined | None = None) -> Coverage:
    lines = Counter[str](policy=examples.lines if examples else 0)
    working = set(examples.working if examples else ())
    for tried in baseline.tried:
        for line, outcome in zip(tried.case.session, tried.outcomes, strict=False):
            lines[line.source] += 1
            if outcome.succeeded:
                levels = bind(surface, line.words).levels
                if not any(level.ends_the_run for level in levels):
                    working.add(levels[-1].command.path)
    paths = commands_to_cover(surface)
    return Coverage(surface.root.path, len(paths), [path for path in paths if path not in working], dict(+lines))
