"""Read a raw catalog or an MCP `tools/list` result into one model."""

from msgspec import Struct


class Tool(Struct, frozen=True):
    id: str
    cli_path: str = ""


class Catalog(Struct, frozen=True):
    tools: tuple[Tool, ...]


def read_catalog(data: bytes, source: str) -> Catalog:
    raise NotImplementedError


def tool_document(tool: Tool) -> dict[str, object]:
    raise NotImplementedError
