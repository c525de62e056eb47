"""The real command, driven by the SDK's real client."""

import asyncio
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

from tests.service.builders import Served, as_words, code, ids, write_acme
from tests.support import COMMAND, environment, execute, run, save

CALLS = {
    "list_providers": {},
    "list_commands": {"limit": 2},
    "get_neighbors": {"id": "acme job"},
    "get_commands": {"ids": ["acme ship", "nope"]},
    "resolve_selection": {"ids": ["acme ship"]},
    "list_documents": {},
    "read_documents": {"ids": ["acme_ship.md"]},
    "search_commands": {"text": "job"},
    "search_documents": {"text": "parcel", "targets": ["acme ship"]},
    "query_runtime": {"environment": "live"},
    "list_changes": {},
    "check_argv": {"argv": ["job", "run", "-l", "é"]},
}
TYPESCRIPT_SDK = "@modelcontextprotocol/sdk@1.32.3"
TYPESCRIPT_CLIENT = """
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
await client.listTools(); // It validates only against the schemas that it has listed.
const results = [];
for (const [name, given] of JSON.parse(calls)) {
  results.push(await client.callTool({ name, arguments: given }));
}
await client.close();
console.log(JSON.stringify(results));
"""


@pytest.fixture
def options(tmp_path):
    options = write_acme(tmp_path)
    probe = [sys.executable, "-c", "import sys; print(open(sys.argv[1]).read())", options["previous"]["acme"]]
    return options | {"probe": {"live": shlex.join(probe)}}


@contextmanager
def stdio(options):
    yield StdioServerParameters(command=str(COMMAND), args=["serve", *as_words(options)])


@contextmanager
def http(options):
    argv = [COMMAND, "serve", "--http", "0", *as_words(options)]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True, env=environment()) as server:
        try:
            yield re.fullmatch(r"Serving (http://127\.0\.0\.1:\d+/mcp)\n", server.stderr.readline())[1]
        finally:
            server.terminate()
        assert (server.stderr.read(), server.wait()) == ("", 0)


@pytest.mark.parametrize(("transport", "mode"), [(stdio, "auto"), (stdio, "legacy"), (http, "auto")])
def test_every_tool_answers_a_client_as_the_core_does(options, transport, mode):
    served = Served(**options)

    async def drive(server):
        async with Client(server, mode=mode) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(CALLS, True)
            for name, arguments in CALLS.items():
                result = await client.call_tool(name, arguments)
                assert (result.is_error, result.structured_content) == (False, getattr(served, name)(**arguments))
                assert json.loads(result.content[0].text) == result.structured_content
            refusal = await client.call_tool("list_commands", {"limit": "2"})
            assert (refusal.is_error, refusal.structured_content) == (True, None)
            assert json.loads(refusal.content[0].text) == served.list_commands(limit="2")
            with pytest.raises(MCPError, match="no tool 'list_flags'") as unknown:
                await client.call_tool("list_flags", {})
            assert unknown.value.code == -32602

    with transport(options) as server:
        asyncio.run(drive(server))


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_the_official_typescript_client_accepts_every_result_and_an_error(tmp_path, options):
    """Unlike the Python client, it checks even an error's structured content against the output schema."""
    install = ["npm", "install", "--prefix", ".", "--prefer-offline", "--ignore-scripts", "--no-audit", TYPESCRIPT_SDK]
    subprocess.run(install, cwd=tmp_path, check=True, capture_output=True)
    save(tmp_path / "client.mjs", TYPESCRIPT_CLIENT)
    calls = [*CALLS.items(), ("list_commands", {"limit": "2"})]
    driven = execute("node", "client.mjs", json.dumps(calls), COMMAND, "serve", *as_words(options), cwd=tmp_path)
    *results, refusal = driven.exits(0).json
    served = Served(**options)
    assert [result["structuredContent"] for result in results] == [getattr(served, n)(**a) for n, a in CALLS.items()]
    assert (refusal["isError"], code(json.loads(refusal["content"][0]["text"]))) == (True, "INPUT_INVALID")


def test_the_paged_tools_pass_the_audit_and_a_generated_client_walks_them(tmp_path, options):
    served = Served(**options)

    async def walk(server):
        async with Client(server) as session:
            listing = await session.list_tools()
            paged = [tool.name for tool in listing.tools if tool.meta]
            assert paged == ["list_providers", "list_commands", "list_documents", "query_runtime", "list_changes"]
            save(tmp_path / "tools.json", listing.model_dump_json(by_alias=True, exclude_none=True))
            run("schema", "audit", "tools.json", cwd=tmp_path).exits(0)
            run("schema", "client", "tools.json", "--output", "client.py", cwd=tmp_path).exits(0)
            module = runpy.run_path(str(tmp_path / "client.py"))
            client = module["Client"](transport=module["mcp_transport"](session))
            for name in paged:
                arguments = {"environment": "live"} if name == "query_runtime" else {}
                rows = await getattr(client, f"{name}_paged")(limit=1, **arguments)
                assert rows == getattr(served, name)(**arguments)["items"] != []

    with stdio(options) as server:
        asyncio.run(walk(server))


def test_a_stdio_server_ends_on_a_signal_while_its_input_is_open(options):
    with subprocess.Popen(
        [COMMAND, "serve", *as_words(options)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        server.stdout.readline()
        server.terminate()
        assert server.wait(timeout=30) == 0


def test_query_prints_the_same_json_and_exits_2_on_an_error(tmp_path, options):
    def query(*argv):
        return run("query", *argv, *as_words(options), cwd=tmp_path)

    assert query("list_changes").exits(0).json == Served(**options).list_changes()
    assert code(query("list_commands", "--args", "{").exits(2).json) == "INPUT_INVALID"
    assert code(query("run_command").exits(2, "check_argv").json) == "INPUT_INVALID"
    query("list_commands", "--provider", "acme").exits(2, "NAME=SNAPSHOT")
    run("query", "list_commands", cwd=tmp_path).exits(2, "--provider NAME=SNAPSHOT")


def test_only_serve_needs_the_sdk(tmp_path, options):
    def without_sdk(*argv):
        program = "import sys; sys.modules['mcp'] = None; from interface_snapshot.cli.main import run; run()"
        return execute(sys.executable, "-c", program, *argv, *as_words(options), cwd=tmp_path)

    without_sdk("serve").exits(2, f"-m uv pip install --python {shlex.quote(sys.executable)} 'mcp>=")
    assert ids(without_sdk("query", "list_providers").exits(0).json) == ["acme"]
