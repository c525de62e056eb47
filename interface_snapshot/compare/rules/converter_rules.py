"""Rules for a converter, callback or class of the program's own. Only a replay can show what one of them does."""

from collections.abc import Iterator

from interface_snapshot.compare.declaration import Family, Hit, Rule
from interface_snapshot.compare.rules.value_rules import Pair, domain_pairs, has_same_code
from interface_snapshot.surface.model import Flag, Parameter

CONVERTER_RULES: Family[Pair] = Family()

CUSTOM_CODE = "custom code"
CONVERTER_CHANGED = "converter_changed"

VALUE_REFUSED = Rule(
    "converter_refuses_value",
    "block",
    headline="{subject} no longer accepts {before}",
    why="The reference's real parser takes these sample values, and the candidate's refuses them.",
    example="`type=size`, which understood `4k`, becomes `type=int`.",
    remedy="Keep accepting the old values.",
)
VALUE_CHANGED = Rule(
    "converter_changes_value",
    "block",
    headline="{subject} turns {before} into something else: {after}",
    why="Both real parsers take these sample values, but they hand the program different results.",
    example="A converter that read `90` as seconds now reads it as minutes.",
    remedy="Restore the old reading, and add a new flag or a new suffix for the new one.",
)
COMBINATION_REFUSED = Rule(
    "combination_refused",
    "block",
    headline="the check on {subject} now refuses {before}",
    why="The reference's real parser takes these flags as they are, and the candidate's refuses them.",
    example="`--json` gets an option class of the program's own that forbids `--quiet` beside it.",
    remedy="Accept the old combinations, and choose a winner where they conflict.",
)
REPLAYED_RULES = (VALUE_REFUSED, VALUE_CHANGED, COMBINATION_REFUSED)


def change_of(sample: str, was: str, now: str) -> str:
    """The `after` of a `converter_changes_value`."""
    return f"{sample} was {was} and is {now}"


def values_in(change: str) -> tuple[str, str]:
    """The two values in what `change_of` gave."""
    was, _, now = change.partition(" was ")[2].partition(" and is ")
    return was, now


@CONVERTER_RULES.rule(
    CONVERTER_CHANGED,
    "warn",
    headline="the custom check on {subject} changed from {before} to {after}",
    why="Two snapshots cannot show what the code does. `check` asks it with sample values instead.",
    example="`type=str` becomes `type=parse_header`, an option gains a `callback`, or the body of one is edited.",
    remedy="Make sure that every old value still passes.",
)
def _converter_changed(pair: Pair) -> Iterator[Hit]:
    if has_same_code(pair):
        return
    declared = list(_declared_changes(pair))
    yield from declared
    # Earlier releases stored a shorter hash, of another kind.
    if not declared and pair.old.code and len(pair.old.code) == len(pair.new.code):
        name = pair.new.accepts.converter or CUSTOM_CODE
        yield Hit(name, "an edited version")


def _declared_changes(pair: Pair) -> Iterator[Hit]:
    """The changes that show without a look at the code: another name, a new callback, other arguments."""
    for _, was, now in domain_pairs(pair):
        if was.accepts.converter != now.accepts.converter:
            yield Hit(was.accepts.converter or was.type, now.accepts.converter or now.type)
    old, new = pair.old, pair.new
    if new.validated and not old.validated:
        yield Hit(after=CUSTOM_CODE)
    elif old.validated and not new.validated and repeats_unknowably(pair):
        yield Hit(before=CUSTOM_CODE)
    elif old.custom_arguments != new.custom_arguments and _custom_parts(old) == _custom_parts(new):
        name = new.accepts.converter or CUSTOM_CODE
        yield Hit(f"{name}({old.custom_arguments})", f"{name}({new.custom_arguments})")


def _custom_parts(parameter: Parameter) -> tuple[bool, str]:
    return parameter.validated, parameter.accepts.converter


def repeats_unknowably(pair: Pair) -> bool:
    """Whether the declared way to repeat changed, on a flag whose own action decides what a second use does."""
    old, new = pair.old, pair.new
    if not (isinstance(old, Flag) and isinstance(new, Flag)) or old.repeat == new.repeat:
        return False
    sides = ((old, pair.at.old.settings), (new, pair.at.new.settings))
    return any(flag.validated and flag.repeat == "last" and settings.adds_to_default for flag, settings in sides)
