"""Replay each witness through both real parsers, and mark those that show their effect."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from interface_snapshot.compare.findings import Effect, Finding, Witness
from interface_snapshot.compare.matching import FlagMatch, match_places
from interface_snapshot.compare.replaying import ReplayBoth
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.bound_values import VARIES, differ, is_whole, kind_of
from interface_snapshot.surface.model import Parameter
from interface_snapshot.surface.replays import Replay, Trial
from interface_snapshot.surface.tree import Surface

AS_BEFORE = "The candidate's real parser binds this line as before. If nothing else breaks, record a reviewed change."

Match = tuple[Parameter, Parameter | None]


def with_confirmations(old: Surface, new: Surface, findings: Sequence[Finding], replay: ReplayBoth) -> list[Finding]:
    """The findings, each with what the replay of its witness showed. None is dropped."""
    witnessed = [(finding, finding.witness) for finding in findings if finding.witness]
    replays = dict(replay([_trial(witness) for _, witness in witnessed]))
    # A converter may refuse the word that was guessed for it, so such a line is tried again with less code running.
    retries: dict[int, list[Trial]] = {}
    for finding, witness in witnessed:
        if not replays[_trial(witness)][0].accepted:
            own = _own_matches(finding, list(_matches(old, new, witness)))
            dests = tuple(parameter.dest for match in own for parameter in match if parameter)
            retries[id(finding)] = [_trial(witness, dests), _trial(witness, ())]
    replays |= replay([trial for trials in retries.values() for trial in trials])

    def judged(finding: Finding) -> Finding:
        if finding.witness is None:
            return finding
        for trial in (_trial(finding.witness), *retries.get(id(finding), ())):
            before, after = replays[trial]
            if before.accepted and after.accepted is not None:
                matches = list(_matches(old, new, finding.witness))
                return _judged(finding, finding.witness, matches, before, after, whole=trial.armed is None)
        return finding

    return [judged(finding) for finding in findings]


def _trial(witness: Witness, armed: tuple[str, ...] | None = None) -> Trial:
    return Trial(witness.argv, tuple(witness.env.items()), armed)


def _judged(
    finding: Finding, witness: Witness, matches: list[Match], before: Replay, after: Replay, *, whole: bool
) -> Finding:
    """The finding with the replay's verdict. `whole` says that all of the program's custom code ran."""
    own = _own_matches(finding, matches)
    if effect := _effect(own or matches, before, after, of_one_parameter=bool(own)):
        return replace(finding, witness=replace(witness, effect=effect, confirmed=True))
    unseen = any(_may_change_unseen(was, before) for was, _ in own)
    return replace(finding, detail=AS_BEFORE) if whole and not unseen else finding


def _may_change_unseen(parameter: Parameter, replay: Replay) -> bool:
    """Whether equal values prove nothing, as for a file's mode, a callback's doings or another time and host."""
    is_pinned = parameter.binds is not None and kind_of(parameter.binds.omitted) == "pinned"
    has_effects = bool(parameter.accepts.mode) or parameter.validated
    return is_pinned or has_effects or not is_whole(replay.value_of(parameter.dest))


def _effect(matches: list[Match], before: Replay, after: Replay, *, of_one_parameter: bool) -> Effect | None:
    if not after.accepted:
        return "rejected"
    if before.exited or after.exited:
        return "reparsed" if before.exited != after.exited else None
    if any(_value_differs(was, now, before, after) for was, now in matches):
        return "reparsed"
    if of_one_parameter:
        return None
    if (before.commands, before.extras) != (after.commands, after.extras):
        return "reparsed"
    owned = {was.dest for was, _ in matches}
    injected = (before.values.keys() & after.values.keys()) - owned
    return "reparsed" if any(differ(before.value_of(dest), after.value_of(dest)) for dest in injected) else None


def _own_matches(finding: Finding, matches: list[Match]) -> list[Match]:
    return [(was, now) for was, now in matches if was.key == finding.flag and was.dest and now and now.dest]


def _matches(old: Surface, new: Surface, witness: Witness) -> Iterator[Match]:
    """Each parameter on the line's way that has a successor, and each that the line uses and has none."""
    for level in bind(old, witness.argv, witness.env).levels:
        command = new.resolve(level.command.path)
        if command is None:
            continue
        used = {use.parameter.key for use in level.uses}
        for was, now in FlagMatch(level.command, command).pairs:
            if now or was.key in used:
                yield was, now
        for (positional, _), (successor, _) in match_places(level.command.positionals, command.positionals).items():
            yield positional, successor


def _value_differs(was: Parameter, now: Parameter | None, before: Replay, after: Replay) -> bool:
    """A flag that is gone may live on under its destination, if the program rewrites its arguments."""
    if all(parameter and parameter.binds and parameter.binds.omitted == VARIES for parameter in (was, now)):
        return False
    old, new = before.values.get(was.dest, [None]), after.values.get((now or was).dest, [None])
    if len(old) != len(new):  # Another command on the way has gained or lost a destination of that name.
        old, new = old[-1:], new[-1:]
    return any(differ(one, other) for one, other in zip(old, new, strict=True))
