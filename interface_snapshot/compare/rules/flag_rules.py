"""Rules for how a flag is given: whether it must be, with how many words, and how often."""

from collections.abc import Iterator

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Draft, Family, Hit
from interface_snapshot.compare.pairs import ParameterPair
from interface_snapshot.compare.rules import converter_rules, default_rules, value_rules
from interface_snapshot.compare.witness.lines import example_values, flag_words, plain_flags
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.values import default_values, domains, same_text, same_values
from interface_snapshot.surface.bound_values import Binds, Value, show_both
from interface_snapshot.surface.model import Flag

FlagPair = ParameterPair[Flag]
FLAG_RULES: Family[FlagPair] = Family()

_ARITIES = {
    "0": "no value",
    "1": "one value",
    "?": "an optional value",
    "*": "any number of values",
    "+": "one or more values",
    "...": "the rest of the line",
}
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
    if not _stores_another_kind(pair) and not _starts_counting(pair):
        yield from value_rules.type_changed(pair)


def _stores_another_kind(pair: FlagPair) -> bool:
    """Whether a switch's type and default only follow from its constant, whose change is a finding already."""
    old, new = pair.old, pair.new
    if not old.arity == new.arity == "0" or "count" in (old.type, new.type) or pair.at.old.settings.switch_values:
        return False
    return old.type != new.type and (default_rules.stores_elsewhere(pair) or any(_no_opt_changed(pair)))


@FLAG_RULES.rule(
    "flag_default_changed",
    "block",
    headline="the default of {subject} changed from {before} to {after}",
    why="Every line that leaves it out now means something else.",
    example="`default=10` becomes `default=20`.",
    remedy="Keep the old default, and let callers opt in to the new value.",
    blank="unset",
)
def _default_changed(pair: FlagPair) -> Iterator[Hit]:
    if not _stores_another_kind(pair):
        yield from default_rules.default_changed(pair)


@FLAG_RULES.rule(
    "flag_no_opt_changed",
    "block",
    headline="{subject} by itself meant {before}, and now {after}",
    why="A line that gives the flag with no value is refused, or sets another value.",
    example="`--log` meant `info` and now means `debug`; or `--fast/--safe` becomes `--safe/--fast`.",
    remedy="Keep the old bare value.",
    blank="has no value of its own",
)
def _no_opt_changed(pair: FlagPair) -> Iterator[Hit]:
    old, new = pair.old, pair.new
    if not old.no_opt or _starts_or_stops_counting(pair) or default_rules.stores_elsewhere(pair):
        return
    if _same_declared_constant(old, new):
        yield from _bound_constant_changed(pair)
    else:
        yield Hit(old.no_opt, new.no_opt, pair.given(()), "values")


def _starts_or_stops_counting(pair: FlagPair) -> bool:
    """Whether a Python switch becomes a counter or the reverse. That is told once, and not as a new constant."""
    kinds = {(flag.type, flag.arity, flag.no_opt) for flag in (pair.old, pair.new)}
    return kinds == {("bool", "0", "true"), ("count", "0", "+1")} and not pair.at.old.settings.switch_values


def _starts_counting(pair: FlagPair) -> bool:
    """Whether a switch becomes a counter. Given once it is still true, and left out it still is not."""
    return _starts_or_stops_counting(pair) and pair.new.type == "count"


def _same_declared_constant(old: Flag, new: Flag) -> bool:
    if old.no_opt == "none" and new.arity == "*":
        return True  # Nothing became an empty list.
    if same_text(old.no_opt, new.no_opt):
        return True
    return bool(new.no_opt) and old.type != new.type and same_values(old, (old.no_opt,), new, (new.no_opt,))


def _bound_constant_changed(pair: FlagPair) -> Iterator[Hit]:
    """What the declared text cannot show: None for the word "none", or a callback that gives another result."""
    old, new = pair.old, pair.new
    # What a repeatable flag binds includes its default.
    if not (old.binds and new.binds and old.repeat == new.repeat == "last"):
        return
    if old.arity != "0" and value_rules.reads_words_differently(pair):
        return
    was, now = _bare_value(old, old.binds), _bare_value(new, new.binds)
    if value_rules.values_differ(pair, was, now):
        before, after = show_both(was, now)
        yield Hit(before, after, pair.given(()), "reparsed")


def _bare_value(half: Flag, binds: Binds) -> Value:
    """The rules see each half of `--x/--no-x` as a flag of its own."""
    return binds.negated if half.spellings == half.negations else binds.bare


@FLAG_RULES.rule(
    "switch_stored_elsewhere",
    "warn",
    headline="{subject} stored {before}, and now stores {after} under another name",
    why="The program reads the value under its new name, and may well do the same with it. No parser shows that.",
    example='`--json` was `store_true`, and becomes `store_const` with `const="json", dest="format"`.',
    remedy="Make sure that the program behaves as before, with the switch and without it.",
)
def _stored_elsewhere(pair: FlagPair) -> Iterator[Hit]:
    if default_rules.stores_elsewhere(pair):
        yield Hit(pair.old.no_opt, pair.new.no_opt, pair.given(()), "reparsed")


