"""Start an MCP server that speaks Streamable HTTP, and offer it on standard input and output.

Usage: python mcp_relay.py URL COMMAND...

It runs inside the server's confinement, since the server's port may not be reachable from outside. It therefore
imports only the standard library.
"""

import errno
import json
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any
from urllib.parse import urlsplit

Message = dict[str, Any]

_POLL_SECONDS = 0.05
_RELEASE_SECONDS = 2  # How long the server of another revision may take to let go of the port.
_VERSION_IN_META = "io.modelcontextprotocol/protocolVersion"


class Relay:
    def __init__(self, host: str, port: int, target: str) -> None:
        self._host = host
        self._port = port
        self._target = target
        self._session_headers: dict[str, str] = {}
        self._output_lock = threading.Lock()

    def forward(self, message: Message) -> None:
        """Post one message. The answer is read in a thread, since the server may first ask something of the client."""
        connection = HTTPConnection(self._host, self._port)
        connection.request("POST", self._target, json.dumps(message), self._headers(message))
        response = connection.getresponse()
        if session := response.getheader("Mcp-Session-Id"):
            self._session_headers["Mcp-Session-Id"] = session
        if "method" in message and "id" in message:
            threading.Thread(target=self._deliver_answer, args=(message, response), daemon=True).start()

    def _headers(self, message: Message) -> dict[str, str]:
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        headers |= self._session_headers
        meta = message.get("params", {}).get("_meta", {})
        if _VERSION_IN_META in meta:  # A protocol revision without a handshake.
            headers["MCP-Protocol-Version"] = meta[_VERSION_IN_META]
            headers["Mcp-Method"] = message["method"]
        return headers

    def _deliver_answer(self, request: Message, response: HTTPResponse) -> None:
        """Every request gets an answer, if only an error."""
        try:
            for message in _messages(response):
                if message.get("id") == request["id"] and "method" not in message:
                    self._note_version(message)
                    self._write(message)
                    return
                self._write(message)
            problem = f"HTTP {response.status} {response.reason}, with no answer to {request['method']}"
        except (OSError, HTTPException, ValueError, RecursionError) as failure:
            problem = f"HTTP {response.status} {response.reason}, with no JSON-RPC message ({failure})"
        if location := response.getheader("Location"):
            problem += f". It has moved to {location}"
        self._write({"id": request["id"], "error": {"message": f"{problem}. Check the `url` in the policy"}})

    def _note_version(self, answer: Message) -> None:
        result = answer.get("result")
        if isinstance(result, dict) and "protocolVersion" in result:
            self._session_headers["MCP-Protocol-Version"] = str(result["protocolVersion"])

    def _write(self, message: Message) -> None:
        with self._output_lock:
            print(json.dumps(message), flush=True)


def _messages(response: HTTPResponse) -> Iterator[Message]:
    is_stream = response.headers.get_content_type() == "text/event-stream"
    for body in _event_data(response) if is_stream else [response.read()]:
        if not body.strip():
            continue  # A stream may open with an empty event.
        message = json.loads(body)
        if isinstance(message, dict):
            yield message


def _event_data(stream: HTTPResponse) -> Iterator[bytes]:
    """The data of each server-sent event."""
    lines: list[bytes] = []
    for line in stream:
        if line.startswith(b"data:"):
            lines.append(line.removeprefix(b"data:"))
        elif not line.strip():
            yield b"".join(lines)
            lines = []


def _is_taken(host: str, port: int) -> bool:
    for family, _, _, _, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
        try:
            socket.create_server(address, family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return True
    return False


def _require_free_port(host: str, port: int) -> None:
    """A server that is already there would answer in place of this revision's, and every change would pass."""
    deadline = time.monotonic() + _RELEASE_SECONDS
    while _is_taken(host, port):
        if time.monotonic() > deadline:
            sys.exit(f"Another program listens on port {port}. Stop it, or choose another port in the policy.")
        time.sleep(_POLL_SECONDS)


def _wait_until_listening(server: "subprocess.Popen[bytes]", host: str, port: int) -> None:
    while server.poll() is None:
        try:
            socket.create_connection((host, port)).close()
        except OSError:
            time.sleep(_POLL_SECONDS)
        else:
            return
    sys.exit(f"It exited with status {server.returncode} before it listened on port {port}.")


def main(url: str, *command: str) -> None:
    address = urlsplit(url)
    host, port = address.hostname or "", address.port or 80
    _require_free_port(host, port)
    # The gate ends the server along with this process. Until then its input stays open, as in a terminal.
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr)
    _wait_until_listening(server, host, port)
    relay = Relay(host, port, address._replace(scheme="", netloc="").geturl() or "/")
    for line in sys.stdin:
        relay.forward(json.loads(line))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (OSError, HTTPException, ValueError) as failure:
        sys.exit(f"{failure}. Check `mcp` and `url` in the policy.")
