"""A reviewed change takes the same steps as a migration, but is judged by its finding and not by a surface."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from interface_snapshot.compare.findings import Finding, Identity
from interface_snapshot.ledger.entries import ReviewedChange
from interface_snapshot.ledger.lifecycle import CLEAN_UP, CONSUME, EDITED, NO_WAY_BACK, TWO_STEPS, Terms
from interface_snapshot.ledger.migrations import Migration
from interface_snapshot.ledger.states import Subject


class Breaks(NamedTuple):
    """The blocking findings on one surface, by their `record_key`."""

    base: Mapping[Identity, Finding]
    stable: Mapping[Identity, Finding]
    inherited: Collection[Identity]  # Those of the base against stable.


class ReviewStatus(NamedTuple):
    """Where one reviewed change stands in this change."""

    excuses: tuple[str, ...] = ()  # The references against which it does.
    violation: str = ""
    stale: bool = False
    self_approved: bool = False


def review_status(
    approved: ReviewedChange | None, record: ReviewedChange, breaks: Breaks, terms: Terms, *, may_be_moot: bool
) -> ReviewStatus:
    """`approved` is the merge-base's copy of the candidate's record.

    `may_be_moot` says that its change seems made and unreleased, whether or not today's rules block it.
    """
    if approved and approved != record and _has_lingered(approved, breaks, terms):
        approved = None  # The same break is made a second time, and needs an approval of its own.
    if approved and approved.reason != record.reason:
        return ReviewStatus(violation=EDITED)
    was_consumed = approved is not None and approved.state == "consumed"
    if record.state == "pending":
        if was_consumed:
            return ReviewStatus(violation=NO_WAY_BACK)
        if record.match not in breaks.base:
            return ReviewStatus()
        if approved or terms.same_change:
            return ReviewStatus(violation=f"this change carries it out: {CONSUME}")
        return ReviewStatus(violation=TWO_STEPS)
    has_finding = record.match in breaks.base or record.match in breaks.stable
    if may_be_moot and not has_finding and (approved or terms.same_change):
        return ReviewStatus()  # It was written under other rules. It excuses nothing, but it is no mistake.
    if was_consumed:
        return _receipt_status(record, breaks, terms)
    if not has_finding:
        return ReviewStatus(
            violation="it is marked consumed, but there is no such finding. Leave it pending, or delete it"
        )
    if approved:
        return ReviewStatus(("base", "stable"))
    if record.match not in breaks.base and record.match in breaks.inherited:
        return ReviewStatus(("stable",))
    if terms.same_change:
        return ReviewStatus(("base", "stable"), self_approved=True)
    return ReviewStatus(violation=TWO_STEPS)


def _has_lingered(approved: ReviewedChange, breaks: Breaks, terms: Terms) -> bool:
    """Whether it is a receipt that the policy lets stay, although it was already stale in the base."""
    return terms.keep_stale and approved.state == "consumed" and approved.match not in breaks.inherited


def _receipt_status(record: ReviewedChange, breaks: Breaks, terms: Terms) -> ReviewStatus:
    if record.match in breaks.stable:
        return ReviewStatus(("stable",))
    if terms.keep_stale:
        return ReviewStatus(stale=True)
    return ReviewStatus(violation=f"it excuses nothing, so the receipt is stale: {CLEAN_UP}", stale=True)


def claims(migrations: Iterable[Migration]) -> dict[Subject, Migration]:
    """Each flag and command that a migration names, with that migration."""
    return {subject: migration for migration in migrations for subject in migration.subjects}


def claimant(claimed: dict[Subject, Migration], change: ReviewedChange | Finding) -> Migration | None:
    """The migration that names the same flag or command, and so has it to itself."""
    return claimed.get((change.path, change.flag)) or claimed.get((change.path, "*"))
