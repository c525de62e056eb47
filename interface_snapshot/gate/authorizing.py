"""Apply the ledgers, and then the allowances, to one CLI's findings. This reads values, and starts no process.

Each finding is offered to three kinds of excuse, in this order: a migration (or an alias that `aliases` allows), a
reviewed change, and an allowance. What is left keeps its severity.

Say that the base's ledger has a pending rename of `--item` to `--sku`, and the candidate carries it out and marks it
consumed. The lifecycle has that step, so the record is a *grant*, and excuses `flag_became_hidden` for `--item`. If
the candidate left it pending, that would be a *violation*, and the check would have no verdict.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Identity
from interface_snapshot.compare.repairs import was_edited
from interface_snapshot.errors import LifecycleError
from interface_snapshot.gate.allowing import ALIAS_ADVICE, Allowances, alias_grants, why_no_alias
from interface_snapshot.gate.differences import Differences, Findings
from interface_snapshot.ledger.entries import SAMPLED_KINDS, Record, ReviewedChange, record_key
from interface_snapshot.ledger.lifecycle import Surfaces, Terms, record_statuses
from interface_snapshot.ledger.migrations import Grant
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.ledger.reviewed import Breaks, ReviewStatus, claimant, claims, review_status
from interface_snapshot.ledger.states import Excuse
from interface_snapshot.report.model import Comparison, SurfaceName
from interface_snapshot.report.records import Violation, stale_note
from interface_snapshot.report.rulebook import surface_of

_GRANTING_STEPS = ("consume", "self-approve", "keep", "revert")
# The phases of the base and the candidate in which a record grants something, once its state is brought up to date.
_CARRIED_OUT_OR_UNDONE = (("before", "after"), ("after", "after"), ("after", "before"))


class Decision(NamedTuple):
    comparisons: list[Comparison]
    violations: list[Violation]  # With any of these there is no verdict.
    stale: Sequence[Record] = ()  # Receipts that the policy lets stay.
    notes: Sequence[str] = ()


class Partition(NamedTuple):
    """A surface's findings, by whether a migration excuses them."""

    remaining: Findings
    excused: Findings


