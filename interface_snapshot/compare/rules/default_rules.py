"""Rules for what a flag or positional gets when a line leaves it out: its default and its variables."""

from collections.abc import Iterator
from itertools import chain

from interface_snapshot.compare.declaration import Family, Hit, Line
from interface_snapshot.compare.rules.value_rules import Pair, type_changed
from interface_snapshot.compare.witness.lines import example_values
from interface_snapshot.surface.binding.values import COMPUTED, same_default
from interface_snapshot.surface.model import EMPTY_DEFAULTS, Flag, Parameter

DEFAULT_RULES: Family[Pair] = Family()

_ZEROS = EMPTY_DEFAULTS | {"0", "0s"}


def default_changed(pair: Pair) -> Iterator[Hit]:
    if _has_other_default(pair) and not _same_path(pair):
        yield Hit(_default(pair.old), _default(pair.new), chain(pair.omitted(), pair.given()), "values")


def _has_other_default(pair: Pair) -> bool:
    stated = bool(pair.new.default or pair.new.computed_default)
    return stated and _default_matters(pair) and not same_default(pair.old, pair.new)


def _same_path(pair: Pair) -> bool:
    """Whether one default is what pathlib makes of the other."""
    short, long = sorted((pair.old.default, pair.new.default), key=len)
    return bool(short) and "//" not in long and long.removeprefix("./").removesuffix("/") == short != long


def _default_matters(pair: Pair) -> bool:
    follows_its_target = isinstance(pair.old, Flag) and pair.old.alias_of and pair.old.dest
    adds = isinstance(pair.new, Flag) and pair.new.repeat != "last" and pair.at.new.settings.adds_to_default
    unused = (pair.old.required or pair.new.required) and not adds
    return not (unused or follows_its_target or _new_zero(pair))


def _new_zero(pair: Pair) -> bool:
    """Where a flag has no default, pflag writes its type's zero. That changes with the type, and says no more."""
    return {pair.old.default, pair.new.default} <= _ZEROS and any(type_changed(pair))


def _default(parameter: Parameter) -> str:
    return COMPUTED if parameter.computed_default else parameter.default


@DEFAULT_RULES.rule(
    "default_became_unset",
    "warn",
    headline="{subject} no longer has the default {before}",
    why="The program may now supply the value later, which the parser does not show.",
    example='`default="model"` becomes `default=None`.',
    remedy="Make sure that the program falls back to the old value.",
)
def _default_unset(pair: Pair) -> Iterator[Hit]:
    old, new = pair.old, pair.new
    # With `--x/--no-x`, unset is a third state, and no longer just another way to say false.
    third_state = old.default == "false" and isinstance(new, Flag) and new.negations
    unset = not (new.default or new.computed_default)
    if unset and (third_state or not same_default(old, new)) and _default_matters(pair):
        yield Hit(_default(old))


@DEFAULT_RULES.rule(
    "default_respelled",
    "warn",
    headline="the default of {subject} is written {after}, and was {before}",
    why="As a path it is the same. As the name of a program to run, or as a prefix, it is not.",
    example='`default="./out"` becomes `default=Path("./out")`, which drops the `./`.',
    remedy="Make sure that the value is used only as a path.",
)
def _default_respelled(pair: Pair) -> Iterator[Hit]:
    if _same_path(pair) and _has_other_default(pair):
        yield Hit(pair.old.default, pair.new.default)


@DEFAULT_RULES.rule(
    "env_var_removed",
    "block",
    headline="{subject} no longer reads {before}",
    why="Deployments that set the variable silently get the default, or fail if the value is required.",
    example="`envvar` is dropped, or an internal rename changes the name that `auto_envvar_prefix` derives.",
    remedy="Keep reading the old variable too: `envvar` takes a list.",
)
def _env_removed(pair: Pair) -> Iterator[Hit]:
    if set(pair.old.env) <= set(pair.new.env):
        return
    still_read = {name for flag in pair.at.new.flags if flag.slot == pair.new.slot for name in flag.env}
    for name in pair.old.env:
        if name not in pair.new.env and name not in still_read:
            yield Hit(name, lines=_with_env(pair, name), shows="values")


@DEFAULT_RULES.rule(
    "env_var_order_changed",
    "block",
    headline="{subject} read {before} in that order, and now {after}",
    why="Where both variables are set, the other one wins.",
    example='`envvar=["ACME_REGION", "REGION"]` is reversed.',
    remedy="Keep the old order, and add new variables at the end.",
)
def _env_reordered(pair: Pair) -> Iterator[Hit]:
    was = [name for name in pair.old.env if name in pair.new.env]
    now = [name for name in pair.new.env if name in pair.old.env]
    if was != now:
        swapped = next(names for names in zip(was, now, strict=False) if names[0] != names[1])
        yield Hit(", ".join(was), ", ".join(now), _with_env(pair, *swapped), "values")


def _with_env(pair: Pair, *names: str) -> Iterator[Line]:
    switch = ["true", "false"] if pair.old.type == "bool" else ["1", "2"]
    values = [" ".join(example_values(pair.old, nth)) or switch[nth % 2] for nth in range(3)]
    for first, second in zip(values, values[1:] + values[:1], strict=True):
        yield from (line._replace(env=tuple(zip(names, (first, second), strict=False))) for line in pair.omitted())


@DEFAULT_RULES.rule(
    "env_var_added",
    "addition",
    headline="{subject} now reads {after}",
    why="A value on the command line still wins.",
    example='`@click.option("--port", envvar="PORT")`.',
    remedy="Nothing to do.",
)
def _env_added(pair: Pair) -> Iterator[Hit]:
    return (Hit(after=name) for name in pair.new.env if name not in pair.old.env)
