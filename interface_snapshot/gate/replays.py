"""Put witnesses, and both spellings of each consumed rename, through the real parsers."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from interface_snapshot.capture.probing import Replay
from interface_snapshot.capture.sources import Cli
from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.compare.matching import FlagMatch, match_places
from interface_snapshot.compare.witness.lines import Lines, Words, example_values, flag_words, whole_argv
from interface_snapshot.errors import CaptureError, LimitError
from interface_snapshot.gate.capturing import CapturedCli, in_parallel
from interface_snapshot.gate.differences import Observed
from interface_snapshot.gate.revisions import RevisionPair
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.values import COMPUTED
from interface_snapshot.surface.model import Parameter
from interface_snapshot.surface.tree import Surface

ENVIRONMENTS = 8  # Each set of variables costs a start of the program, since defaults may be read at import.
AS_BEFORE = "The candidate's real parser binds this line as before. If nothing else breaks, record a reviewed change."

Key = tuple[Words, tuple[tuple[str, str], ...]]


def replay_findings(pair: RevisionPair, declared: Sequence[Finding]) -> Observed:
    """The findings between two revisions, with the witnesses that a replay bears out marked as confirmed."""
    old, new = pair.old.view.surface, pair.new.view.surface
    keys = list(dict.fromkeys(_key(each.witness) for each in declared if each.witness and pair.blocks(each)))
    if not keys or not old or not new or not pair.cli.is_python:
        return Observed(declared)
    try:
        before, after = in_parallel([partial(_replay, side, keys) for side in (pair.old, pair.new)])
    except (CaptureError, LimitError) as error:
        note = f"The witnesses of {pair.cli.name} could not be replayed, so none is confirmed: {error}"
        return Observed(declared, [note])
    findings = []
    for finding in declared:
        if finding.witness and (key := _key(finding.witness)) in after:
            finding = _judged(finding, finding.witness, old, new, before[key], after[key])
        findings.append(finding)
    return Observed(findings)


def check_renames(cli: Cli, candidate: CapturedCli, renames: Sequence[FlagRename]) -> dict[FlagRename, str]:
    """What is wrong with each rename whose two spellings the real parser does not bind alike."""
    surface = candidate.view.surface
    if not renames or not surface or not cli.is_python:
        return {}
    trials = {rename: list(_both_spellings(surface, rename)) for rename in renames}
    results = _replay(candidate, [(argv, ()) for each in trials.values() for _, *both in each for argv in both])
    problems = {}
    for rename, each in trials.items():
        outcomes = [(dest, legacy, results[legacy, ()], results[canonical, ()]) for dest, legacy, canonical in each]
        usable = [outcome for outcome in outcomes if outcome[3].accepted]
        wrong = [
            argv for dest, argv, old, new in usable if not old.accepted or old.values.get(dest) != new.values.get(dest)
        ]
        if wrong or not usable:
            line = " ".join((surface.root.path, *(wrong[0] if wrong else each[0][2] if each else ())))
            problems[rename] = (
                f"the real parser does not bind both spellings to the same value (tried `{line}`). "
                "Declare the legacy flag as `interface-snapshot explain flag_became_hidden` shows"
            )
    return problems


def _both_spellings(surface: Surface, rename: FlagRename) -> Iterator[tuple[str, Words, Words]]:
    """The destination, and one line in the legacy and in the canonical spelling."""
    command = surface.commands[rename.command]
    legacy, canonical = command.flag(rename.legacy.name), command.flag(rename.canonical.name)
    assert legacy and canonical
    for nth in (0, 1):
        values = example_values(canonical, nth)
        around = (Lines(surface, command).around(flag_words(f, values=values), [f]) for f in (legacy, canonical))
        for lines in zip(*around, strict=False):
            old, new = (whole_argv(surface, command, line) for line in lines)
            if bind(surface, new).valid:
                yield canonical.dest, old, new
                break


def _key(witness: Witness) -> Key:
    return witness.argv, tuple(witness.env.items())


def _replay(captured: CapturedCli, keys: Sequence[Key]) -> dict[Key, Replay]:
    results: dict[Key, Replay] = {}
    for env in sorted({env for _, env in keys})[:ENVIRONMENTS]:
        batch = [key for key in keys if key[1] == env]
        with captured.capture.workspace.lock:
            results.update(zip(batch, captured.capture.replay([argv for argv, _ in batch], dict(env)), strict=True))
    return results


def _judged(finding: Finding, witness: Witness, old: Surface, new: Surface, before: Replay, after: Replay) -> Finding:
    if not before.accepted or after.accepted is None:
        return finding
    if not after.accepted:
        return replace(finding, witness=replace(witness, effect="rejected", confirmed=True))
    pairs = list(_matched(old, new, witness))
    own = [(was, now) for was, now in pairs if was.key == finding.flag and was.dest and now and now.dest]
    moved = (before.commands, before.extras) != (after.commands, after.extras) and not own
    if moved or any(_differs(was, now, before, after) for was, now in own or pairs):
        return replace(finding, witness=replace(witness, effect="reparsed", confirmed=True))
    involved = (p for pair in own for p in pair if p)
    disarmed = any(p.accepts.converter or p.accepts.path or p.computed_default or p.validated for p in involved)
    return finding if disarmed else replace(finding, detail=AS_BEFORE)


def _matched(old: Surface, new: Surface, witness: Witness) -> Iterator[tuple[Parameter, Parameter | None]]:
    """Each parameter on the line's way that has a successor, and each that the line uses and has none."""
    for level in bind(old, witness.argv, witness.env).levels:
        if command := new.resolve(level.command.path):
            used = {use.parameter.key for use in level.uses}
            yield from ((was, now) for was, now in FlagMatch(level.command, command).pairs if now or was.key in used)
            yield from ((a[0], b[0]) for a, b in match_places(level.command.positionals, command.positionals).items())


def _differs(was: Parameter, now: Parameter | None, before: Replay, after: Replay) -> bool:
    """A flag that is gone may live on under its destination, if the program rewrites its arguments."""
    values = (replay.values.get(dest, [""]) for replay, dest in ((before, was.dest), (after, (now or was).dest)))
    old, new = ([value if value not in ("false", "[]") else "" for value in side] for side in values)
    return old != new and not any(COMPUTED in value for value in (*old, *new))
