import json
import socket

import pytest

from tests.gate.changes import remove, rename
from tests.support import CURRENT, POLICY, Repo

SDK_SERVER = """from mcp.server import MCPServer

server = MCPServer("shop")


@server.tool()
def order(item: str, count: int = 1) -> str:
    raise SystemExit("a tool was called")


server.run()
"""
PAGED_SERVER = """import json, sys
PAGES = {None: {"tools": [{"name": "first", "inputSchema": {}}], "nextCursor": "2"},
         "2": {"tools": [{"name": "second", "inputSchema": {}}]}}
print("a log line that is not JSON", flush=True)
for call in map(json.loads, sys.stdin):
    if "id" in call:
        result = PAGES[call["params"].get("cursor")] if call["method"] == "tools/list" else {}
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)
"""
MCP = CURRENT + 'schema = { mcp = ["python", "server.py"] }\n'


def tools(*names):
    return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names]}


def broken_tools(result):
    return sorted({(finding["tool"], finding["kind"]) for finding in result.exits(1).findings() if "tool" in finding})


@pytest.mark.slow
def test_a_server_written_with_the_sdk_is_gated(tmp_path):
    repo = Repo(tmp_path, MCP, files={"server.py": SDK_SERVER})
    repo.edit("count: int = 1", "count: float = 1, gift: bool = False", "server.py").check().exits(0)
    result = repo.edit("count: float = 1", "count: int", "server.py").check()
    assert [tool for tool, _ in broken_tools(result)] == ["order"]
    assert result.findings()[0]["example"].keys() == {"item"}


def test_a_server_on_streamable_http_is_started_at_each_revision(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    policy = MCP.replace("] }", f'], url = "http://127.0.0.1:{port}/mcp" }}')
    server = SDK_SERVER.replace("run()", f'run("streamable-http", port={port})')
    repo = Repo(tmp_path, policy, files={"server.py": server})
    result = repo.edit("count: int = 1", "count: int = 2", "server.py").check()
    assert broken_tools(result) == [("order", "input_default_changed")]


def test_every_page_of_a_server_is_read(tmp_path):
    repo = Repo(tmp_path, MCP, files={"server.py": PAGED_SERVER})
    assert [tool["name"] for tool in repo.run("schema", "export").exits(0).json["tools"]] == ["first", "second"]
    assert broken_tools(repo.edit('"second"', '"other"', "server.py").check()) == [("second", "tool_removed")]


@pytest.mark.parametrize(
    ("server", "message"),
    [
        ("import time; time.sleep(60)", "time limit of 2 s"),
        ("raise SystemExit('no licence')", "no licence"),
        (PAGED_SERVER.replace("{}}]}}", '{}}], "nextCursor": "2"}}'), "repeats the cursor"),
        (
            PAGED_SERVER.replace('"second", "inputSchema": {}', '"second", "inputSchema": {"$ref": "other.json"}'),
            "second",
        ),
    ],
)
@pytest.mark.sampled
def test_a_faulty_server_gives_no_verdict(tmp_path, server, message):
    repo = Repo(tmp_path, MCP + "timeout = 2\n", files={"server.py": PAGED_SERVER})
    repo.write("server.py", server).check().exits(2, message)


@pytest.mark.parametrize("source", ['file = "tools.json"', 'command = ["python", "-m", "json.tool", "tools.json"]'])
def test_a_catalog_comes_from_a_file_or_a_command(tmp_path, source):
    repo = Repo(tmp_path, f"{CURRENT}schema = {{ {source} }}\n", files={"tools.json": tools("a", "b")})
    assert broken_tools(repo.write("tools.json", tools("a", "c")).check()) == [("b", "tool_removed")]
    repo.check("--only=interface").exits(0)


def test_only_picks_one_surface(tmp_path):
    repo = rename(Repo(tmp_path, CURRENT + "schema = { derived = true }\n"))
    for only, surfaces in (("interface", {"interface", "docs", "examples"}), ("schema", {"schema"})):
        assert {each["surface"] for each in repo.check(f"--only={only}").exits(1).json["comparisons"]} == surfaces


def test_a_schema_must_be_declared_and_is_new_to_the_release_that_lacks_it(repo):
    repo.check("--only=schema").exits(2, "No Schema is declared")
    repo.write(POLICY, CURRENT + 'schema = { file = "tools.json" }\n').check().exits(2, "tools.json")
    repo.write("tools.json", tools("a")).check("--only=schema").exits(0, "is new in the policy")
    result = repo.merge().write("tools.json", tools("b")).check("--only=schema").exits(1, "new since v1.0.0")
    assert result.kinds() == {"base": ["tool_removed"]}


def test_a_lost_program_loses_its_tools(tmp_path):
    repo = Repo(tmp_path, CURRENT + "schema = { derived = true }\n").edit("{ shop =", "{ till =", "pyproject.toml")
    assert broken_tools(repo.check("--only=schema")) == [("history", "tool_removed"), ("order", "tool_removed")]


def test_a_release_from_before_the_overlay_is_still_compared(tmp_path):
    repo = Repo(tmp_path, CURRENT + "schema = { derived = true }\n").append("@main.command()\ndef refund(): ...")
    repo.write("tools.toml", '[tools."shop order"]\nrisk = "high"\n[tools."shop refund"]\nrisk = "high"\n')
    repo.edit("true }", 'true, overlay = "tools.toml" }', POLICY).merge().check().exits(0)
    assert remove(repo).merge().check("--only=schema").exits(1).kinds() == {"stable": ["parameter_removed"]}


def test_the_candidates_pagination_is_audited(tmp_path):
    paged = tools("a")
    repo = Repo(tmp_path, CURRENT + 'schema = { file = "tools.json" }\n', files={"tools.json": paged})
    paged["tools"][0]["pagination"] = {"strategy": "page", "index": {"parameter": "page"}, "done": {"kind": "empty"}}
    kinds = repo.write("tools.json", paged).check().exits(1).kinds()["base"]
    assert [f["kind"] for f in repo.run("schema", "audit", "tools.json", "--format=json").exits(1).findings()] == kinds


def test_exported_catalogs_compare_as_files_and_generate_a_client(tmp_path):
    repo = Repo(tmp_path, CURRENT + "schema = { derived = true }\n")
    repo.run("schema", "export", "--output=old.json").exits(0)
    remove(repo).run("schema", "export", "--output=new.json").exits(0)
    result = repo.run("schema", "compare", "--base=old.json", "--current=new.json", "--format=json")
    assert broken_tools(result) == [("order", "parameter_removed")]
    assert json.loads(repo.read("new.json"))["products"][0]["id"] == "shop"
    assert "async def order(" in repo.run("schema", "client", "new.json").exits(0).out


def test_a_lost_tool_makes_the_changelog_call_for_a_major_release(tmp_path):
    repo = Repo(tmp_path, MCP, files={"server.py": PAGED_SERVER})
    repo.edit('"second"', '"third"', "server.py").commit().run("changelog").exits(0, "**major**", "second", "third")
