"""Rules for a command's own properties, and for the flags that it gains."""

from collections.abc import Iterator

from interface_snapshot.compare.lines import example_values, flag_words
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.rules import Family, Hit, Line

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
        before, after = (", ".join(f"{k}={str(v).lower()}" for k, v in sorted(side.items())) for side in (old, new))
        yield Hit(before, after or "none")


@COMMAND_RULES.rule(
    "required_flag_added",
    "block",
    headline="{subject} is new and required",
    why="No old command line has it, so all of them are refused.",
    example='`@click.option("--region", required=True)` on an existing command.',
    remedy="Give it a default that keeps the old behaviour.",
)
def _required_added(pair: CommandPair) -> Iterator[Hit]:
    for flag in pair.flags.added:
        if flag.required:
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
    for name in sorted(set(pair.new.resets) - set(pair.old.resets)):
        for ancestor in pair.old_surface.ancestors(pair.old.path):
            if flag := ancestor.flag(name):
                values = next((v for v in (example_values(flag, n) for n in (0, 1)) if v != (flag.default,)), None)
                earlier = ((ancestor.path, flag_words(flag, values=values)),)
                lines = [Line(line.words, before=earlier) for line in pair.lines.around()]
                yield Hit(flag.spelling, lines=lines, claim="reparsed")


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
