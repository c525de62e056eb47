"""Rules for a command's own properties, and for the flags that it gains."""

from collections.abc import Iterator

from interface_snapshot.compare.declaration import Draft, Family, Hit
from interface_snapshot.compare.matching import FlagMatch
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.witness.lines import Lines, example_values, flag_words
from interface_snapshot.surface.model import EMPTY_DEFAULTS, Command, Flag

COMMAND_RULES: Family[CommandPair] = Family()


@COMMAND_RULES.rule(
    "command_became_hidden",
    "block",
    headline="the command is now hidden",
    why="It still runs, but people and agents that read the help can no longer find it.",
    example="`@main.command(hidden=True)`.",
    remedy="Keep it visible, or add its replacement and record a command move.",
)
def _became_hidden(pair: CommandPair) -> Iterator[Hit]:
    if pair.new.hidden and not pair.old.hidden:
        yield Hit()


@COMMAND_RULES.rule(
    "command_became_non_runnable",
    "block",
    headline="the command now needs a subcommand",
    why="A line that ends at this command is refused.",
    example="A group loses `invoke_without_command=True`, or its subparsers become required.",
    remedy="Keep the old behaviour for when no subcommand is given.",
)
def _became_non_runnable(pair: CommandPair) -> Iterator[Hit]:
    if pair.old.runnable and not pair.new.runnable:
        yield Hit(lines=pair.lines.around())


@COMMAND_RULES.rule(
    "command_deprecated",
    "warn",
    headline="the command is now deprecated",
    why="It still works, but callers should hear of it.",
    example="`@main.command(deprecated=True)`.",
    remedy="Name the replacement in the release notes.",
)
def _deprecated(pair: CommandPair) -> Iterator[Hit]:
    if pair.new.deprecated and not pair.old.deprecated:
        yield Hit()


@COMMAND_RULES.rule(
    "command_became_experimental",
    "warn",
    headline="the command is now marked experimental",
    why="Callers adopted it without the mark. Once a release has the mark, `experimental = true` lets it change.",
    example="The help of `sync` now starts with `[EXPERIMENTAL]`.",
    remedy="Take the mark off, or deprecate the command if it is to go.",
)
def _became_experimental(pair: CommandPair) -> Iterator[Hit]:
    if pair.new.parent and pair.new.experimental and not pair.old.experimental:
        yield Hit()


@COMMAND_RULES.rule(
    "bool_const_params_changed",
    "block",
    headline="the constants that the command injects changed from {before} to {after}",
    why="An extracted command stands for a flag that is always on. With other constants it does something else.",
    example="`functools.partial(create, thread=True)` becomes `thread=False`.",
    remedy="Restore the constants, and add a new command for the new behaviour.",
)
def _constants_changed(pair: CommandPair) -> Iterator[Hit]:
    old, new = pair.old.bool_const_params, pair.new.bool_const_params or {}
    if old and old != new:
        yield Hit(_constants_text(old), _constants_text(new))


def _constants_text(constants: dict[str, bool]) -> str:
    return ", ".join(f"{name}={str(value).lower()}" for name, value in sorted(constants.items())) or "none"


@COMMAND_RULES.rule(
    "required_flag_added",
    "block",
    headline="{subject} is new and required",
    why="No old command line has it, so all of them are refused.",
    example='`@click.option("--region", required=True)` on an existing command.',
    remedy="Give it a default that keeps the old behaviour. If it replaces a required flag, record a flag rename.",
)
def _required_added(pair: CommandPair) -> Iterator[Hit]:
    # An old required flag may fill the new one's destination. A legacy alias is left for the ledger to approve.
    filled = {new.dest for old, new in pair.flags.kept if old.required and new.dest and not new.alias_of}
    for flag in pair.flags.added:
        is_satisfied = flag.dest in filled and not pair.new.settings.requires_exact_flag
        if flag.required and not is_satisfied:
            yield Hit(lines=pair.lines.around(), flag=flag.name)


