"""Put sample values, witnesses and both spellings of each consumed rename through the real parsers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from interface_snapshot.compare.confirming import with_confirmations
from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.sampling import with_samples
from interface_snapshot.compare.witness.lines import Lines, Words, example_values, flag_words, whole_argv
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import CaptureError, LimitError
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.pairs import Observed, RevisionPair
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.projects.sources import Cli
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.bound_values import identical
from interface_snapshot.surface.replays import NO_REPLAY, Replay, Trial
from interface_snapshot.surface.tree import Surface

_MOST_ENVIRONMENTS = 64  # Each set of variables costs a start of the program, since defaults may be read at import.


def replay_findings(pair: RevisionPair, declared: Sequence[Finding]) -> Observed:
    """The findings between two revisions, with what their samples show, and with their witnesses confirmed.

    A sample that cannot be replayed is an error, since it might have blocked.
    """
    old, new = pair.old.view.surface, pair.new.view.surface
    if not old or not new or not pair.cli.is_python:
        return Observed(declared)
    try:
        findings = with_samples(old, new, declared, pair.old.capture.mentions, partial(_replay_both, pair))
    except CaptureError as error:
        raise CaptureError(
            f"Cannot replay sample values through the changed converters of {pair.cli.name}: {error}\n"
            "Run the check again, or raise `timeout` in its [[cli]] table if the converters are slow."
        ) from None
    return confirm_witnesses(pair, findings)


def confirm_witnesses(pair: RevisionPair, findings: Sequence[Finding]) -> Observed:
    """The same findings, with the witness of each blocking one marked if a replay bears it out."""
    old, new = pair.old.view.surface, pair.new.view.surface
    blocking = [finding for finding in findings if finding.witness and pair.blocks(finding)]
    if not blocking or not old or not new or not pair.cli.is_python:
        return Observed(findings)
    try:
        judged = with_confirmations(old, new, blocking, partial(_replay_both, pair))
    except (CaptureError, LimitError) as error:
        note = f"The witnesses of {pair.cli.name} could not be replayed, so none is confirmed: {error}"
        return Observed(findings, [note])
    by_identity = dict(zip(map(id, blocking), judged, strict=True))
    return Observed([by_identity.get(id(finding), finding) for finding in findings])


class _Spellings(NamedTuple):
    """One line in the two spellings of a renamed flag."""

    dest: str
    legacy: Words
    canonical: Words

    def trials(self) -> list[tuple[Trial, Trial]]:
        """With the flag's own code running, and without it, in case that refuses the guessed value."""
        return [(Trial(self.legacy, armed=armed), Trial(self.canonical, armed=armed)) for armed in ((self.dest,), ())]


def check_renames(cli: Cli, candidate: CapturedCli, renames: Sequence[FlagRename]) -> dict[FlagRename, str]:
    """What is wrong with each rename whose two spellings the real parser does not bind alike."""
    surface = candidate.view.surface
    if not renames or not surface or not cli.is_python:
        return {}
    lines = {rename: list(_both_spellings(surface, rename)) for rename in renames}
    pairs = [pair for each in lines.values() for spellings in each for pair in spellings.trials()]
    replays = _replay(candidate, [trial for pair in pairs for trial in pair])
    problems = {}
    for rename, each in lines.items():
        failing = _failing_line(each, replays)
        if failing is not None:
            problems[rename] = (
                "the real parser does not bind both spellings to the same value "
                f"(tried `{' '.join((surface.root.path, *failing))}`). "
                "Declare the legacy flag as `interface-snapshot explain flag_became_hidden` shows"
            )
    return problems


def _failing_line(lines: Sequence[_Spellings], replays: Mapping[Trial, Replay]) -> Words | None:
    """A line on which the spellings differ, or any line if the canonical spelling never works."""
    worked = False
    for spellings in lines:
        for legacy_trial, canonical_trial in spellings.trials():
            legacy, canonical = replays[legacy_trial], replays[canonical_trial]
            if not canonical.accepted:
                continue
            worked = True
            values = (replay.values.get(spellings.dest) for replay in (legacy, canonical))
            if not legacy.accepted or not identical(*values):
                return spellings.legacy
            break
    if worked:
        return None
    return lines[0].canonical if lines else ()


def _both_spellings(surface: Surface, rename: FlagRename) -> Iterator[_Spellings]:
    """A valid line for each of two values."""
    command = surface.commands[rename.command]
    legacy, canonical = command.flag(rename.legacy.name), command.flag(rename.canonical.name)
    assert legacy and canonical
    lines = Lines(surface, command)
    for nth in (0, 1):
        values = example_values(canonical, nth)
        legacy_lines = lines.around(flag_words(legacy, values=values), [legacy])
        canonical_lines = lines.around(flag_words(canonical, values=values), [canonical])
        for legacy_line, canonical_line in zip(legacy_lines, canonical_lines, strict=False):
            argv = whole_argv(surface, command, canonical_line)
            if bind(surface, argv).valid:
                yield _Spellings(canonical.dest, whole_argv(surface, command, legacy_line), argv)
                break


def _replay_both(pair: RevisionPair, trials: Sequence[Trial]) -> dict[Trial, tuple[Replay, Replay]]:
    if not trials:
        return {}
    before, after = in_parallel([partial(_replay, side, trials) for side in (pair.old, pair.new)])
    return {trial: (before[trial], after[trial]) for trial in trials}


def _replay(captured: CapturedCli, trials: Sequence[Trial]) -> dict[Trial, Replay]:
    replays = dict.fromkeys(trials, NO_REPLAY)
    for env in sorted({trial.env for trial in trials})[:_MOST_ENVIRONMENTS]:
        batch = [trial for trial in replays if trial.env == env]
        with captured.capture.workspace.lock:
            replays.update(zip(batch, captured.capture.replay(batch), strict=True))
    return replays
