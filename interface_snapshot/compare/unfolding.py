"""A first positional with choices is a group of subcommands in all but name. Read it as one where it has become one."""

from collections.abc import Iterator

from msgspec.structs import replace

from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface


def unfolded(surface: Surface, other: Surface) -> Surface:
    """`surface`, with subcommands in place of each such positional whose choices `other` has as subcommands."""
    folded = [
        command for command in surface.snapshot.commands if command.positionals and _fits(command, surface, other)
    ]
    if not folded:
        return surface
    commands = {**surface.commands, **{each.path: each for command in folded for each in _as_group(command)}}
    return Surface(replace(surface.snapshot, commands=tuple(commands[path] for path in sorted(commands))))


def _fits(command: Command, surface: Surface, other: Surface) -> bool:
    first = command.positionals[0]
    if not first.accepts.choices or other.words(command.path).keys().isdisjoint(first.accepts.choices):
        return False
    plain = all(word.split() == [word] for word in first.accepts.choices) and not (first.accepts.case or command.groups)
    twin = other.commands[command.path]
    return plain and first.arity == "1" and first.required and not (surface.words(command.path) or twin.positionals)


def _as_group(command: Command) -> Iterator[Command]:
    first, *rest = command.positionals
    early = command.settings.interspersed
    flags = tuple(replace(flag, required=flag.required and not early) for flag in command.local_flags)
    yield replace(command, runnable=False, positionals=(), local_flags=flags)
    for word in first.accepts.choices or ():
        own = command.local_flags if early else ()
        yield Command(
            f"{command.path} {word}", True, settings=command.settings, local_flags=own, positionals=tuple(rest)
        )