@COMMAND_RULES.rule(
    "flag_prompt_added",
    "block",
    headline="the command now stops to ask for {subject}",
    why="A script has nobody to answer, so it hangs or aborts.",
    example="`@click.confirmation_option()` on an existing command.",
    remedy="Ask from the command's body, and only when standard input is a terminal.",
)
def _prompt_added(pair: CommandPair) -> Iterator[Hit]:
    always_given = {old.slot for old in pair.old.flags if old.prompts or old.required}
    asking = [old for old, new in pair.flags.kept if new.prompts and old.slot not in always_given]
    asking += [flag for flag in pair.flags.added if flag.prompts and not (flag.dest and flag.slot in always_given)]
    for flag in asking:
        yield Hit(lines=pair.lines.around(), flag=flag.name)


@COMMAND_RULES.rule(
    "flag_reset_by_subcommand",
    "block",
    headline="this subcommand now overwrites its parent's {before} with its own default",
    why="argparse copies a subcommand's defaults over values that were given before the subcommand's name.",
    example="`--verbose` is added to `acme build` too, so `acme --verbose build` is no longer verbose.",
    remedy="Declare the subcommand's copy with `default=argparse.SUPPRESS`.",
)
def _reset(pair: CommandPair) -> Iterator[Hit]:
    return _resets_that_differ(pair, now_reset=True)


@COMMAND_RULES.rule(
    "flag_reset_value_changed",
    "block",
    headline="this subcommand set its parent's {subject} to {before}, and now to {after}",
    why="A subcommand's `set_defaults` overwrites the parent's value on every line that runs it.",
    example="`build.set_defaults(jobs=1)` becomes `jobs=2`, where `--jobs` belongs to `acme`.",
    remedy="Keep the old value.",
)
def _reset_value_changed(pair: CommandPair) -> Iterator[Hit]:
    for name, old in (pair.old.reset_values or {}).items():
        new = (pair.new.reset_values or {}).get(name, old)
        if old != new and not {old, new} <= {"none", *EMPTY_DEFAULTS}:
            yield Hit(old, new, pair.lines.around(), "values", name)


@COMMAND_RULES.rule(
    "flag_reset_dropped",
    "block",
    headline="this subcommand ignored its parent's {before}, and now obeys it",
    why="The subcommand's default used to overwrite that value, so a line that gives it now does something else.",
    example="`acme build` declares its own `--force` with `default=argparse.SUPPRESS`, so `acme --force build` forces.",
    remedy="Keep the subcommand's default. If this mends a bug, record it as a reviewed change.",
)
def _reset_dropped(pair: CommandPair) -> Iterator[Hit]:
    return _resets_that_differ(pair, now_reset=False)


def _resets_that_differ(pair: CommandPair, *, now_reset: bool) -> Iterator[Hit]:
    """The ancestors' flags that the command has begun to overwrite or, without `now_reset`, has ceased to."""
    if pair.old.resets == pair.new.resets:
        return
    ancestors = zip(pair.old_surface.ancestors(pair.old.path), pair.new_surface.ancestors(pair.new.path), strict=True)
    for above, successor in ancestors:
        for old, new in FlagMatch(above, successor).kept:
            was_reset, is_reset = old.name in pair.old.resets, new.name in pair.new.resets
            if was_reset != is_reset and is_reset == now_reset:
                yield Hit(old.spelling, lines=_given_above(pair, above, old), shows="values")


def _given_above(pair: CommandPair, above: Command, flag: Flag) -> Iterator[Draft]:
    """Lines that give an ancestor's flag before the command's name."""
    for nth in (0, 1):
        words = flag_words(flag, values=example_values(flag, nth)) + Lines(pair.old_surface, above).opening([flag])
        for line in pair.lines.around():
            yield Draft(line.words, before=((above.path, words),))


@COMMAND_RULES.rule(
    "flag_added",
    "addition",
    headline="new flag {subject}",
    why="It is optional, so old command lines mean what they meant.",
    example='`@click.option("--dry-run", is_flag=True)`.',
    remedy="Nothing to do.",
)
def _flag_added(pair: CommandPair) -> Iterator[Hit]:
    return (Hit(flag=flag.name) for flag in pair.flags.added if not flag.required)
