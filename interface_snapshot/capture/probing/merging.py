"""Join what several runs of one program have shown of its commands."""

from collections.abc import Iterable

from msgspec.structs import replace

from interface_snapshot.surface.model import Command, Flag


def union(commands: Iterable[Command], others: Iterable[Command]) -> tuple[Command, ...]:
    """The commands with the flags that only the others have, followed by the commands that only the others have."""
    by_path = {command.path: command for command in commands}
    for other in others:
        command = by_path.get(other.path)
        by_path[other.path] = with_flags_of(command, other) if command else other
    return tuple(by_path.values())


def with_flags_of(command: Command, other: Command) -> Command:
    """A flag that is only there on some lines cannot be required of all."""
    taken = {word for flag in command.flags for word in _names(flag)}
    added = [flag for flag in other.local_flags if taken.isdisjoint(_names(flag))]
    names = {flag.name for flag in added}
    added = [replace(flag, required=False, alias_of=flag.alias_of if flag.alias_of in names else "") for flag in added]
    if not added:
        return command
    return replace(command, local_flags=tuple(sorted((*command.local_flags, *added), key=lambda flag: flag.name)))


def without_command_word(command: Command) -> Command:
    """A command whose parser reads the command's own name as its first positional."""
    return _without_positionals(command, 1)


def as_dispatcher(command: Command) -> Command:
    """A command whose positionals turned out to be a subcommand's name and that subcommand's words."""
    runnable = not command.positionals[0].required if command.positionals else command.runnable
    return replace(_without_positionals(command, len(command.positionals)), runnable=runnable)


def with_listing_of(command: Command, stub: Command) -> Command:
    """A command with what its parent's parser says of it."""
    return replace(
        command,
        aliases=stub.aliases or command.aliases,
        hidden=stub.hidden,
        deprecated=stub.deprecated or command.deprecated,
        summary=stub.summary or command.summary,
    )


def _without_positionals(command: Command, count: int) -> Command:
    gone = {positional.key for positional in command.positionals[:count]}
    groups = tuple(group for group in command.groups if gone.isdisjoint(group.members))
    return replace(command, positionals=command.positionals[count:], groups=groups)


def _names(flag: Flag) -> tuple[str, ...]:
    return (flag.name, *flag.spellings, *flag.negations)
