"""A place in a value, as findings spell it: `input.fields[].ref`."""

from typing import NamedTuple

from interface_snapshot.schema.values import canonical


class Step(NamedTuple):
    text: str
    name: str = ""  # Of a property.
    descends: bool = True  # False for a step that only says which branch of a union is meant.


Place = tuple[Step, ...]


def property_step(name: str) -> Step:
    if name.replace("-", "_").isidentifier():
        return Step(f".{name}", name)
    return Step(f"[{canonical(name)}]", name)


def item_step(index: int, prefix_length: int) -> Step:
    """One place of a tuple, or all the items after those."""
    return Step(f"[{index}]" if index < prefix_length else "[]")


def undeclared_step(pattern: str | None) -> Step:
    return Step(".*" if pattern is None else f"./{pattern}/")


def branch_step(label: str) -> Step:
    return Step(f"({label})", descends=False)


def place_text(start: str, place: Place) -> str:
    return start + "".join(step.text for step in place)


def first_property(place: Place) -> str:
    """The top-level property that holds the place, if one does."""
    for step in place:
        if step.descends:
            return step.name
    return ""
