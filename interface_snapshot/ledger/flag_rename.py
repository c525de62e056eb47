"""`flag_rename`: the legacy flag turns into a hidden alias of the canonical one."""

from collections.abc import Iterator
from typing import Self

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger import states
from interface_snapshot.ledger.entries import NO_FLAG, Defect, FlagEntry
from interface_snapshot.ledger.states import Excuse, Side, Subject, require
from interface_snapshot.surface.binding.values import same_default
from interface_snapshot.surface.bound_values import differ
from interface_snapshot.surface.model import Flag
from interface_snapshot.surface.tree import Surface


class FlagRename(FlagEntry, frozen=True):
    @classmethod
    def recognise(cls, finding: Finding, base: Surface, candidate: Surface, reason: str) -> Iterator[Self]:
        if finding.kind == "flag_became_hidden":
            legacy = states.flag_change(base, candidate, finding.path, finding.flag)
            canonical = states.flag_change(base, candidate, finding.path, legacy.after.alias_of)
            yield cls(
                kind="flag_rename",
                command=finding.path,
                legacy=legacy,
                canonical=canonical,
                state="pending",
                reason=reason,
            )

    @property
    def key(self) -> tuple[str, ...]:
        return (self.kind, self.command, self.legacy.name, self.canonical.name)

    @property
    def subjects(self) -> list[Subject]:
        return [(self.command, self.legacy.name), (self.command, self.canonical.name)]

    def __str__(self) -> str:
        return f"rename of `{self.command}` --{self.legacy.name} to --{self.canonical.name}"

    def defects(self) -> Iterator[Defect]:
        legacy, canonical = self.legacy, self.canonical
        old, existing, new = legacy.before, canonical.before, canonical.after
        yield from require(self.flag == NO_FLAG, "flag", "remove it, or set `kind` to requiredness_change")
        yield from states.path_defects(self.command, "command")
        yield from states.flag_change_defects(legacy, "legacy")
        yield from states.flag_change_defects(canonical, "canonical")
        yield from require(legacy.name != canonical.name, "canonical.name", "the two names must differ")
        yield from require(
            old.present and not old.hidden and not old.alias_of,
            "legacy.before",
            "the legacy flag starts visible and with no alias_of",
        )
        yield from require(
            legacy.after == replace(old, hidden=True, required=False, alias_of=canonical.name),
            "legacy.after",
            f"the legacy flag ends hidden, optional and with alias_of {canonical.name!r}, and is otherwise unchanged",
        )
        yield from require(
            new.present and not new.hidden and not new.alias_of,
            "canonical.after",
            "the canonical flag ends visible and with no alias_of",
        )
        yield from require(
            (new.type, new.required, new.no_opt) == (old.type, old.required, old.no_opt),
            "canonical.after",
            "the canonical flag takes the legacy flag's type, requiredness and no_opt",
        )
        revealed = replace(existing, hidden=False, required=new.required) if existing.hidden else existing
        yield from require(
            not existing.present or revealed == new,
            "canonical.before",
            "an existing canonical flag may only go from hidden to visible",
        )

    def expected(self, side: Side) -> dict[str, object]:
        return {f"--{change.name}": getattr(change, side) for change in (self.legacy, self.canonical)}

    def observed(self, surface: Surface) -> dict[str, object]:
        names = (self.legacy.name, self.canonical.name)
        return {f"--{name}": states.flag_state(surface, self.command, name) for name in names}

    def objections(self, base: Surface, candidate: Surface, *, merged: bool) -> Iterator[str]:
        if self.state != "consumed":
            return
        original = base.commands[self.command].flag(self.legacy.name)
        for name in (self.legacy.name, self.canonical.name):
            flag = candidate.commands[self.command].flag(name)
            if original and flag and not _same_when_omitted(original, flag):
                yield f"give --{name} the default that --{original.name} had ({original.default or 'none'})"

    def excuses(self) -> set[Excuse]:
        gained = "flag_became_required" if self.canonical.before.present else "required_flag_added"
        return {
            ("flag_became_hidden", self.command, self.legacy.name),
            ("flag_became_alias", self.command, self.legacy.name),
            (gained, self.command, self.canonical.name),
        }

    def undo_excuses(self, base: Surface, candidate: Surface) -> set[Excuse]:
        lost = "flag_became_hidden" if self.canonical.before.present else "flag_removed"
        return {
            ("flag_alias_target_changed", self.command, self.legacy.name),
            ("flag_became_required", self.command, self.legacy.name),
            (lost, self.command, self.canonical.name),
        }


def _same_when_omitted(old: Flag, new: Flag) -> bool:
    """Two computed defaults are declared alike, so what the real parser bound decides too."""
    if old.binds and new.binds and not old.required and differ(old.binds.omitted, new.binds.omitted):
        return False
    return same_default(old, new)