class Authorizer:
    def __init__(
        self,
        differences: Differences,
        approved: Ledger,
        proposed: Ledger,
        terms: Terms,
        allowances: Allowances | None = None,
        unsound_renames: Mapping[tuple[str, ...], str] = {},
        released: Ledger | None = None,
    ) -> None:
        """`approved` is the merge-base's ledger, `proposed` the candidate's and `released` stable's."""
        self.differences = differences
        self.approved = approved
        self.proposed = proposed
        self.terms = terms
        self.allowances = allowances
        references = differences.surfaces
        self.surfaces = Surfaces(references.get("base"), references.get("stable"), differences.candidate.surface)
        self.statuses = record_statuses(approved.migrations, proposed.migrations, self.surfaces, terms)
        self._unsound_renames = unsound_renames
        self._released = released or Ledger()
        self._live = [status for status in self.statuses if status.step != "stale" and not status.void]
        self.claimed = claims(status.migration for status in self._live if status.candidate_record != "absent")

    def decide(self, surfaces: Sequence[SurfaceName]) -> Decision:
        """A record that takes a step which the lifecycle lacks grants nothing, and hides no finding."""
        violations = self._migration_violations()
        refused = {violation.record for violation in violations}
        accepted = [status for status in self.statuses if status.migration not in refused]
        grants = [status.grant() for status in accepted if status.step in _GRANTING_STEPS]
        stale: list[Record] = [status.migration for status in accepted if status.step == "stale"]
        comparisons = []
        for surface in surfaces:
            try:
                decision = self._decide_surface(surface, [*grants, *self.allowed_aliases])
            except LifecycleError as error:  # The Schema does not follow one of the records.
                violations.append(Violation(None, str(error)))
                decision = Decision(self._decide_surface(surface, self.allowed_aliases).comparisons, [])
            comparisons += decision.comparisons
            violations += decision.violations
            stale += decision.stale
        notes = list(self.differences.notes)
        if stale:
            notes.append(stale_note(stale))
        return Decision(comparisons, violations, stale, notes)

    @property
    def reviewed_surfaces(self) -> list[SurfaceName]:
        """Those that the candidate's reviewed changes are on, even if the CLI no longer has them."""
        return list(dict.fromkeys(surface_of(change.kind) for change in self.proposed.reviewed))

    def without(self, records: Collection[Record]) -> "Authorizer":
        """As if a change that only deletes these records had been merged first."""
        return self._with_ledgers(self.approved.without(records), self.proposed.without(records))

    def with_ledger_unchanged(self) -> "Authorizer":
        """As if the change left the merge-base's records alone."""
        return self._with_ledgers(self.approved, self.approved)

    def in_two_steps(self) -> "Authorizer":
        """As if the policy wanted each record merged before its change."""
        return self._with_ledgers(self.approved, self.proposed, self.terms._replace(same_change=False))

    def prospective_grants(self) -> list[Grant]:
        """The grants that this change would have once its records are consumed, or deleted if it reverts them."""
        return [*self._prospective_record_grants(), *self.allowed_aliases]

    def partition(self, surface: SurfaceName, grants: Sequence[Grant]) -> Partition:
        """A Schema is projected through the grants before it is compared, so it has no findings to excuse."""
        remaining: Findings = {}
        excused: Findings = {}
        for reference, findings in self.differences.findings(surface, grants).items():
            excuses = dict(self._excuses(reference, grants)) if surface == "interface" else {}
            remaining[reference], excused[reference] = [], []
            for finding in findings:
                if grant := excuses.get((finding.kind, finding.path, finding.flag)):
                    excused[reference].append(_excused_by(grant, finding))
                else:
                    remaining[reference].append(finding)
        return Partition(remaining, excused)

    def breaks(self, surface: SurfaceName, findings: Findings, grants: Sequence[Grant]) -> Breaks:
        def blocking(found: Sequence[Finding]) -> dict[Identity, Finding]:
            return {record_key(finding.identity): finding for finding in found if self.differences.blocks(finding)}

        base, stable = blocking(findings.get("base", ())), blocking(findings.get("stable", ()))
        if not stable and not self.proposed.reviewed:
            return Breaks(base, stable, ())  # This spares a Schema its third comparison.
        return Breaks(base, stable, blocking(self.differences.inherited(surface, grants)))

    def reviews(self, surface: SurfaceName, breaks: Breaks) -> dict[ReviewedChange, ReviewStatus]:
        """Where each of the candidate's reviewed changes on this surface stands."""
        approved = {change.key: change for change in self.approved.reviewed}
        statuses = {}
        for change in self.proposed.reviewed:
            if surface_of(change.kind) != surface:
                continue
            status = review_status(
                approved.get(change.key), change, breaks, self.terms, may_be_moot=self._may_be_moot(change, breaks)
            )
            if conflict := self.conflict(change, is_history=status.stale or status.excuses == ("stable",)):
                status = ReviewStatus(violation=conflict, stale=status.stale)
            statuses[change] = status
        return statuses

    def conflict(self, change: ReviewedChange, *, is_history: bool) -> str:
        """Why a migration keeps this reviewed change from touching its flag or command, or "".

        What the base has already done to them is exempt. Otherwise a break that was merged past the gate, beside a
        consumed record, would be a dead end.
        """
        migration = claimant(self.claimed, change)
        if migration is None:
            return ""
        is_receipt = migration.state == "consumed" and migration in self.approved.migrations
        if is_receipt and is_history:
            return ""
        if is_receipt:
            return f"the {migration} names the same flag or command. This change must wait until a release has that one"
        return f"the {migration} names the same flag or command. Withdraw that record, or release it first"

    def allowance_for(self, surface: SurfaceName, reference: str, finding: Finding) -> str:
        """Why a blocking finding needs no record, or ""."""
        if not self.allowances or not self.differences.blocks(finding):
            return ""
        return self.allowances.reason(self.differences, surface, reference, finding)

    @property
    def allowed_aliases(self) -> list[Grant]:
        return self._proved_aliases if self.allowances and self.allowances.allow.aliases else []

    @cached_property
    def _proved_aliases(self) -> list[Grant]:
        """The renames and moves that no record names, and that would pass every check of one."""
        remaining = self.partition("interface", self._prospective_record_grants()).remaining
        reviewed = {(change.path, change.flag) for change in self.proposed.reviewed if change.state == "pending"}
        grants = []
        for grant in alias_grants(self.differences, remaining):
            legacy = grant.migration.subjects[0]
            is_false = self.allowances and self.allowances.is_false_move(grant.migration, self.surfaces.candidate)
            if legacy not in self.claimed and legacy not in reviewed and not is_false:
                grants.append(grant)
        grants = [grant for grant in grants if grant.migration.key not in self._unsound_renames]
        if self._schema_follows(grants):
            return grants
        return [grant for grant in grants if self._schema_follows([grant])]

    def _with_ledgers(self, approved: Ledger, proposed: Ledger, terms: Terms | None = None) -> "Authorizer":
        return Authorizer(
            self.differences,
            approved,
            proposed,
            terms or self.terms,
            self.allowances,
            self._unsound_renames,
            self._released,
        )

    def _may_be_moot(self, change: ReviewedChange, breaks: Breaks) -> bool:
        """Whether its change can be there, unreleased, although no rule blocks it any more."""
        candidate = self.surfaces.candidate
        if change in self._released.reviewed or not candidate:
            return False
        recorded = {each.match for each in self.proposed.reviewed}
        for key, finding in {**breaks.base, **breaks.stable}.items():
            if key not in recorded and (finding.path, finding.flag) == (change.path, change.flag):
                return False  # Another change was made in its place.
        if surface_of(change.kind) in ("examples", "docs") or change.kind in SAMPLED_KINDS:
            return bool(self.surfaces.stable) or change not in self.approved.reviewed  # No declaration would show it.
        references = [self.surfaces.stable]
        if change not in self.approved.reviewed:
            references.append(self.surfaces.base)
        return any(older and was_edited(older, candidate, Finding(*change.key)) for older in references)

    def _schema_follows(self, grants: Sequence[Grant]) -> bool:
        if grants and "schema" in self.differences.published:
            try:
                self.differences.findings("schema", grants)
            except LifecycleError:
                return False
        return True

    def _prospective_record_grants(self) -> list[Grant]:
        return [status.grant() for status in self._live if (status.base, status.candidate) in _CARRIED_OUT_OR_UNDONE]

    def _migration_violations(self) -> list[Violation]:
        violations = []
        for status in self.statuses:
            problem = status.violation()
            if not problem and status.step in _GRANTING_STEPS:
                problem = self._unsound_renames.get(status.migration.key, "")
            if problem:
                violations.append(Violation(status.migration, problem))
        return violations

    def _decide_surface(self, surface: SurfaceName, grants: Sequence[Grant]) -> Decision:
        remaining, excused = self.partition(surface, grants)
        reviews = self.reviews(surface, self.breaks(surface, remaining, grants))
        inherited = self._inherited(surface, grants, Partition(remaining, excused))
        comparisons = []
        for reference, findings in remaining.items():
            changes = {change.match: change for change, status in reviews.items() if reference in status.excuses}
            authorized, left = list(excused[reference]), []
            for finding in findings:
                if change := changes.get(record_key(finding.identity)):
                    self_approved = reviews[change].self_approved
                    authorized.append(replace(finding, reason=change.reason, self_approved=self_approved))
                elif reason := self.allowance_for(surface, reference, finding):
                    authorized.append(replace(finding, reason=reason))
                else:
                    left.append(self._advised(surface, reference, finding))
            if reference == "stable":
                authorized, left = _marked(authorized, inherited), _marked(left, inherited)
            comparisons.append(self._comparison(surface, reference, left, authorized))
        violations = [Violation(change, status.violation) for change, status in reviews.items() if status.violation]
        stale: list[Record] = [change for change, status in reviews.items() if status.stale and not status.violation]
        return Decision(comparisons, violations, stale)

    def _inherited(self, surface: SurfaceName, grants: Sequence[Grant], found: Partition) -> set[Identity]:
        """The findings against stable that are the base's doing."""
        if "base" not in self.differences.references:
            return set()
        own = {finding.identity for part in found for finding in part.get("base", ())}
        suspects = [finding for part in found for finding in part.get("stable", ()) if finding.identity not in own]
        if all(map(self.differences.is_addition, suspects)):
            return {finding.identity for finding in suspects}
        return {finding.identity for finding in self.differences.inherited(surface, grants)} - own

    def _advised(self, surface: SurfaceName, reference: str, finding: Finding) -> Finding:
        if not self.allowances or surface != "interface" or not self.differences.blocks(finding):
            return finding
        if (finding.kind, finding.path, finding.flag) in self._alias_effects:
            return replace(finding, advice=ALIAS_ADVICE)
        advised = self.allowances.advised(self.differences, reference, finding)
        obstacle = why_no_alias(self.differences.surfaces.get(reference), self.surfaces.candidate, finding)
        hint = obstacle or self.allowances.alias_hint(finding)
        return replace(advised, advice=f"{hint} {advised.advice}".strip())

    @cached_property
    def _alias_effects(self) -> set[Excuse]:
        """What `aliases` would excuse if it were on."""
        if self.allowances and self.allowances.allow.aliases:
            return set()
        return {excuse for grant in self._proved_aliases for excuse in grant.migration.excuses()}

    def _comparison(
        self, surface: SurfaceName, reference: str, findings: Sequence[Finding], authorized: Sequence[Finding]
    ) -> Comparison:
        comparison = self.differences.comparison(surface, reference, findings, authorized)
        if not self.allowances or not self.allowances.forgives_inherited:
            return comparison
        own = [finding for finding in comparison.blocking if not finding.inherited]
        forgiven = [finding for finding in comparison.blocking if finding.inherited]
        return replace(comparison, compatible=not own, blocking=own, warnings=[*comparison.warnings, *forgiven])

    def _excuses(self, reference: str, grants: Sequence[Grant]) -> Iterator[tuple[Excuse, Grant]]:
        base, candidate = self.surfaces.base, self.surfaces.candidate
        for grant in grants:
            if not grant.undone and grant.phases.get(reference) == "before":
                yield from ((excuse, grant) for excuse in grant.migration.excuses())
            elif grant.undone and reference == "base" and base and candidate:
                yield from ((excuse, grant) for excuse in grant.migration.undo_excuses(base, candidate))


def _excused_by(grant: Grant, finding: Finding) -> Finding:
    reason = f"Reverted: {grant.migration.reason}" if grant.undone else grant.migration.reason
    return replace(finding, reason=reason, self_approved=grant.self_approved)


def _marked(findings: Sequence[Finding], inherited: set[Identity]) -> list[Finding]:
    return [replace(finding, inherited=finding.identity in inherited) for finding in findings]
