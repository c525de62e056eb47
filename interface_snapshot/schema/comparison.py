"""Compare the candidate's catalog with each reference's, after projecting the authorized migrations."""

from collections.abc import Iterator, Mapping, Sequence

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger.migrations import Grant
from interface_snapshot.schema.adapter.binding import Tools
from interface_snapshot.schema.adapter.projection import project
from interface_snapshot.schema.checker import Change, product_changes, tool_changes
from interface_snapshot.schema.findings import in_order, tool_finding
from interface_snapshot.schema.model import Catalog, Tool
from interface_snapshot.schema.pairs import Listing


def compare_catalogs(
    candidate: Catalog, references: Mapping[str, Catalog], grants: Sequence[Grant], root: str
) -> dict[str, list[Finding]]:
    """The findings against each reference, by its name."""
    current = _by_key(candidate)
    projected = project({name: _by_key(catalog) for name, catalog in references.items()}, current, grants)
    results = {}
    for name, tools in projected.items():
        stable = projected.get("stable", {}) if name == "base" else {}
        findings = [
            *_tool_findings(tools, current, stable, root),
            *_product_findings(references[name], tools, candidate, root),
        ]
        results[name] = in_order(findings)
    return results


def _by_key(catalog: Catalog) -> Tools:
    return {tool.key: tool for tool in catalog.tools}


def _tool_findings(reference: Tools, candidate: Tools, stable: Tools, root: str) -> Iterator[Finding]:
    """`stable` is empty unless the reference is the base."""
    for key, tool in (candidate | reference).items():
        old, new = reference.get(key), candidate.get(key)
        changes = tool_changes(tool.id, old, new)
        if changes and old and new and key in stable:
            changes = _without_repairs(changes, stable[key], old, new)
        for rule, hit in changes:
            yield tool_finding(rule, hit, tool, root)


def _product_findings(reference: Catalog, tools: Tools, candidate: Catalog, root: str) -> Iterator[Finding]:
    """Only for products without tools. The loss of any other shows in the loss of its tools."""
    with_tools = {tool.product for tool in tools.values()}
    for product in set(reference.products) - with_tools:
        for rule, hit in product_changes(Listing(product, in_old=True, in_new=product in candidate.products)):
            yield Finding(rule.kind, root, before=hit.before)


def _without_repairs(changes: list[Change], stable: Tool, base: Tool, candidate: Tool) -> list[Change]:
    """Where the base breaks stable, the tool, or just that parameter, may return to stable's state."""
    broken = _broken_parts(stable, base)
    if not broken:
        return changes
    unlike_stable = _broken_parts(stable, candidate) | _broken_parts(candidate, stable)
    if not unlike_stable:
        return [(rule, hit) for rule, hit in changes if rule.severity == "addition"]
    repaired = broken - unlike_stable
    return [(rule, hit) for rule, hit in changes if rule.severity == "addition" or hit.flag not in repaired]


def _broken_parts(old: Tool, new: Tool) -> set[str]:
    """The parameters with a blocking change. The empty name stands for the rest of the tool."""
    return {hit.flag for rule, hit in tool_changes(old.id, old, new) if rule.severity == "block"}
