"""`flag_extraction`: a switch is hidden, and a new command always behaves as if it were given."""

from collections.abc import Iterator
from typing import Self

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger import states
from interface_snapshot.ledger.entries import NO_CONSTANT, Constant, Defect, ParameterMapping, SchemaMapping
from interface_snapshot.ledger.replacement import Replacement, match_parameters, new_commands
from interface_snapshot.ledger.states import VISIBLE_COMMAND, Excuse, Side, Subject, require
from interface_snapshot.ledger.tool_ids import derived_ids
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface


class FlagExtraction(Replacement, frozen=True):
    @classmethod
    def recognise(cls, finding: Finding, base: Surface, candidate: Surface, reason: str) -> Iterator[Self]:
        source = base.commands.get(finding.path)
        flag = source and source.flag(finding.flag)
        if finding.kind != "flag_became_hidden" or not source or not flag:
            return
        product, tool = derived_ids(source.path)
        commands = [command for command in new_commands(base, candidate) if command.bool_const_params]
        for replacement in [c for c in commands if c.bool_const_params == {flag.slot: True}] or commands:
            names = match_parameters(_carried(source, flag.name), replacement)
            if names is None:
                continue
            constant = Constant(next(iter(replacement.bool_const_params or ())), value=True)
            mappings = [
                ParameterMapping(old, new) for old, new in names.items() if source.flag(old) in source.local_flags
            ]
            mappings.append(ParameterMapping(flag.name, replacement_constant=constant))
            yield cls(
                kind="flag_extraction",
                legacy=states.command_change(base, candidate, source.path),
                replacement=states.command_change(base, candidate, replacement.path),
                legacy_flag=states.flag_change(base, candidate, source.path, flag.name),
                schema=SchemaMapping(product, tool, derived_ids(replacement.path)[1], tuple(mappings)),
                state="pending",
                reason=reason,
            )

    @property
    def constant(self) -> Constant:
        return next(m.replacement_constant for m in self.schema.parameters if m.source == self.legacy_flag.name)

    @property
    def subjects(self) -> list[Subject]:
        return [
            (self.legacy.command, self.legacy_flag.name),
            (self.legacy.command, ""),
            (self.replacement.command, "*"),
        ]

    def __str__(self) -> str:
        return f"extraction of `{self.legacy.command}` --{self.legacy_flag.name} into `{self.replacement.command}`"

    def defects(self) -> Iterator[Defect]:
        yield from super().defects()
        old = self.legacy_flag.before
        yield from require(self.legacy.after == VISIBLE_COMMAND, "legacy.after", "it stays visible and runnable")
        yield from states.flag_change_defects(self.legacy_flag, "legacy_flag")
        yield from require(
            (old.type, old.no_opt) == ("bool", "true") and not (old.required or old.hidden or old.alias_of),
            "legacy_flag.before",
            'it starts as a visible, optional bool with no_opt "true"',
        )
        yield from require(self.legacy_flag.after == replace(old, hidden=True), "legacy_flag.after", "only hide it")
        yield from require(
            self.schema.source_tool_id != self.schema.replacement_tool_id,
            "schema.replacement_tool_id",
            "the new tool needs an id of its own",
        )
        constants = [m for m in self.schema.parameters if m.replacement_constant is not NO_CONSTANT]
        yield from require(
            [(m.source, m.replacement_constant.value) for m in constants] == [(self.legacy_flag.name, True)],
            "schema.parameters",
            "map the extracted flag, and only it, to a replacement_constant whose value is true",
        )

    def expected(self, side: Side) -> dict[str, object]:
        constants = {self.constant.property: True} if side == "after" else None
        flag = getattr(self.legacy_flag, side)
        return super().expected(side) | {f"--{self.legacy_flag.name}": flag, "constants": constants}

    def observed(self, surface: Surface) -> dict[str, object]:
        replacement = surface.commands.get(self.replacement.command)
        constants = replacement.bool_const_params if replacement else None
        flag = states.flag_state(surface, self.legacy.command, self.legacy_flag.name)
        return super().observed(surface) | {f"--{self.legacy_flag.name}": flag, "constants": constants}

    def objections(self, base: Surface, candidate: Surface, *, merged: bool) -> Iterator[str]:
        source = base.commands[self.legacy.command]
        flag = source.flag(self.legacy_flag.name)
        if flag and flag.default == "true":
            yield f"--{flag.name} is on by default, so it has no mode of its own to extract; use a reviewed change"
        if self.state == "consumed" and not merged:
            carried = _carried(source, self.legacy_flag.name)
            for unmapped in (f for f in carried if f in source.local_flags and f.name not in self.schema.names):
                yield f"the mapping misses --{unmapped.name}; withdraw the record and propose it again"
            yield from self.handover_objections(carried, candidate)

    def excuses(self) -> set[Excuse]:
        return {("flag_became_hidden", self.legacy.command, self.legacy_flag.name)}


def _carried(source: Command, extracted: str) -> list[Flag]:
    return [flag for flag in source.flags if flag.name != extracted and not flag.hidden]
