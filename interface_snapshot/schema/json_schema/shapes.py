"""A schema as a union of shapes, each of one JSON type, with every spelling of a limit brought to one form."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from interface_snapshot.schema.json_schema.keywords import TYPES, Schema, is_number, type_of
from interface_snapshot.schema.json_schema.node import Alternative, Node
from interface_snapshot.schema.values import canonical

MOST_ENUMERATED = 256
SIZE_NOUNS = {"string": "Length", "array": "Items", "object": "Properties"}

_ALL_VALUES: dict[str, list[Any]] = {"null": [None], "boolean": [False, True]}
_HINTS = ("password", "path")  # Formats that say how to show a string, and that every string has.
_TEXT: Schema = {"type": "string"}
# Assertions that are only ever compared for equality. Each group is read together.
_OPAQUE: dict[str, list[tuple[str, ...]]] = {
    "string": [("pattern",), ("format",)],
    "array": [("contains", "minContains", "maxContains"), ("unevaluatedItems",)],
    "object": [("dependentRequired",), ("dependentSchemas",), ("dependencies",), ("unevaluatedProperties",)],
}


class Limit(NamedTuple):
    """A lower limit. An upper one is negated, so that the greater limit is always the tighter."""

    value: float
    exclusive: bool = False


NO_LIMIT = Limit(-math.inf)


class Shape:
    def __init__(self, node: Node, alternative: Alternative, type_name: str) -> None:
        self.node = node
        self.alternative = alternative
        self.type = type_name  # Never "integer": see `is_whole`.
        self._child = node.reader.node

    @cached_property
    def is_whole(self) -> bool:
        whole_step = any(step.denominator == 1 for step in self.steps)
        return self.type == "number" and (whole_step or "number" not in self.alternative.types)

    @property
    def type_name(self) -> str:
        return "integer" if self.is_whole else self.type

    @property
    def steps(self) -> list[Fraction]:
        return [Fraction(str(step)) for step in self.alternative.stated("multipleOf")]

    @cached_property
    def listed(self) -> list[Any] | None:
        """A finite list that holds all of its values, if the schema gives one."""
        lists = self.alternative.stated("enum") + [[value] for value in self.alternative.stated("const")]
        if not lists:
            return _ALL_VALUES.get(self.type)
        common = set.intersection(*({canonical(value) for value in values} for values in lists))
        return [value for value in lists[0] if type_of(value) == self.type and canonical(value) in common]

    @property
    def few_numbers(self) -> list[Any] | None:
        """All the numbers between its limits, if they are few."""
        if self.type != "number" or NO_LIMIT in (self.lower, self.upper):
            return None
        low, high = self.lower.value, -self.upper.value
        if self.is_whole and high - low < MOST_ENUMERATED:
            return list(range(int(low), int(high) + 1))
        return [low] if low == high else None

    @cached_property
    def lower(self) -> Limit:
        """On a number's value, or on the size of anything else."""
        if self.type == "number":
            return self._number_limit("minimum", "exclusiveMinimum", 1)
        implied = len(self.alternative.required) if self.type == "object" else 0
        return Limit(max([implied, *self.stated_sizes("min")]))

    @cached_property
    def upper(self) -> Limit:
        if self.type == "number":
            return self._number_limit("maximum", "exclusiveMaximum", -1)
        sizes = self.stated_sizes("max")
        if self.type == "array":
            places = range(self.alternative.prefix_length + 1)
            sizes += [index for index in places if False in self.item(index).schemas]
        return Limit(-min(sizes, default=math.inf))

    def stated_sizes(self, edge: str) -> list[int]:
        return [int(size) for size in self.alternative.stated(edge + SIZE_NOUNS.get(self.type, ""))]

    @property
    def is_unique(self) -> bool:
        return any(self.alternative.stated("uniqueItems")) or -self.upper.value <= 1

    @property
    def excluded(self) -> list[Node]:
        return [self._child([schema]) for schema in self.alternative.excluded]

    @property
    def patterns(self) -> set[str]:
        return {pattern for patterns in self.alternative.stated("patternProperties") for pattern in patterns}

    @property
    def names(self) -> Node:
        return self._child([_TEXT, *self.alternative.stated("propertyNames")])

    def item(self, index: int) -> Node:
        return self._child(self.alternative.item_schemas(index))

    def member(self, name: str) -> Node:
        return self._child(self.alternative.property_schemas(name))

    def undeclared(self, pattern: str | None, *, certain: bool) -> Node:
        """What applies to an undeclared name that matches the pattern, or with None, that matches no pattern.

        Such a name may match other patterns too, so `additionalProperties` can apply without being certain to.
        """
        schemas = []
        for part in self.alternative.parts:
            patterns = part.get("patternProperties", {})
            if pattern in patterns:
                schemas.append(patterns[pattern])
            elif pattern is None or not patterns or not certain:
                schemas.append(part.get("additionalProperties", True))
        return self._child(schemas)

    @cached_property
    def opaque(self) -> dict[str, Any]:
        """The assertions that are not reasoned about, by their canonical text."""
        found = []
        for part in self.alternative.parts:
            for group in [*_OPAQUE.get(self.type, ()), ("if", "then", "else")]:
                if assertion := _assertion(part, group):
                    found.append(self.node.reader.normal_form(assertion))
        return {canonical(assertion): assertion for assertion in found}

    @property
    def tag(self) -> str:
        """What tells an object from the other branches of a union, such as `kind="circle"`."""
        if self.type != "object":
            return ""
        for name in sorted(self.alternative.declared):
            shapes = shapes_of(self.member(name))
            values = shapes[0].listed if len(shapes) == 1 else None
            if values and len(values) == 1:
                return f"{name}={canonical(values[0])}"
        return ""

    def _number_limit(self, inclusive: str, exclusive: str, sign: int) -> Limit:
        limits = [Limit(sign * value, True) for value in self.alternative.stated(exclusive) if is_number(value)]
        for part in self.alternative.parts:
            if inclusive in part:
                limits.append(Limit(sign * part[inclusive], part.get(exclusive) is True))  # Draft 4 has a switch.
        if not limits:
            return NO_LIMIT
        limit = max(limits)
        if self.is_whole:
            return Limit(math.floor(limit.value) + 1 if limit.exclusive else math.ceil(limit.value))
        return limit


