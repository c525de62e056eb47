"""Check each declared pagination against the tool's own schemas. Whatever cannot be decided passes."""

from collections.abc import Iterator
from contextlib import suppress

from interface_snapshot.compare.findings import Finding
from interface_snapshot.schema import rules
from interface_snapshot.schema.arguments import input_schema
from interface_snapshot.schema.changes import Change, in_order
from interface_snapshot.schema.json_schema.node import Alternative, Node, Reader, Undecidable
from interface_snapshot.schema.model import Catalog, Tool
from interface_snapshot.schema.pagination import (
    Block,
    Path,
    is_rowless,
    is_walkable,
    named_parameters,
    parse_path,
    rows_path,
)


def audit(catalog: Catalog, root: str) -> list[Finding]:
    findings = []
    for tool in catalog.tools:
        if tool.pagination and is_walkable(tool.pagination):
            for check in (_check_size, _check_parameters, _check_output):
                with suppress(Undecidable, RecursionError):
                    findings += [change.placed(tool, root) for change in check(tool, tool.pagination)]
    return in_order(findings)


def follow(start: Node, path: Path) -> list[Node]:
    """Where the path may lead. Nowhere, if the schema disproves it."""
    nodes = [start]
    for segment in path:
        reached = (_step(node, alternative, segment) for node in nodes for alternative in node.alternatives)
        nodes = list(dict.fromkeys(filter(None, reached)))
    return nodes


def _step(node: Node, alternative: Alternative, segment: str | int) -> Node | None:
    if alternative.types <= {"null"}:
        return None
    if isinstance(segment, str):
        lacks_key = alternative.declared and segment not in alternative.declared
        if lacks_key or not alternative.types & {"object", "array"}:
            return None
        return node.reader.node(alternative.property_schemas(segment) if alternative.declared else ())
    length = alternative.prefix_length
    if length and not -length <= segment < length:
        return None
    return node.reader.node(alternative.item_schemas(segment % length if length else 0))


def _check_size(tool: Tool, block: Block) -> Iterator[Change]:
    needs = {
        "a short_page walk": block["done"]["kind"] == "short_page",
        "a total of items": block["done"].get("counts") == "items",
        "a rowless offset": block["strategy"] == "offset" and is_rowless(block),
    }
    if "size" not in block and any(needs.values()):
        yield Change(rules.PAGINATION_SIZE_MISSING, after=next(walk for walk, needed in needs.items() if needed))


def _check_parameters(tool: Tool, block: Block) -> Iterator[Change]:
    arguments = Reader(input_schema(tool)).root
    for place, name in named_parameters(block).items():
        declaring = [alternative for alternative in arguments.alternatives if name in alternative.declared]
        types = _types([arguments.reader.node(alternative.property_schemas(name)) for alternative in declaring])
        if not declaring:
            yield Change(rules.PAGINATION_PARAMETER_UNKNOWN, name, before=place)
        elif place != "cursor.parameter" and "integer" not in types:
            yield Change(rules.PAGINATION_NOT_NUMERIC, name, before=place, after=_either(types))


def _check_output(tool: Tool, block: Block) -> Iterator[Change]:
    if tool.output is None:
        return
    output, done = Reader(tool.output).root, block["done"]
    rows = follow(output, rows_path(block))
    paths = [("done.rows", done.get("rows"), [output]), ("done.path", done.get("path"), [output])]
    if "cursor" in block:
        paths.append(("cursor.from", block["cursor"]["from"], rows if block["strategy"] == "seek" else [output]))
    for place, path, starts in paths:
        if path and starts and not any(follow(start, parse_path(path)) for start in starts):
            yield Change(rules.PAGINATION_PATH_DISPROVED, before=place, after=path)
    if rows and not is_rowless(block) and "array" not in _types(rows):
        yield Change(
            rules.PAGINATION_ROWS_NOT_ARRAY, before=done.get("rows", "the whole output"), after=_either(_types(rows))
        )


def _types(nodes: list[Node]) -> set[str]:
    return {name for node in nodes for alternative in node.alternatives for name in alternative.types}


def _either(types: set[str]) -> str:
    return " or ".join(sorted(types - {"integer"} if "number" in types else types)) or "nothing"
