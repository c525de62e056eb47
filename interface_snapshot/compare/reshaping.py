"""Where one revision has a group and the other a plain command that reads the same lines, give them one shape."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface


def reshaped(old: Surface, new: Surface) -> tuple[Surface, Surface, list[str]]:
    """Both revisions in one shape, and the paths of the new commands that the shape leaves out."""
    with_default = (command for command in new.snapshot.commands if command.settings.default_command)
    groups = [group for group in with_default if _wraps_old_command(group, old, new)]
    left_out = [child.path for group in groups for child in new.children(group.path)]
    if groups:
        below = tuple(f"{group.path} " for group in groups)
        kept = [command for command in new.snapshot.commands if not command.path.startswith(below)]
        new = _with_commands(new, [*kept, *(_merged_with_default(group, new) for group in groups)])
    return _choices_as_subcommands(old, new), _choices_as_subcommands(new, old), left_out


def _with_commands(surface: Surface, commands: Iterable[Command]) -> Surface:
    """The surface with these commands. Of two with one path, the later wins."""
    by_path = {command.path: command for command in commands}
    return Surface(replace(surface.snapshot, commands=tuple(by_path[path] for path in sorted(by_path))))


def _wraps_old_command(group: Command, old: Surface, new: Surface) -> bool:
    """Whether a plain command has become a group that hands every old line to its default command."""
    was_plain = group.path in old.commands and not old.words(group.path)
    default = new.child(group.path, group.settings.default_command)
    if not was_plain or default is None or new.words(default.path):
        return False
    return group.settings.unknown_options and not group.positionals


def _merged_with_default(group: Command, new: Surface) -> Command:
    """One plain command that reads lines as the group and its default command do together."""
    default = new.commands[new.words(group.path)[group.settings.default_command]]
    taken = {word for flag in group.flags for word in (flag.name, *flag.spellings)}
    flags = [flag for flag in default.local_flags if taken.isdisjoint((flag.name, *flag.spellings))]
    groups = [each for each in default.groups if taken.isdisjoint(each.members)]
    return replace(
        group,
        runnable=True,
        settings=replace(default.settings, needs_args=default.settings.needs_args or not group.runnable),
        local_flags=(*group.local_flags, *flags),
        positionals=default.positionals,
        groups=(*group.groups, *groups),
    )


def _choices_as_subcommands(surface: Surface, other: Surface) -> Surface:
    """The surface with subcommands in place of each first positional whose choices `other` has as subcommands."""
    commands = surface.snapshot.commands
    plain = [command for command in commands if command.positionals and _is_group_in(other, command, surface)]
    if not plain:
        return surface
    return _with_commands(surface, [*commands, *(each for command in plain for each in _as_group(command))])


def _is_group_in(other: Surface, command: Command, surface: Surface) -> bool:
    """Whether the first positional chooses among words that `other` has as the command's subcommands."""
    first = command.positionals[0]
    choices = first.accepts.choices
    if not choices or other.words(command.path).keys().isdisjoint(choices):
        return False
    if surface.words(command.path) or command.groups or other.commands[command.path].positionals:
        return False
    are_plain_words = not first.accepts.case and all(word.split() == [word] for word in choices)
    return are_plain_words and first.arity == "1" and first.required


def _as_group(command: Command) -> Iterator[Command]:
    """A group, and one subcommand for each choice of the command's first positional."""
    first, *rest = command.positionals
    if command.settings.interspersed:
        # The flags may stand on either side of the word, so only the subcommand can insist on them.
        above = tuple(replace(flag, required=False) for flag in command.local_flags)
        below = command.local_flags
    else:
        above, below = command.local_flags, ()
    yield replace(command, runnable=False, positionals=(), local_flags=above)
    for word in first.accepts.choices or ():
        yield Command(
            f"{command.path} {word}",
            runnable=True,
            settings=command.settings,
            local_flags=below,
            positionals=tuple(rest),
            unknown=command.unknown,
            from_help=command.from_help,
        )
