"""One state machine for every kind of migration: pending, then consumed, then cleaned up."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from interface_snapshot.ledger.migrations import Grant, Migration, Phase, phase
from interface_snapshot.ledger.states import Side
from interface_snapshot.surface.tree import Surface

Step = Literal["propose", "wait", "consume", "self-approve", "keep", "stale", "clean", "withdraw", "revert", "void"]

CONSUME = "run `interface-snapshot ledger consume` to mark it consumed"
CLEAN_UP = "run `interface-snapshot ledger cleanup` to delete it"
TWO_STEPS = (
    "a record never approves the change that adds it. Merge it as pending, without the change; "
    "then make the change and run `interface-snapshot ledger consume`"
)
NO_WAY_BACK = "a consumed record cannot become pending again. Restore it from the merge-base"
EDITED = "only `state` may change. Restore the record from the merge-base, or withdraw it and propose another"

_ANY = ("before", "after", "partial", "unreleased")
# The base's record and surface, stable's surface, the candidate's record and surface. Anything else is refused.
_TABLE: tuple[tuple[str, Phase, tuple[str, ...], str, tuple[str, ...], Step], ...] = (
    ("absent", "before", _ANY, "pending", ("before",), "propose"),
    ("pending", "before", _ANY, "pending", ("before",), "wait"),
    ("pending", "before", _ANY, "consumed", ("after",), "consume"),
    ("absent", "before", _ANY, "consumed", ("after",), "self-approve"),
    ("consumed", "after", ("before", "partial", "unreleased"), "consumed", ("after",), "keep"),
    ("consumed", "after", ("after",), "consumed", _ANY, "stale"),
    ("consumed", "after", ("after", "unreleased"), "absent", ("after",), "clean"),
    ("pending", "before", _ANY, "absent", ("before",), "withdraw"),
    ("consumed", "after", ("before", "unreleased"), "absent", ("before",), "revert"),
    ("pending", "after", _ANY, "absent", _ANY, "void"),
    ("pending", "partial", _ANY, "absent", _ANY, "void"),
    ("consumed", "before", _ANY, "absent", _ANY, "void"),
    ("consumed", "partial", _ANY, "absent", _ANY, "void"),
)


class Terms(NamedTuple):
    """What the base's policy allows beyond the strict lifecycle."""

    same_change: bool = False
    keep_stale: bool = False


class Surfaces(NamedTuple):
    base: Surface | None
    stable: Surface | None
    candidate: Surface | None


class Standing:
    """Where one migration stands in this change."""

    def __init__(self, approved: Migration | None, proposed: Migration | None, surfaces: Surfaces) -> None:
        migration = proposed or approved
        assert migration is not None
        self.migration = migration
        self.was = approved.state if approved else "absent"
        self.now = proposed.state if proposed else "absent"
        self.edited = bool(approved and proposed and replace(approved, state=proposed.state) != proposed)
        self.surfaces = surfaces
        self.base, self.candidate = phase(migration, surfaces.base), phase(migration, surfaces.candidate)
        self.stable = phase(migration, surfaces.stable) if surfaces.stable else None

    @property
    def step(self) -> Step | None:
        for was, base, stable, now, candidate, step in _TABLE:
            records_match = (was, base, now) == (self.was, self.base, self.now)
            if records_match and (self.stable or "unreleased") in stable and self.candidate in candidate:
                return step
        return None

    @property
    def void(self) -> bool:
        """The base's surface contradicts its own record, for instance after two concurrent merges."""
        return self.was != "absent" and self.base != ("before" if self.was == "pending" else "after")

    def grant(self) -> Grant:
        phases: dict[str, Phase] = {"base": self.base} | ({"stable": self.stable} if self.stable else {})
        undone = self.candidate == "before"
        return Grant(self.migration, phases, self.base == "after", undone, self_approved=self.was == "absent")

    def violation(self, terms: Terms) -> str:
        step, (base, _, candidate) = self.step, self.surfaces
        if self.edited:
            return EDITED
        if step is None:
            return self._why_unlisted()
        if step == "self-approve" and not terms.same_change:
            return TWO_STEPS
        if step == "stale":
            return (
                "" if terms.keep_stale else f"the stable release has this change, so the receipt is stale: {CLEAN_UP}"
            )
        if self.now == "absent" or not base or not candidate:
            return ""
        return "; ".join(self.migration.objections(base, candidate, merged=self.was == "consumed"))

    def _why_unlisted(self) -> str:
        if self.void:
            side: Side = "before" if self.was == "pending" else "after"
            return f"{self._differences('merge-base', self.surfaces.base, side)} So the record is void: {CLEAN_UP}"
        if self.was == "absent" and self.base != "before":
            differences = self._differences("merge-base", self.surfaces.base, "before")
            return f"{differences} Delete the record, and run `interface-snapshot ledger propose`"
        if self.was == "consumed" and self.now == "pending":
            return NO_WAY_BACK
        if self.candidate == "after":
            if self.was == "consumed":
                return "the receipt must stay until a stable release has this change. Restore it from the merge-base"
            restore = "restore the record and " * (self.now == "absent")
            return TWO_STEPS if self.was == "absent" else f"this change carries it out: {restore}{CONSUME}"
        side = "after" if "consumed" in (self.was, self.now) else "before"
        fix = "Make the change exactly as recorded" if side == "after" else "Leave it as recorded, or finish the change"
        return f"{self._differences('candidate', self.surfaces.candidate, side)} {fix}"

    def _differences(self, name: str, surface: Surface | None, side: Side) -> str:
        from deepdiff import DeepDiff

        if surface is None or not any(path in surface.commands for path in self.migration.paths):
            return f"the {name} has no command `{self.migration.paths[0]}`; a record names it by its canonical path."
        expected, observed = _fields(self.migration.expected(side)), _fields(self.migration.observed(surface))
        changes = DeepDiff(expected, observed, view="tree", threshold_to_diff_deeper=0)
        details = sorted(
            f"{'.'.join(map(str, change.path(output_format='list')))} is {_show(change.t2)}, not {_show(change.t1)}"
            for group in changes.values()
            for change in group
        )
        return f"the {name} is not at the record's `{side}`: {'; '.join(details)}."


def standings(
    approved: tuple[Migration, ...], proposed: tuple[Migration, ...], surfaces: Surfaces
) -> Iterator[Standing]:
    was, now = ({migration.key: migration for migration in side} for side in (approved, proposed))
    return (Standing(was.get(key), now.get(key), surfaces) for key in was | now)


def _fields(states: dict[str, object]) -> dict[str, object]:
    return {k: msgspec.structs.asdict(v) if isinstance(v, msgspec.Struct) else v for k, v in states.items()}


def _show(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=lambda _: None).decode()