@FLAG_RULES.rule(
    "flag_no_longer_exits",
    "block",
    headline="{subject} no longer ends the run at once, so by itself it is refused",
    why="The flag used to answer before anything else was required of the line.",
    example='`--version` changes from `action="version"` to `store_true`, beside a required positional.',
    remedy="Keep an action or an eager callback that prints and exits.",
)
def _no_longer_exits(pair: FlagPair) -> Iterator[Hit]:
    if not pair.old.exits or pair.new.exits or pair.new.binds is None:
        return
    words = (pair.old.spelling,)
    if not bind(pair.at.new_surface, words, start=pair.at.new.path).valid:
        yield Hit(lines=[Draft(words)], shows="rejected")


@FLAG_RULES.rule(
    "prompt_confirmation_added",
    "block",
    headline="the prompt for {subject} now asks twice",
    why="A script that pipes one answer in has none for the second question, so it aborts.",
    example="`prompt=True` gains `confirmation_prompt=True`.",
    remedy="Ask again from the command's body, and only when standard input is a terminal.",
)
def _confirmation_added(pair: FlagPair) -> Iterator[Hit]:
    old, new = pair.old, pair.new
    prompted = old.prompts or old.no_opt == "prompt"
    if prompted and old.binds and new.binds and new.binds.confirms and not old.binds.confirms:
        yield Hit()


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


def _arity_samples(pair: FlagPair) -> Iterator[Draft]:
    """Lines on which the flag may take more or fewer of the words that follow it."""
    flag, lines = pair.old, pair.at.lines
    values = example_values(flag)
    for given in _value_counts(pair):
        yield from lines.around((flag.spelling, *given), [flag])
    others = plain_flags([old for old, _ in pair.at.flags.kept if old.name != flag.name])
    for other in [flag, *others[:3]]:
        yield from lines.around((flag.spelling, *values, *flag_words(other)), [flag, other])
    if flag.shorthand and flag.arity == "0":
        short = [other for other in others if other.shorthand]
        for other in [*short, flag][:3]:
            cluster = f"-{flag.shorthand}{other.shorthand}"
            yield from lines.around((cluster, *example_values(other)), [flag, other])
    if pair.at.old.settings.extra_args or pair.at.old.settings.unknown_options:
        for word in ("extra", "--unknown-option"):
            yield from lines.around((flag.spelling, *values, word), [flag])


def _value_counts(pair: FlagPair) -> list[tuple[str, ...]]:
    """Values to give the flag: as few as it takes, none, several, and ones that start with a dash."""
    flag = pair.old
    values = example_values(flag)
    if not values:
        return [()]
    samples = [values]
    lost_bare_value = flag.no_opt and not pair.new.no_opt  # That is a finding already.
    if not lost_bare_value:
        samples.append(())
    several = values + example_values(flag, 1) + example_values(flag, 2)
    samples += [several[:2], several]
    samples += [(word, *values[1:]) for word in (domains(flag)[0].negative(), "-x") if word]
    return list(dict.fromkeys(samples))


@FLAG_RULES.rule(
    "flag_repeatability_changed",
    "block",
    headline="{subject}, when repeated: before, it {before}; now it {after}",
    why="A line that repeats the flag loses values, or one that gives it once no longer replaces its default.",
    example="`--tag a --tag b` gave both tags and now gives `b`.",
    remedy="Keep the old behaviour, or add a new flag with the new one.",
)
def _repeatability_changed(pair: FlagPair) -> Iterator[Hit]:
    old, new = pair.old, pair.new
    if old.repeat == new.repeat:
        if old.repeat == "append" and old.flattens != new.flattens and "1" not in (old.arity, new.arity):
            yield Hit(repetition(old), repetition(new), pair.twice(), "reparsed")
        return
    # Counting is a type of its own, so that change has been reported.
    reported = "count" in (old.repeat, new.repeat) and any(value_rules.type_changed(pair))
    if not (reported or converter_rules.repeats_unknowably(pair) or _only_became_repeatable(pair)):
        yield Hit(repetition(old), repetition(new), pair.twice(), "values")


def repetition(flag: Flag) -> str:
    """What a second use of the flag does, as findings word it."""
    return "joins the values" if flag.flattens else _REPEATS[flag.repeat]


def _only_became_repeatable(pair: FlagPair) -> bool:
    """Whether the flag now collects or counts its uses, while a line that gives it once still binds just that one."""
    keeps_default = pair.at.new.settings.adds_to_default and bool(default_values(pair.new))
    collects = (pair.old.repeat, pair.new.repeat) == ("last", "append") and not keeps_default
    return collects or _starts_counting(pair)


@FLAG_RULES.rule(
    "flag_became_repeatable",
    "warn",
    headline="{subject} kept its last value when repeated, and now takes every use into account",
    why="A line that gives it once means what it meant. One that overrides an earlier use may not.",
    example='`--exclude` gains `action="append"`, or the switch `-v` starts to count.',
    remedy="Make sure that no caller repeats the flag to override it, as a shell alias does.",
)
def _became_repeatable(pair: FlagPair) -> Iterator[Hit]:
    if _only_became_repeatable(pair) and not converter_rules.repeats_unknowably(pair):
        yield Hit()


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


@FLAG_RULES.rule(
    "flag_became_experimental",
    "warn",
    headline="{subject} is now marked experimental",
    why="Callers adopted it without the mark. Once a release has the mark, `experimental = true` lets it change.",
    example="The help of `--jobs` now starts with `(experimental)`.",
    remedy="Take the mark off, or deprecate the flag if it is to go.",
)
def _became_experimental(pair: FlagPair) -> Iterator[Hit]:
    if pair.new.experimental and not pair.old.experimental:
        yield Hit()
