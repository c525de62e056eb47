"""The edges between one provider's commands."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.lines.replacements import Replacements

Kind = Literal["parents", "children", "specializes", "specializedBy", "related", "relatedBy", "requires", "requiredBy"]


class Graph:
    def __init__(self, surface: Surface, replacements: Replacements) -> None:
        self._surface = surface
        self._edges: dict[Kind, dict[str, list[str]]] = {}
        commands = surface.snapshot.commands
        self._add("parents", "children", ((each.path, each.parent) for each in commands))
        self._add("specializes", "specializedBy", (each.paths[::-1] for each in replacements.extractions.values()))
        self._add("related", "relatedBy", (each.paths for each in replacements.moves.values()))
        self._add("requires", "requiredBy", ((each.path, owner) for each in commands for owner in self._owners(each)))

    def neighbors(self, path: str, kind: Kind) -> Sequence[str]:
        """Sorted paths."""
        return self._edges[kind].get(path, ())

    def _add(self, forward: Kind, reverse: Kind, edges: Iterable[tuple[str, ...]]) -> None:
        self._edges[forward], self._edges[reverse] = {}, {}
        for start, end in sorted(set(edges)):
            if start in self._surface.commands and end in self._surface.commands:
                self._edges[forward].setdefault(start, []).append(end)
                self._edges[reverse].setdefault(end, []).append(start)

    def _owners(self, command: Command) -> Iterator[str]:
        """For each inherited flag, the nearest ancestor that declares it."""
        unowned = {flag.name for flag in command.inherited_flags}
        while unowned and command.parent:
            command = self._surface.commands[command.parent]
            if declared := unowned.intersection(flag.name for flag in command.local_flags):
                unowned -= declared
                yield command.path
