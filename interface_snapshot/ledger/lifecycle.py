"""One state machine for every kind of migration: pending, then consumed, then cleaned up."""

from typing import Literal, NamedTuple

from interface_snapshot.ledger.migrations import Grant, Migration, Phase, phase
from interface_snapshot.ledger.mismatches import describe_mismatch
from interface_snapshot.surface.tree import Surface

Step = Literal["propose", "wait", "consume", "self-approve", "keep", "stale", "clean", "withdraw", "revert", "void"]
RecordState = Literal["absent", "pending", "consumed"]
# Stable has two phases more: there may be no release, and a release may lack the migration's command.
StablePhase = Literal["before", "after", "partial", "no release", "no command"]

CONSUME = "run `interface-snapshot ledger consume` to mark it consumed"
CLEAN_UP = "run `interface-snapshot ledger cleanup` to delete it"
TWO_STEPS = (
    "a record never approves the change that adds it. Merge it as pending, without the change: "
    '`interface-snapshot ledger propose --branch NAME --reason "..."` makes that branch. '
    "Then merge the base branch into this one, and run `interface-snapshot ledger consume`"
)
NO_WAY_BACK = "a consumed record cannot become pending again. Restore it from the merge-base"
EDITED = "only `state` may change. Restore the record from the merge-base, or withdraw it and propose another"
_CLEAN_UP_FIRST = (
    "the stable release has this change, so the receipt is stale, and must go before what it names changes again. "
    "Run `interface-snapshot ledger cleanup` and merge that by itself; then make this change"
)
_WAIT_FOR_RELEASE = (
    "What was migrated must stay as recorded until a stable release has it. "
    "Make this change after the next release, or undo the whole migration"
)


class Transition(NamedTuple):
    step: Step
    base_record: RecordState
    base: Phase
    stable: tuple[StablePhase, ...]
    candidate_record: RecordState
    candidate: tuple[Phase, ...]


_ANY: tuple[Phase, ...] = ("before", "after", "partial")
_NOT_RELEASED: tuple[StablePhase, ...] = ("before", "partial", "no release", "no command")
_ANY_STABLE: tuple[StablePhase, ...] = ("after", *_NOT_RELEASED)

# Anything else is refused.
_TRANSITIONS = (
    Transition("propose", "absent", "before", _ANY_STABLE, "pending", ("before",)),
    Transition("wait", "pending", "before", _ANY_STABLE, "pending", ("before",)),
    Transition("consume", "pending", "before", _ANY_STABLE, "consumed", ("after",)),
    Transition("self-approve", "absent", "before", _ANY_STABLE, "consumed", ("after",)),
    Transition("keep", "consumed", "after", _NOT_RELEASED, "consumed", ("after",)),
    Transition("stale", "consumed", "after", ("after",), "consumed", _ANY),
    Transition("clean", "consumed", "after", ("after", "no release"), "absent", ("after",)),
    Transition("withdraw", "pending", "before", _ANY_STABLE, "absent", ("before",)),
    Transition("revert", "consumed", "after", ("before", "no release", "no command"), "absent", ("before",)),
    Transition("void", "pending", "after", _ANY_STABLE, "absent", _ANY),
    Transition("void", "pending", "partial", _ANY_STABLE, "absent", _ANY),
    Transition("void", "consumed", "before", _ANY_STABLE, "absent", _ANY),
    Transition("void", "consumed", "partial", _ANY_STABLE, "absent", _ANY),
)
# With `same_change` or `keep_stale`, the change that deletes a stale receipt may alter what the receipt named.
_LATE_CLEANUP = Transition("clean", "consumed", "after", ("after",), "absent", _ANY)
# With `keep_stale`, a receipt may outlive the flag or command that it names.
_LEFT_BEHIND = (
    Transition("stale", "consumed", "before", _ANY_STABLE, "consumed", _ANY),
    Transition("stale", "consumed", "partial", _ANY_STABLE, "consumed", _ANY),
)


class Terms(NamedTuple):
    """What the base's policy allows beyond the strict lifecycle."""

    same_change: bool = False
    keep_stale: bool = False

    def transitions(self) -> list[Transition]:
        allowed = list(_TRANSITIONS)
        if self.same_change or self.keep_stale:
            allowed.append(_LATE_CLEANUP)
        if self.keep_stale:
            allowed += _LEFT_BEHIND
        return allowed


class Surfaces(NamedTuple):
    base: Surface | None
    stable: Surface | None
    candidate: Surface | None


