"""Rules for a declared pagination: it may not change, and it must fit the tool's own schemas."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interface_snapshot.compare.declaration import Rule
from interface_snapshot.schema.declaration import Family, Hit
from interface_snapshot.schema.values import stated

if TYPE_CHECKING:
    from interface_snapshot.schema.json_schema.node import Node
    from interface_snapshot.schema.paged_tool import PagedTool
    from interface_snapshot.schema.pairs import ToolPair

TOOL: Family[ToolPair] = Family()
AUDIT: Family[PagedTool] = Family()

NOT_AUDITED = Rule(
    "pagination_not_audited",
    "warn",
    "the pagination of {subject} could not be checked in full",
    "Its schemas have too many alternatives to follow, or a pattern that Python cannot read.",
    "The output schema combines eleven `anyOf` lists.",
    "Simplify the schema, or check the pagination by hand.",
)


@TOOL.rule(
    "pagination_removed",
    "block",
    headline="{subject} no longer declares its pagination",
    why="Generated clients and agents walk the pages by that declaration.",
    example="The `pagination` block is dropped.",
    remedy="Restore the block.",
)
def _removed(pair: ToolPair) -> Iterator[Hit]:
    if pair.old.pagination and not pair.new.pagination:
        yield Hit(before=stated(pair.old.pagination))


@TOOL.rule(
    "pagination_changed",
    "block",
    headline="the pagination changed from {before} to {after}",
    why="An existing walk would lose or repeat rows.",
    example="A `page` strategy becomes a `token` one.",
    remedy="Keep the block, and offer the new walk as a new tool.",
)
def _changed(pair: ToolPair) -> Iterator[Hit]:
    before, after = stated(pair.old.pagination), stated(pair.new.pagination)
    if before and after and before != after:
        yield Hit(before=before, after=after)


@TOOL.addition("pagination_added", headline="{subject} now declares its pagination", example="A tool gains a block.")
def _added(pair: ToolPair) -> Iterator[Hit]:
    if pair.new.pagination and not pair.old.pagination:
        yield Hit(after=stated(pair.new.pagination))


@AUDIT.rule(
    "pagination_parameter_unknown",
    "block",
    headline="the pagination's {before} names {subject}, which the tool does not take",
    why="A walk would send an argument that is rejected or ignored.",
    example="The block says `page_token`, and the parameter is `page-token`.",
    remedy="Spell the name exactly as the tool's input does.",
)
def _parameter_unknown(tool: PagedTool) -> Iterator[Hit]:
    for place, name in tool.named_parameters.items():
        if not tool.parameter_schemas(name):
            yield Hit(name, before=place)


@AUDIT.rule(
    "pagination_not_numeric",
    "block",
    headline="the pagination's {before} needs a number, but {subject} is {after}",
    why="A walk does arithmetic on its index, offset, size and window bounds.",
    example="A window's bounds are date-time strings.",
    remedy="Name a parameter of type integer or number.",
)
def _not_numeric(tool: PagedTool) -> Iterator[Hit]:
    for place, name in tool.named_parameters.items():
        schemas = tool.parameter_schemas(name)
        if schemas and place != "cursor.parameter" and "integer" not in _types(schemas):
            yield Hit(name, before=place, after=_type_names(schemas))


@AUDIT.rule(
    "pagination_path_disproved",
    "block",
    headline="the pagination's {before} is {after}, which the output schema does not have",
    why="A walk would find nothing there, and stop early or fail.",
    example="`cursor.from` is `nextToken`, and the output has `next_token`.",
    remedy="Correct the path, or declare it in the output schema.",
)
def _path_disproved(tool: PagedTool) -> Iterator[Hit]:
    for place, path in tool.output_paths.items():
        if tool.disproves(place, path):
            yield Hit(before=place, after=path)


@AUDIT.rule(
    "pagination_rows_not_array",
    "block",
    headline="the pagination takes its rows from {before}, which is {after}",
    why="A walk counts and yields the items of an array.",
    example="`done.rows` is left out, and the output is an object.",
    remedy="Point `done.rows` at the array.",
)
def _rows_not_array(tool: PagedTool) -> Iterator[Hit]:
    if not tool.is_rowless and tool.rows and "array" not in _types(tool.rows):
        yield Hit(before=tool.block["done"].get("rows", "the whole output"), after=_type_names(tool.rows))


@AUDIT.rule(
    "pagination_size_missing",
    "block",
    headline="the pagination has no `size`, which {after} needs",
    why="Without the page size, the walk cannot tell where it stands.",
    example="`done.kind` is `short_page`, and there is no `size`.",
    remedy="Name the page size parameter in `size`.",
)
def _size_missing(tool: PagedTool) -> Iterator[Hit]:
    if "size" in tool.block:
        return
    done = tool.block["done"]
    if done["kind"] == "short_page":
        yield Hit(after="a short_page walk")
    elif done.get("counts") == "items":
        yield Hit(after="a total of items")
    elif tool.block["strategy"] == "offset" and tool.is_rowless:
        yield Hit(after="a rowless offset")


def _types(nodes: list[Node]) -> set[str]:
    return {name for node in nodes for name in node.types}


def _type_names(nodes: list[Node]) -> str:
    types = _types(nodes)
    if "number" in types:
        types.remove("integer")
    return " or ".join(sorted(types)) or "nothing"
