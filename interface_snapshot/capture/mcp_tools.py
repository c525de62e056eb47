"""Start an MCP server, and read every page of its `tools/list` as raw JSON. No tool is called."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from interface_snapshot import limits
from interface_snapshot.confinement import processes
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.documents import check_size, decode_part
from interface_snapshot.errors import CaptureError
from interface_snapshot.runner.secrets import without_secrets

_CLIENT = {"name": "interface-snapshot", "version": "1"}
_HANDSHAKE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": _CLIENT}
# Newer servers may have no handshake; each request then says who is asking.
_STATELESS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": _CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}
_METHOD_NOT_FOUND = -32601
_INVALID_PARAMS = -32602

_port_lock = threading.Lock()  # Revisions are captured in parallel, and their servers want the same port.


class _Error(Struct):
    code: Any = None
    message: Any = ""


class _Message(Struct):
    id: int | str | None = None
    method: str = ""
    result: Raw = Raw(b"null")
    error: _Error | str | None = None


class _Page(Struct, rename="camel"):
    tools: list[Raw]
    next_cursor: str | None = None


class _Named(Struct):
    name: str


def list_tools(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    seconds: int,
    *,
    url: str = "",
    bounds: Bounds | None = None,
    secrets: Sequence[str] = (),
) -> bytes:
    """One `tools/list` result with all the tools. The server speaks stdio, or Streamable HTTP at the `url`.

    The values of the variables named in `secrets` are in neither the result nor an error.
    """
    try:
        return without_secrets(_list_tools(argv, cwd, env, seconds, url, bounds), secrets)
    except CaptureError as error:
        said = without_secrets(str(error).encode(errors="replace"), secrets)
        raise CaptureError(said.decode()) from None


def _list_tools(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], seconds: int, url: str, bounds: Bounds | None
) -> bytes:
    what = f"The MCP server `{' '.join(argv)}`"
    if not url:
        return _list_over_stdio(argv, cwd, env, seconds, bounds, what)
    # Given as text, since a confined process may not be able to read this package.
    relay = Path(__file__).with_name("mcp_relay.py").read_text(encoding="utf-8")
    with _port_lock:
        relayed = [sys.executable, "-I", "-c", relay, url, *argv]
        return _list_over_stdio(relayed, cwd, env, seconds, bounds, f"{what} at {url}")


def _list_over_stdio(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], seconds: int, bounds: Bounds | None, what: str
) -> bytes:
    with (
        tempfile.TemporaryFile() as log,
        processes.started(argv, cwd, env, subprocess.PIPE, log, bounds=bounds) as server,
        processes.deadline(server, seconds, what, log),
    ):
        try:
            return msgspec.json.encode({"tools": _Session(server, what).tools()})
        except (EOFError, OSError):
            complaints = processes.last_lines(processes.tail_of(log))
            raise CaptureError(f"{what} ended before it listed its tools. {complaints}") from None


class _Session:
    def __init__(self, server: "subprocess.Popen[bytes]", what: str) -> None:
        assert server.stdin and server.stdout
        self._input, self._output = server.stdin, server.stdout
        self._what = what
        self._requests = 0
        self._received = 0

    def tools(self) -> list[Raw]:
        parameters = self._open()
        first = page = self._page(self._ask("tools/list", parameters))
        tools = list(first.tools)
        followed: set[str] = set()
        while (cursor := page.next_cursor) is not None:
            if cursor in followed:
                raise CaptureError(f"{self._what} repeats the cursor {cursor!r}, so its list never ends")
            followed.add(cursor)
            reply = self._ask("tools/list", parameters | {"cursor": cursor})
            if cursor == "" and self._shows_no_further_page(reply, first):
                break
            page = self._page(reply)
            tools += page.tools
        return tools

    def _open(self) -> dict[str, object]:
        """Shake hands if the server does. Returns the parameters that every later request needs."""
        if self._ask("initialize", _HANDSHAKE).error:
            return {"_meta": _STATELESS}
        self._send(method="notifications/initialized")
        return {}

    def _shows_no_further_page(self, reply: _Message, first: _Page) -> bool:
        """Whether the reply to the empty cursor shows that the server meant the end of the list by it.

        MCP makes the empty string a cursor like any other. A server that writes it for "none" refuses it, starts
        again from the first page, or gives nothing but the empty cursor again.
        """
        if reply.error:
            return isinstance(reply.error, _Error) and reply.error.code == _INVALID_PARAMS
        page = self._page(reply)
        if not page.tools and page.next_cursor == "":
            return True
        return self._names(page) == self._names(first) and page.next_cursor == first.next_cursor

    def _names(self, page: _Page) -> set[str]:
        return {decode_part(tool, _Named, self._what, "$.result.tools[]", CaptureError).name for tool in page.tools}

    def _page(self, reply: _Message) -> _Page:
        if reply.error:
            reason = reply.error.message if isinstance(reply.error, _Error) else reply.error
            raise CaptureError(f"{self._what} refused tools/list: {reason}")
        return decode_part(reply.result, _Page, self._what, "$.result", CaptureError)

    def _send(self, **message: object) -> None:
        self._input.write(msgspec.json.encode({"jsonrpc": "2.0", **message}) + b"\n")
        self._input.flush()

    def _ask(self, method: str, params: object) -> _Message:
        """Send a request and wait for its reply, answering the server's own requests meanwhile."""
        self._requests += 1
        self._send(id=self._requests, method=method, params=params)
        while line := self._output.readline(limits.SNAPSHOT_BYTES + 1):
            self._received += len(line)
            check_size(self._received, limits.SNAPSHOT_BYTES, f"The output of {self._what}")
            try:
                message = msgspec.json.decode(line, type=_Message)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue  # Many servers log to their output too.
            if message.method == "ping":
                self._send(id=message.id, result={})
            elif message.method and message.id is not None:
                self._send(id=message.id, error={"code": _METHOD_NOT_FOUND, "message": "Method not found"})
            elif message.id == self._requests:
                return message
        raise EOFError
