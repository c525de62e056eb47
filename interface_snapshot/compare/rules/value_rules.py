"""Rules for flags and positionals alike: which words are accepted, and how they are read."""

from collections.abc import Iterator
from itertools import chain

from interface_snapshot.compare.declaration import Family, Hit
from interface_snapshot.compare.pairs import ParameterPair
from interface_snapshot.compare.witness.lines import Words, example_values, flag_words
from interface_snapshot.compare.witness.sample_values import describe, differences, lost
from interface_snapshot.surface.binding.values import Domain, Refusal, domains
from interface_snapshot.surface.model import ANYTHING, Accepts, Flag, Parameter

Pair = ParameterPair[Parameter]
VALUE_RULES: Family[Pair] = Family()

_REPEATS = 100  # No line gives one flag more often.


def type_changed(pair: Pair) -> Iterator[Hit]:
    retyped = [(index, old, new) for index, old, new in _items(pair) if _retyped(old, new)]
    if retyped:
        telling = (_values(pair, i, word) for i, old, new in retyped for word in differences(old, new).values())
        repeated = pair.twice() if "count" in (pair.old.type, pair.new.type) else ()
        lines = chain(repeated, chain.from_iterable(map(pair.given, telling)), pair.given())
        yield Hit(pair.old.type, pair.new.type, lines, "values")


def _items(pair: Pair) -> Iterator[tuple[int, Domain, Domain]]:
    olds, news = domains(pair.old), domains(pair.new)
    if pair.old.validated > pair.new.validated and olds != news and "0" not in (pair.old.arity, pair.new.arity):
        # Its callback was a converter in effect, which the declaration may only have taken over from.
        olds = [Domain(old.type, Accepts(converter="custom code")) if old.accepts == ANYTHING else old for old in olds]
    for index in range(max(len(olds), len(news)) if 1 in (len(olds), len(news)) else min(len(olds), len(news))):
        yield index, olds[index % len(olds)], news[index % len(news)]


def _retyped(old: Domain, new: Domain) -> bool:
    """With a finite set of old values, or a converter, the values themselves decide."""
    decided_elsewhere = old.accepts.choices is not None or old.accepts.converter or new.accepts.converter
    return old.type != new.type and not old.widens_to(new) and not decided_elsewhere


def _values(pair: Pair, index: int, word: str) -> Words:
    values = example_values(pair.old)
    return (*values[:index], word, *values[index + 1 :]) if values else ()


def _narrowed(pair: Pair, *causes: Refusal | None) -> Iterator[Hit]:
    if "0" in (pair.old.arity, pair.new.arity):
        return
    for index, old, new in _items(pair):
        if _retyped(old, new):  # What the new type refuses has been reported. What its limits refuse has not.
            old = Domain(new.type, old.accepts if old.numeric and new.numeric else Accepts(formats=new.accepts.formats))
        if old != new:
            words = [word for cause, word in differences(old, new).items() if cause in causes]
            if words:
                lines = pair.given(_values(pair, index, words[0]))
                # The binder lets any word through a converter, even one that is none of the choices.
                change = (lost(old, new), "") if Refusal.CHOICE in causes else (describe(old), describe(new))
                yield Hit(*change, lines, "rejected" if new.accepts.converter else "reading")


@VALUE_RULES.rule(
    "choices_narrowed",
    "block",
    headline="{subject} no longer accepts {before}",
    why="A value that worked is refused. Losing case-insensitive matching counts too.",
    example='`click.Choice(["json", "xml"])` becomes `["json", "yaml"]`.',
    remedy="Keep accepting the old values, and map them to the new ones.",
)
def _choices_narrowed(pair: Pair) -> Iterator[Hit]:
    return _narrowed(pair, Refusal.CHOICE, Refusal.TYPE)


