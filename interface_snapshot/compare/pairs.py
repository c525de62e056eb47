"""The subjects of the rules: two revisions of a command, and of one of its parameters."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Generic, TypeVar

from msgspec.structs import replace

from interface_snapshot.compare.lines import Lines, Words, example_values, flag_words
from interface_snapshot.compare.matching import FlagMatch, Place, match_places
from interface_snapshot.compare.rules import Line
from interface_snapshot.compare.witnesses import effect
from interface_snapshot.surface.binder import bind
from interface_snapshot.surface.model import Command, Flag, Parameter, Positional
from interface_snapshot.surface.tree import Surface

Kind_co = TypeVar("Kind_co", bound=Parameter, covariant=True)


class CommandPair:
    def __init__(self, old_surface: Surface, new_surface: Surface, old: Command, new: Command) -> None:
        self.old_surface = old_surface
        self.new_surface = new_surface
        self.old = old
        self.new = new
        self.lines = Lines(old_surface, old)

    @cached_property
    def flags(self) -> FlagMatch:
        return FlagMatch(self.old, self.new)

    @cached_property
    def places(self) -> dict[Place, Place]:
        return match_places(self.old.positionals, self.new.positionals)

    def using(self, flag: Flag, spelling: str = "", values: Words | None = None) -> Iterator[Line]:
        yield from self.lines.around(flag_words(flag, spelling, values), [flag])

    def broken(self, hybrid: Command, lines: Iterable[Line]) -> list[Line]:
        """The first line that breaks under `hybrid`, the old command with one change, and under the new command too.

        Trying one change at a time keeps one break from being blamed on every other change to the command.
        """
        path = self.old.path
        views = [self.old_surface.with_command(replace(command, path=path)) for command in (hybrid, self.new)]
        for line in lines:
            before = bind(self.old_surface, line.words, start=path)
            if before.valid and all(effect(before, bind(view, line.words, start=path)) for view in views):
                return [line]
        return []


class ParameterPair(Generic[Kind_co]):
    def __init__(self, at: CommandPair, old: Kind_co, new: Kind_co) -> None:
        self.at = at
        self.old = old
        self.new = new

    def given(self, values: Words | None = None) -> Iterator[Line]:
        values = example_values(self.old) if values is None else values
        if isinstance(self.old, Flag):
            yield from self.at.using(self.old, values=values)
        elif isinstance(self.old, Positional):
            yield from self.at.lines.with_positional(self.old, values)

    def omitted(self) -> Iterator[Line]:
        """Lines that leave it out. It counts as given only where it is required, and so must come from elsewhere."""
        yield from self.at.lines.around(given=[self.old] if self.old.required else [])
        for other in self.at.old.flags if self.at.old.groups else ():
            if other.name != self.old.name:
                yield from self.at.using(other)
