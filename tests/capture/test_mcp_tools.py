"""Reading a live server's tools, over stdio and over Streamable HTTP."""

import json
import os
import socket
import sys

import pytest

from interface_snapshot.capture.mcp_tools import list_tools
from interface_snapshot.errors import CaptureError

# Both servers answer from a table of replies by cursor, in which "first" stands for no cursor.
STDIO_SERVER = """import json, sys
replies = json.loads(sys.argv[1])
for call in map(json.loads, sys.stdin):
    if "id" in call:
        reply = replies[call["params"].get("cursor", "first")] if call["method"] == "tools/list" else {"result": {}}
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}), flush=True)
"""
HTTP_SERVER = """import json, sys
from http.server import BaseHTTPRequestHandler, HTTPServer
replies, port, style = json.loads(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
NEEDED = {"session": {"Mcp-Session-Id": "s1", "MCP-Protocol-Version": "2025-03-26"},
          "stateless": {"Mcp-Method": "tools/list", "MCP-Protocol-Version": "2026-07-28"}}[style]

class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/mcp":
            return self.send_error(404)
        if call["method"] == "initialize" and style == "session":
            reply = {"result": {"protocolVersion": "2025-03-26"}}
        elif any(self.headers[name] != value for name, value in NEEDED.items()):
            return self.send_error(400)
        elif "id" not in call:
            self.send_response(202)
            return self.end_headers()
        else:
            reply = replies[call["params"].get("cursor", "first")]
        body = json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}, indent=1)
        self.send_response(200)
        if style == "session":
            self.send_header("Mcp-Session-Id", "s1")
            self.send_header("Content-Type", "text/event-stream; charset=utf-8")
            data = "".join(f"data: {line}\\r\\n" for line in body.splitlines())
            body = f"id: 0\\ndata:\\n\\n: a comment\\nevent: message\\r\\n{data}\\r\\n"
        self.end_headers()
        self.wfile.write(body.encode())

HTTPServer(("127.0.0.1", port), Handler).serve_forever()
"""


def page(*names, **cursor):
    return {"result": {"tools": [{"name": name, "inputSchema": {}} for name in names], **cursor}}


TWO_PAGES = {"first": page("a", nextCursor="2"), "2": page("b")}


def names(folder, source, replies, *arguments, url=""):
    (folder / "server.py").write_text(source)
    argv = [sys.executable, "server.py", json.dumps(replies), *map(str, arguments)]
    return [tool["name"] for tool in json.loads(list_tools(argv, folder, os.environ, 30, url=url))["tools"]]


@pytest.mark.parametrize(
    ("after_the_empty_cursor", "expected"),
    [
        (page("c"), ["a", "b", "c"]),
        (page(nextCursor="3"), ["a", "b", "d"]),
        (page("a", nextCursor="2"), ["a", "b"]),
        (page(nextCursor=""), ["a", "b"]),
        ({"error": {"code": -32602, "message": "Invalid cursor"}}, ["a", "b"]),
    ],
)
def test_an_empty_cursor_is_followed_unless_the_server_meant_the_end(tmp_path, after_the_empty_cursor, expected):
    replies = TWO_PAGES | {"2": page("b", nextCursor=""), "": after_the_empty_cursor, "3": page("d")}
    assert names(tmp_path, STDIO_SERVER, replies) == expected


def test_a_failure_behind_an_empty_cursor_is_no_end_of_the_list(tmp_path):
    replies = {"first": page("a", nextCursor=""), "": {"error": {"code": -32603, "message": "Disk full"}}}
    with pytest.raises(CaptureError, match="refused tools/list: Disk full"):
        names(tmp_path, STDIO_SERVER, replies)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.parametrize("style", ["session", "stateless"])
def test_every_page_is_read_over_http(tmp_path, port, style):
    assert names(tmp_path, HTTP_SERVER, TWO_PAGES, port, style, url=f"http://127.0.0.1:{port}/mcp") == ["a", "b"]


@pytest.mark.parametrize(
    ("source", "message"),
    [(HTTP_SERVER, "HTTP 404.*Check the `url`"), ("raise SystemExit('No licence')", "No licence\n.*status 1")],
    ids=["wrong path", "early exit"],
)
def test_a_failing_http_server_is_explained(tmp_path, port, source, message):
    with pytest.raises(CaptureError, match=message):
        names(tmp_path, source, TWO_PAGES, port, "session", url=f"http://127.0.0.1:{port}/other")


def test_a_server_that_was_already_there_is_never_asked(tmp_path, port):
    with socket.create_server(("127.0.0.1", port)), pytest.raises(CaptureError, match="Another program listens"):
        names(tmp_path, HTTP_SERVER, TWO_PAGES, port, "session", url=f"http://127.0.0.1:{port}/mcp")