def shapes_of(node: Node) -> list[Shape]:
    return [shape for shape in _all_shapes(node) if shape.listed != [] and not _leave_no_room(shape.lower, shape.upper)]


def span_every_type(shapes: list[Shape]) -> bool:
    return len({shape.type for shape in shapes}) == len(TYPES) - 1  # An integer has the shape of a number.


def are_disjoint(first: Shape, second: Shape, depth: int = 3, *, may_gain: bool = False) -> bool:
    """True only if no value fits both. With `may_gain`, not even one with properties that only the first declares."""
    if (
        first.type != second.type
        or _leave_no_room(first.lower, second.upper)
        or _leave_no_room(second.lower, first.upper)
    ):
        return True
    for finite, other in ((first, second), (second, first)):
        if finite.listed is not None and other.listed is not None:
            return not {*map(canonical, finite.listed)} & {*map(canonical, other.listed)}
        if finite.listed is not None and not any(map(other.node.accepts, finite.listed)):
            return True
    if first.type == "object":
        names = first.alternative.required + second.alternative.required
        gained = set(first.alternative.declared) - set(second.alternative.declared) if may_gain else set()
        pairs = [(first.member(name), second.member(name)) for name in names if name not in gained]
    elif first.type == "array" and max(first.lower, second.lower).value:
        pairs = [(first.item(0), second.item(0))]
    else:
        return False
    return depth > 0 and any(_nodes_are_disjoint(one, other, depth - 1, may_gain) for one, other in pairs)


def _nodes_are_disjoint(first: Node, second: Node, depth: int, may_gain: bool) -> bool:
    pairs = product(shapes_of(first), shapes_of(second))
    return all(are_disjoint(one, other, depth, may_gain=may_gain) for one, other in pairs)


def _assertion(part: dict[str, Any], group: tuple[str, ...]) -> dict[str, Any]:
    """What one schema asserts with a group of keywords. Empty if it asserts nothing."""
    leading = group[0]
    if leading not in part or (leading == "format" and part["format"] in _HINTS):
        return {}
    if leading.startswith("unevaluated"):
        return part  # What is left unevaluated depends on every keyword around it.
    return {keyword: part[keyword] for keyword in group if keyword in part}


def _all_shapes(node: Node) -> Iterator[Shape]:
    for alternative in node.alternatives:
        for type_name in sorted({"number" if name == "integer" else name for name in alternative.types}):
            yield Shape(node, alternative, type_name)


def _leave_no_room(lower: Limit, upper: Limit) -> bool:
    return lower.value > -upper.value or (lower.value == -upper.value and (lower.exclusive or upper.exclusive))
