"""Rules for how a flag is given: whether it must be, with how many words, and how often."""

from collections.abc import Iterator

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Family, Hit, Line
from interface_snapshot.compare.pairs import ParameterPair
from interface_snapshot.compare.rules import default_rules, value_rules
from interface_snapshot.compare.witness.lines import example_values, flag_words, plain_flags
from interface_snapshot.surface.binding.values import domains, same_values
from interface_snapshot.surface.model import Flag

FlagPair = ParameterPair[Flag]
FLAG_RULES: Family[FlagPair] = Family()

_ARITIES = {"0": "no value", "1": "one value", "?": "an optional value", "*": "any number of values"}
_ARITIES |= {"+": "one or more values", "...": "the rest of the line"}
_REPEATS = {"last": "keeps the last value", "append": "collects the values", "count": "counts"}


@FLAG_RULES.rule(
    "flag_became_required",
    "block",
    headline="{subject} is now required",
    why="Every line that leaves it out is refused.",
    example='`@click.option("--limit", default=10)` becomes `required=True`.',
    remedy="Keep a default, or record a requiredness change.",
)
def _became_required(pair: FlagPair) -> Iterator[Hit]:
    if pair.new.required and not pair.old.required:
        yield Hit(lines=pair.omitted())


@FLAG_RULES.rule(
    "flag_type_changed",
    "block",
    headline="{subject} changed type from {before} to {after}",
    why="Old values are refused or mean something else. Widening (int to float or string, float to string) passes.",
    example="`default=1.0` becomes `default=1`, and click infers int.",
    remedy="Keep the old type, or add a new flag with the new one.",
)
def _type_changed(pair: FlagPair) -> Iterator[Hit]:
    return iter(()) if _stores_another_kind(pair) else value_rules.type_changed(pair)


def _stores_another_kind(pair: FlagPair) -> bool:
    """In Python, a switch's type and default follow from its constant, whose change is a finding already."""
    old, new = pair.old, pair.new
    switches = old.arity == new.arity == "0" and "count" not in (old.type, new.type)
    return switches and old.type != new.type and not pair.at.old.settings.switch_values and any(_no_opt_changed(pair))


@FLAG_RULES.rule(
    "flag_default_changed",
    "block",
    headline="the default of {subject} changed from {before} to {after}",
    why="Every line that leaves it out now means something else.",
    example="`default=10` becomes `default=20`.",
    remedy="Keep the old default, and let callers opt in to the new value.",
)
def _default_changed(pair: FlagPair) -> Iterator[Hit]:
    return iter(()) if _stores_another_kind(pair) else default_rules.default_changed(pair)


@FLAG_RULES.rule(
    "flag_no_opt_changed",
    "block",
    headline="{subject} by itself meant {before}, and now {after}",
    why="A line that gives the flag with no value is refused, or sets another value.",
    example="`--log` meant `info` and now means `debug`; or `--fast/--safe` becomes `--safe/--fast`.",
    remedy="Keep the old bare value.",
)
def _no_opt_changed(pair: FlagPair) -> Iterator[Hit]:
    old, new = pair.old, pair.new
    now_empty = old.no_opt == "none" and new.arity == "*"
    if old.no_opt and not now_empty and not _counts_or_not(pair) and not (new.no_opt and _same_bare_value(old, new)):
        yield Hit(old.no_opt, new.no_opt, pair.given(()), "values")


def _counts_or_not(pair: FlagPair) -> bool:
    """A Python switch that starts or stops counting is told once, as a change of type."""
    kinds = {(flag.type, flag.arity, flag.no_opt) for flag in (pair.old, pair.new)}
    return kinds == {("bool", "0", "true"), ("count", "0", "+1")} and not pair.at.old.settings.switch_values


def _same_bare_value(old: Flag, new: Flag) -> bool:
    return old.no_opt == new.no_opt or (old.type != new.type and same_values(old, (old.no_opt,), new, (new.no_opt,)))


@FLAG_RULES.rule(
    "flag_arity_changed",
    "block",
    headline="{subject} took {before} and now takes {after}",
    why="The words after the flag are shared out differently. It blocks only if some old line shows that.",
    example='`--tag` gains `nargs="+"` and swallows the file name after it.',
    remedy="Keep the old arity, or add a new flag with the new one.",
)
def _arity_changed(pair: FlagPair) -> Iterator[Hit]:
    old, new, command = pair.old, pair.new, pair.at.old
    if old.arity == new.arity or (old.arity == "0" and not new.no_opt):
        return
    changed = tuple(replace(flag, arity=new.arity) if flag.name == old.name else flag for flag in command.flags)
    if lines := pair.at.broken(replace(command, local_flags=changed, inherited_flags=()), _arity_samples(pair)):
        before, after = (_ARITIES.get(flag.arity, f"{flag.arity} values") for flag in (old, new))
        yield Hit(before, after, lines)


def _arity_samples(pair: FlagPair) -> Iterator[Line]:
    flag, values = pair.old, example_values(pair.old)
    several = values + example_values(flag, 1) + example_values(flag, 2)
    # Where the flag lost its bare value, that is a finding already.
    bare = values if flag.no_opt and not pair.new.no_opt else ()
    dashed = [(word, *values[1:]) for word in (domains(flag)[0].negative(), "-x") if word and values]
    for given in dict.fromkeys((values, bare, several[:2], several, *dashed) if values else [()]):
        yield from pair.at.lines.around((flag.spelling, *given), [flag])
    others = plain_flags([old for old, _ in pair.at.flags.kept if old.name != flag.name])
    for other in [flag, *others[:3]]:
        yield from pair.at.lines.around((flag.spelling, *values, *flag_words(other)), [flag, other])
    if flag.shorthand and flag.arity == "0":
        for other in [*(other for other in others if other.shorthand), flag][:3]:
            cluster = f"-{flag.shorthand}{other.shorthand}"
            yield from pair.at.lines.around((cluster, *example_values(other)), [flag, other])
    if pair.at.old.settings.extra_args or pair.at.old.settings.unknown_options:
        for word in ("extra", "--unknown-option"):
            yield from pair.at.lines.around((flag.spelling, *values, word), [flag])


@FLAG_RULES.rule(
    "flag_repeatability_changed",
    "block",
    headline="{subject}, when repeated: before, it {before}; now it {after}",
    why="A line that repeats the flag means something else, in either direction.",
    example="`--tag a --tag b` gave both tags and now gives `b`.",
    remedy="Keep the old behaviour, or add a new flag with the new one.",
)
def _repeatability_changed(pair: FlagPair) -> Iterator[Hit]:
    old, new = pair.old, pair.new
    # Counting is a type of its own, so that change has been reported.
    retold = "count" in (old.repeat, new.repeat) and any(value_rules.type_changed(pair))
    regrouped = old.repeat == "append" and old.flattens != new.flattens and "1" not in (old.arity, new.arity)
    if (old.repeat != new.repeat and not retold and not value_rules.repeats_unknowably(pair)) or regrouped:
        before, after = ("joins the values" if flag.flattens else _REPEATS[flag.repeat] for flag in (old, new))
        yield Hit(before, after, pair.twice(), "reparsed" if old.repeat == new.repeat else "values")


@FLAG_RULES.rule(
    "flag_deprecated",
    "warn",
    headline="{subject} is now deprecated",
    why="It still works, but callers should hear of it.",
    example='`@click.option("--jobs", deprecated=True)`.',
    remedy="Name the replacement in the release notes.",
)
def _deprecated(pair: FlagPair) -> Iterator[Hit]:
    if pair.new.deprecated and not pair.old.deprecated:
        yield Hit()
