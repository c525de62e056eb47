"""A tool that declares a pagination, as the audit's rules see it."""

from functools import cached_property

from interface_snapshot.schema.arguments import input_schema
from interface_snapshot.schema.json_schema.node import Alternative, Node, Reader
from interface_snapshot.schema.model import Tool
from interface_snapshot.schema.pagination import (
    Block,
    Path,
    is_rowless,
    named_parameters,
    parse_path,
    rows_path,
)


class PagedTool:
    """A tool's walkable pagination block, with what the tool's schemas say about the places that it names."""

    def __init__(self, tool: Tool, block: Block) -> None:
        self.block = block
        self.is_rowless = is_rowless(block)
        self.named_parameters = named_parameters(block)
        self._arguments = Reader(input_schema(tool)).root
        self._outputs = [Reader(tool.output).root] if tool.output else []

    @property
    def output_paths(self) -> dict[str, str]:
        """Each place in the block that holds a path, such as `done.rows`, with that path."""
        done = self.block["done"]
        paths = {f"done.{key}": done[key] for key in ("rows", "path") if key in done}
        if "cursor" in self.block:
            paths["cursor.from"] = self.block["cursor"]["from"]
        return paths

    @cached_property
    def rows(self) -> list[Node]:
        """The schemas that the row array may have. Empty if the output schema is missing or disproves the path."""
        return [node for output in self._outputs for node in follow(output, rows_path(self.block))]

    def parameter_schemas(self, name: str) -> list[Node]:
        """One for each alternative of the input schema that declares the parameter."""
        declaring = [alternative for alternative in self._arguments.alternatives if name in alternative.declared]
        return [self._arguments.reader.node(alternative.property_schemas(name)) for alternative in declaring]

    def disproves(self, place: str, path: str) -> bool:
        starts = self._outputs
        if place == "cursor.from" and self.block["strategy"] == "seek":
            starts = [node for node in self.rows if "array" in node.types]  # Other rows have a finding of their own.
        return bool(starts) and not any(follow(start, parse_path(path)) for start in starts)


def follow(start: Node, path: Path) -> list[Node]:
    """The schemas that the path may lead to. Empty if the schema disproves it."""
    nodes = [start]
    for segment in path:
        reached = [_step(node, alternative, segment) for node in nodes for alternative in node.alternatives]
        nodes = [node for node in dict.fromkeys(reached) if node]
    return nodes


def _step(node: Node, alternative: Alternative, segment: str | int) -> Node | None:
    if isinstance(segment, str):
        return _property(node, alternative, segment)
    return _item(node, alternative, segment)


def _property(node: Node, alternative: Alternative, key: str) -> Node | None:
    if "object" not in alternative.types:
        return None
    if not alternative.declared:
        return node.reader.node([])
    if key not in alternative.declared:
        return None
    return node.reader.node(alternative.property_schemas(key))


def _item(node: Node, alternative: Alternative, index: int) -> Node | None:
    if "array" not in alternative.types:
        return None
    length = alternative.prefix_length
    if not length:
        return node.reader.node(alternative.item_schemas(0))
    if not -length <= index < length:
        return None
    return node.reader.node(alternative.item_schemas(index % length))
