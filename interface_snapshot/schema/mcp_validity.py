"""Why an MCP client drops a tool from its list. The 2026-07-28 revision of the protocol demands these checks."""

import re
from collections.abc import Iterator
from typing import Any

from interface_snapshot.schema.json_schema.keywords import Schema, subschemas
from interface_snapshot.schema.model import Tool

_HEADER = "x-mcp-header"
_HEADER_TYPES = ("string", "integer", "boolean")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)  # A token, in the terms of RFC 9110.


def reasons_to_drop(tool: Tool) -> list[str]:
    """Empty for a sound tool, and for one that no MCP server lists."""
    if tool.product or tool.input is None:
        return []
    root = tool.input.root
    reasons = []
    if not isinstance(root, dict) or root.get("type") != "object":
        reasons.append('input lacks `"type": "object"`')
    taken = set()
    for place, schema, is_property in _annotated(root, "input", is_property=False, only_properties=True):
        name = schema[_HEADER]
        if not is_property:
            reasons.append(f"{place} has {_HEADER}, and is not reached through `properties` alone")
        elif schema.get("type") not in _HEADER_TYPES:
            reasons.append(f"{place} has {_HEADER}, and is no string, integer or boolean")
        elif not isinstance(name, str) or not _HEADER_NAME.fullmatch(name):
            reasons.append(f"the {_HEADER} of {place} is no name for a header")
        elif name.lower() in taken:
            reasons.append(f"two properties have the {_HEADER} {name.lower()}")
        else:
            taken.add(name.lower())
    return sorted(reasons)


def _annotated(
    schema: Schema, place: str, *, is_property: bool, only_properties: bool
) -> Iterator[tuple[str, dict[str, Any], bool]]:
    """Each schema that names a header: its place, itself, and whether a chain of `properties` leads to it."""
    if not isinstance(schema, dict):
        return
    if _HEADER in schema:
        yield place, schema, is_property
    for keyword, value in schema.items():
        in_chain = only_properties and keyword == "properties"
        for below, child in subschemas(keyword, value):
            step = below if keyword == "properties" else f".{keyword}{below}"
            yield from _annotated(child, place + step, is_property=in_chain, only_properties=in_chain)
