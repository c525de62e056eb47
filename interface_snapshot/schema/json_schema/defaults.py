"""Find the defaults that changed or were dropped between two revisions of a schema, at any depth."""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from interface_snapshot.schema.json_schema.document import Document
from interface_snapshot.schema.json_schema.keywords import Schema
from interface_snapshot.schema.json_schema.node import Node, Undecidable
from interface_snapshot.schema.json_schema.places import (
    Place,
    branch_step,
    first_property,
    item_step,
    place_text,
    property_step,
    undeclared_step,
)
from interface_snapshot.schema.json_schema.shapes import Shape, are_disjoint, shapes_of
from interface_snapshot.schema.values import canonical


class DefaultChange(NamedTuple):
    parameter: str
    place: str
    before: str
    after: str  # Empty if the default was dropped.


class _Pair(NamedTuple):
    old: Node
    new: Node
    place: Place = ()
    is_required: bool = False  # In the new schema, which then has no use for a default.


def default_changes(old: Node, new: Node, start: str) -> list[DefaultChange]:
    """A definition that several places share is reported once, at the shallowest."""
    try:
        return [change for pair in _matching_places(old, new) for change in _changes_at(pair, start)]
    except (Undecidable, RecursionError):
        # The places cannot be matched, so all defaults are compared together, in the order of their keys.
        before = list(_every_default(old.reader.document.root))
        after = list(_every_default(new.reader.document.root))
        if canonical(before) == canonical(after):
            return []
        return [DefaultChange("", start, canonical(before), canonical(after))]


def _changes_at(pair: _Pair, start: str) -> Iterator[DefaultChange]:
    before, after = _defaults(pair.old), _defaults(pair.new)
    if before <= after:
        return
    if not after and (pair.is_required or before == {"null"}):
        return
    place = place_text(start, pair.place)
    yield DefaultChange(first_property(pair.place), place, " or ".join(sorted(before)), " or ".join(sorted(after)))


def _matching_places(old: Node, new: Node) -> Iterator[_Pair]:
    waiting = deque([_Pair(old, new)])
    seen = set()
    while waiting:
        pair = waiting.popleft()
        if (pair.old, pair.new) in seen or pair.old.is_bare:
            continue
        seen.add((pair.old, pair.new))
        yield pair
        waiting += _pairs_below(pair)


def _pairs_below(pair: _Pair) -> Iterator[_Pair]:
    new_shapes = shapes_of(pair.new)
    for type_name, members in (("object", _properties), ("array", _items)):
        olds = [shape for shape in shapes_of(pair.old) if shape.type == type_name]
        news = [shape for shape in new_shapes if shape.type == type_name]
        for old in olds:
            place = pair.place
            if len(olds) > 1 and old.tag:
                place = (*place, branch_step(old.tag))
            if new := _counterpart(old, news):
                yield from members(old, new, place)


def _properties(old: Shape, new: Shape, place: Place) -> Iterator[_Pair]:
    for name in _shared_names(old, new):
        is_required = name in new.alternative.required
        yield _Pair(old.member(name), new.member(name), (*place, property_step(name)), is_required)
    for pattern in (None, *sorted(old.patterns)):
        before, after = old.undeclared(pattern, certain=True), new.undeclared(pattern, certain=True)
        yield _Pair(before, after, (*place, undeclared_step(pattern)))


def _items(old: Shape, new: Shape, place: Place) -> Iterator[_Pair]:
    prefix_length = max(old.alternative.prefix_length, new.alternative.prefix_length)
    for index in range(prefix_length + 1):
        yield _Pair(old.item(index), new.item(index), (*place, item_step(index, prefix_length)))


def _counterpart(old: Shape, candidates: list[Shape]) -> Shape | None:
    """The branch of the new schema that takes this branch's values and is most like it."""
    if len(candidates) > 1:
        candidates = [new for new in candidates if not are_disjoint(old, new)]

    def likeness(new: Shape) -> tuple[bool, int, int]:
        shared = _shared_names(old, new)
        same_defaults = [name for name in shared if _defaults(old.member(name)) == _defaults(new.member(name))]
        return _own_keywords(old) == _own_keywords(new), len(shared), len(same_defaults)

    return max(candidates, key=likeness, default=None)


def _own_keywords(shape: Shape) -> str:
    return shape.node.reader.node(shape.alternative.parts[-1:]).fingerprint


def _shared_names(old: Shape, new: Shape) -> list[str]:
    return sorted(set(old.alternative.declared) & set(new.alternative.declared))


def _defaults(node: Node) -> set[str]:
    """As canonical text. Only a union can have more than one."""
    return {text for schema in node.schemas for text in _outermost_defaults(schema, node.reader.document)}


def _outermost_defaults(schema: Schema, document: Document) -> Iterator[str]:
    """A default beside a `$ref` or a union overrides those inside it."""
    if isinstance(schema, bool):
        return
    if "default" in schema:
        yield canonical(schema["default"])
        return
    if "$ref" in schema:
        yield from _outermost_defaults(document.target(schema["$ref"]), document)
    for keyword in ("allOf", "anyOf", "oneOf"):
        for branch in schema.get(keyword, ()):
            yield from _outermost_defaults(branch, document)


def _every_default(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _every_default(item)
    elif isinstance(value, dict):
        for key in sorted(value):
            if key == "default":
                yield value[key]
            else:
                yield from _every_default(value[key])
