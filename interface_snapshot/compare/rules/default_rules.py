"""Rules for what a flag or positional gets when a line leaves it out. `_change` says which of them applies."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal

from msgspec import UNSET

from interface_snapshot.compare.declaration import Family, Hit
from interface_snapshot.compare.rules.value_rules import Pair, reads_words_differently, type_changed, values_differ
from interface_snapshot.compare.rules.variable_rules import added_shell_variables
from interface_snapshot.surface.binding.values import COMPUTED, same_default
from interface_snapshot.surface.bound_values import Value, is_comparable, is_empty, is_whole, show_both
from interface_snapshot.surface.model import EMPTY_DEFAULTS, Flag, Parameter

DEFAULT_RULES: Family[Pair] = Family()

_ZEROS = EMPTY_DEFAULTS | {"0", "0s"}
_WORDS_FOR_TRUE = ("true", "on", "yes", "enabled")


def _change(pair: Pair) -> Literal["changed", "dropped", "unset", "respelled"] | None:
    """What became of the default. None if nothing did, or if another rule tells it."""
    old, new = pair.old, pair.new

    # 1. Does any line get this default, and is it this parameter's own?
    adds_to_it = isinstance(new, Flag) and new.repeat != "last" and pair.at.new.settings.adds_to_default
    if (old.required or new.required) and not adds_to_it:
        return None
    if isinstance(old, Flag) and old.alias_of and old.dest:
        return None  # It follows its target.
    if _left_a_shared_destination(pair) or stores_elsewhere(pair) or added_shell_variables(pair):
        return None
    if {old.default, new.default} <= _ZEROS and any(type_changed(pair)):
        return None  # Where a flag has no default, pflag writes its type's zero.

    # 2. Is it another? The bound values decide where they can, and the declared ones otherwise.
    was, now = _omitted(old), _omitted(new)
    declared_alike = same_default(old, new)
    if not (is_comparable(was) and is_comparable(now)):
        differs = not declared_alike
    elif values_differ(pair, was, now):
        # Where the same word now means something else, another rule has said so.
        differs = not declared_alike or not reads_words_differently(pair)
    else:
        # Equal values prove nothing if a callback acts on its value and hands nothing on, or if they are partial.
        swallowed = is_empty(was) and old.validated and new.validated
        differs = not declared_alike and (swallowed or not is_whole(was))

    # 3. In which way?
    is_gone = bool(default_text(old)) and not default_text(new) and (now is UNSET or is_empty(now))
    if is_gone and old.default == "false" and isinstance(new, Flag) and new.negations:
        return "unset"  # With `--x/--no-x` that is a third state, and no longer just another way to say false.
    if not differs:
        return None
    if is_gone:
        return "unset" if _may_be_supplied_later(pair) else "dropped"
    return "respelled" if _is_same_path(old.default, new.default) else "changed"


def default_changed(pair: Pair) -> Iterator[Hit]:
    """The check behind `flag_default_changed` and `positional_default_changed`."""
    if _change(pair) != "changed":
        return
    if same_default(pair.old, pair.new):  # The declarations look alike, so only the bound values can say it.
        before, after = show_both(_omitted(pair.old), _omitted(pair.new))
        yield Hit(before, after, pair.omitted(), "reparsed")
    else:
        yield Hit(default_text(pair.old), default_text(pair.new), chain(pair.omitted(), pair.given()), "values")


def default_text(parameter: Parameter) -> str:
    """The declared default as findings word it."""
    return COMPUTED if parameter.computed_default else parameter.default


def stores_elsewhere(pair: Pair) -> bool:
    """Whether a switch stores another constant under another name, which the program may well read as before."""
    old, new = pair.old, pair.new
    if not (isinstance(old, Flag) and isinstance(new, Flag) and old.arity == new.arity == "0"):
        return False
    renamed = bool(old.dest and new.dest) and old.dest != new.dest
    return renamed and old.no_opt != new.no_opt and "count" not in (old.type, new.type)


def _left_a_shared_destination(pair: Pair) -> bool:
    """Whether it parted from other flags. The default was that of their destination, and they answer for it."""
    old, new = pair.old, pair.new
    if not old.dest or old.dest == new.dest:
        return False
    return any(was.dest == old.dest and now.dest != new.dest for was, now in pair.at.flags.kept)


def _omitted(parameter: Parameter) -> Value:
    value = parameter.binds.omitted if parameter.binds else UNSET
    counts_nothing = parameter.type == "count" and value == 0
    return None if counts_nothing else value


def _is_same_path(one: str, other: str) -> bool:
    """Whether one text is what pathlib makes of the other."""
    short, long = sorted((one, other), key=len)
    if not short or short == long or "//" in long:
        return False
    return long.removeprefix("./").removesuffix("/") == short


def _may_be_supplied_later(pair: Pair) -> bool:
    """Whether nothing shows that a dropped default is gone: the help still states it, or it was never known."""
    old = pair.old
    if old.computed_default and _omitted(old) is UNSET:
        return True
    statement = pair.new.help_default
    if old.computed_default:
        return bool(statement)  # No help can spell such a value out.
    if old.default == "true":
        spellings = pair.new.spellings if isinstance(pair.new, Flag) else ()
        words = (*_WORDS_FOR_TRUE, *(spelling.lstrip("-") for spelling in spellings))
        return any(_mentions(statement, word) for word in words)
    return all(_mentions(statement, word) for word in old.default.strip("[]").split(","))


def _mentions(text: str, word: str) -> bool:
    """Whether the word stands in the text by itself. A number may carry a unit."""
    ending = r"(\.0)?(?!\.?\d)" if word[-1:].isdigit() else r"(?![\w-])"
    return re.search(rf"(?<![\w.])(?<!\w-){re.escape(word)}{ending}", text, re.IGNORECASE) is not None


@DEFAULT_RULES.rule(
    "default_dropped",
    "block",
    headline="{subject} no longer has the default {before}",
    why="Every line that leaves it out now binds nothing, and the help no longer promises the old value.",
    example="`default=True` becomes `default=None`, which turns the check off.",
    remedy="Keep the default. If the program now supplies it later, state it in the help, as `(default: VALUE)`.",
)
def _default_dropped(pair: Pair) -> Iterator[Hit]:
    if _change(pair) == "dropped":
        yield Hit(default_text(pair.old), lines=pair.omitted(), shows="reparsed")


@DEFAULT_RULES.rule(
    "default_became_unset",
    "warn",
    headline="the parser no longer gives {subject} the default {before}",
    why="The help still states the value, or it was false. The program may supply it later, which no parser shows.",
    example='`default=30` becomes `default=None`, and the help still says "(default: 30)".',
    remedy="Make sure that the program falls back to the old value.",
)
def _default_unset(pair: Pair) -> Iterator[Hit]:
    if _change(pair) == "unset":
        yield Hit(default_text(pair.old), lines=pair.omitted(), shows="reparsed")


@DEFAULT_RULES.rule(
    "default_respelled",
    "warn",
    headline="the default of {subject} is written {after}, and was {before}",
    why="As a path it is the same. As the name of a program to run, or as a prefix, it is not.",
    example='`default="./out"` becomes `default=Path("./out")`, which drops the `./`.',
    remedy="Make sure that the value is used only as a path.",
)
def _default_respelled(pair: Pair) -> Iterator[Hit]:
    if _change(pair) == "respelled":
        yield Hit(pair.old.default, pair.new.default, pair.omitted(), "reparsed")
