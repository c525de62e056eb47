"""Replay sample values through both real parsers, wherever a parameter's custom code has changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from interface_snapshot.compare.combinations import combination_findings
from interface_snapshot.compare.declaration import Line
from interface_snapshot.compare.findings import Effect, Finding
from interface_snapshot.compare.pairs import CommandPair, ParameterPair
from interface_snapshot.compare.replaying import ReplayBoth, finding_with_witness, first_trial, listing
from interface_snapshot.compare.rules.converter_rules import CONVERTER_CHANGED, VALUE_CHANGED, VALUE_REFUSED
from interface_snapshot.compare.rules.positional_rules import kept_positionals
from interface_snapshot.compare.rules.value_rules import Pair, reads_words_differently, values_differ, values_with
from interface_snapshot.compare.rules.variable_rules import REINTERPRETED, lines_with_variable, reinterpretation
from interface_snapshot.compare.sample_words import sample_words
from interface_snapshot.surface.binding.values import domains
from interface_snapshot.surface.bound_values import REFUSED, differ, show
from interface_snapshot.surface.model import VARYING_CODE, Parameter
from interface_snapshot.surface.replays import Mentions, Replay, Trial
from interface_snapshot.surface.tree import Surface


class _Sample(NamedTuple):
    pair: Pair
    words: tuple[str, ...]  # What is tried: the parameter's values, or none where it is given twice.
    label: str
    trial: Trial


def with_samples(
    old: Surface, new: Surface, findings: Sequence[Finding], mentions: Mentions, replay: ReplayBoth
) -> list[Finding]:
    """The findings and what the samples show. A warning about a converter gives way to such a finding."""
    pairs = list(_changed_parameters(old, new))
    shown = [*_converter_findings(pairs, mentions, replay), *_variable_findings(pairs, replay)]
    explained = {(finding.path, finding.flag) for finding in shown}
    shown += combination_findings([pair for pair in pairs if (pair.at.old.path, pair.old.key) not in explained], replay)
    settled = {(CONVERTER_CHANGED, finding.path, finding.flag) for finding in shown}
    kept = [finding for finding in findings if (finding.kind, finding.path, finding.flag) not in settled]
    return sorted([*kept, *shown], key=lambda finding: (finding.path, finding.flag, finding.identity))


def _changed_parameters(old: Surface, new: Surface) -> Iterator[Pair]:
    """Each kept parameter that differs, and whose declarations do not already show a break in its values."""
    for path, command in old.commands.items():
        successor = new.commands.get(path) or new.resolve(path)
        if successor is None or not _may_differ(
            command.flags + command.positionals, successor.flags + successor.positionals
        ):
            continue
        at = CommandPair(old, new, command, successor)
        for was, now in (*at.flags.kept, *kept_positionals(at)):
            pair: Pair = ParameterPair(at, was, now)
            if _may_differ([was], [now]) and not reads_words_differently(pair):
                yield pair


def _may_differ(old: Sequence[Parameter], new: Sequence[Parameter]) -> bool:
    return old != new or any(parameter.code == VARYING_CODE for parameter in old)


def _converter_findings(pairs: Iterable[Pair], mentions: Mentions, replay: ReplayBoth) -> Iterator[Finding]:
    # A parameter that many commands share is tried on the first of them.
    alike: dict[tuple[Parameter, Parameter], list[Pair]] = {}
    for pair in filter(_needs_samples, pairs):
        alike.setdefault((pair.old, pair.new), []).append(pair)
    samples = [sample for first, *_ in alike.values() for sample in _samples(first, mentions)]
    telling = _telling(samples, replay)
    for group in alike.values():
        for effect in ("rejected", "reparsed"):
            found = [each for each in telling if each.sample.pair is group[0] and each.effect == effect]
            if found:
                yield from (_converter_finding(pair, found) for pair in group)


def _needs_samples(pair: Pair) -> bool:
    old, new = pair.old, pair.new
    if not (old.has_custom_code or new.has_custom_code) or "0" in (old.arity, new.arity):
        return False
    # The same code may get other words from a parser that converts or checks them first.
    return old.code == VARYING_CODE or (old.code, old.type, old.accepts.case) != (new.code, new.type, new.accepts.case)


def _samples(pair: Pair, mentions: Mentions) -> Iterator[_Sample]:
    mentioned = mentions.get(pair.at.old.path, {}).get(pair.old.key, ())
    for index, domain in enumerate(domains(pair.old)):
        for word in sample_words(pair.old, domain, mentioned):
            words = values_with(pair.old, index, word)
            if trial := first_trial(pair, _lines(pair, words), words):
                yield _Sample(pair, words, word, trial)
    if trial := first_trial(pair, _lines(pair, ())):
        yield _Sample(pair, (), "two values", trial)


def _lines(pair: Pair, words: tuple[str, ...]) -> Iterator[Line]:
    return pair.given(words) if words else pair.twice()


class _Telling(NamedTuple):
    """A sample that shows a break."""

    sample: _Sample
    effect: Effect
    before: Replay
    after: Replay


def _telling(samples: Sequence[_Sample], replay: ReplayBoth) -> list[_Telling]:
    """The samples that show a break, and not by chance, nor only because the code of the other parameters was off."""
    first = replay([sample.trial for sample in samples])
    suspects = []
    for sample in samples:
        if effect := _effect(sample, *first[sample.trial]):
            suspects.append(_Telling(sample, effect, *first[sample.trial]))
    trials = [suspect.sample.trial for suspect in suspects]
    second = replay([*trials, *(trial._replace(armed=None) for trial in trials)])
    return [suspect for suspect in suspects if _holds(suspect, second)]


def _effect(sample: _Sample, before: Replay, after: Replay) -> Effect | None:
    if not before.accepted or before.exited or after.accepted is None:
        return None
    if not after.accepted:
        return "rejected" if sample.words else None
    pair = sample.pair
    was, now = before.value_of(pair.old.dest), after.value_of(pair.new.dest)
    # A flag that starts to collect its values has a warning of its own.
    if not sample.words and not (isinstance(was, list) and len(was) > 1):
        return None
    return "reparsed" if values_differ(pair, was, now) else None


def _holds(suspect: _Telling, again: Mapping[Trial, tuple[Replay, Replay]]) -> bool:
    sample, dest = suspect.sample, suspect.sample.pair.old.dest
    is_random = differ(suspect.before.value_of(dest), again[sample.trial][0].value_of(dest))
    if suspect.effect == "reparsed" and is_random:
        return False
    before, after = again[sample.trial._replace(armed=None)]
    # Another parameter's code may refuse the word that was guessed for it.
    return not before.accepted or _effect(sample, before, after) is not None


def _converter_finding(pair: Pair, found: Sequence[_Telling]) -> Finding:
    first = found[0]
    before = listing(each.sample.label for each in found)
    trial = first_trial(pair, _lines(pair, first.sample.words), first.sample.words)
    if first.effect == "rejected":
        return finding_with_witness(VALUE_REFUSED.kind, pair, before, "", trial, first.effect)
    was, now = first.before.value_of(pair.old.dest), first.after.value_of(pair.new.dest)
    after = f"{first.sample.label} was {show(was)} and is {show(now)}"
    return finding_with_witness(VALUE_CHANGED.kind, pair, before, after, trial, first.effect)


def _variable_findings(pairs: Iterable[Pair], replay: ReplayBoth) -> Iterator[Finding]:
    """What becomes of the texts that a variable was tried with at the reference, and not at the candidate."""
    trials = [(pair, trial) for pair in pairs for trial in _untried_texts(pair)]
    replays = replay([trial for _, trial in trials])
    for pair, trial in trials:
        before, after = replays[trial]
        if not before.accepted or after.accepted is None:
            continue
        now = after.value_of(pair.new.dest) if after.accepted else REFUSED
        if hit := reinterpretation(pair, *trial.env[0], before.value_of(pair.old.dest), now):
            effect: Effect = "reparsed" if after.accepted else "rejected"
            yield finding_with_witness(REINTERPRETED, pair, hit.before, hit.after, trial, effect)


def _untried_texts(pair: Pair) -> Iterator[Trial]:
    old, new = pair.old.binds, pair.new.binds
    if not (old and new):
        return
    for name, readings in old.variables.items():
        untried = [text for text in readings if text not in new.variables.get(name, {}) and readings[text] != REFUSED]
        for text in untried if name in pair.new.env else ():
            if trial := first_trial(pair, lines_with_variable(pair, name, text)):
                yield trial
