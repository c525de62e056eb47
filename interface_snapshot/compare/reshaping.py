"""Where one revision has a group and the other a plain command that reads the same lines, give them one shape."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface


def reshaped(old: Surface, new: Surface) -> tuple[Surface, Surface, list[str]]:
    """Also the paths of the new commands that the shape leaves out."""
    groups = [c for c in new.snapshot.commands if c.settings.default_command and _hides_its_default(c, new, old)]
    below = tuple(f"{group.path} " for group in groups)
    left_out = [child.path for group in groups for child in new.children(group.path)]
    if groups:
        kept = (command for command in new.snapshot.commands if not command.path.startswith(below))
        new = _with(new, [*kept, *(_as_its_default(group, new) for group in groups)])
    return _unfolded(old, new), _unfolded(new, old), left_out


def _with(surface: Surface, commands: Iterable[Command]) -> Surface:
    by_path = {command.path: command for command in commands}
    return Surface(replace(surface.snapshot, commands=tuple(by_path[path] for path in sorted(by_path))))


def _hides_its_default(group: Command, new: Surface, old: Surface) -> bool:
    """Whether a plain command has become a group that hands every old line on."""
    default = new.child(group.path, group.settings.default_command)
    if default is None or new.words(default.path) or group.path not in old.commands or old.words(group.path):
        return False
    return group.settings.unknown_options and not group.positionals


def _as_its_default(group: Command, new: Surface) -> Command:
    default = new.commands[new.words(group.path)[group.settings.default_command]]
    taken = {word for flag in group.flags for word in (flag.name, *flag.spellings)}
    flags = (*group.local_flags, *(f for f in default.local_flags if taken.isdisjoint((f.name, *f.spellings))))
    settings = replace(default.settings, needs_args=default.settings.needs_args or not group.runnable)
    groups = tuple(each for each in default.groups if taken.isdisjoint(each.members))
    shape = {"local_flags": flags, "positionals": default.positionals, "groups": (*group.groups, *groups)}
    return replace(group, runnable=True, settings=settings, **shape)


def _unfolded(surface: Surface, other: Surface) -> Surface:
    """With subcommands in place of each first positional whose choices `other` has as subcommands."""
    folded = [c for c in surface.snapshot.commands if c.positionals and _fits(c, surface, other)]
    if not folded:
        return surface
    return _with(surface, [*surface.snapshot.commands, *(each for command in folded for each in _as_group(command))])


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
