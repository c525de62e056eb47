"""Apply the ledgers to a case: findings, then authorizations, then comparisons."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Identity
from interface_snapshot.errors import LifecycleError
from interface_snapshot.gate.case import Case, Findings
from interface_snapshot.ledger import reviewed
from interface_snapshot.ledger.entries import ReviewedChange
from interface_snapshot.ledger.lifecycle import CLEAN_UP, Standing, Surfaces, Terms, standings
from interface_snapshot.ledger.migrations import Grant
from interface_snapshot.ledger.reading import Ledger, Record, file_of
from interface_snapshot.ledger.states import Excuse
from interface_snapshot.report.model import Comparison, SurfaceName
from interface_snapshot.report.rulebook import SCHEMA_RULES

_LISTED_VIOLATIONS = 10
_SCHEMA_KINDS = {rule.kind for rule in SCHEMA_RULES}


def surface_of(change: ReviewedChange) -> SurfaceName:
    return "schema" if change.kind in _SCHEMA_KINDS else "interface"


class Judgement:
    def __init__(self, case: Case, approved: Ledger, proposed: Ledger, terms: Terms) -> None:
        self.case = case
        self.approved = approved
        self.proposed = proposed
        self.terms = terms
        self.notes: list[str] = []
        self.surfaces = Surfaces(case.surfaces.get("base"), case.surfaces.get("stable"), case.candidate.surface)
        self.standings: list[Standing] = list(standings(approved.migrations, proposed.migrations, self.surfaces))
        self._claims = reviewed.claims(proposed.migrations)
        self._merged = set(approved.migrations)
        granting = ("consume", "self-approve", "keep", "revert")
        self.grants = [standing.grant() for standing in self.standings if standing.step in granting]

    def comparisons(self, surfaces: Sequence[SurfaceName]) -> list[Comparison]:
        """Raises LifecycleError if any record takes a step that the lifecycle does not have."""
        _refuse([(standing.migration, standing.violation(self.terms)) for standing in self.standings])
        self._note_stale([standing.migration for standing in self.standings if standing.step == "stale"])
        return [comparison for surface in surfaces for comparison in self._compare(surface)]

    def unexcused(self, surface: SurfaceName, grants: Sequence[Grant]) -> tuple[Findings, Findings]:
        """The findings that no migration excuses, and those that one does."""
        remaining: Findings = {}
        excused: Findings = {}
        for reference, findings in self.case.findings(surface, grants).items():
            excuses = dict(self._excuses(reference, grants)) if surface == "interface" else {}
            remaining[reference], excused[reference] = [], []
            for finding in findings:
                if grant := excuses.get((finding.kind, finding.path, finding.flag)):
                    reason = "Reverted: " * grant.undone + grant.migration.reason
                    excused[reference].append(_authorized(finding, reason, grant.self_approved))
                else:
                    remaining[reference].append(finding)
        return remaining, excused

    def found(self, surface: SurfaceName, findings: Findings, grants: Sequence[Grant]) -> reviewed.Found:
        @cache
        def inherited() -> set[Identity]:
            return {finding.identity for finding in self.case.inherited(surface, grants)}

        base, stable = ({f.identity for f in findings.get(r, ()) if self.case.blocks(f)} for r in ("base", "stable"))
        return reviewed.Found(base, stable, inherited)

    def rulings(self, surface: SurfaceName, found: reviewed.Found) -> dict[ReviewedChange, reviewed.Ruling]:
        approved = {change.key: change for change in self.approved.reviewed}
        rulings = {}
        for change in (change for change in self.proposed.reviewed if surface_of(change) == surface):
            ruling = reviewed.rule_on(approved.get(change.key), change, found, self.terms)
            conflict = self.conflict(change, is_history=ruling.stale or ruling.excuses == ("stable",))
            rulings[change] = reviewed.Ruling(violation=conflict, stale=ruling.stale) if conflict else ruling
        return rulings

    def conflict(self, change: ReviewedChange, *, is_history: bool) -> str:
        """A migration has its flags and commands to itself, except for what the base has already done to them.

        Without that exception, a break that was merged past the gate beside a consumed record would be a dead end.
        """
        migration = reviewed.claimant(self._claims, change)
        if migration is None or (is_history and migration.state == "consumed" and migration in self._merged):
            return ""
        return f"the {migration} names the same flag or command. Withdraw that record, or release and clean it up first"

    def prospective_grants(self) -> list[Grant]:
        """The grants that this change would have once its records are consumed, or deleted if it reverts them."""
        steps = (("before", "after"), ("after", "after"), ("after", "before"))
        live = (standing for standing in self.standings if not standing.void and standing.step != "stale")
        return [standing.grant() for standing in live if (standing.base, standing.candidate) in steps]

    def _compare(self, surface: SurfaceName) -> Iterator[Comparison]:
        remaining, authorized = self.unexcused(surface, self.grants)
        rulings = self.rulings(surface, self.found(surface, remaining, self.grants))
        _refuse([(change, ruling.violation) for change, ruling in rulings.items()])
        self._note_stale([change for change, ruling in rulings.items() if ruling.stale])
        for reference, findings in remaining.items():
            changes = {change.key: change for change, ruling in rulings.items() if reference in ruling.excuses}
            authorized[reference] += [
                _authorized(finding, change.reason, rulings[change].self_approved)
                for finding in findings
                if (change := changes.get(finding.identity))
            ]
            left = [finding for finding in findings if finding.identity not in changes]
            yield self.case.comparison(surface, reference, left, authorized[reference])

    def _excuses(self, reference: str, grants: Sequence[Grant]) -> Iterator[tuple[Excuse, Grant]]:
        base, _, candidate = self.surfaces
        for grant in grants:
            if not grant.undone and grant.phases.get(reference) == "before":
                yield from ((excuse, grant) for excuse in grant.migration.excuses())
            elif grant.undone and reference == "base" and base and candidate:
                yield from ((excuse, grant) for excuse in grant.migration.undo_excuses(base, candidate))

    def _note_stale(self, records: Sequence[Record]) -> None:
        self.notes += [f"The receipt for the {record} is stale and grants nothing: {CLEAN_UP}." for record in records]


def _authorized(finding: Finding, reason: str, self_approved: bool) -> Finding:
    return replace(finding, reason=reason, self_approved=self_approved)


def _refuse(verdicts: Sequence[tuple[Record, str]]) -> None:
    lines = [f"{file_of(record)}: {record}: {violation}." for record, violation in verdicts if violation]
    if lines:
        more = [f"And {len(lines) - _LISTED_VIOLATIONS} more."] * (len(lines) > _LISTED_VIOLATIONS)
        raise LifecycleError("\n".join([*lines[:_LISTED_VIOLATIONS], *more]))
