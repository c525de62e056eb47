"""Rules for positionals. Their names are internal; their order and number are not."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Draft, Family, Hit
from interface_snapshot.compare.matching import demanded, places
from interface_snapshot.compare.pairs import CommandPair, ParameterPair
from interface_snapshot.compare.rules import default_rules, value_rules
from interface_snapshot.compare.witness.samples import operand_samples
from interface_snapshot.surface.binding.values import Values, default_values, domains
from interface_snapshot.surface.model import ANYTHING, Accepts, Command, Positional

LAYOUT_RULES: Family[CommandPair] = Family()
POSITIONAL_RULES: Family[ParameterPair[Positional]] = Family()


def kept_positionals(pair: CommandPair) -> Iterator[tuple[Positional, Positional]]:
    """Each old positional with its successor. One that was split up is compared with each of its parts."""
    seen = set()
    for (old, old_index), (new, new_index) in pair.places.items():
        is_whole = old.arity == new.arity and old_index == new_index
        items = None if is_whole else (old_index % len(domains(old)), new_index % len(domains(new)))
        if (old.name, new.name, items) in seen:
            continue
        seen.add((old.name, new.name, items))
        if is_whole:
            yield old, new
        else:
            yield old, _as_part_of(old, old_index, new, new_index)


def has_flag_twin(command: Command, positional: Positional) -> bool:
    """Whether a flag gives the same parameter by name. Its type, default and need are then reported on the flag."""
    return command.settings.named_positionals and any(flag.slot == positional.slot for flag in command.flags)


def _as_part_of(old: Positional, old_index: int, new: Positional, new_index: int) -> Positional:
    """The new positional in the old one's shape, so that the two differ only in the word at these indices."""
    items, now = list(domains(old)), domains(new)
    items[old_index % len(items)] = now[new_index % len(now)]
    accepts = Accepts(items=tuple(item.accepts for item in items)) if len(items) > 1 else items[0].accepts
    default = new.default
    if not (old.variadic or new.variadic) and _default_at(old, old_index) == _default_at(new, new_index):
        default = old.default
    return replace(new, type=",".join(item.type for item in items), accepts=accepts, default=default, binds=None)


def _default_at(positional: Positional, index: int) -> Values:
    return default_values(positional)[index : index + 1]


def _hit(pair: CommandPair, positional: Positional, lines: Iterator[Draft]) -> Hit:
    return Hit(*pair.layouts, lines, flag=positional.key)


@LAYOUT_RULES.rule(
    "positional_removed",
    "block",
    headline="{subject} was removed",
    why="A line that gives it is refused, or the word lands in another positional.",
    example="`acme copy SRC DST` becomes `acme copy SRC --to DST`.",
    remedy="Keep it as an optional positional.",
)
def _removed(pair: CommandPair) -> Iterator[Hit]:
    lost = [positional for positional, index in places(pair.old.positionals) if (positional, index) not in pair.places]
    for old in dict.fromkeys(lost):
        yield _hit(pair, old, ParameterPair(pair, old, old).given())


@LAYOUT_RULES.rule(
    "positional_became_required",
    "block",
    headline="{subject} is now required",
    why="Every line that leaves it out is refused.",
    example='`nargs="*"` becomes `nargs="+"`, or a new positional has no default.',
    remedy="Make it optional, with a default that keeps the old behaviour.",
)
def _became_required(pair: CommandPair) -> Iterator[Hit]:
    for positional in _newly_needed(pair):
        if not has_flag_twin(pair.new, positional):
            yield _hit(pair, positional, chain(pair.lines.around(), operand_samples(pair)))


def _newly_needed(pair: CommandPair) -> list[Positional]:
    predecessors = {new: old for (old, _), new in pair.places.items()}
    was_needed, is_needed = demanded(pair.old), demanded(pair.new)
    new_places = places(pair.new.positionals)
    grown = {place[0] for place in new_places if place not in predecessors}
    # A finding names the old positional, if there is one.
    needed = [predecessors.get(place, place[0]) for place in new_places if place[0] in is_needed]
    return [each for each in dict.fromkeys(needed) if each not in was_needed or each in grown]


@LAYOUT_RULES.rule(
    "positionals_rebound",
    "block",
    headline="the positionals changed from {before} to {after}, so old words land elsewhere",
    why="An old command line is refused, or its words trade meanings.",
    example="`SRC DST` becomes `DST SRC`, or an optional positional takes the last of `FILES...`.",
    remedy="Keep the order, and add a flag instead of a positional.",
)
def _rebound(pair: CommandPair) -> Iterator[Hit]:
    # The other two rules name both layouts, so whoever reviews one of their findings has reviewed this too.
    if pair.layouts[0] == pair.layouts[1] or any(_removed(pair)) or _newly_needed(pair):
        return
    hybrid = replace(pair.old, positionals=tuple(_with_old_types(pair)), groups=())
    if lines := pair.broken(hybrid, operand_samples(pair)):
        yield Hit(*pair.layouts, lines)


def _with_old_types(pair: CommandPair) -> Iterator[Positional]:
    """The new layout with the old types, so that only the sharing out of words is on trial."""
    predecessors = {new: old for (old, _), (new, _) in pair.places.items()}
    for new in pair.new.positionals:
        old = predecessors.get(new)
        if old is None:
            yield new
        elif old.arity == new.arity or not old.accepts.items:
            yield replace(new, type=old.type, accepts=old.accepts)
        else:
            yield replace(new, type="string", accepts=ANYTHING)


@LAYOUT_RULES.rule(
    "positional_added",
    "addition",
    headline="new optional positional {subject}",
    why="Old command lines leave it empty.",
    example='`@click.argument("dst", required=False)` after the existing ones.',
    remedy="Nothing to do.",
)
def _added(pair: CommandPair) -> Iterator[Hit]:
    kept = {new for new, _ in pair.places.values()}
    return (Hit(flag=new.key) for new in pair.new.positionals if new not in kept and not new.required)


@POSITIONAL_RULES.rule(
    "positional_type_changed",
    "block",
    headline="{subject} changed type from {before} to {after}",
    why="Old values are refused or mean something else. Widening passes, as for flags.",
    example='`add_argument("id")` gains `type=int`.',
    remedy="Keep the old type.",
)
def _type_changed(pair: ParameterPair[Positional]) -> Iterator[Hit]:
    return value_rules.type_changed(pair)


@POSITIONAL_RULES.rule(
    "positional_default_changed",
    "block",
    headline="the default of {subject} changed from {before} to {after}",
    why="Every line that leaves it out now means something else.",
    example='`default="."` becomes `default="src"`.',
    remedy="Keep the old default.",
    blank="unset",
)
def _default_changed(pair: ParameterPair[Positional]) -> Iterator[Hit]:
    return default_rules.default_changed(pair)
