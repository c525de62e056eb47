"""The findings between one CLI's revisions, before any record or allowance has excused one.

Up to three pairs of revisions are compared. The candidate is held against the base and against stable. The third
pair, stable against the base, tells whose doing a finding is.

Say that stable has `--jobs` with the default 1, and the base made it 2. A candidate that leaves it at 2 *inherits*
that finding. One that goes back to 1 differs from the base, but *repairs* it, and that is no finding.

Everything here is a value in memory. Only a Schema is compared when it is asked for, since the granted migrations
are projected onto its catalogs first.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from interface_snapshot.compare.declaration import Severity
from interface_snapshot.compare.engine import compare
from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.repairs import mended_examples, repairs
from interface_snapshot.compare.rules.tree_rules import SCRIPT_REMOVED
from interface_snapshot.report.model import Comparison, SurfaceName
from interface_snapshot.report.rulebook import severity
from interface_snapshot.surface.tree import Surface

if TYPE_CHECKING:  # A plain comparison of snapshots should not pay for importing these.
    from interface_snapshot.ledger.migrations import Grant
    from interface_snapshot.schema.catalog import Catalog

Findings = dict[str, list[Finding]]  # By reference.
BySurface = Mapping[SurfaceName, Sequence[Finding]]

_NOTHING: BySurface = {}


class View(NamedTuple):
    """What one revision publishes. A derived catalog's ids depend on the granted moves."""

    surface: Surface | None = None
    catalog: "Callable[[Sequence[Grant]], Catalog] | None" = None

    @classmethod
    def of(cls, surface: Surface | None, catalog: "Catalog") -> "View":
        return cls(surface, lambda _: catalog)


class Found(NamedTuple):
    """What the pairs of revisions showed."""

    against: Mapping[str, BySurface]  # The candidate's findings, by reference.
    inherited: BySurface = _NOTHING  # The base's against stable. Empty where they cannot matter.
    faults: BySurface = _NOTHING  # The candidate's own, whatever it is compared with. They count against the base.
    notes: Sequence[str] = ()


def severity_of(finding: Finding, overrides: Mapping[str, Severity]) -> Severity:
    """A finding that only warns blocks just where the policy asks for that by its kind."""
    level = severity(finding.kind, overrides)
    if level == "block" and finding.only_warns and finding.kind not in overrides:
        return "warn"
    return level


def references_disagree(against: Mapping[str, BySurface], overrides: Mapping[str, Severity]) -> bool:
    """Whether the candidate breaks the base in other ways than stable. Only then can it inherit or repair."""
    if "base" not in against or "stable" not in against:
        return False

    def changes(reference: str) -> set[object]:
        findings = [finding for found in against[reference].values() for finding in found]
        return {finding.identity for finding in findings if severity_of(finding, overrides) != "addition"}

    return changes("base") != changes("stable")


def lost_program(name: str) -> dict[SurfaceName, list[Finding]]:
    """The loss of the whole program is one finding."""
    return {"interface": [Finding(SCRIPT_REMOVED.kind, name)]}


class Differences:
    """One CLI's findings on each surface, and how severe each is."""

    def __init__(
        self,
        name: str,
        candidate: View,
        references: Mapping[str, View],
        severities: Mapping[str, Severity] = {},
        found: Found | None = None,
    ) -> None:
        """Without `found`, no program is at hand, so the declarations of the snapshots are compared."""
        self.name = name
        self.candidate = candidate
        self.references = references
        self.surfaces = {role: view.surface for role, view in references.items() if view.surface}
        self.severities = severities
        self._found = found or self._declared()
        self.faults = self._found.faults
        self.notes = list(self._found.notes)
        self._findings = {surface: self._without_repairs(surface) for surface in self.published}

    @property
    def published(self) -> list[SurfaceName]:
        """The surfaces that this CLI has."""
        surfaces: list[SurfaceName] = ["interface"]
        if any(view.catalog for view in (self.candidate, *self.references.values())):
            surfaces.append("schema")
        for by_surface in self._found.against.values():
            surfaces += by_surface
        return list(dict.fromkeys(surfaces))

    def blocks(self, finding: Finding) -> bool:
        return severity_of(finding, self.severities) == "block"

    def is_addition(self, finding: Finding) -> bool:
        return severity_of(finding, self.severities) == "addition"

    def findings(self, surface: SurfaceName, grants: "Sequence[Grant]" = ()) -> Findings:
        """The candidate's, against each reference."""
        found = dict(self._findings.get(surface, {}))
        if surface == "schema":
            found = self._schema(self.candidate, grants)
        if faults := self.faults.get(surface):
            found["base"] = [*found.get("base", ()), *faults]
        return found

    def inherited(self, surface: SurfaceName, grants: "Sequence[Grant]" = ()) -> list[Finding]:
        """The base's own findings against stable."""
        if surface != "schema":
            return list(self._found.inherited.get(surface, ()))
        base = self.references.get("base", View())
        if not base.catalog or "stable" not in self.references:
            return []
        merged = [grant._replace(undone=False) for grant in grants if grant.merged]
        return self._schema(base, merged).get("stable", [])

    def comparison(
        self, surface: SurfaceName, reference: str, findings: Sequence[Finding], authorized: Sequence[Finding] = ()
    ) -> Comparison:
        by_severity: dict[Severity, list[Finding]] = {"block": [], "warn": [], "addition": []}
        for finding in findings:
            by_severity[severity_of(finding, self.severities)].append(finding)
        blocking, warnings, additions = by_severity.values()
        return Comparison(self.name, surface, reference, not blocking, blocking, warnings, additions, list(authorized))

    def _declared(self) -> Found:
        newer = self.candidate.surface
        if newer is None:
            return Found(dict.fromkeys(self.surfaces, lost_program(self.name)))
        against: dict[str, BySurface] = {}
        for role, older in self.surfaces.items():
            against[role] = {"interface": compare(older, newer)}
        if not references_disagree(against, self.severities):
            return Found(against)
        return Found(against, {"interface": compare(self.surfaces["stable"], self.surfaces["base"])})

    def _without_repairs(self, surface: SurfaceName) -> Findings:
        """The findings on a surface, but for those against the base that only undo what it broke in stable."""
        found = {role: list(by_surface.get(surface, ())) for role, by_surface in self._found.against.items()}
        base_breaks = list(filter(self.blocks, self._found.inherited.get(surface, ())))
        if not base_breaks or not self.candidate.surface:
            return found
        changes = [finding for finding in found["base"] if not self.is_addition(finding)]
        if surface == "interface":
            repaired = repairs(changes, base_breaks, self.surfaces["stable"], self.candidate.surface)
        elif surface == "examples":
            repaired = mended_examples(changes, base_breaks, filter(self.blocks, found["stable"]))
        else:
            return found
        found["base"] = [finding for finding in found["base"] if finding.identity not in repaired]
        return found

    def _schema(self, newer: View, grants: "Sequence[Grant]") -> Findings:
        from interface_snapshot.schema.catalog import Catalog
        from interface_snapshot.schema.comparison import compare_catalogs

        catalog = newer.catalog(grants) if newer.catalog else Catalog(())  # A lost program loses every tool.
        catalogs = {role: view.catalog(grants) for role, view in self.references.items() if view.catalog}
        return compare_catalogs(catalog, catalogs, grants, self.name)
