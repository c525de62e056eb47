"""Two revisions of a tool's input or output JSON Schema, with their differences worded for the rules."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from interface_snapshot.schema.declaration import Hit
from interface_snapshot.schema.json_schema.defaults import DefaultChange, default_changes
from interface_snapshot.schema.json_schema.document import Document
from interface_snapshot.schema.json_schema.inclusion import Cause, Difference, Inclusion, Mode
from interface_snapshot.schema.json_schema.keywords import Schema
from interface_snapshot.schema.json_schema.node import Node, Reader, Undecidable
from interface_snapshot.schema.json_schema.places import first_property, place_text
from interface_snapshot.schema.values import canonical, explain_difference

_ARGUMENTS: Schema = {"type": "object"}  # Whether or not the schema says so.
_UNDECLARED = Document(True, "", "")


class InputPair:
    """Every call that the old schema accepts must fit the new one."""

    def __init__(self, old: Document | None, new: Document | None) -> None:
        self._is_unchanged = old == new
        self._old = arguments_node(old or _UNDECLARED)
        self._new = arguments_node(new or _UNDECLARED)

    def hits(self, cause: Cause) -> Iterator[Hit]:
        for found in self._differences:
            if found.cause == cause:
                hit = _hit(found, "input", before=found.inner, after=found.outer)
                yield hit._replace(flag=first_property(found.place), example=next(iter(found.examples), None))

    @cached_property
    def added_properties(self) -> set[str]:
        """The new arguments that break no call."""
        if self._is_unchanged:
            return set()
        breaking = {first_property(found.place) for found in self._differences}
        return _declared(self._new) - _declared(self._old) - breaking

    @cached_property
    def defaults(self) -> list[DefaultChange]:
        if self._is_unchanged:
            return []
        return default_changes(self._old, self._new, "input")

    @cached_property
    def _differences(self) -> list[Difference]:
        if self._is_unchanged:
            return []
        return _differences(self._old, self._new, "input")


class OutputPair:
    """Every result that the new schema allows must fit the old one."""

    def __init__(self, old: Document | None, new: Document | None) -> None:
        self._differences = []
        if old and new and old != new:
            self._differences = _differences(Reader(new).root, Reader(old).root, "output")

    def hits(self, cause: Cause) -> Iterator[Hit]:
        for found in self._differences:
            if found.cause == cause:
                yield _hit(found, "output", before=found.outer, after=found.inner)


def arguments_node(document: Document) -> Node:
    return Reader(document).node([document.root, _ARGUMENTS])


def _differences(inner: Node, outer: Node, mode: Mode) -> list[Difference]:
    try:
        return Inclusion().differences(inner, outer, mode)
    except RecursionError:
        return [Difference("undecidable", inner.reader.document.root, outer.reader.document.root)]


def _hit(found: Difference, start: str, before: Any, after: Any) -> Hit:
    """The place leads `before`, or `after` where there is only that, so that no two changes share an identity."""
    place = place_text(start, found.place)
    if found.cause == "undecidable":
        detail = explain_difference(before, after)
        return Hit(before=f"{place}: {canonical(before)}", after=canonical(after), detail=detail)
    if before:
        return Hit(before=f"{place}: {before}", after=after)
    if after:
        return Hit(after=f"{place}: {after}")
    return Hit(before=place)


def _declared(node: Node) -> set[str]:
    try:
        return {name for alternative in node.alternatives for name in alternative.declared}
    except (Undecidable, RecursionError):
        return set()
