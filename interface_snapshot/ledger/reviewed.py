"""A reviewed change takes the same steps as a migration, but is judged by its finding and not by a surface."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from interface_snapshot.compare.findings import Finding, Identity
from interface_snapshot.ledger.entries import ReviewedChange
from interface_snapshot.ledger.lifecycle import CLEAN_UP, CONSUME, EDITED, NO_WAY_BACK, TWO_STEPS, Terms
from interface_snapshot.ledger.migrations import Migration
from interface_snapshot.ledger.states import Subject


class Found(NamedTuple):
    """The candidate's blocking findings against each reference."""

    base: Collection[Identity]
    stable: Collection[Identity]
    inherited: Callable[[], Collection[Identity]]  # Those of the base against stable.


class Ruling(NamedTuple):
    excuses: tuple[str, ...] = ()  # The references against which it does.
    violation: str = ""
    stale: bool = False
    self_approved: bool = False


def rule_on(approved: ReviewedChange | None, record: ReviewedChange, found: Found, terms: Terms) -> Ruling:
    new_break, old_break = record.key in found.base, record.key in found.stable
    if approved and approved.reason != record.reason:
        return Ruling(violation=EDITED)
    match approved and approved.state, record.state:
        case None, "pending":
            return Ruling(violation=TWO_STEPS if new_break else "")
        case "pending", "pending":
            return Ruling(violation=f"this change carries it out: {CONSUME}" if new_break else "")
        case "consumed", "pending":
            return Ruling(violation=NO_WAY_BACK)
        case "consumed", "consumed" if not old_break:
            violation = "" if terms.keep_stale else f"it excuses nothing, so the receipt is stale: {CLEAN_UP}"
            return Ruling(violation=violation, stale=True)
        case "consumed", "consumed":
            return Ruling(("stable",))
        case _, "consumed" if not (new_break or old_break):
            return Ruling(
                violation="it is marked consumed, but there is no such finding. Leave it pending, or delete it"
            )
        case "pending", "consumed":
            return Ruling(("base", "stable"))
    if not new_break and record.key in found.inherited():
        return Ruling(("stable",))
    return Ruling(("base", "stable"), self_approved=True) if terms.same_change else Ruling(violation=TWO_STEPS)


def claims(migrations: Iterable[Migration]) -> dict[Subject, Migration]:
    return {subject: migration for migration in migrations for subject in migration.subjects}


def claimant(claimed: dict[Subject, Migration], change: ReviewedChange | Finding) -> Migration | None:
    """The migration that names the same flag or command, and so has it to itself."""
    return claimed.get((change.path, change.flag)) or claimed.get((change.path, "*"))
