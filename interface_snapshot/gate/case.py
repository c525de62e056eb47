"""One CLI at up to three revisions, and the findings between them. No ledger has had its say yet."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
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


class Case:
    def __init__(
        self,
        name: str,
        candidate: View,
        references: Mapping[str, View],
        severities: Mapping[str, Severity] = {},
        extra: Sequence[Finding] = (),
        *,
        audits: bool = False,
    ) -> None:
        """`extra` findings count against the base. With `audits`, so do the faults of the candidate's catalog."""
        self.name = name
        self.candidate = candidate
        self.references = references
        self.surfaces = {role: view.surface for role, view in references.items() if view.surface}
        has_schema = any(view.catalog for view in (candidate, *references.values()))
        self.published: tuple[SurfaceName, ...] = ("interface", "schema") if has_schema else ("interface",)
        self._severities = severities
        self._extra = extra
        self._audits = audits

    def blocks(self, finding: Finding) -> bool:
        return severity(finding.kind, self._severities) == "block"

    def findings(self, surface: SurfaceName, grants: "Sequence[Grant]") -> Findings:
        return self._interface if surface == "interface" else self._schema(self.candidate, self.references, grants)

    def inherited(self, surface: SurfaceName, grants: "Sequence[Grant]") -> list[Finding]:
        """What the base itself breaks in stable."""
        if "stable" not in self.references:
            return []
        base, stable = self.references.get("base", View()), self.references["stable"]
        if surface == "interface":
            found = self._against(stable.surface, base.surface) if stable.surface else []
        else:
            merged = [grant._replace(undone=False) for grant in grants if grant.merged]
            found = self._schema(base, self.references, merged).get("stable", []) if base.catalog else []
        return list(filter(self.blocks, found))

    def comparison(
        self, surface: SurfaceName, reference: str, findings: Sequence[Finding], authorized: Sequence[Finding] = ()
    ) -> Comparison:
        by_severity: dict[Severity, list[Finding]] = {"block": [], "warn": [], "addition": []}
        for finding in findings:
            by_severity[severity(finding.kind, self._severities)].append(finding)
        blocking, warnings, additions = by_severity.values()
        return Comparison(self.name, surface, reference, not blocking, blocking, warnings, additions, list(authorized))

    @cached_property
    def _interface(self) -> Findings:
        candidate, stable = self.candidate.surface, self.surfaces.get("stable")
        found = {role: self._against(surface, candidate) for role, surface in self.surfaces.items()}
        if candidate and stable and "base" in found:
            changes = (f for f in found["base"] if severity(f.kind, self._severities) != "addition")
            repaired = repairs(changes, lambda: self.inherited("interface", ()), stable, candidate)
            found["base"] = [finding for finding in found["base"] if finding.identity not in repaired]
        if self._extra:
            found.setdefault("base", []).extend(self._extra)
        return found

    def _against(self, reference: Surface, candidate: Surface | None) -> list[Finding]:
        return compare(reference, candidate) if candidate else [Finding(SCRIPT_REMOVED.kind, self.name)]

    def _schema(self, candidate: View, references: Mapping[str, View], grants: "Sequence[Grant]") -> Findings:
        from interface_snapshot.schema.audit import audit
        from interface_snapshot.schema.catalog import Catalog
        from interface_snapshot.schema.comparison import compare_catalogs

        catalog = candidate.catalog(grants) if candidate.catalog else Catalog(())  # A lost program loses every tool.
        catalogs = {role: view.catalog(grants) for role, view in references.items() if view.catalog}
        found = compare_catalogs(catalog, catalogs, grants, self.name)
        if self._audits and (faults := audit(catalog, self.name)):
            found.setdefault("base", []).extend(faults)
        return found
