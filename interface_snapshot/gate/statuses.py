"""Where each record of the working tree stands, and what its next step is."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from interface_snapshot.gate.judging import Judgement
from interface_snapshot.ledger.lifecycle import Standing, Terms
from interface_snapshot.ledger.reading import Record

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

    def lines(self) -> list[str]:
        return [f"{self.status:<9}{self.record}", f"{'':<9}next: {self.problem or _NEXT_STEPS[self.status]}"]


def entries(judgement: Judgement) -> Iterator[Entry]:
    for standing in judgement.standings:
        if standing.now != "absent":
            yield _of_migration(standing, judgement.terms)
    if judgement.proposed.reviewed:
        yield from _of_reviewed(judgement)


def _of_migration(standing: Standing, terms: Terms) -> Entry:
    record, (base, _, candidate) = standing.migration, standing.surfaces
    if standing.void or standing.step == "stale":
        return Entry(record, "void" if standing.void else "stale")
    if standing.was == "consumed" and standing.candidate == "before" and standing.stable in ("before", None):
        return Entry(record, "reverted")
    carried_out = (standing.now, standing.base, standing.candidate) == ("pending", "before", "after")
    if carried_out and base and candidate and not standing.edited:
        if standing.was == "absent" and not terms.same_change:
            return Entry(record, "proposed")
        problem = "; ".join(replace(record, state="consumed").objections(base, candidate, merged=False))
        return Entry(record, "invalid" if problem else "ready", problem)
    if problem := standing.violation(terms):
        return Entry(record, "invalid", problem)
    if standing.now == "pending":
        return Entry(record, "proposed" if standing.was == "absent" else "approved")
    return Entry(record, "stale" if standing.was == "consumed" and standing.stable is None else "receipt")


def _of_reviewed(judgement: Judgement) -> Iterator[Entry]:
    grants, approved = judgement.prospective_grants(), {change.key for change in judgement.approved.reviewed}
    for surface in ("interface", "schema"):
        found = judgement.found(surface, judgement.unexcused(surface, grants)[0], grants)
        for change, ruling in judgement.rulings(surface, found).items():
            if ruling.stale:
                yield Entry(change, "stale")
            elif change.state == "consumed":
                yield Entry(change, "invalid" if ruling.violation else "receipt", ruling.violation)
            elif change.key in approved or judgement.terms.same_change:
                yield Entry(change, "ready" if change.key in {*found.base, *found.stable} else "approved")
            else:
                yield Entry(change, "proposed")
