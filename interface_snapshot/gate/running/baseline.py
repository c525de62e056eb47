"""The automatic lines of a reference, each with what it did there. That is all that a candidate is held to."""

import signal
from collections.abc import Sequence

from msgspec import Struct

from interface_snapshot import limits
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.running.batches import Batches
from interface_snapshot.gate.running.generating import Generation
from interface_snapshot.gate.surfaces.documents import documented_lines
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.lines.model import RecordedCall
from interface_snapshot.projects.base import is_product
from interface_snapshot.projects.sources import Cli
from interface_snapshot.report.entries import abridged
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.automatic import documented
from interface_snapshot.usage.automatic.cases import Case, Tried
from interface_snapshot.usage.automatic.literals import lost_literals
from interface_snapshot.usage.lines.refusals import excluded_subtree

_MOST_WRITTEN = 3_000  # Of the lines from the documents, and of those from the tests.
_SHARE_OF_LITERALS = 10
_SOURCE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".go", ".rs", ".sh", ".rb", ".c", ".cc", ".java")


class Baseline(Struct):
    tried: list[Tried] = []
    notes: list[str] = []
    has_gaps_by_accident: bool = False


def batches_for(cli: Cli, captured: CapturedCli) -> Batches:
    capture = captured.capture
    return Batches(capture.runner, capture.progress, f"{cli.name} at {captured.tree.label}")


def baseline_of(cli: Cli, reference: CapturedCli) -> Baseline:
    """It depends on the reference alone, so it is kept with its capture."""
    question = (
        "baseline",
        sorted(set(cli.run)),
        cli.docs,
        cli.exclude,
        cli.test_command,
        cli.test_requires,
        cli.timeout,
    )
    return reference.capture.cached(
        Baseline, lambda: _explore(cli, reference), *question, keep=lambda made: not made.has_gaps_by_accident
    )


def _explore(cli: Cli, reference: CapturedCli) -> Baseline:
    surface = reference.view.surface
    assert surface
    batches = batches_for(cli, reference)
    baseline = Baseline()
    if "tests" in cli.run:
        _add_recorded(baseline, cli, reference, batches)
    if "documents" in cli.run and cli.docs != ():
        cases = documented.documented_cases(surface, documented_lines(cli, reference))
        tried = batches.run_all(_within_limit(cases, baseline, f"blocks in the documents of {cli.name}"))
        retries = [case for each in tried if (case := documented.with_missing_files(surface, each))]
        baseline.tried += tried + batches.run_all(retries)
    if "generated" in cli.run:
        generation = Generation(surface, batches, list(baseline.tried))
        generation.generate()
        baseline.tried += generation.tried
        if generation.cut_short:
            commands = abridged(sorted(generation.cut_short))
            baseline.notes.append(
                f"Generated lines have a limit, so some values or pairs of flags did not run: {commands}."
            )
    if batches.given_up:
        baseline.notes.append(f"Not run again after a line that did not end: {abridged(batches.given_up)}.")
    baseline.notes += _on_refusals(baseline.tried)
    if hasattr(signal, "SIGKILL"):  # As from the kernel, when memory is short.
        statuses = {outcome.code for tried in baseline.tried for outcome in tried.outcomes}
        baseline.has_gaps_by_accident |= -signal.SIGKILL in statuses
    return baseline


def _add_recorded(baseline: Baseline, cli: Cli, reference: CapturedCli, batches: Batches) -> None:
    """A call that ends otherwise than it did in its test needed a mock."""
    from interface_snapshot.capture.recording import record

    assert reference.whole and reference.view.surface
    recording = record(reference.capture, reference.capture.progress)
    baseline.notes += recording.gaps
    baseline.has_gaps_by_accident = recording.accidental
    whole = Surface(reference.whole)
    calls: dict[Case, RecordedCall] = {}
    for call in recording.calls:
        binding = bind(whole, call.line.words, dict(call.line.env))
        is_excluded = binding.valid and not bind(reference.view.surface, call.line.words, dict(call.line.env)).valid
        is_excluded = is_excluded or bool(excluded_subtree(whole, call.line.words))
        if not is_excluded and not any(level.wants_help for level in binding.levels):
            calls[Case((call.line,), binding.command.path)] = call
    cases = _within_limit(list(calls), baseline, f"calls in the tests of {cli.name}")
    baseline.tried += [
        each for each in batches.run_all(cases) if calls[each.case].status in (None, each.outcomes[0].code)
    ]


def _within_limit(cases: Sequence[Case], baseline: Baseline, what: str) -> Sequence[Case]:
    if len(cases) > _MOST_WRITTEN:
        baseline.notes.append(f"Only the first {_MOST_WRITTEN:,} of the {len(cases):,} {what} were run.")
    return cases[:_MOST_WRITTEN]


def _on_refusals(tried: Sequence[Tried]) -> list[str]:
    """A command may catch the error and go on with less, so even one that succeeds is named."""
    refused = {
        each.case.path: outcome.advice
        for each in tried
        for outcome in each.outcomes
        if outcome.code is not None and outcome.advice
    }
    if not refused:
        return []
    what = refused[min(refused)].partition(". ")[0]
    return [f"Some lines of {abridged(sorted(refused))} may show less than they would. {what}."]


def with_lost_literals(cli: Cli, baseline: Baseline, old: CapturedCli, new: CapturedCli) -> Baseline:
    """The baseline with lines that hold the words which the change edits or deletes."""
    literals = _lost_literals(old.tree, new.tree) if "generated" in cli.run else []
    if not literals:
        return baseline

    def generate() -> Baseline:
        assert old.view.surface
        batches = batches_for(cli, old)
        batches.take_over(baseline.tried)
        generation = Generation(old.view.surface, batches, baseline.tried, _SHARE_OF_LITERALS)
        generation.generate_with(literals)
        if not generation.cut_short:
            return Baseline(generation.tried)
        note = f"The quoted words that the change edits were not tried with every flag of {cli.name}."
        return Baseline(generation.tried, [note])

    more = old.capture.cached(Baseline, generate, "literals", literals, [each.case for each in baseline.tried])
    return Baseline(baseline.tried + more.tried, baseline.notes + more.notes)


def _lost_literals(old: CommitTree, new: CommitTree) -> list[str]:
    edited = (new.differences(old) & old.files()) | (old.files() - new.files())
    sources = [file for file in sorted(edited) if file.endswith(_SOURCE_SUFFIXES) and is_product(file)]
    before, after = ("\n".join(_text_of(tree, file) for file in sources) for tree in (old, new))
    return lost_literals(before, after)


def _text_of(tree: CommitTree, file: str) -> str:
    if file not in tree.files() or tree.is_link(file):
        return ""
    return (tree.read(file, limits.SNAPSHOT_BYTES) or b"").decode(errors="replace")
