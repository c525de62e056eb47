"""What each `ledger` command would do to one CLI's records."""

from interface_snapshot.commands.ledger.proposing import propose
from interface_snapshot.commands.ledger.statuses import SPENT, entries
from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.ledger.editing import Edit


def plan_cleanup(authorizer: Authorizer) -> Edit:
    return Edit(delete=[entry.record for entry in entries(authorizer) if entry.status in SPENT])


def plan_consume(authorizer: Authorizer) -> Edit:
    ready = [entry.record for entry in entries(authorizer) if entry.status == "ready"]
    return plan_cleanup(authorizer)._replace(consume=ready)


def plan_proposal(authorizer: Authorizer, reason: str) -> Edit:
    """In two steps, the records are merged without the change, so only what the base can spare is deleted."""
    if authorizer.terms.same_change:
        edit = plan_consume(authorizer)
    else:
        edit = Edit(delete=[entry.record for entry in entries(authorizer) if entry.spent_in_base])
    return edit._replace(add=propose(authorizer.without(edit.delete), reason))
