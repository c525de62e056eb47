"""Replay a flag beside its command's other flags, where a check of the program's own on it has changed.

Such a check often says which flags go together, as in "not with --quiet" or "needed with --format pdf".
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.replaying import ReplayBoth, finding_with_witness, first_trial, listing
from interface_snapshot.compare.rules.converter_rules import COMBINATION_REFUSED
from interface_snapshot.compare.rules.value_rules import Pair
from interface_snapshot.compare.witness.lines import Words, flag_words, plain_flags
from interface_snapshot.surface.model import Flag
from interface_snapshot.surface.replays import Replay, Trial

_MOST_FLAGS = 30  # Of one command.
_MOST_CHOICES = 4  # Of one flag.
_MOST_COMMANDS = 3  # Of those that share one flag.


class _Combination(NamedTuple):
    pair: Pair
    label: str
    trial: Trial


def combination_findings(pairs: Iterable[Pair], replay: ReplayBoth) -> Iterator[Finding]:
    """One finding for each flag whose new check refuses a line that the reference took."""
    alike: dict[object, list[Pair]] = {}
    for pair in filter(_has_another_check, pairs):
        alike.setdefault((pair.old, pair.new), []).append(pair)
    chosen = [pair for group in alike.values() for pair in group[:_MOST_COMMANDS]]
    combinations = [each for pair in chosen for each in _combinations(pair, chosen)]
    replays = replay([each.trial for each in combinations])
    refused = [each for each in combinations if _is_refused_now(*replays[each.trial])]
    # With all of the program's code running, the reference must not refuse the line for a reason of its own.
    whole = replay([each.trial._replace(armed=None) for each in refused])
    confirmed = [each for each in refused if _is_refused_now(*whole[each.trial._replace(armed=None)])]
    # The members of one constraint refuse the same lines, which are told once.
    told: set[tuple[str, frozenset[str]]] = set()
    for pair in chosen:
        own = [each for each in confirmed if each.pair is pair and _words(each) not in told]
        told.update(map(_words, own))
        if own:
            labels = listing(each.label for each in own)
            yield finding_with_witness(COMBINATION_REFUSED.kind, pair, labels, "", own[0].trial, "rejected")


def _words(combination: _Combination) -> tuple[str, frozenset[str]]:
    return combination.pair.at.old.path, frozenset(combination.trial.argv)


def _has_another_check(pair: Pair) -> bool:
    old, new = pair.old, pair.new
    is_changed = (old.validated, old.code, old.custom_arguments) != (new.validated, new.code, new.custom_arguments)
    return isinstance(old, Flag) and not old.exits and new.validated and is_changed


def _is_refused_now(before: Replay, after: Replay) -> bool:
    return bool(before.accepted) and not before.exited and after.accepted is False


def _combinations(pair: Pair, changed: Sequence[Pair]) -> Iterator[_Combination]:
    for flags, words in _lines(pair, changed):
        if trial := first_trial(pair, pair.at.lines.around(words, flags)):
            yield _Combination(pair, " ".join(words), trial)


def _lines(pair: Pair, changed: Sequence[Pair]) -> Iterator[tuple[list[Flag], Words]]:
    """Each other flag without it and with it, and then ever more of the flags whose checks changed too."""
    flag = pair.old
    assert isinstance(flag, Flag)
    others = [old for old in plain_flags([old for old, _ in pair.at.flags.kept]) if old is not flag]
    for other in others[:_MOST_FLAGS]:
        for words in _uses(other):
            yield [other], words
            yield [flag, other], flag_words(flag) + words
    members = [each.old for each in changed if each.at is pair.at and isinstance(each.old, Flag)]
    if members[0] is not flag:  # The first of them tries these lines for all.
        return
    for count in range(3, len(members) + 1):
        yield members[:count], tuple(word for member in members[:count] for word in flag_words(member))


def _uses(flag: Flag) -> list[Words]:
    if flag.arity == "1" and flag.accepts.choices:
        return [flag_words(flag, values=(choice,)) for choice in flag.accepts.choices[:_MOST_CHOICES]]
    return [flag_words(flag)]
