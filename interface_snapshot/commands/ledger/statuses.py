"""Where each record of the working tree stands, and what its next step is."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.ledger.entries import Record, ReviewedChange
from interface_snapshot.ledger.lifecycle import RecordStatus
from interface_snapshot.ledger.reviewed import Breaks, ReviewStatus
from interface_snapshot.report.records import in_words
from interface_snapshot.report.rulebook import surface_of

Status = Literal["proposed", "approved", "ready", "receipt", "stale", "void", "reverted", "invalid"]

SPENT: tuple[Status, ...] = ("stale", "void", "reverted")
_NEXT_STEPS: dict[Status, str] = {
    "proposed": "merge this record first, without the change; once it is merged, rebase on the base branch",
    "approved": "make the change, then run `interface-snapshot ledger consume`",
    "ready": "the change is in the working tree; run `interface-snapshot ledger consume`",
    "receipt": "keep it until a stable release has the change",
    "stale": "nothing needs it any more; run `interface-snapshot ledger cleanup`",
    "void": "the merge-base no longer matches it; run `interface-snapshot ledger cleanup`",
    "reverted": "the change is undone; run `interface-snapshot ledger cleanup`",
}


class Entry(NamedTuple):
    record: Record
    status: Status
    problem: str = ""
    spent_in_base: bool = False  # It can be deleted even by a change that leaves the program alone.

    def lines(self) -> list[str]:
        return [f"{self.status:<9}{in_words(self.record)}", f"{'':<9}next: {self.problem or _NEXT_STEPS[self.status]}"]


def entries(authorizer: Authorizer) -> Iterator[Entry]:
    for status in authorizer.statuses:
        if status.candidate_record != "absent":
            yield _of_migration(status)
    if not authorizer.proposed.reviewed:
        return
    grants = authorizer.prospective_grants()
    for surface in authorizer.reviewed_surfaces:
        breaks = authorizer.breaks(surface, authorizer.partition(surface, grants).remaining, grants)
        for change, review in authorizer.reviews(surface, breaks).items():
            yield _of_reviewed(authorizer, change, review, breaks)


def _of_migration(status: RecordStatus) -> Entry:
    record, base, candidate = status.migration, status.surfaces.base, status.surfaces.candidate
    if status.step == "stale":
        return Entry(record, "stale", spent_in_base=True)
    if status.void:
        return Entry(record, "void", spent_in_base=True)
    if status.is_reverted:
        return Entry(record, "reverted")
    is_new = status.base_record == "absent"
    carried_out = (status.candidate_record, status.base, status.candidate) == ("pending", "before", "after")
    if carried_out and base and candidate and not status.edited:
        if is_new and not status.terms.same_change:
            return Entry(record, "proposed")
        problem = "; ".join(record.with_state("consumed").objections(base, candidate, merged=False))
        return Entry(record, "invalid" if problem else "ready", problem)
    if problem := status.violation():
        return Entry(record, "invalid", problem)
    if status.candidate_record == "pending":
        return Entry(record, "proposed" if is_new else "approved")
    if status.base_record == "consumed" and status.stable == "no release":
        return Entry(record, "stale", spent_in_base=True)
    return Entry(record, "receipt")


def _of_reviewed(authorizer: Authorizer, change: ReviewedChange, review: ReviewStatus, breaks: Breaks) -> Entry:
    approved = next((each for each in authorizer.approved.reviewed if each.key == change.key), None)
    if change.state == "consumed":
        # An automatic line may not have run here, as it does in CI, so a missing finding proves nothing.
        may_be_unseen = surface_of(change.kind) == "examples" and not change.flag and not review.stale
        if change == approved and change.match not in breaks.inherited and not may_be_unseen:
            return Entry(change, "stale", spent_in_base=True)
        if review.stale:
            return Entry(change, "stale")
        return Entry(change, "invalid" if review.violation else "receipt", review.violation)
    if not authorizer.terms.same_change and (approved is None or approved.state != "pending"):
        return Entry(change, "proposed")
    is_carried_out = change.match in breaks.base or change.match in breaks.stable
    return Entry(change, "ready" if is_carried_out else "approved")
