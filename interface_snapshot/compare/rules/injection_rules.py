"""Rules for the values that a command hands to the program by itself, such as those of `set_defaults`."""

from collections.abc import Iterator

from msgspec import UNSET

from interface_snapshot.compare.declaration import Family, Hit
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.surface.bound_values import Value, differ, show_both
from interface_snapshot.surface.model import Command

INJECTION_RULES: Family[CommandPair] = Family()


@INJECTION_RULES.rule(
    "injected_value_changed",
    "block",
    headline="the command handed the program {before}, and now {after}",
    why="Every line that runs the command gives the program another value.",
    example='`pack.set_defaults(compression="gzip")` becomes `compression="zstd"`.',
    remedy="Keep the old value, and add a flag for the new one.",
)
def _value_changed(pair: CommandPair) -> Iterator[Hit]:
    if pair.new.path != pair.old.path and pair.new.path in pair.old_surface.commands:
        return  # Its word now leads to another command, which is a finding already.
    for name in {**(pair.old.injected or {}), **(pair.new.injected or {})}:
        was, now = _handed_over(pair.old, name), _handed_over(pair.new, name)
        if differ(was, now):
            before, after = show_both(was, now)
            yield Hit(f"{name}={before}", f"{name}={after}", pair.lines.around(), "reparsed")


def _handed_over(command: Command, name: str) -> Value:
    """What the program gets under a name, from the command itself or from a parameter that the line leaves out."""
    if command.injected and name in command.injected:
        return command.injected[name].omitted
    for parameter in (*command.flags, *command.positionals):
        if parameter.dest == name and parameter.binds and not parameter.required:
            return parameter.binds.omitted
    return UNSET


@INJECTION_RULES.rule(
    "command_name_overwritten",
    "block",
    headline="this subcommand now overwrites the value that tells the program which subcommand was chosen",
    why="The subcommand's defaults are copied over its parent's values, so the program no longer sees its name.",
    example='Under `add_subparsers(dest="command")`, a subcommand gains a `--command` flag.',
    remedy="Give the new parameter another `dest`.",
)
def _name_overwritten(pair: CommandPair) -> Iterator[Hit]:
    if pair.old.keeps_name and pair.new.keeps_name is False:
        yield Hit(lines=pair.lines.around(), shows="reparsed")