class RecordStatus:
    """Where one migration stands in this change."""

    def __init__(
        self, approved: Migration | None, proposed: Migration | None, surfaces: Surfaces, terms: Terms
    ) -> None:
        migration = proposed or approved
        assert migration is not None
        self.migration = migration
        self.surfaces = surfaces
        self.terms = terms
        self.base_record: RecordState = approved.state if approved else "absent"
        self.candidate_record: RecordState = proposed.state if proposed else "absent"
        self.edited = bool(approved and proposed and approved.with_state(proposed.state) != proposed)
        self.base = phase(migration, surfaces.base)
        self.candidate = phase(migration, surfaces.candidate)
        self.stable = _stable_phase(migration, surfaces.stable)
        self.step = self._step()

    @property
    def void(self) -> bool:
        """Whether the base's surface contradicts its own record, for instance after two concurrent merges."""
        if self.base_record == "pending":
            return self.base != "before"
        return self.base_record == "consumed" and self.base != "after"

    def grant(self) -> Grant:
        phases = {"base": self.base}
        if self.surfaces.stable:
            phases["stable"] = phase(self.migration, self.surfaces.stable)
        return Grant(
            self.migration,
            phases,
            merged=self.base == "after",
            undone=self.candidate == "before",
            self_approved=self.base_record == "absent",
        )

    def violation(self) -> str:
        """Why the lifecycle refuses this step, with the way out; "" if it does not."""
        if self.edited:
            return EDITED
        if self.step is None:
            return self._why_no_step()
        if self.step == "self-approve" and not self.terms.same_change:
            return TWO_STEPS
        if self.step == "stale":
            return self._stale_receipt()
        base, candidate = self.surfaces.base, self.surfaces.candidate
        if self.candidate_record == "absent" or not base or not candidate:
            return ""
        return "; ".join(self.migration.objections(base, candidate, merged=self.base_record == "consumed"))

    def _step(self) -> Step | None:
        records = (self.base_record, self.base, self.candidate_record)
        for row in self.terms.transitions():
            same_records = (row.base_record, row.base, row.candidate_record) == records
            if same_records and self.stable in row.stable and self.candidate in row.candidate:
                return row.step
        return None

    def _stale_receipt(self) -> str:
        if self.terms.keep_stale:
            return ""
        if self.candidate == "after" or self.terms.same_change:
            return f"the stable release has this change, so the receipt is stale: {CLEAN_UP}"
        return _CLEAN_UP_FIRST

    def _why_no_step(self) -> str:
        if self.void:
            side: Literal["before", "after"] = "before" if self.base_record == "pending" else "after"
            mismatch = describe_mismatch(self.migration, side, self.surfaces.base, "merge-base")
            return f"{mismatch} So the record is void: {CLEAN_UP}"
        if self.base_record == "absent" and self.base != "before":
            mismatch = describe_mismatch(self.migration, "before", self.surfaces.base, "merge-base")
            return f"{mismatch} Delete the record, and run `interface-snapshot ledger propose`"
        if self.base_record == "consumed":
            return self._why_receipt_is_refused()
        if self.candidate == "after":
            if self.base_record == "absent":
                return f"this change carries it out: {CONSUME}" if self.terms.same_change else TWO_STEPS
            if self.candidate_record == "absent":
                return f"this change carries it out: restore the record and {CONSUME}"
            return f"this change carries it out: {CONSUME}"
        if self.candidate_record == "consumed":
            mismatch = describe_mismatch(self.migration, "after", self.surfaces.candidate, "candidate")
            return f"{mismatch} Make the change exactly as recorded"
        mismatch = describe_mismatch(self.migration, "before", self.surfaces.candidate, "candidate")
        return f"{mismatch} Leave it as recorded, finish the change, or first merge one that only deletes the record"

    def _why_receipt_is_refused(self) -> str:
        if self.candidate_record == "pending":
            return NO_WAY_BACK
        if self.stable == "after":
            return _CLEAN_UP_FIRST
        if self.candidate == "after":
            return "the receipt must stay until a stable release has this change. Restore it from the merge-base"
        if self.is_reverted:
            return f"this change undoes it: {CLEAN_UP}"
        mismatch = describe_mismatch(self.migration, "after", self.surfaces.candidate, "candidate")
        return f"{mismatch} {_WAIT_FOR_RELEASE}"

    @property
    def is_reverted(self) -> bool:
        """Whether this change undoes a migration that no release has."""
        undone = self.base_record == "consumed" and self.candidate == "before"
        return undone and self.stable in ("before", "no release", "no command")


def record_statuses(
    approved: tuple[Migration, ...], proposed: tuple[Migration, ...], surfaces: Surfaces, terms: Terms
) -> list[RecordStatus]:
    in_base = {migration.key: migration for migration in approved}
    in_candidate = {migration.key: migration for migration in proposed}
    return [RecordStatus(in_base.get(key), in_candidate.get(key), surfaces, terms) for key in in_base | in_candidate]


def _stable_phase(migration: Migration, stable: Surface | None) -> StablePhase:
    if stable is None:
        return "no release"
    if not any(path in stable.commands for path in migration.paths):
        return "no command"
    return phase(migration, stable)
