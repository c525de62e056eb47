"""The subjects of the rules: two revisions of a command, and of one of its parameters."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Generic, TypeVar

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Draft
from interface_snapshot.compare.matching import FlagMatch, Place, demanded, match_places, width
from interface_snapshot.compare.witness.lines import Lines, Words, example_values, flag_words
from interface_snapshot.compare.witness.search import effect
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.model import Command, Flag, Parameter, Positional
from interface_snapshot.surface.tree import Surface

Kind_co = TypeVar("Kind_co", bound=Parameter, covariant=True)


class CommandPair:
    """A command of the reference, and the one that the same words reach in the candidate."""

    def __init__(self, old_surface: Surface, new_surface: Surface, old: Command, new: Command) -> None:
        self.old_surface = old_surface
        self.new_surface = new_surface
        self.old = old
        self.new = new
        self.lines = Lines(old_surface, old, new_surface)

    @cached_property
    def flags(self) -> FlagMatch:
        return FlagMatch(self.old, self.new)

    @cached_property
    def places(self) -> dict[Place, Place]:
        return match_places(self.old.positionals, self.new.positionals)

    @cached_property
    def layouts(self) -> tuple[str, str]:
        """The positionals as a usage line shows them, before and after."""
        after = _usage(self.new)
        if self._became_group:
            after.append("COMMAND")
        return " ".join(_usage(self.old)), " ".join(after)

    @property
    def _became_group(self) -> bool:
        return bool(self.new_surface.children(self.new.path)) and not self.old_surface.children(self.old.path)

    def using(self, flag: Flag, spelling: str = "", values: Words | None = None) -> Iterator[Draft]:
        """Lines that give the flag."""
        yield from self.lines.with_flag(flag, flag_words(flag, spelling, values))

    def broken(self, hybrid: Command, lines: Iterable[Draft]) -> list[Draft]:
        """The first line that breaks under `hybrid`, the old command with one change, and under the new command too.

        Trying one change at a time keeps one break from being blamed on every other change to the command.
        """
        views = [self._view(hybrid), self._view(self.new)]
        tried: set[Draft] = set()
        for line in lines:
            if line in tried:
                continue
            tried.add(line)
            env = dict(line.env)
            before = bind(self.old_surface, line.words, env, self.old.path)
            if before.valid and all(effect(before, bind(view, line.words, env, path)) for view, path in views):
                return [line]
        return []

    def _view(self, command: Command) -> tuple[Surface, str]:
        """The command among its old subcommands or, if it had none, its new ones. Also its path there."""
        if self._became_group:
            surface, path = self.new_surface, self.new.path
        else:
            surface, path = self.old_surface, self.old.path
        placed = replace(command, path=path, aliases=(*command.aliases, self.old.name))
        return surface.with_command(placed), path


def _usage(command: Command) -> list[str]:
    """How a usage line shows each positional."""
    needed = demanded(command)
    parts = []
    for positional in command.positionals:
        text = " ".join([positional.key] * width(positional))
        if positional.variadic:
            text += "..."
        if positional.arity == "...":
            text += " (flags too)"
        parts.append(text if positional in needed else f"[{text}]")
    return parts


class ParameterPair(Generic[Kind_co]):
    """A flag or positional of the reference, and its successor."""

    def __init__(self, at: CommandPair, old: Kind_co, new: Kind_co) -> None:
        self.at = at
        self.old = old
        self.new = new

    def given(self, values: Words | None = None) -> Iterator[Draft]:
        """Lines that give it these values, or some examples."""
        if values is None:
            values = example_values(self.old)
        if isinstance(self.old, Flag):
            yield from self.at.using(self.old, values=values)
        elif isinstance(self.old, Positional):
            yield from self.at.lines.with_positional(self.old, values)

    def twice(self) -> Iterator[Draft]:
        """Lines that give a flag twice, with different values."""
        if isinstance(self.old, Flag):
            words = flag_words(self.old) + flag_words(self.old, values=example_values(self.old, 1))
            yield from self.at.lines.around(words, [self.old])

    def omitted(self) -> Iterator[Draft]:
        """Lines that leave it out. It counts as given only where it is required, and so must come from elsewhere."""
        command, key = self.at.old, self.old.key
        yield from self.at.lines.around(given=[self.old] if self.old.required else [])
        rivals = {member for group in command.groups if key in group.members for member in group.members} - {key}
        if not rivals:
            return
        for other in (*command.flags, *command.positionals):
            if other.key in rivals:
                yield from ParameterPair(self.at, other, other).given()
