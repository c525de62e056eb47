"""The service as an MCP server. Only this module imports the SDK."""

import os
import signal
import socket
from collections.abc import Callable
from typing import Any

import anyio
import msgspec
import uvicorn
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.context import CallNext, HandlerResult
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from interface_snapshot import __version__
from interface_snapshot.confinement import processes
from interface_snapshot.errors import InputError
from interface_snapshot.service.core import Service

_NAME = "interface-snapshot"
_LOOPBACK = "127.0.0.1"
_INSTRUCTIONS = (
    "Describes command-line programs, and runs none of their commands. Find a command with search_commands, read it "
    "with get_commands, and pass a line to check_argv before you run it. list_changes says what changed since the "
    "last release. Look at meta.completeness and meta.warnings in every result."
)


def serve_stdio(service: Service) -> None:
    async def run() -> None:
        server = _server(service)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    def stop(*_: object) -> None:
        """An orderly exit would wait for the SDK's thread, which reads until standard input closes."""
        processes.interrupt()
        os._exit(0)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    anyio.run(run)


def serve_http(service: Service, port: int, announce: Callable[[str], None]) -> None:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another, or 0 for any.") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer waits for a delayed ACK.
        app = _server(service).streamable_http_app(stateless_http=True, json_response=True, host=_LOOPBACK)
        announce(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/mcp")
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def _server(service: Service) -> Server[Any]:
    listing = types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in service.tools()])
    names = [tool.name for tool in listing.tools]

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return listing

    async def call_tool(_: ServerRequestContext[Any], request: types.CallToolRequestParams) -> types.CallToolResult:
        if request.name not in names:  # The protocol counts this as an error of the request, and not of a tool.
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {request.name!r}. Use one of: {', '.join(names)}.")
        arguments = request.arguments or {}
        result = service.call_if_quick(request.name, arguments)
        if result is None:  # In a thread, so that the server still answers pings.
            result = await anyio.to_thread.run_sync(service.call, request.name, arguments)
        text = types.TextContent(text=msgspec.json.encode(result).decode())
        return types.CallToolResult(content=[text], is_error="error" in result)

    server = Server(
        _NAME, version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    server.middleware.append(_add_structured_content)
    return server


async def _add_structured_content(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """Give a tool's answer as data too, beside its text.

    It is added last because the SDK copies a handler's result twice, which costs more than answering does. An error
    stays text only, since clients check any structured content against the tool's output schema.
    """
    reply = await call_next(ctx)
    if ctx.method != "tools/call" or not isinstance(reply, dict) or reply.get("isError"):
        return reply
    return reply | {"structuredContent": msgspec.json.decode(reply["content"][0]["text"])}
