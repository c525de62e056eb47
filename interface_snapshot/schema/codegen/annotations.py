"""Python types for JSON Schemas. What cannot be spelled, such as recursion, is Any."""

from collections.abc import Collection, Iterable

from interface_snapshot.schema.codegen.spelling import Names, is_plain_name, literal
from interface_snapshot.schema.json_schema.node import Node, Undecidable
from interface_snapshot.schema.json_schema.shapes import Shape, shapes_of, span_every_type

DEEPEST = 12

_VALUE = "="  # Marks a member of a union that is one value, not a type.
_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


class Annotations:
    def __init__(self, names: Names, shadowed: Collection[str]) -> None:
        self.definitions: list[str] = []  # Each after those that it uses.
        self.needs_builtins = False
        self._names = names
        self._shadowed = shadowed
        self._members: dict[Node, list[str]] = {}

    def builtin(self, name: str) -> str:
        """How to spell a built-in type within the client's class, where a method called `list` may hide it."""
        if name not in self._shadowed:
            return name
        self.needs_builtins = True
        return f"builtins.{name}"

    def of(self, nodes: Iterable[Node], hint: str, depth: int = 0) -> str:
        return union(member for node in nodes for member in self.members(node, hint, depth))

    def members(self, node: Node, hint: str, depth: int = 0) -> list[str]:
        if node not in self._members:
            self._members[node] = ["Any"]
            try:
                shapes = shapes_of(node)
                if shapes and not span_every_type(shapes) and depth < DEEPEST:
                    self._members[node] = [each for shape in shapes for each in self._spell(shape, hint, depth + 1)]
            except (Undecidable, RecursionError):
                pass
        return self._members[node]

    def _spell(self, shape: Shape, hint: str, depth: int) -> list[str]:
        if shape.listed and all(type(value) in (str, int) for value in shape.listed):
            return [_VALUE + literal(value) for value in shape.listed]
        return [self._type(shape, hint, depth)]

    def _type(self, shape: Shape, hint: str, depth: int) -> str:
        if shape.type == "null":
            return "None"
        if shape.type == "array":
            items = [shape.item(index) for index in range(shape.alternative.prefix_length + 1)]
            return f"{self.builtin('list')}[{self.of(items, f'{hint} item', depth)}]"
        if shape.type != "object":
            return self.builtin(_SCALARS[shape.type_name])
        if not shape.alternative.declared:
            value = self.of([shape.undeclared(None, certain=True)], f"{hint} value", depth)
            return f"{self.builtin('dict')}[{self.builtin('str')}, {'Any' if shape.patterns else value}]"
        return self._typed_dict(shape, hint, depth)

    def _typed_dict(self, shape: Shape, hint: str, depth: int) -> str:
        fields = {}
        for key in shape.alternative.declared:
            annotation = self.of([shape.member(key)], f"{hint} {key}", depth)
            fields[key] = annotation if key in shape.alternative.required else f"typing.NotRequired[{annotation}]"
        name = self._names.camel(hint, "Data")
        if all(map(is_plain_name, fields)):
            lines = [f"class {name}(typing.TypedDict):", *(f"    {key}: {text}" for key, text in fields.items())]
        else:
            entries = (f"        {literal(key)}: {text}," for key, text in fields.items())
            lines = [f"{name} = typing.TypedDict(", f"    {literal(name)},", "    {", *entries, "    },", ")"]
        self.definitions.append("\n".join(lines))
        return name


def union(members: Iterable[str]) -> str:
    unique = sorted(dict.fromkeys(members), key=lambda member: member == "None")
    if "Any" in unique or not unique:
        return "Any"
    values = ", ".join(member.removeprefix(_VALUE) for member in unique if member.startswith(_VALUE))
    types = [member for member in unique if not member.startswith(_VALUE)]
    return " | ".join([f"typing.Literal[{values}]", *types] if values else types)
