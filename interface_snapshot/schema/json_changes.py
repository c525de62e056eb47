"""Rules for a tool's JSON Schemas: inputs may only widen; outputs may only narrow or gain properties."""

from collections.abc import Iterator
from typing import Any

from interface_snapshot.compare.declaration import Rule
from interface_snapshot.schema import rules
from interface_snapshot.schema.changes import Change
from interface_snapshot.schema.json_schema.document import Document
from interface_snapshot.schema.json_schema.inclusion import Cause, Difference, Inclusion, Mode
from interface_snapshot.schema.json_schema.keywords import Schema
from interface_snapshot.schema.json_schema.node import Node, Reader, Undecidable
from interface_snapshot.schema.values import canonical, explain_difference

_ARGUMENTS: Schema = {"type": "object"}  # Whether or not the schema says so.
_UNDECLARED = Document(True, "", "")
_INPUT_RULES: dict[Cause, Rule] = {
    "type": rules.INPUT_TYPE_NARROWED,
    "values": rules.INPUT_VALUES_REMOVED,
    "limit": rules.INPUT_LIMIT_TIGHTENED,
    "required": rules.INPUT_BECAME_REQUIRED,
    "removed": rules.INPUT_PROPERTY_REMOVED,
    "undecidable": rules.INPUT_UNDECIDABLE,
}
_OUTPUT_RULES: dict[Cause, Rule] = {
    "type": rules.OUTPUT_TYPE_WIDENED,
    "values": rules.OUTPUT_VALUES_ADDED,
    "limit": rules.OUTPUT_LIMIT_LOOSENED,
    "required": rules.OUTPUT_BECAME_OPTIONAL,
    "removed": rules.OUTPUT_PROPERTY_REMOVED,
    "undecidable": rules.OUTPUT_UNDECIDABLE,
}


def input_changes(old: Document | None, new: Document | None) -> Iterator[Change]:
    if old == new:
        return
    before, after = arguments_node(old or _UNDECLARED), arguments_node(new or _UNDECLARED)
    changes = []
    for found in _differences(before, after, "input"):
        flag = next((step.name or "" for step in found.place if not step.text.startswith("(")), "")
        change = _change(_INPUT_RULES[found.cause], found, "input", found.inner, found.outer)
        changes.append(change._replace(flag=flag, example=next(iter(found.examples), None)))
    yield from changes
    added = _declared(after) - _declared(before) - {change.flag for change in changes}
    yield from (Change(rules.PARAMETER_ADDED, name) for name in added)


def output_changes(old: Document | None, new: Document | None) -> Iterator[Change]:
    if old is None or old == new:
        return
    if new is None:
        yield Change(rules.OUTPUT_SCHEMA_REMOVED)
        return
    for found in _differences(Reader(new).root, Reader(old).root, "output"):
        yield _change(_OUTPUT_RULES[found.cause], found, "output", found.outer, found.inner)


def arguments_node(document: Document) -> Node:
    return Reader(document).node([document.root, _ARGUMENTS])


def _differences(inner: Node, outer: Node, mode: Mode) -> list[Difference]:
    try:
        return Inclusion().differences(inner, outer, mode)
    except RecursionError:
        return [Difference("undecidable", inner.reader.document.root, outer.reader.document.root)]


def _change(rule: Rule, found: Difference, start: str, before: Any, after: Any) -> Change:
    """The place leads `before`, or `after` where there is only that, so that no two changes share an identity."""
    place = start + "".join(step.text for step in found.place)
    if found.cause == "undecidable":
        detail = explain_difference(before, after)
        return Change(rule, before=f"{place}: {canonical(before)}", after=canonical(after), detail=detail)
    if after and not before:
        return Change(rule, after=f"{place}: {after}")
    return Change(rule, before=f"{place}: {before}" if before else place, after=after)


def _declared(node: Node) -> set[str]:
    try:
        return {name for alternative in node.alternatives for name in alternative.declared}
    except (Undecidable, RecursionError):
        return set()
