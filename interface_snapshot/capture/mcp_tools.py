"""Read every page of a stdio MCP server's `tools/list` as raw JSON. No tool is called."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from interface_snapshot import limits
from interface_snapshot.capture import processes
from interface_snapshot.documents import check_size, decode_part
from interface_snapshot.errors import CaptureError

_CLIENT = {"name": "interface-snapshot", "version": "1"}
_HANDSHAKE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": _CLIENT}
# Newer servers may have no handshake; each request then says who is asking.
_STATELESS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": _CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}


class _Message(Struct):
    id: int | str | None = None
    method: str = ""
    result: Raw = Raw(b"null")
    error: Any = None


class _Page(Struct, rename="camel"):
    tools: list[Raw]
    next_cursor: str | None = None


def list_tools(argv: Sequence[str], cwd: Path, env: Mapping[str, str], seconds: int) -> bytes:
    what = f"The MCP server `{' '.join(argv)}`"
    with (
        tempfile.TemporaryFile() as log,
        processes.started(argv, cwd, env, subprocess.PIPE, log) as server,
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
        common: dict[str, object] = {}
        if self._ask("initialize", _HANDSHAKE).error:
            common["_meta"] = _STATELESS
        else:
            self._send(method="notifications/initialized")
        tools: list[Raw] = []
        seen: set[str] = set()
        cursor: dict[str, str] = {}
        while True:
            reply = self._ask("tools/list", {**common, **cursor})
            if reply.error:
                raise CaptureError(f"{self._what} refused tools/list: {reply.error}")
            page = decode_part(reply.result, _Page, self._what, "$.result", CaptureError)
            tools += page.tools
            if not page.next_cursor:
                return tools
            if page.next_cursor in seen:
                raise CaptureError(f"{self._what} repeats the cursor {page.next_cursor!r}, so its list never ends")
            seen.add(page.next_cursor)
            cursor = {"cursor": page.next_cursor}

    def _send(self, **message: object) -> None:
        self._input.write(msgspec.json.encode({"jsonrpc": "2.0", **message}) + b"\n")
        self._input.flush()

    def _ask(self, method: str, params: object) -> _Message:
        self._requests += 1
        self._send(id=self._requests, method=method, params=params)
        while line := self._output.readline(limits.SNAPSHOT_BYTES + 1):
            self._received += len(line)
            check_size(self._received, limits.SNAPSHOT_BYTES, f"The output of {self._what}")
            message = _Message()
            with suppress(msgspec.DecodeError, UnicodeError, RecursionError):  # Many servers log to their output too.
                message = msgspec.json.decode(line, type=_Message)
            if message.method == "ping":
                self._send(id=message.id, result={})
            elif message.method and message.id is not None:
                self._send(id=message.id, error={"code": -32601, "message": "Method not found"})
            elif message.id == self._requests:
                return message
        raise EOFError
