"""What each `ledger` command would do to one CLI's records."""

from interface_snapshot.commands.ledger.proposing import propose
from interface_snapshot.commands.ledger.statuses import SPENT, entries
from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.ledger.editing import Edit
from interface_snapshot.ledger.entries import Record


def plan_cleanup(authorizer: Authorizer) -> Edit:
    return Edit(delete=[entry.record for entry in entries(authorizer) if entry.status in SPENT])


def plan_consume(authorizer: Authorizer) -> Edit:
    ready = [entry.record for entry in entries(authorizer) if entry.status == "ready"]
    return plan_cleanup(authorizer)._replace(consume=ready)


def plan_proposal(authorizer: Authorizer, reason: str) -> Edit:
    """In two steps, the records are merged without the change, so the ledger must keep what the base needs."""
    if authorizer.terms.same_change:
        edit = plan_consume(authorizer)
    else:
        edit = Edit(delete=[entry.record for entry in entries(authorizer) if entry.spent_in_base])
    proposed = propose(authorizer.without(edit.delete), reason)
    if any(record.state == "pending" for record in proposed):
        proposed += _receipts_deleted_too_early(authorizer)
    return edit._replace(add=proposed)


def _receipts_deleted_too_early(authorizer: Authorizer) -> list[Record]:
    """Those that only the change makes needless, such as one for a flag of a command that it removes."""
    kept = {record.key for record in authorizer.proposed.records}
    deleted = [each for each in authorizer.approved.records if each.state == "consumed" and each.key not in kept]
    if not deleted:
        return []
    needed = [entry.record for entry in entries(authorizer.with_ledger_unchanged()) if not entry.spent_in_base]
    return [record for record in deleted if record in needed]
