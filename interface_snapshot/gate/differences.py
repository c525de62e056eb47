"""The findings between one CLI's revisions, before any record or allowance has excused one."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from interface_snapshot.compare.declaration import Severity
from interface_snapshot.compare.engine import compare
from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.repairs import repairs
from interface_snapshot.compare.rules.tree_rules import SCRIPT_REMOVED
from interface_snapshot.report.model import Comparison, SurfaceName
from interface_snapshot.report.rulebook import severity
from interface_snapshot.surface.tree import Surface

if TYPE_CHECKING:  # A plain comparison of snapshots should not pay for importing these.
    from interface_snapshot.ledger.migrations import Grant
    from interface_snapshot.schema.catalog import Catalog

Findings = dict[str, list[Finding]]  # By reference.


class View(NamedTuple):
    """What one revision publishes. A derived catalog's ids depend on the granted moves."""

    surface: Surface | None = None
    catalog: "Callable[[Sequence[Grant]], Catalog] | None" = None

    @classmethod
    def of(cls, surface: Surface | None, catalog: "Catalog") -> "View":
        return cls(surface, lambda _: catalog)


class Observed(NamedTuple):
    """What running two revisions, or reading their documents, showed."""

    findings: Sequence[Finding]
    notes: Sequence[str] = ()


# Takes the roles of an older and a newer revision, and the interface findings between them.
Observer = Callable[[str, str, Sequence[Finding]], Observed]


class Differences:
    """Each comparison is made when it is first asked for, and only once."""

    def __init__(
        self,
        name: str,
        candidate: View,
        references: Mapping[str, View],
        severities: Mapping[str, Severity] = {},
        observers: Mapping[SurfaceName, Observer] = {},
        faults: Mapping[SurfaceName, Sequence[Finding]] = {},
    ) -> None:
        """`faults` are the candidate's own, whatever it is compared with. They count against the base."""
        self.name = name
        self.candidate = candidate
        self.references = references
        self.surfaces = {role: view.surface for role, view in references.items() if view.surface}
        self.faults = faults
        self._views = {**references, "candidate": candidate}
        self._severities = severities
        self._observers = observers
        self._observed: dict[tuple[SurfaceName, str, str], Observed] = {}
        self._found: dict[SurfaceName, Findings] = {}

    @property
    def published(self) -> list[SurfaceName]:
        """The surfaces that this CLI has."""
        surfaces: list[SurfaceName] = ["interface"]
        if any(view.catalog for view in self._views.values()):
            surfaces.append("schema")
        return surfaces + [surface for surface in self._observers if surface not in surfaces]

    @property
    def notes(self) -> list[str]:
        """Those of the comparisons made so far."""
        return [note for observed in self._observed.values() for note in observed.notes]

    def blocks(self, finding: Finding) -> bool:
        return self._severity(finding) == "block"

    def is_addition(self, finding: Finding) -> bool:
        return self._severity(finding) == "addition"

    def findings(self, surface: SurfaceName, grants: "Sequence[Grant]" = ()) -> Findings:
        """The candidate's, against each reference."""
        found = self._schema(self.candidate, grants) if surface == "schema" else dict(self._against_each(surface))
        if faults := self.faults.get(surface):
            found["base"] = [*found.get("base", ()), *faults]
        return found

    def inherited(self, surface: SurfaceName, grants: "Sequence[Grant]" = ()) -> list[Finding]:
        """The base's own findings against stable."""
        if "stable" not in self.references:
            return []
        if surface != "schema":
            return self._between(surface, "stable", "base") if "stable" in self.surfaces else []
        base = self.references.get("base", View())
        if not base.catalog:
            return []
        merged = [grant._replace(undone=False) for grant in grants if grant.merged]
        return self._schema(base, merged).get("stable", [])

    def comparison(
        self, surface: SurfaceName, reference: str, findings: Sequence[Finding], authorized: Sequence[Finding] = ()
    ) -> Comparison:
        by_severity: dict[Severity, list[Finding]] = {"block": [], "warn": [], "addition": []}
        for finding in findings:
            by_severity[self._severity(finding)].append(finding)
        blocking, warnings, additions = by_severity.values()
        return Comparison(self.name, surface, reference, not blocking, blocking, warnings, additions, list(authorized))

    def _severity(self, finding: Finding) -> Severity:
        return severity(finding.kind, self._severities)

    def _against_each(self, surface: SurfaceName) -> Findings:
        if surface not in self._found:
            found = {role: self._between(surface, role, "candidate") for role in self.surfaces}
            if "base" in found and "stable" in found:
                found["base"] = self._without_repairs(surface, found)
            self._found[surface] = found
        return self._found[surface]

    def _between(self, surface: SurfaceName, old: str, new: str) -> list[Finding]:
        key = (surface, old, new)
        if key not in self._observed:
            self._observed[key] = self._observe(surface, old, new)
        return list(self._observed[key].findings)

    def _observe(self, surface: SurfaceName, old: str, new: str) -> Observed:
        newer = self._views.get(new, View()).surface
        if newer is None:  # The loss of the whole program is one finding.
            return Observed([Finding(SCRIPT_REMOVED.kind, self.name)] if surface == "interface" else [])
        if surface != "interface":
            if surface not in self._observers:
                return Observed([])
            return self._observers[surface](old, new, self._between("interface", old, new))
        declared = compare(self.surfaces[old], newer)
        if "interface" not in self._observers:
            return Observed(declared)
        return self._observers["interface"](old, new, declared)

    def _without_repairs(self, surface: SurfaceName, found: Findings) -> list[Finding]:
        """The findings against the base, but for those that only undo what the base broke in stable."""
        changes = [finding for finding in found["base"] if not self.is_addition(finding)]
        if not changes or not self.candidate.surface:
            return found["base"]

        def base_breaks() -> list[Finding]:
            return list(filter(self.blocks, self.inherited(surface)))

        if surface == "interface":
            repaired = repairs(changes, base_breaks, self.surfaces["stable"], self.candidate.surface)
        elif surface == "examples":  # There, `flag` names the example.
            still_broken = {finding.flag for finding in found["stable"] if self.blocks(finding)}
            mended = {finding.flag for finding in base_breaks()} - still_broken
            repaired = {finding.identity for finding in changes if finding.flag in mended}
        else:
            repaired = set()
        return [finding for finding in found["base"] if finding.identity not in repaired]

    def _schema(self, newer: View, grants: "Sequence[Grant]") -> Findings:
        from interface_snapshot.schema.catalog import Catalog
        from interface_snapshot.schema.comparison import compare_catalogs

        catalog = newer.catalog(grants) if newer.catalog else Catalog(())  # A lost program loses every tool.
        catalogs = {role: view.catalog(grants) for role, view in self.references.items() if view.catalog}
        return compare_catalogs(catalog, catalogs, grants, self.name)
