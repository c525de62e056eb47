"""The ordinary checker: it pairs two revisions of a tool, and runs the rules on the pair."""

from collections.abc import Iterable

from interface_snapshot.compare.declaration import Rule
from interface_snapshot.schema import rules
from interface_snapshot.schema.declaration import Check, Hit, Subject
from interface_snapshot.schema.model import Tool
from interface_snapshot.schema.pairs import Listing, ToolPair

Change = tuple[Rule, Hit]


def tool_changes(tool_id: str, old: Tool | None, new: Tool | None) -> list[Change]:
    if old is None or new is None:
        return _run(rules.catalogs.TOOL.checks, Listing(tool_id, in_old=old is not None, in_new=new is not None))
    if old == new:
        return []
    return _run(rules.TOOL_PAIR_CHECKS, ToolPair(old, new))


def product_changes(product: Listing) -> list[Change]:
    return _run(rules.catalogs.PRODUCT.checks, product)


def _run(checks: Iterable[tuple[Rule, Check[Subject]]], subject: Subject) -> list[Change]:
    return [(rule, hit) for rule, check in checks for hit in check(subject)]
