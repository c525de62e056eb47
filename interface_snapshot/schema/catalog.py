"""Read a raw catalog or an MCP `tools/list` result into one model, and show a tool as JSON."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from interface_snapshot import limits
from interface_snapshot.documents import check_size, decode_json, decode_part
from interface_snapshot.errors import InputError
from interface_snapshot.schema.arguments import input_schema
from interface_snapshot.schema.json_schema.document import Document
from interface_snapshot.schema.model import Catalog, TaskSupport, Tool, without_empty
from interface_snapshot.schema.pagination import read_block
from interface_snapshot.schema.raw_catalog import NonBlank, RawTool, read_schema, trimmed

__all__ = ["Catalog", "Tool", "read_catalog", "tool_document"]


class _Product(Struct, gc=False):
    id: NonBlank
    tools: list[Raw] | None = None


class _Listing(Struct, gc=False):
    """The top of either format."""

    kind: Any = None
    products: list[_Product] | None = None
    tools: Raw = Raw()  # A raw catalog may use these two keys for anything.
    result: Raw = Raw()
    next_cursor: Any = field(default=None, name="nextCursor")


class _Identity(Struct, gc=False):
    canonical_path: Any = None
    name: Any = None


class _Hints(Struct, gc=False, rename="camel", omit_defaults=True):
    read_only_hint: bool | None = None
    destructive_hint: bool | None = None
    idempotent_hint: bool | None = None
    open_world_hint: bool | None = None


class _Execution(Struct, gc=False, rename="camel"):
    task_support: TaskSupport | None = None


class _McpTool(Struct, gc=False, rename="camel"):
    name: NonBlank
    input_schema: dict[str, Any]
    output_schema: dict[str, Any] | None = None
    description: Any = None
    annotations: _Hints | None = None
    execution: _Execution | None = None
    pagination: Any = None
    meta: dict[str, Any] | None = field(default=None, name="_meta")

    def normalised(self, source: str, at: str) -> Tool:
        block = read_block(self.pagination, source, f"{at}.pagination")
        in_meta = read_block((self.meta or {}).get("pagination"), source, f"{at}._meta.pagination")
        if block and in_meta and block != in_meta:
            raise InputError(f"{source}: at {at}: `pagination` and `_meta.pagination` differ. Keep only one of them.")
        execution = self.execution or _Execution()
        return Tool(
            id=self.name,
            description=trimmed(self.description),
            hints=msgspec.to_builtins(self.annotations or _Hints()),
            task_support=execution.task_support or "forbidden",
            input=Document(self.input_schema, source, f"{at}.inputSchema"),
            output=read_schema(self.output_schema, source, f"{at}.outputSchema"),
            pagination=block or in_meta,
        )


def read_catalog(data: bytes, source: str) -> Catalog:
    check_size(len(data), limits.SNAPSHOT_BYTES, source)
    listing = decode_json(data, _Listing, source)
    if listing.kind is None and listing.products is None:
        catalog = Catalog(tuple(_mcp_tools(listing, source)))
    else:
        catalog = _raw_catalog(listing, source)
    seen = set()
    for tool in catalog.tools:
        if tool.key in seen:
            raise InputError(f"{source}: the tool {tool.id!r} is listed twice. Give each tool an id of its own.")
        seen.add(tool.key)
    return catalog


def tool_document(tool: Tool) -> dict[str, object]:
    """What an agent needs in order to call the tool, in the same form for every source."""
    constraints: dict[str, Any] = {kind: msgspec.json.decode(text) for kind, text in tool.unknown_constraints.items()}
    for group in tool.groups:
        constraints.setdefault(group.kind, []).append(list(group.members))
    fields: dict[str, Any] = dict(tool.fields)
    for name, text in (("interface_ref", tool.fields.get("interface_ref")), ("dry_run", tool.dry_run)):
        if text:
            fields[name] = msgspec.json.decode(text)
    if tool.task_support != "forbidden":
        fields["execution"] = {"taskSupport": tool.task_support}
    return without_empty(
        {
            "id": tool.id,
            "cli_path": tool.cli_path,
            "description": tool.description,
            **fields,
            "annotations": tool.hints,
            "inputSchema": input_schema(tool).root,
            "positionals": [positional.name for positional in tool.positionals],
            "constraints": constraints,
            "outputSchema": tool.output and tool.output.root,
            "pagination": tool.pagination,
        }
    )


def _raw_catalog(listing: _Listing, source: str) -> Catalog:
    if listing.kind != "schema":
        raise InputError(f'{source}: at $.kind: this is not a catalog. Set `kind` to "schema".')
    products: dict[str, None] = {}
    tools = []
    for number, product in enumerate(listing.products or ()):
        if product.id in products:
            raise InputError(
                f"{source}: at $.products[{number}]: the product {product.id!r} is listed twice. Merge them."
            )
        products[product.id] = None
        for raw, label, at in _labelled(product.tools or [], source, f"$.products[{number}].tools"):
            tools.append(decode_part(raw, RawTool, label, at).normalised(product.id, label, at))
    if not tools:
        raise InputError(f"{source}: at $.products: the catalog has no tools. Export it again, in full.")
    return Catalog(tuple(tools), tuple(products))


def _mcp_tools(listing: _Listing, source: str) -> Iterator[Tool]:
    start = "$"
    if not listing.tools and listing.result:
        start = "$.result"
        listing = decode_part(listing.result, _Listing, source, start)
    if not listing.tools:
        raise InputError(
            f"{source} holds no tools. Give a catalog (with `kind` and `products`) or an MCP `tools/list` result."
        )
    if listing.next_cursor is not None:  # In MCP, the empty string is a cursor like any other.
        raise InputError(
            f"{source}: at {start}.nextCursor: this is only one page of the tools. "
            "Join the `tools` of every page and drop `nextCursor`, or let `schema export` read the server."
        )
    tools = decode_part(listing.tools, list[Raw], source, f"{start}.tools")
    for raw, label, at in _labelled(tools, source, f"{start}.tools"):
        yield decode_part(raw, _McpTool, label, at).normalised(label, at)


def _labelled(tools: list[Raw], source: str, start: str) -> Iterator[tuple[Raw, str, str]]:
    """Each tool, with the words that name it in an error and its place."""
    for index, raw in enumerate(tools):
        at = f"{start}[{index}]"
        identity = decode_part(raw, _Identity, source, at)
        name = identity.canonical_path or identity.name
        label = f"{source}, tool {name!r}" if name else source
        yield raw, label, at
