"""Values to try out. They are guesses: only jsonschema's verdict makes one an example."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from interface_snapshot.schema.json_schema.node import Node
from interface_snapshot.schema.json_schema.shapes import NO_LIMIT, Shape, shapes_of
from interface_snapshot.schema.values import canonical

LARGEST_SIZE = 5000
LARGEST_PART = 1000  # In JSON text. Nested minimum sizes multiply.
LONGEST_MATCHED = 20  # A careless pattern takes exponential time in the length of the text.

_TEXTS = ("a", "", "A", "0", "abc", "a b", "a-1", "123", "https://example.com", "a@example.com", "2000-01-01")


class Sampler:
    def __init__(self) -> None:
        self._known: dict[Node, list[Any]] = {}

    def values(self, node: Node) -> list[Any]:
        """A few different values that the node accepts."""
        if node not in self._known:
            self._known[node] = []  # Ends recursion.
            guesses = (guess for shape in shapes_of(node) for guess in self.guesses(shape))
            accepted = {canonical(value): value for value in islice(filter(node.accepts, guesses), 16)}
            self._known[node] = [value for text, value in accepted.items() if len(text) <= LARGEST_PART]
        return self._known[node]

    def guesses(self, shape: Shape) -> Iterator[Any]:
        if shape.listed is not None:
            yield from shape.listed
            return
        if shape.type == "number":
            yield from (1, 0, -1, 0.5, 2, 3, 7)
            for limit, sign in ((shape.lower, 1), (shape.upper, -1)):
                if limit != NO_LIMIT:
                    yield from around(sign * limit.value)
            yield from shape.alternative.stated("multipleOf")
        elif shape.type == "string":
            yield from _TEXTS
        if shape.type != "number":
            for extra in range(3):
                yield from self.sized(shape, int(shape.lower.value) + extra)
        yield from shape.alternative.stated("default")
        for examples in shape.alternative.stated("examples"):
            yield from examples if isinstance(examples, list) else ()

    def sized(self, shape: Shape, size: int) -> Iterator[Any]:
        """Strings, arrays or objects of that size."""
        if not 0 <= size <= (LONGEST_MATCHED if shape.alternative.stated("pattern") else LARGEST_SIZE):
            return
        if shape.type == "string":
            yield from (letter * size for letter in "a0A")
        elif shape.type == "array":
            choices = [self.values(shape.item(index)) for index in range(size)]
            if all(choices):
                yield [values[0] for values in choices]
                yield [values[index % len(values)] for index, values in enumerate(choices)]
        else:
            required = shape.alternative.required
            spare = [*shape.alternative.declared, *(f"extra{index}" for index in range(size))]
            names = list(dict.fromkeys(required + spare))[: max(size, len(required))]
            yield {name: value for name in names for value in self.values(shape.member(name))[:1]}

    def holding(self, shape: Shape, key: str | int, value: object) -> Iterator[Any]:
        """The smallest array or object that has the value at this key."""
        size = int(shape.lower.value)
        if isinstance(key, str):
            yield from (smallest | {key: value} for smallest in self.sized(shape, size))
        else:
            yield from ([*items[:key], value, *items[key + 1 :]] for items in self.sized(shape, max(size, key + 1)))


def around(number: float) -> list[float]:
    near = [number, number - 1, number + 1]
    return [*near, number - 0.5, number + 0.5] if abs(number) < 2**50 else near
