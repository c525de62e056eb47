"""Put the witness of each declared finding through both real parsers, and mark those that show their effect."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.compare.matching import FlagMatch, match_places
from interface_snapshot.compare.replays.comparison import Answer, Parsers, Question, ask
from interface_snapshot.lines.model import Line
from interface_snapshot.lines.parsed import Parsed
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.bound_values import differ, is_whole, kind_of
from interface_snapshot.surface.model import Parameter
from interface_snapshot.surface.tree import Surface

# The `detail` of a finding whose witness both parsers bind alike.
AS_BEFORE = "The candidate's real parser binds this line as before. If nothing else breaks, record a reviewed change."
_NOT_REPEATED = "Asked again, the real parsers show no such change. The flag depends on something outside the program."

Match = tuple[Parameter, Parameter | None]


class _Case:
    """A finding, with the parameters that its witness is about."""

    def __init__(self, old: Surface, new: Surface, finding: Finding, witness: Witness) -> None:
        self.finding = finding
        self._witness = witness
        self._matches = list(_matches(old, new, witness))
        self._own = _own_matches(finding, self._matches)
        own_dests = tuple(parameter.dest for match in self._own for parameter in match if parameter)
        # A converter may refuse the word that was guessed for it, so the line is tried with ever less code armed.
        self._armed = (None, own_dests, ())

    def question(self, attempt: int) -> Question:
        line = Line(self._witness.argv, env=tuple(self._witness.env.items()), armed=self._armed[attempt])
        differs = partial(_differs, self._own or self._matches, of_one_parameter=bool(self._own))
        return Question(line, differs, expects_refusal=True)

    def doubt_an_earlier_run(self, answer: Answer, attempt: int) -> None:
        """That a flag exits is not declared but seen, perhaps in a cached run. It blocks unless the parsers deny it."""
        if self.finding.kind != "flag_no_longer_exits":
            return
        exits_at_both = answer.before.exited and answer.after.exited
        fails_by_itself = answer.verdict == "refused_before" and bool(self._armed[attempt])  # Only its own code ran.
        if exits_at_both or fails_by_itself:
            self.finding = replace(self.finding, only_warns=True, detail=_NOT_REPEATED)

    def take(self, answer: Answer, attempt: int) -> None:
        if answer.effect:
            witness = replace(self._witness, effect=answer.effect, confirmed=True, seen_in="parsers")
            self.finding = replace(self.finding, witness=witness)
        elif attempt == 0 and not any(_may_change_unseen(was, answer.before) for was, _ in self._own):
            self.finding = replace(self.finding, detail=AS_BEFORE)


def with_confirmations(old: Surface, new: Surface, findings: Sequence[Finding], parsers: Parsers) -> list[Finding]:
    """The findings, each with what the parsers made of its witness. None is dropped."""
    cases = {index: _Case(old, new, each, each.witness) for index, each in enumerate(findings) if each.witness}
    waiting = list(cases.values())
    for attempt in range(3):
        answers = ask([case.question(attempt) for case in waiting], parsers)
        unanswered = []
        for case, answer in zip(waiting, answers, strict=True):
            case.doubt_an_earlier_run(answer, attempt)
            if answer.verdict in ("refused_before", "unknown"):
                unanswered.append(case)
            else:
                case.take(answer, attempt)
        waiting = unanswered
    return [cases[index].finding if index in cases else finding for index, finding in enumerate(findings)]


def _may_change_unseen(parameter: Parameter, outcome: Parsed) -> bool:
    """Whether equal values prove nothing, as for a file's mode, a callback's doings or another time and host."""
    is_pinned = parameter.binds is not None and kind_of(parameter.binds.omitted) == "pinned"
    has_effects = bool(parameter.accepts.mode) or parameter.validated
    return is_pinned or has_effects or not is_whole(outcome.value_of(parameter.dest))


def _differs(matches: list[Match], before: Parsed, after: Parsed, *, of_one_parameter: bool) -> bool:
    if any(_value_differs(was, now, before, after) for was, now in matches):
        return True
    if of_one_parameter:
        return False
    if (before.commands, before.extras) != (after.commands, after.extras):
        return True
    owned = {was.dest for was, _ in matches}
    injected = (before.values.keys() & after.values.keys()) - owned
    return any(differ(before.value_of(dest), after.value_of(dest)) for dest in injected)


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


def _value_differs(was: Parameter, now: Parameter | None, before: Parsed, after: Parsed) -> bool:
    """A flag that is gone may live on under its destination, if the program rewrites its arguments."""
    old, new = before.values.get(was.dest, [None]), after.values.get((now or was).dest, [None])
    if len(old) != len(new):  # Another command on the way has gained or lost a destination of that name.
        old, new = old[-1:], new[-1:]
    return any(differ(one, other) for one, other in zip(old, new, strict=True))
