"""`requiredness_change`: an optional flag becomes required."""

from collections.abc import Iterator
from typing import Self

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger import states
from interface_snapshot.ledger.entries import NO_FLAG, Defect, FlagEntry
from interface_snapshot.ledger.states import Excuse, Side, Subject, require
from interface_snapshot.surface.tree import Surface


class RequirednessChange(FlagEntry, frozen=True):
    @classmethod
    def recognise(cls, finding: Finding, base: Surface, candidate: Surface, reason: str) -> Iterator[Self]:
        if finding.kind == "flag_became_required":
            flag = states.flag_change(base, candidate, finding.path, finding.flag)
            yield cls(kind="requiredness_change", command=finding.path, flag=flag, state="pending", reason=reason)

    @property
    def key(self) -> tuple[str, ...]:
        return (self.kind, self.command, self.flag.name)

    @property
    def subjects(self) -> list[Subject]:
        return [(self.command, self.flag.name)]

    def __str__(self) -> str:
        return f"change that makes `{self.command}` --{self.flag.name} required"

    def defects(self) -> Iterator[Defect]:
        old = self.flag.before
        yield from require(self.legacy == NO_FLAG, "legacy", "remove it: only a flag_rename has one")
        yield from require(self.canonical == NO_FLAG, "canonical", "remove it: only a flag_rename has one")
        yield from states.path_defects(self.command, "command")
        yield from states.flag_change_defects(self.flag, "flag")
        yield from require(
            old.present and not (old.required or old.hidden or old.alias_of),
            "flag.before",
            "the flag starts visible, optional and with no alias_of",
        )
        yield from require(
            self.flag.after == replace(old, required=True), "flag.after", "the flag becomes required, and nothing else"
        )

    def expected(self, side: Side) -> dict[str, object]:
        return {f"--{self.flag.name}": getattr(self.flag, side)}

    def observed(self, surface: Surface) -> dict[str, object]:
        return {f"--{self.flag.name}": states.flag_state(surface, self.command, self.flag.name)}

    def objections(self, base: Surface, candidate: Surface, *, merged: bool) -> Iterator[str]:
        return iter(())

    def excuses(self) -> set[Excuse]:
        return {("flag_became_required", self.command, self.flag.name)}

    def undo_excuses(self, base: Surface, candidate: Surface) -> set[Excuse]:
        return set()  # Making a flag optional again breaks nothing.