@VALUE_RULES.rule(
    "range_narrowed",
    "block",
    headline="{subject} accepted {before}; now only {after}",
    why="A number that worked is refused.",
    example="`click.IntRange(0, 64)` becomes `click.IntRange(1, 64)`.",
    remedy="Keep the old bounds.",
)
def _range_narrowed(pair: Pair) -> Iterator[Hit]:
    yield from _narrowed(pair, Refusal.RANGE)
    old, new = pair.old, pair.new
    if isinstance(old, Flag) and old.type == new.type == "count" and new.accepts.maximum is not None:
        was, now, times = domains(old)[0], domains(new)[0], int(max(0, min(new.accepts.maximum, _REPEATS))) + 1
        if isinstance(counted := was.convert(str(times)), str) and counted != now.convert(str(times)):
            yield Hit(describe(was), describe(now), pair.at.lines.around(flag_words(old) * times, [old]), "values")


@VALUE_RULES.rule(
    "value_check_added",
    "block",
    headline="{subject} accepted {before}; now only {after}",
    why="A path or a date that worked is refused.",
    example="`click.Path()` gains `exists=True`, or `click.DateTime` loses a format.",
    remedy="Keep accepting the old values, and check them only where the new behaviour needs it.",
)
def _check_added(pair: Pair) -> Iterator[Hit]:
    return _narrowed(pair, Refusal.PATH, Refusal.FORMAT)


@VALUE_RULES.rule(
    "value_reinterpreted",
    "block",
    headline="{subject} reads the same word differently: it was {before}, and is {after}",
    why="An old command line still works, but the program gets another value.",
    example="Two date formats trade places, so `01/02/2020` moves from February to January.",
    remedy="Restore the old reading, and add a new flag for the new one.",
)
def _reinterpreted(pair: Pair) -> Iterator[Hit]:
    return _narrowed(pair, None)


@VALUE_RULES.rule(
    "converter_changed",
    "warn",
    headline="the custom check on {subject} changed from {before} to {after}",
    why="The gate never runs a custom converter or callback, so it cannot tell what the new one refuses.",
    example="`type=str` becomes `type=parse_header`, `Port(1)` becomes `Port(1024)`, or an option gains a `callback`.",
    remedy="Make sure that every old value still passes.",
)
def _converter_changed(pair: Pair) -> Iterator[Hit]:
    for _, old, new in _items(pair):
        if old.accepts.converter != new.accepts.converter:
            yield Hit(old.accepts.converter or old.type, new.accepts.converter or new.type)
    was, now = pair.old, pair.new
    if now.validated > was.validated or (was.validated > now.validated and repeats_unknowably(pair)):
        yield Hit("custom code" * was.validated, "custom code" * now.validated)
    elif was.custom_arguments != now.custom_arguments and _custom_code(was) == _custom_code(now):
        name = now.accepts.converter or "custom code"
        yield Hit(f"{name}({was.custom_arguments})", f"{name}({now.custom_arguments})")


def _custom_code(parameter: Parameter) -> tuple[bool, str]:
    return parameter.validated, parameter.accepts.converter


def repeats_unknowably(pair: Pair) -> bool:
    """An argparse action or optparse callback of the program's own decides for itself what a second use does."""
    old, new, at = pair.old, pair.new, pair.at
    if not (isinstance(old, Flag) and isinstance(new, Flag)) or old.repeat == new.repeat:
        return False
    sides = ((old, at.old.settings), (new, at.new.settings))
    return any(flag.validated and flag.repeat == "last" and settings.adds_to_default for flag, settings in sides)


@VALUE_RULES.rule(
    "choice_added",
    "addition",
    headline="{subject} now also accepts {after}",
    why="Every old value is still a choice, unless another finding says otherwise.",
    example='`click.Choice(["json"])` becomes `["json", "yaml"]`.',
    remedy="Nothing to do.",
)
def _choice_added(pair: Pair) -> Iterator[Hit]:
    for _, old, new in _items(pair):
        if gained := [word for word in new.accepts.choices or () if old.convert(word) is Refusal.CHOICE]:
            yield Hit(after=", ".join(gained))
