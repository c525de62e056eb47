"""Rules for positionals. Their names are internal; their order and number are not."""

from collections.abc import Iterator

from msgspec.structs import replace

from interface_snapshot.compare import value_rules
from interface_snapshot.compare.lines import example_values, flag_words
from interface_snapshot.compare.matching import places
from interface_snapshot.compare.pairs import CommandPair, ParameterPair
from interface_snapshot.compare.rules import Family, Hit, Line
from interface_snapshot.surface.model import ANYTHING, Accepts, Command, Positional
from interface_snapshot.surface.values import domains

LAYOUT_RULES: Family[CommandPair] = Family()
POSITIONAL_RULES: Family[ParameterPair[Positional]] = Family()


def kept_positionals(pair: CommandPair) -> Iterator[tuple[Positional, Positional]]:
    """Each old positional with its successor. One that was split up is compared with each of its parts."""
    for (old, old_index), (new, new_index) in pair.places.items():
        if old.arity == new.arity and old_index == new_index:
            yield old, new
            continue
        was, now = domains(old), domains(new)
        items = [now[new_index % len(now)] if index == old_index % len(was) else kind for index, kind in enumerate(was)]
        accepts = Accepts(items=tuple(item.accepts for item in items)) if len(items) > 1 else items[0].accepts
        yield old, replace(new, type=",".join(item.type for item in items), accepts=accepts)


def layout(command: Command) -> str:
    def usage(positional: Positional) -> str:
        words = f"{positional.key}..." if positional.variadic else " ".join([positional.key] * int(positional.arity))
        words += " (flags too)" * (positional.arity == "...")
        return words if positional.required else f"[{words}]"

    return " ".join(map(usage, command.positionals))


def _hit(pair: CommandPair, positional: Positional, lines: Iterator[Line]) -> Hit:
    return Hit(layout(pair.old), layout(pair.new), lines, flag=positional.key)


@LAYOUT_RULES.rule(
    "positional_removed",
    "block",
    headline="{subject} was removed",
    why="A line that gives it is refused, or the word lands in another positional.",
    example="`acme copy SRC DST` becomes `acme copy SRC --to DST`.",
    remedy="Keep it as an optional positional.",
)
def _removed(pair: CommandPair) -> Iterator[Hit]:
    for old, index in places(pair.old.positionals):
        if (old, index) not in pair.places:
            yield _hit(pair, old, pair.lines.with_positional(old, example_values(old)))


@LAYOUT_RULES.rule(
    "positional_became_required",
    "block",
    headline="{subject} is now required",
    why="Every line that leaves it out is refused.",
    example='`nargs="*"` becomes `nargs="+"`, or a new positional has no default.',
    remedy="Make it optional, with a default that keeps the old behaviour.",
)
def _became_required(pair: CommandPair) -> Iterator[Hit]:
    before = {new: old for old, new in pair.places.items()}
    for place in places(pair.new.positionals):
        was = before[place][0] if place in before else None
        if place[0].required and not (was and was.required):
            yield _hit(pair, was or place[0], pair.lines.around())


@LAYOUT_RULES.rule(
    "positionals_rebound",
    "block",
    headline="the positionals changed from {before} to {after}, so old words land elsewhere",
    why="An old command line is refused, or its words trade meanings.",
    example="`SRC DST` becomes `DST SRC`, or an optional positional takes the last of `FILES...`.",
    remedy="Keep the order, and add a flag instead of a positional.",
)
def _rebound(pair: CommandPair) -> Iterator[Hit]:
    if layout(pair.old) == layout(pair.new) or any(_removed(pair)) or any(_became_required(pair)):
        return
    hybrid = replace(pair.old, positionals=untyped(pair), groups=())
    if lines := pair.broken(hybrid, operand_samples(pair)):
        yield Hit(layout(pair.old), layout(pair.new), lines)


def untyped(pair: CommandPair) -> tuple[Positional, ...]:
    """The new layout with the old types, so that only the sharing out of words is on trial."""
    before = {new[0]: old[0] for old, new in pair.places.items()}
    return tuple(
        replace(new, type=old.type, accepts=old.accepts)
        if (old := before.get(new)) and (old.arity == new.arity or not old.accepts.items)
        else replace(new, type="string", accepts=ANYTHING)
        for new in pair.new.positionals
    )


def operand_samples(pair: CommandPair) -> Iterator[Line]:
    """Every number of positional words, then the same with a flag, or something like one, in each gap."""
    lines = pair.lines
    counts = range(lines.least(), lines.most() + len(places(pair.new.positionals)) + 2)
    samples = list(dict.fromkeys(map(lines.operands, counts)))
    for operands in samples:
        yield from lines.with_operands(operands)
    kept = [old for old, new in pair.flags.kept if old.arity == new.arity and old.arity.isdigit()]
    for between in [flag_words(flag) for flag in sorted(kept, key=lambda flag: flag.arity)[:2]] + [("-x",)]:
        for operands in samples:
            for gap in range(len(operands), -1, -1):
                yield from lines.with_operands(operands, between, gap)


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
)
def _default_changed(pair: ParameterPair[Positional]) -> Iterator[Hit]:
    return value_rules.default_changed(pair)
