"""Compare the candidate's catalog with each reference's, after projecting the authorized migrations."""

from collections.abc import Mapping, Sequence

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger.migrations import Grant
from interface_snapshot.schema import rules
from interface_snapshot.schema.adapter.binding import Tools
from interface_snapshot.schema.adapter.projection import project
from interface_snapshot.schema.changes import Change, in_order
from interface_snapshot.schema.checker import tool_changes
from interface_snapshot.schema.model import Catalog, Tool


def compare_catalogs(
    candidate: Catalog, references: Mapping[str, Catalog], grants: Sequence[Grant], root: str
) -> dict[str, list[Finding]]:
    current = _by_key(candidate)
    projected = project({name: _by_key(catalog) for name, catalog in references.items()}, current, grants)
    results = {}
    for name, tools in projected.items():
        stable = projected.get("stable", {}) if name == "base" else {}
        findings = [Change(rules.TOOL_ADDED).placed(tool, root) for key, tool in current.items() if key not in tools]
        for key, tool in tools.items():
            changes = list(tool_changes(tool, current.get(key)))
            if changes and key in stable and key in current:
                changes = _without_repairs(changes, stable[key], tool, current[key])
            findings += (change.placed(tool, root) for change in changes)
        # Any other lost product shows in the loss of its tools.
        empty = {*references[name].products} - {product for product, _ in tools} - {*candidate.products}
        findings += (Finding(rules.PRODUCT_REMOVED.kind, root, before=product) for product in empty)
        results[name] = in_order(findings)
    return results


def _by_key(catalog: Catalog) -> Tools:
    return {tool.key: tool for tool in catalog.tools}


def _without_repairs(changes: list[Change], stable: Tool, base: Tool, candidate: Tool) -> list[Change]:
    """Where the base breaks stable, the tool, or just that parameter, may return to stable's state."""
    broken = _broken_parts(stable, base)
    if not broken:
        return changes
    unlike_stable = _broken_parts(stable, candidate) | _broken_parts(candidate, stable)
    repaired = broken - unlike_stable if unlike_stable else {change.flag for change in changes}
    return [change for change in changes if change.rule.severity == "addition" or change.flag not in repaired]


def _broken_parts(old: Tool, new: Tool) -> set[str]:
    return {change.flag for change in tool_changes(old, new) if change.rule.severity == "block"}
