"""Check each declared pagination against the tool's own schemas. Whatever cannot be decided only warns."""

from interface_snapshot.compare.findings import Finding
from interface_snapshot.schema.declaration import Hit
from interface_snapshot.schema.findings import in_order, tool_finding
from interface_snapshot.schema.json_schema.node import Undecidable
from interface_snapshot.schema.model import Catalog
from interface_snapshot.schema.paged_tool import PagedTool
from interface_snapshot.schema.pagination import (
    is_walkable,
)
from interface_snapshot.schema.rules.pagination import AUDIT, NOT_AUDITED


def audit(catalog: Catalog, root: str) -> list[Finding]:
    findings = []
    for tool in catalog.tools:
        if not tool.pagination or not is_walkable(tool.pagination):
            continue
        paged = PagedTool(tool, tool.pagination)
        for rule, check in AUDIT.checks:
            try:
                findings += [tool_finding(rule, hit, tool, root) for hit in check(paged)]
            except (Undecidable, RecursionError):
                findings.append(tool_finding(NOT_AUDITED, Hit(), tool, root))
    return in_order(findings)
