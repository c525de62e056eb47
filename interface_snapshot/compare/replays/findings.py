"""Put samples through the custom code of every kept parameter, and word what they show.

Custom code is always asked, since what it does may depend on a table, a data file or a dependency. Whether its source
was edited only decides which budget its lines come from. When `* 1024` becomes `* 1000` in the converter of `--size`:

1. `_subjects` pairs the old `--size` with the new one, once for all the commands that share it.
2. `samples.lost_mentions` gives `--size 1024`, and `samples.values` gives `--size 4k` from the literal "k".
3. `comparison.ask` finds 4096 for `4k` twice at the reference, and 4000 at the candidate.
4. `_Search._with_all_code_armed` asks once more, with the code of all other parameters armed too.
5. The finding is `converter_changes_value`, and `--size 4k` is its witness.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.compare.doubts import is_doubtful
from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.compare.pairs import CommandPair, ParameterPair
from interface_snapshot.compare.replays import samples
from interface_snapshot.compare.replays.comparison import Answer, Parsers, Question, ask
from interface_snapshot.compare.replays.samples import Sample
from interface_snapshot.compare.rules.converter_rules import (
    COMBINATION_REFUSED,
    VALUE_CHANGED,
    VALUE_REFUSED,
    change_of,
)
from interface_snapshot.compare.rules.positional_rules import kept_positionals
from interface_snapshot.compare.rules.value_rules import Pair, has_same_code, reads_words_differently, values_differ
from interface_snapshot.compare.rules.variable_rules import REINTERPRETED, reinterpretation
from interface_snapshot.lines.parsed import Mentions, Parsed
from interface_snapshot.surface.bound_values import REFUSED, show_both
from interface_snapshot.surface.listing import listing
from interface_snapshot.surface.model import Command, Flag, Parameter
from interface_snapshot.surface.tree import Surface

# Lines for each step of the search, shared evenly among the parameters. A note says when one is reached.
_BUDGET_FOR_EDITED_CODE = 3000
_BUDGET_FOR_OTHER_CODE = 300

Place = tuple[str, str]  # A command's path and a parameter's key.
Shown = tuple[Sample, Answer]
Differs = Callable[[Sample, Parsed, Parsed], bool]


class Revision(NamedTuple):
    surface: Surface
    mentions: Mentions


class Replayed(NamedTuple):
    findings: list[Finding]
    notes: list[str]
    asked: set[Place]  # The parameters for which both parsers answered some line.


def replayed(old: Revision, new: Revision, parsers: Parsers, broken: Collection[Place]) -> Replayed:
    """What the samples show. `broken` are the parameters that already have a finding which blocks."""
    return _Search(old, new, parsers, _subjects(old.surface, new.surface, broken)).run()


def _subjects(old: Surface, new: Surface, broken: Collection[Place]) -> dict[Pair, list[Pair]]:
    """Each kept parameter that only its parser can answer for, with the same one in all commands that share it."""
    alike: dict[tuple[Parameter, Parameter], list[Pair]] = {}
    for path, command in old.commands.items():
        successor = new.commands.get(path) or new.resolve(path)
        if successor is None or (command == successor and not _has_custom_code(command)):
            continue
        at = CommandPair(old, new, command, successor)
        for was, now in (*at.flags.kept, *kept_positionals(at)):
            if not (was.has_custom_code or now.has_custom_code or (was.env and was != now)):
                continue
            pair: Pair = ParameterPair(at, was, now)
            # Its samples would only show the declared break again.
            is_told = was != now and (reads_words_differently(pair) or (has_same_code(pair) and _place(pair) in broken))
            if not is_told:
                alike.setdefault((was, now), []).append(pair)
    return {group[0]: group for group in alike.values()}


def _has_custom_code(command: Command) -> bool:
    return any(parameter.has_custom_code for parameter in (*command.flags, *command.positionals))


class _Search:
    def __init__(self, old: Revision, new: Revision, parsers: Parsers, subjects: dict[Pair, list[Pair]]) -> None:
        self._old = old
        self._new = new
        self._parsers = parsers
        self._subjects = subjects
        self._custom = [pair for pair in subjects if pair.old.has_custom_code or pair.new.has_custom_code]
        self._verdicts: dict[Place, set[str]] = {}
        self._cut: dict[Pair, None] = {}  # Those with lines that a budget left out.

    def run(self) -> Replayed:
        findings = self._value_findings()
        findings += self._combination_findings({(finding.path, finding.flag) for finding in findings})
        findings = self._without_bystanders(findings)
        findings += self._variable_findings()
        asked: set[Place] = set()
        for first, group in self._subjects.items():
            if self._verdicts.get(_place(first), set()) - {"unknown"}:
                asked.update(map(_place, group))
        return Replayed(findings, self._notes(findings), asked)

    def _value_findings(self) -> list[Finding]:
        queues = {pair: samples.values(pair, _mentioned(self._old, pair.at.old, pair.old)) for pair in self._custom}
        # One line each comes first, so that code which hangs or cannot be asked costs no more than that.
        shown = self._ask([sample for queue in queues.values() for sample in islice(queue, 1)], _value_differs)
        for sample, answer in shown:
            if answer.verdict == "unknown":
                del queues[sample.pair]
        further: list[Sample] = []
        for pair in queues:
            mentioned = _mentioned(self._old, pair.at.old, pair.old)
            further += samples.lost_mentions(pair, mentioned, _mentioned(self._new, pair.at.new, pair.new))
        shown += self._ask([*further, *self._within_budgets(queues)], _value_differs)

        # A flag that starts to refuse a second use may have done nothing sensible with one.
        shown = [(each, answer) for each, answer in shown if (each.label, answer.effect) != (samples.TWICE, "rejected")]
        findings: list[Finding] = []
        shown = self._with_all_code_armed(self._refused_for_themselves(shown), _value_differs, strictly=False)
        for first, own in _by_parameter(shown).items():
            for pair in self._subjects[first]:
                findings += _converter_findings(pair, own)
        return findings

    def _refused_for_themselves(self, shown: Sequence[Shown]) -> list[Shown]:
        """Where the candidate refuses a line without the parameter too, it objects to another word, such as a path."""
        refusing = dict.fromkeys(sample.pair for sample, answer in shown if answer.verdict == "rejected")
        controls = self._ask([control for pair in refusing if (control := samples.omitted(pair))], _never)
        blameless = {control.pair for control, answer in controls if answer.verdict == "rejected"}
        for pair in blameless:
            self._verdicts[_place(pair)].add("unknown")
        return [(sample, answer) for sample, answer in shown if sample.pair not in blameless]

    def _combination_findings(self, explained: set[Place]) -> list[Finding]:
        """A check on a flag often says which flags go together, as in "not with --quiet"."""
        checked = []
        for first in self._custom:
            if isinstance(first.old, Flag) and first.new.validated and not first.old.exits:
                checked += [pair for pair in _among_other_flags(self._subjects[first]) if _place(pair) not in explained]
        packed = self._ask(self._within_budgets({pair: samples.packs(pair) for pair in checked}), _never)
        # A pack that is refused, at either revision, does not say for which of its flags.
        unclear = {sample.pair for sample, answer in packed if answer.verdict in ("rejected", "refused_before")}
        queues = {pair: samples.pairs(pair) for pair in checked if pair in unclear or not has_same_code(pair)}
        paired = self._ask(self._within_budgets(queues), _never)

        refused = [(sample, answer) for sample, answer in paired if answer.verdict == "rejected"]
        narrowed = {sample.pair.at for sample, _ in refused}
        refused += [each for each in packed if each[1].verdict == "rejected" and each[0].pair.at not in narrowed]
        refused.sort(key=lambda each: has_same_code(each[0].pair))
        # The members of one constraint refuse the same lines, which are told once.
        distinct: dict[object, Shown] = {}
        for sample, answer in self._with_all_code_armed(refused, _never, strictly=True):
            distinct.setdefault((sample.pair.at, frozenset(sample.line.words)), (sample, answer))
        findings = []
        for pair, own in _by_parameter(distinct.values()).items():
            findings.append(_finding(COMBINATION_REFUSED.kind, pair, _labels(own), "", own[0]))
        return findings

    def _without_bystanders(self, findings: list[Finding]) -> list[Finding]:
        """An edited check that cannot be disarmed also refuses the samples of the unedited parameters beside it."""
        unedited = {_place(pair) for first in self._custom if has_same_code(first) for pair in self._subjects[first]}
        checks = [each for each in findings if each.kind == COMBINATION_REFUSED.kind]
        blamed = {each.path for each in checks if (each.path, each.flag) not in unedited}
        kept = []
        for finding in findings:
            is_beside = finding.path in blamed and (finding.path, finding.flag) in unedited
            if not is_beside or finding.kind == VALUE_CHANGED.kind:
                kept.append(finding)
        return kept

    def _variable_findings(self) -> list[Finding]:
        shown = self._ask([sample for pair in self._subjects for sample in samples.variables(pair)], _value_differs)
        findings: dict[tuple[Place, str], Finding] = {}
        for sample, answer in shown:
            if not answer.effect or answer.before.exited or answer.after.exited:
                continue
            first, [(name, text)] = sample.pair, sample.line.env
            now = answer.after.value_of(first.new.dest) if answer.after.accepted else REFUSED
            if hit := reinterpretation(first, name, text, answer.before.value_of(first.old.dest), now):
                for pair in self._subjects[first]:
                    finding = _finding(REINTERPRETED, pair, hit.before, hit.after, (sample, answer))
                    findings.setdefault((_place(pair), name), finding)
        return list(findings.values())

    def _ask(self, chosen: Sequence[Sample], differs: Differs) -> list[Shown]:
        chosen = list({(sample.pair, sample.line): sample for sample in chosen}.values())
        answers = ask([Question(sample.line, partial(differs, sample)) for sample in chosen], self._parsers)
        for sample, answer in zip(chosen, answers, strict=True):
            self._verdicts.setdefault(_place(sample.pair), set()).add(answer.verdict)
        return list(zip(chosen, answers, strict=True))

    def _with_all_code_armed(self, shown: Iterable[Shown], differs: Differs, *, strictly: bool) -> list[Shown]:
        """The differences that are still there when all of the program's code runs, as it does for users.

        Another parameter's code may then refuse the word that was guessed for it. That counts only `strictly`.
        """
        suspects = [(sample, answer) for sample, answer in shown if answer.effect]
        questions = []
        for sample, answer in suspects:
            line = replace(sample.line, armed=None)
            questions.append(Question(line, partial(differs, sample), expects_refusal=answer.effect == "rejected"))
        kept = []
        for suspect, whole in zip(suspects, ask(questions, self._parsers), strict=True):
            if whole.effect or (not strictly and whole.verdict != "alike"):
                kept.append(suspect)
        return kept

    def _within_budgets(self, queues: dict[Pair, Iterator[Sample]]) -> list[Sample]:
        """The first sample of each parameter, then the second of each, and so on."""
        chosen: list[Sample] = []
        for is_same, budget in ((False, _BUDGET_FOR_EDITED_CODE), (True, _BUDGET_FOR_OTHER_CODE)):
            waiting = deque(pair for pair in queues if has_same_code(pair) == is_same)
            end = len(chosen) + budget
            while waiting and len(chosen) < end:
                pair = waiting.popleft()
                if sample := next(queues[pair], None):
                    chosen.append(sample)
                    waiting.append(pair)
            self._cut.update(dict.fromkeys(waiting))
        return chosen

    def _notes(self, findings: Sequence[Finding]) -> list[str]:
        """What was not seen, and one note for each edited function in which nothing was."""
        found = {(finding.path, finding.flag) for finding in findings}
        unanswered, never_taken = [], []
        edited: dict[tuple[str, str], list[Pair]] = {}
        for pair in self._custom:
            verdicts = self._verdicts.get(_place(pair), set())
            if _place(pair) in found:
                continue
            if "unknown" in verdicts:
                unanswered.append(pair)
            elif verdicts == {"refused_before"}:
                never_taken.append(pair)
            was, now = ((each.accepts.converter, each.code) for each in (pair.old, pair.new))
            if was != now and verdicts - {"unknown"}:
                edited.setdefault(now, []).append(pair)
        notes = []
        for (converter, _), group in edited.items():
            code = f"The converter `{converter}`" if converter else "The custom code"
            notes.append(f"{code} of {_named(group)} changed. No sample shows a difference, but another value may.")
        if unanswered:
            notes.append(f"Some samples for {_named(unanswered)} got no answer from the parser, and prove nothing.")
        if never_taken:
            notes.append(f"The custom code of {_named(never_taken)} took no sample value, so it was not compared.")
        if self._cut:
            notes.append(f"The budget of lines was reached, so not all samples were tried for {_named(self._cut)}.")
        return notes


def _value_differs(sample: Sample, before: Parsed, after: Parsed) -> bool:
    pair = sample.pair
    was, now = before.value_of(pair.old.dest), after.value_of(pair.new.dest)
    if sample.label == samples.TWICE and not (isinstance(was, list) and len(was) > 1):
        return False  # A flag that starts to collect its values has a warning of its own.
    return values_differ(pair, was, now)


def _never(sample: Sample, before: Parsed, after: Parsed) -> bool:
    """For lines that only ask whether they are taken."""
    return False


def _among_other_flags(group: Sequence[Pair]) -> list[Pair]:
    """Of the commands that share a flag, those that put it beside some flag for the first time."""
    met: set[str] = set()
    chosen = []
    for pair in group:
        names = {flag.name for flag in pair.at.old.flags}
        if not names <= met:
            met |= names
            chosen.append(pair)
    return chosen


def _converter_findings(pair: Pair, shown: Sequence[Shown]) -> Iterator[Finding]:
    if refused := [each for each in shown if each[1].effect == "rejected"]:
        yield _finding(VALUE_REFUSED.kind, pair, _labels(refused), "", refused[0])
    if changed := [each for each in shown if each[1].effect == "reparsed"]:
        # The witness decides whether the finding blocks, so the plainest difference is chosen.
        plainest = min(changed, key=lambda each: is_doubtful(*_bound(each)))
        after = change_of(plainest[0].label, *_bound(plainest))
        yield _finding(VALUE_CHANGED.kind, pair, _labels(changed), after, plainest)


def _bound(shown: Shown) -> tuple[str, str]:
    """What each revision bound, as findings word it."""
    sample, answer = shown
    was, now = answer.before.value_of(sample.pair.old.dest), answer.after.value_of(sample.pair.new.dest)
    if answer.before.exited or answer.after.exited:
        return ("an exit", "a value") if answer.before.exited else ("a value", "an exit")
    return show_both(was, now)


def _finding(kind: str, pair: Pair, before: str, after: str, shown: Shown) -> Finding:
    """`pair` may be in another command than the sample. Its own line has then not been parsed yet."""
    sample, answer = shown
    assert answer.effect
    witness = None
    if pair is sample.pair:
        witness = Witness(sample.line.words, dict(sample.line.env), answer.effect, confirmed=True, seen_in="parsers")
    elif twin := samples.in_command_of(pair, sample):
        witness = Witness(twin.line.words, dict(twin.line.env), answer.effect)
    spelling = pair.old.spelling if isinstance(pair.old, Flag) else ""
    return Finding(kind, *_place(pair), before=before, after=after, spelling=spelling, witness=witness)


def _by_parameter(shown: Iterable[Shown]) -> dict[Pair, list[Shown]]:
    groups: dict[Pair, list[Shown]] = {}
    for sample, answer in shown:
        groups.setdefault(sample.pair, []).append((sample, answer))
    return groups


def _mentioned(revision: Revision, command: Command, parameter: Parameter) -> Sequence[str]:
    return revision.mentions.get(command.path, {}).get(parameter.key, ())


def _place(pair: Pair) -> Place:
    return pair.at.old.path, pair.old.key


def _labels(shown: Iterable[Shown]) -> str:
    return listing(sample.label for sample, _ in shown)


def _named(pairs: Iterable[Pair]) -> str:
    return listing(f"`{pair.at.old.path} {pair.old.label}`" for pair in pairs)
