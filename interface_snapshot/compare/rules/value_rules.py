"""Rules for flags and positionals alike: which words are accepted, and how they are read."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Draft, Family, Hit
from interface_snapshot.compare.pairs import ParameterPair
from interface_snapshot.compare.witness.lines import Words, example_values, flag_words
from interface_snapshot.compare.witness.sample_values import describe, differences, lost
from interface_snapshot.surface.binding.values import EMPTY_FILE, Domain, Refusal, domains
from interface_snapshot.surface.bound_values import Value, differ
from interface_snapshot.surface.model import ANYTHING, Accepts, Flag, Parameter

Pair = ParameterPair[Parameter]
VALUE_RULES: Family[Pair] = Family()

_MOST_REPEATS = 100  # No line gives one flag more often.


def type_changed(pair: Pair) -> Iterator[Hit]:
    """The check behind `flag_type_changed` and `positional_type_changed`."""
    retyped = [(index, old, new) for index, old, new in domain_pairs(pair) if _is_retyped(old, new)]
    if retyped:
        repeated = pair.twice() if "count" in (pair.old.type, pair.new.type) else ()
        lines = chain(repeated, _lines_that_differ(pair, retyped), pair.given())
        yield Hit(pair.old.type, pair.new.type, lines, "values")


def reads_words_differently(pair: Pair) -> bool:
    """Whether the declarations alone show that some word is now refused, or means something else."""
    return any(type_changed(pair)) or any(_narrowed(pair, None, *Refusal))


def values_differ(pair: Pair, was: Value, now: Value) -> bool:
    """Whether two bound values differ by more than a wider type, or the list around a value that may now repeat."""
    old, new = pair.old, pair.new
    if old.type in ("datetime", "uuid") and new.type == "string" and not new.has_custom_code:
        return False
    if _shape(old) != _shape(new) or old.validated or new.validated:
        was, now = _unwrapped(was), _unwrapped(now)
    retyped = (old.type, old.accepts.converter) != (new.type, new.accepts.converter)
    return differ(was, now, retyped=retyped)


def has_same_code(pair: Pair) -> bool:
    """Whether the custom code is known to be the same, whatever it is called and wherever it stands."""
    return bool(pair.old.code) and pair.old.code == pair.new.code


def domain_pairs(pair: Pair) -> Iterator[tuple[int, Domain, Domain]]:
    """The old and the new domain of each of the parameter's words, with the word's index."""
    olds, news = domains(pair.old), domains(pair.new)
    lost_callback = pair.old.validated and not pair.new.validated
    if lost_callback and olds != news and "0" not in (pair.old.arity, pair.new.arity):
        # Its callback was a converter in effect, which the declaration may only have taken over from.
        olds = [_with_converter(old, "custom code") if old.accepts == ANYTHING else old for old in olds]
    lengths = (len(olds), len(news))
    for index in range(max(lengths) if 1 in lengths else min(lengths)):
        old, new = olds[index % len(olds)], news[index % len(news)]
        if has_same_code(pair) and old.accepts.converter and new.accepts.converter:
            new = _with_converter(new, old.accepts.converter)
        yield index, old, new


def values_with(parameter: Parameter, index: int, word: str) -> Words:
    """The parameter's example values, with this word at the index."""
    values = example_values(parameter)
    return (*values[:index], word, *values[index + 1 :]) if values else ()


def _with_converter(domain: Domain, name: str) -> Domain:
    return Domain(domain.type, replace(domain.accepts, converter=name))


def _shape(parameter: Parameter) -> tuple[str, str]:
    return parameter.arity, parameter.repeat if isinstance(parameter, Flag) else "last"


def _unwrapped(value: Value) -> Value:
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value


def _is_retyped(old: Domain, new: Domain) -> bool:
    """Whether the type itself breaks old words. With a finite set of them, or a converter, the words decide."""
    if old.accepts.choices is not None or old.accepts.converter or new.accepts.converter:
        return False
    return old.type != new.type and not old.widens_to(new)


def _lines_that_differ(pair: Pair, retyped: list[tuple[int, Domain, Domain]]) -> Iterator[Draft]:
    for index, old, new in retyped:
        for word in differences(old, new).values():
            yield from pair.given(values_with(pair.old, index, word))


def _narrowed(pair: Pair, *causes: Refusal | None) -> Iterator[Hit]:
    """A hit for each of the parameter's words that one of these causes now refuses. None stands for another value."""
    if "0" in (pair.old.arity, pair.new.arity):
        return
    for index, old, new in domain_pairs(pair):
        if _is_retyped(old, new):  # What the new type refuses has been reported. What its limits refuse has not.
            limits = old.accepts if old.numeric and new.numeric else Accepts(formats=new.accepts.formats)
            old = Domain(new.type, limits)
        if old == new:
            continue
        words = [word for cause, word in differences(old, new).items() if cause in causes]
        if not words:
            continue
        before, after = (lost(old, new), "") if Refusal.CHOICE in causes else (describe(old), describe(new))
        lines = pair.given(values_with(pair.old, index, words[0]))
        # The binder lets any word through a converter, even one that is none of the choices.
        yield Hit(before, after, lines, "rejected" if new.accepts.converter else "reading")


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
    yield from _count_limited(pair)


def _count_limited(pair: Pair) -> Iterator[Hit]:
    old, new = pair.old, pair.new
    if not (isinstance(old, Flag) and old.type == new.type == "count") or new.accepts.maximum is None:
        return
    was, now = domains(old)[0], domains(new)[0]
    times = int(max(0, min(new.accepts.maximum, _MOST_REPEATS))) + 1
    counted = was.convert(str(times))
    if isinstance(counted, str) and counted != now.convert(str(times)):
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
    "file_mode_changed",
    "block",
    headline="{subject} opened its file in mode {before}, and now in mode {after}",
    why="The same line now overwrites a file that it added to, or the reverse, or refuses a file that exists.",
    example='`click.File("a")` becomes `click.File("w")`.',
    remedy="Keep the old mode, and add a flag for the new one.",
)
def _file_mode_changed(pair: Pair) -> Iterator[Hit]:
    for index, old, new in domain_pairs(pair):
        was, now = old.accepts.mode, new.accepts.mode
        # A file that must now exist is `value_check_added`.
        now_checked = "exists" in new.accepts.path and "exists" not in old.accepts.path
        if was and now and was[0] != now[0] and not now_checked:
            yield Hit(was, now, pair.given(values_with(pair.old, index, EMPTY_FILE)), "reparsed")


@VALUE_RULES.rule(
    "choice_added",
    "addition",
    headline="{subject} now also accepts {after}",
    why="Every old value is still a choice, unless another finding says otherwise.",
    example='`click.Choice(["json"])` becomes `["json", "yaml"]`.',
    remedy="Nothing to do.",
)
def _choice_added(pair: Pair) -> Iterator[Hit]:
    for _, old, new in domain_pairs(pair):
        if gained := [word for word in new.accepts.choices or () if old.convert(word) is Refusal.CHOICE]:
            yield Hit(after=", ".join(gained))
