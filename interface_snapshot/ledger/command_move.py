"""`command_move`: a command is hidden, and a visible one elsewhere takes its place."""

from collections.abc import Iterator
from typing import Self

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger import states
from interface_snapshot.ledger.entries import NO_FLAG, Defect, ParameterMapping, SchemaMapping
from interface_snapshot.ledger.replacement import Replacement, match_parameters, new_commands
from interface_snapshot.ledger.states import HIDDEN_COMMAND, Excuse, Subject, require
from interface_snapshot.ledger.tool_ids import derived_ids
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface


class CommandMove(Replacement, frozen=True):
    @classmethod
    def recognise(cls, finding: Finding, base: Surface, candidate: Surface, reason: str) -> Iterator[Self]:
        legacy = candidate.commands.get(finding.path)
        if finding.kind != "command_became_hidden" or legacy is None:
            return
        product, tool = derived_ids(legacy.path)
        for replacement in _most_alike(legacy, new_commands(base, candidate)):
            names = match_parameters(_carried(legacy), replacement) or {}
            renames = tuple(ParameterMapping(old, new) for old, new in names.items() if old != new)
            yield cls(
                kind="command_move",
                legacy=states.command_change(base, candidate, legacy.path),
                replacement=states.command_change(base, candidate, replacement.path),
                schema=SchemaMapping(product, tool, tool, renames),
                state="pending",
                reason=reason,
            )

    @property
    def subjects(self) -> list[Subject]:
        return [(path, "*") for path in self.paths]

    def __str__(self) -> str:
        return f"move of `{self.legacy.command}` to `{self.replacement.command}`"

    def defects(self) -> Iterator[Defect]:
        yield from super().defects()
        shorter, longer = sorted(self.paths, key=len)
        yield from require(self.legacy.after == HIDDEN_COMMAND, "legacy.after", "it ends hidden and still runnable")
        yield from require(
            not longer.startswith(f"{shorter} "), "replacement.command", "neither command may contain the other"
        )
        yield from require(self.legacy_flag == NO_FLAG, "legacy_flag", "remove it: only a flag_extraction has one")
        yield from require(
            self.schema.source_tool_id == self.schema.replacement_tool_id,
            "schema.replacement_tool_id",
            "a moved tool keeps its id",
        )
        for index, mapping in enumerate(self.schema.parameters):
            renamed = mapping.target not in ("", mapping.source)
            yield from require(renamed, f"schema.parameters[{index}]", "list only parameters that change their name")

    def objections(self, base: Surface, candidate: Surface, *, merged: bool) -> Iterator[str]:
        path = self.legacy.command
        if base.children(path) or candidate.children(path):
            yield f"`{path}` has subcommands; move each leaf command by itself"
        if self.state == "consumed" and not merged:
            yield from self.handover_objections(_carried(candidate.commands[path]), candidate)

    def excuses(self) -> set[Excuse]:
        return {("command_became_hidden", self.legacy.command, "")}


def _carried(legacy: Command) -> list[Flag]:
    return [flag for flag in legacy.flags if not flag.alias_of]


def _most_alike(legacy: Command, commands: list[Command]) -> list[Command]:
    """The new commands that could replace it, narrowed to the closest by flags, help and name."""

    def likeness(command: Command) -> tuple[int, ...]:
        differing = {flag.name for flag in _carried(legacy)} ^ {flag.name for flag in _carried(command)}
        words = set(legacy.name.split("-")) & set(command.path.replace("-", " ").split())
        return (
            -len(differing),
            command.positionals == legacy.positionals,
            command.summary == legacy.summary,
            len(words),
        )

    possible = [command for command in commands if match_parameters(_carried(legacy), command) is not None]
    best = max(map(likeness, possible), default=())
    return [command for command in possible if likeness(command) == best]
