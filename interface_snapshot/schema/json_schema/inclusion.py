"""Does every value of one schema fit another? Whatever cannot be proved to fit is a difference.

For inputs the inner schema is the old one, and for outputs the new one.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, count
from typing import Any, Literal, NamedTuple

from interface_snapshot.schema.json_schema.keywords import KNOWN, is_annotation
from interface_snapshot.schema.json_schema.node import Node, Undecidable
from interface_snapshot.schema.json_schema.places import (
    Place,
    Step,
    branch_step,
    item_step,
    property_step,
    undeclared_step,
)
from interface_snapshot.schema.json_schema.samples import LONGEST_MATCHED, Sampler, around
from interface_snapshot.schema.json_schema.shapes import (
    NO_LIMIT,
    SIZE_NOUNS,
    Limit,
    Shape,
    are_disjoint,
    shapes_of,
    span_every_type,
)
from interface_snapshot.schema.values import canonical

MOST_STEPS = 200_000
_MOST_TAGS = 64
_COMBINERS = ("$ref", "allOf", "anyOf", "oneOf")

# "exact" is plain inclusion. The other two let properties be added, and never let a declared one go.
Mode = Literal["input", "output", "exact"]
Cause = Literal["type", "values", "limit", "required", "removed", "undecidable"]


class Difference(NamedTuple):
    cause: Cause
    inner: Any  # Words, or for "undecidable" the keywords themselves.
    outer: Any
    examples: Iterable[Any] = ()  # Guesses at first; then at most one, which only the inner schema accepts.
    place: Place = ()


class Inclusion:
    def __init__(self) -> None:
        self._samples = Sampler()
        self._steps = 0
        self._assumed: dict[tuple[Node, Node, Mode], None] = {}
        self._refuted: dict[tuple[Node, Node, Mode], list[Difference]] = {}

    def differences(self, inner: Node, outer: Node, mode: Mode) -> list[Difference]:
        inner, outer = (node.reader.node(map(node.reader.dereference, node.schemas)) for node in (inner, outer))
        key = (inner, outer, mode)
        if key in self._refuted:
            return self._refuted[key]
        if key in self._assumed or inner.fingerprint == outer.fingerprint:
            return []
        # A recursive schema meets its own question again, and may assume the answer.
        earlier = len(self._assumed)
        self._assumed[key] = None
        try:
            found = [_confirmed(each, inner, outer) for each in self._compare_nodes(inner, outer, mode)]
        except Undecidable:
            found = [Difference("undecidable", inner.normal_form, outer.normal_form)]
        self._steps += 1 + len(found)
        if self._steps > MOST_STEPS:
            raise RecursionError
        if found:
            self._refuted[key] = found
            while len(self._assumed) > earlier:  # What was proved since may have leant on the assumption.
                self._assumed.popitem()
        return found

    def _compare_nodes(self, inner: Node, outer: Node, mode: Mode) -> Iterator[Difference]:
        shapes, targets = shapes_of(inner), shapes_of(outer)
        if shapes and targets and canonical(_unknown_keywords(inner)) != canonical(_unknown_keywords(outer)):
            yield Difference("undecidable", _unknown_keywords(inner), _unknown_keywords(outer))
        unmatched = []
        lost: dict[str, Any] = {}
        for shape in shapes:
            alike = [target for target in targets if target.type == shape.type]
            if shape.listed is not None:
                rejected = _rejected_values(shape.listed, inner, outer)
                both_list_values = shape.alternative.stated("enum") and any(target.listed for target in targets)
                if alike or both_list_values:
                    lost |= rejected
                elif rejected:
                    unmatched.append(shape)
            elif not alike:
                unmatched.append(shape)
            elif not _fits_by_count(shape, outer):
                is_branch = sum(other.type == shape.type for other in shapes) > 1
                found = self._compare_with_closest(shape, alike, mode, is_branch)
                if found and (len(alike) == 1 or not self._fits_case_by_case(shape, outer, mode)):
                    yield from found
        if lost:
            yield Difference("values", ", ".join(sorted(lost)), "", list(lost.values()))
        if unmatched:
            guesses = chain.from_iterable(map(self._samples.guesses, unmatched))
            yield Difference("type", _type_names(shapes), _type_names(targets), guesses)

    def _fits_case_by_case(self, shape: Shape, outer: Node, mode: Mode) -> bool:
        """An object with a few possible tags may fit a union that has a branch for each of them."""
        if shape.type != "object":
            return False
        for name in shape.alternative.required:
            tags = [member.listed for member in shapes_of(shape.member(name))]
            if len(tags) == 1 and tags[0] and 1 < len(tags[0]) <= _MOST_TAGS:
                parts = [_without_combiners(part) for part in shape.alternative.parts]
                narrowings = ({"type": "object", "properties": {name: {"enum": [tag]}}} for tag in tags[0])
                cases = (shape.node.reader.node([*parts, narrowing]) for narrowing in narrowings)
                return not any(self.differences(case, outer, mode) for case in cases)
        return False

    def _compare_with_closest(
        self, shape: Shape, targets: list[Shape], mode: Mode, is_branch: bool
    ) -> list[Difference]:
        if is_branch or len(targets) > 1:
            targets = [target for target in targets if not are_disjoint(shape, target, may_gain=mode == "output")]
        if not targets:
            own_keywords = shape.node.reader.node(shape.alternative.parts[-1:])
            branch = shape.tag or own_keywords.fingerprint
            return [Difference("type", f"{shape.type_name} {branch}", "no such branch", self._samples.guesses(shape))]
        attempts = []
        for target in targets:
            attempts.append(list(self._compare_shapes(shape, target, mode)))
            if not attempts[-1]:
                return []
        tag = (branch_step(shape.tag),) if is_branch and shape.tag else ()
        return [found._replace(place=tag + found.place) for found in min(attempts, key=len)]

    def _compare_shapes(self, shape: Shape, target: Shape, mode: Mode) -> Iterator[Difference]:
        if target.listed is not None:
            listed = f"one of {', '.join(sorted(map(canonical, target.listed)))}"
            yield Difference("limit", f"any {shape.type_name}", listed, self._samples.guesses(shape))
            return
        yield from self._compare_limits(shape, target)
        if shape.type == "number":
            yield from self._compare_steps(shape, target)
        elif shape.type == "array":
            yield from self._compare_arrays(shape, target, mode)
        elif shape.type == "object":
            yield from self._compare_properties(shape, target, mode)
            yield from self._compare_undeclared(shape, target, mode)
        gained = [assertion for text, assertion in sorted(target.opaque.items()) if text not in shape.opaque]
        if gained:
            gone = [assertion for text, assertion in sorted(shape.opaque.items()) if text not in target.opaque]
            yield Difference("undecidable", _joined(gone), _joined(gained), self._samples.guesses(shape))
        overlaps = [{"not": node.normal_form} for node in target.excluded if not self._avoids(shape, node)]
        if overlaps:
            known = [{"not": node.normal_form} for node in shape.excluded]
            yield Difference("undecidable", _joined(known), _joined(overlaps), self._samples.guesses(shape))

    def _avoids(self, shape: Shape, excluded: Node) -> bool:
        """Whether no value of the shape fits a `not`, or another branch of a `oneOf`."""
        return all(are_disjoint(shape, other) for other in shapes_of(excluded)) or any(
            not self.differences(excluded, known, "exact") for known in shape.excluded
        )

    def _compare_limits(self, shape: Shape, target: Shape) -> Iterator[Difference]:
        for edge, sign, own, demanded in (
            ("min", 1, shape.lower, target.lower),
            ("max", -1, shape.upper, target.upper),
        ):
            if own >= demanded:
                continue
            if shape.type == "number":
                guesses: Iterable[Any] = chain(around(sign * demanded.value), self._samples.guesses(shape))
            elif shape.type == "object" and not any(sign * size > own.value for size in target.stated_sizes(edge)):
                continue  # Only `required` implies it, which is reported by name.
            else:
                size = int(own.value if edge == "min" else 1 - demanded.value)
                unsafe = size > LONGEST_MATCHED and target.alternative.stated("pattern")
                guesses = () if unsafe else self._samples.sized(shape, size)
            yield Difference("limit", _limit_text(shape, edge, own), _limit_text(target, edge, demanded), guesses)

    def _compare_steps(self, shape: Shape, target: Shape) -> Iterator[Difference]:
        steps = list(shape.steps)
        if shape.is_whole:
            steps.append(Fraction(1))
        unmet = [step for step in target.steps if all(own % step for own in steps)]
        if unmet:
            before = _steps_text(shape) or f"any {shape.type_name}"
            yield Difference("limit", before, _steps_text(target), self._samples.guesses(shape))
        elif target.is_whole and not shape.is_whole:
            yield Difference("type", "number", "integer", self._samples.guesses(shape))

    def _compare_arrays(self, shape: Shape, target: Shape, mode: Mode) -> Iterator[Difference]:
        if target.is_unique and not shape.is_unique and target.alternative.stated("uniqueItems"):
            yield Difference("limit", "repeated items", "uniqueItems", self._samples.guesses(shape))
        rest = max(shape.alternative.prefix_length, target.alternative.prefix_length)
        most_items = min(-shape.upper.value, -target.upper.value)
        for index in range(int(min(rest + 1, most_items))):
            step = item_step(index, rest)
            yield from self._below(shape, index, step, self.differences(shape.item(index), target.item(index), mode))

    def _compare_properties(self, shape: Shape, target: Shape, mode: Mode) -> Iterator[Difference]:
        own, other = shape.alternative, target.alternative
        own_names, other_names = set(own.declared), set(other.declared)
        own_required, other_required = set(own.required), set(other.required)
        old_names, new_names = (other_names, own_names) if mode == "output" else (own_names, other_names)
        old_required = other_required if mode == "output" else own_required
        for name in sorted(own_names | other_names | other_required):
            step = property_step(name)
            inner, outer = shape.member(name), target.member(name)
            old = outer if mode == "output" else inner
            if mode != "exact" and name in old_names and name not in new_names and old.alternatives:
                removed = Difference("removed", "", "", self._lazy_values(inner))
                yield from self._below(shape, name, step, [_confirmed(removed, inner, outer)])
                continue
            if name in other_required and name not in own_required:
                smallest = self._samples.sized(shape, int(shape.lower.value))
                was = "optional" if name in own_names else "absent"
                yield Difference("required", was, "required", smallest, (step,))
            is_new = name not in old_names and name not in old_required
            if not (is_new and _may_gain(old, mode)):
                yield from self._below(shape, name, step, self.differences(inner, outer, mode))

    def _compare_undeclared(self, shape: Shape, target: Shape, mode: Mode) -> Iterator[Difference]:
        taken = {*shape.alternative.declared, *target.alternative.declared}
        spare = _unused_name(taken)
        for pattern in (None, *sorted(shape.patterns | target.patterns)):
            inner, outer = shape.undeclared(pattern, certain=True), target.undeclared(pattern, certain=False)
            if not (mode == "output" and _may_gain(outer, mode)):
                step = undeclared_step(pattern)
                yield from self._below(shape, spare, step, self.differences(inner, outer, mode))
        if target.alternative.stated("propertyNames"):
            for found in self.differences(shape.names, target.names, "exact"):
                guesses = self._objects_named(shape, found.examples)
                yield found._replace(place=(branch_step("names"), *found.place), examples=guesses)

    def _below(self, shape: Shape, key: str | int, step: Step, found: list[Difference]) -> Iterator[Difference]:
        for each in found:
            guesses = (whole for part in each.examples for whole in self._samples.holding(shape, key, part))
            yield each._replace(place=(step, *each.place), examples=guesses)

    def _objects_named(self, shape: Shape, names: Iterable[str]) -> Iterator[Any]:
        for name in names:
            for value in self._samples.values(shape.member(name))[:1]:
                yield from self._samples.holding(shape, name, value)

    def _lazy_values(self, node: Node) -> Iterator[Any]:
        yield from self._samples.values(node)


def _confirmed(difference: Difference, inner: Node, outer: Node) -> Difference:
    """The difference with the first of its guesses that jsonschema confirms, or with none."""
    try:
        for guess in difference.examples:
            if inner.accepts(guess) and not outer.accepts(guess):
                return difference._replace(examples=(guess,))
    except Undecidable:
        pass  # The difference stands without an example.
    return difference._replace(examples=())


def _rejected_values(values: list[Any], inner: Node, outer: Node) -> dict[str, Any]:
    """Those that only the inner schema accepts, by their canonical text."""
    return {canonical(value): value for value in values if inner.accepts(value) and not outer.accepts(value)}


def _may_gain(old: Node, mode: Mode) -> bool:
    """Whether a property may be added where the old schema said this about undeclared ones."""
    return mode != "exact" and (old.is_unconstrained or not old.alternatives)


def _without_combiners(schema: dict[str, Any]) -> dict[str, Any]:
    return {keyword: value for keyword, value in schema.items() if keyword not in _COMBINERS}


def _fits_by_count(shape: Shape, outer: Node) -> bool:
    """Whether the shape holds only a few numbers, each of which fits."""
    numbers = shape.few_numbers
    return numbers is not None and all(map(outer.accepts, filter(shape.node.accepts, numbers)))


def _unknown_keywords(node: Node) -> dict[str, Any]:
    """Keywords of no known vocabulary. Neither their gain nor their loss can be judged."""
    found: dict[str, dict[str, Any]] = {}
    for part in (part for alternative in node.alternatives for part in alternative.parts):
        for keyword in part.keys() - KNOWN:
            if not is_annotation(keyword):
                found.setdefault(keyword, {})[canonical(part[keyword])] = part[keyword]
    return {keyword: _joined([values[text] for text in sorted(values)]) for keyword, values in sorted(found.items())}


def _unused_name(taken: set[str]) -> str:
    names = chain(["extra"], (f"extra{number}" for number in count(1)))
    return next(name for name in names if name not in taken)


def _joined(items: list[Any]) -> Any:
    """Several schemas as one value to show."""
    if not items:
        return {}
    return items[0] if len(items) == 1 else items


def _type_names(shapes: list[Shape]) -> str:
    if span_every_type(shapes):
        return "anything"
    return " or ".join(sorted({shape.type_name for shape in shapes})) or "nothing"


def _steps_text(shape: Shape) -> str:
    return " and ".join(sorted(f"multipleOf {canonical(step)}" for step in shape.alternative.stated("multipleOf")))


def _limit_text(shape: Shape, edge: str, limit: Limit) -> str:
    keyword = edge + SIZE_NOUNS.get(shape.type, "imum")
    if limit == NO_LIMIT:
        return f"no {keyword}"
    value = canonical(limit.value if edge == "min" else -limit.value)
    return f"exclusive{keyword.title()} {value}" if limit.exclusive else f"{keyword} {value}"
