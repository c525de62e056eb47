import asyncio
import inspect
import subprocess
import sys
import types
from pathlib import Path

import pytest

from interface_snapshot.errors import InputError
from interface_snapshot.schema.client import generate_client
from interface_snapshot.schema.derived import derive_catalog
from interface_snapshot.surface.model import FORMAT, Command, Flag, Positional, Snapshot
from interface_snapshot.surface.settings import Settings
from interface_snapshot.surface.tree import Surface
from tests.schema import paged_cli
from tests.schema.builders import INTEGER, NULL, STRING, array, mcp, parameter, raw, read, record, tool

ROWS = paged_cli.ROWS
CLI = [sys.executable, "-SI", paged_cli.__file__]
ECHO = [sys.executable, "-SIc", "import json, sys; print(json.dumps(sys.argv[1:]))"]
OUTPUT = record(["rows"], rows=array(record(["id"], id=INTEGER)), next={"anyOf": [INTEGER, NULL]}, totals={})
ODD_TEXT = 'Say """hi""" \\ {x}\r\n\x00\u2028 \u0430 # type: ignore\n"'


def paged(name, strategy, kind, *, rows=True, counts=None, command=None, default=3, required=(), **own):
    done = {"kind": kind} | ({"rows": "rows"} if rows else {})
    done |= {"path": f"totals.{counts}", "counts": counts} if counts else {}
    fields = {
        "page": {"index": {"parameter": "at"}},
        "offset": {"offset": {"parameter": "at"}},
        "token": {"cursor": {"parameter": "at", "from": "next"}},
        "seek": {"cursor": {"parameter": "at", "from": "[-1].id"}},
        "window": {"bound": {"start": "low", "end": "high"}, "order": "ascending", "step": {"unit": "s", "size": 1}},
    }[strategy]
    parameters = {name: parameter("integer") for name in ("at", "low", "high")}
    parameters |= {"limit": parameter("integer", default=default)}
    parameters |= {name: parameter("boolean") for name in ("endless", "open")}
    block = {"strategy": strategy, "done": done, "size": {"parameter": "limit"}} | fields | own
    return tool(
        parameters, name, command or strategy, pagination=block, required=required, result={"data_schema": OUTPUT}
    )


WALKS = raw(
    *(
        paged(f"{strategy}_{counts or kind}", strategy, kind, counts=counts)
        for strategy in ("page", "offset")
        for kind, counts in (("total", "pages"), ("total", "items"), ("short_page", None), ("empty", None))
    ),
    *(paged(f"token_{kind}", "token", kind) for kind in ("absent_cursor", "empty")),
    *(paged(f"seek_{kind}", "seek", kind) for kind in ("short_page", "empty", "unchanged")),
    paged("inclusive", "seek", "unchanged", command="inclusive"),
    paged("resumed", "seek", "empty", required=["at"]),
    paged("rowless", "offset", "total", rows=False, counts="items", default=None),
    paged("unsized", "page", "short_page", default=None),
    paged("ascending", "window", "empty"),
    paged("descending", "window", "empty", order="descending"),
    paged("half_open", "window", "empty", step={"unit": "s", "size": 0}),
)
ODD_NAMES = ["class", "self", "a-b", "a_b", "list", "l", "1st", "名前", "", 'x"y', "__init__", "OMIT"]
ODD_RECORD = record(["class"], **{name: STRING | {"description": ODD_TEXT} for name in ODD_NAMES[2:]})
ODD_RECORD["properties"] |= {"class": {"enum": [ODD_TEXT, 1]}, "self": array({"$ref": "#"})}
SHADOWING = record(
    list=array(STRING), str=STRING, more=array(STRING), note={"type": ["string", "null"], "default": "a"}
)
ODD = {
    "tools": [
        *({"name": name, "inputSchema": {}} for name in ("a.b", "a-b", "_call", "typing", "builtins", "tool error")),
        {"name": "odd", "description": ODD_TEXT, "inputSchema": ODD_RECORD, "outputSchema": ODD_RECORD},
        *({"name": name, "inputSchema": SHADOWING, "outputSchema": SHADOWING} for name in ("list", "str", "import")),
    ]
}


def load(document):
    module = sys.modules["generated_client"] = types.ModuleType("generated_client")
    exec(generate_client(read(document), "tools.json", "no-such-program"), module.__dict__)
    return module


def result(awaitable):
    async def wait():
        return await awaitable

    return asyncio.run(wait())


def collected(iterable):
    async def collect():
        return [item async for item in iterable]

    return asyncio.run(collect())


@pytest.fixture(scope="module")
def walks():
    return load(WALKS)


def scripted(module, *outputs):
    """A client whose transport gives these outputs in turn, and the arguments that it was sent."""
    sent = []

    async def transport(_, arguments):
        sent.append(arguments)
        return outputs[len(sent) - 1]

    return module.Client(transport=transport), sent


@pytest.mark.parametrize("name", [each["canonical_path"] for each in WALKS["products"][0]["tools"][:13]])
def test_every_walk_of_a_real_cli_gives_each_row_once(walks, name):
    walk = getattr(walks.Client(CLI), f"{name}_paged")
    assert collected(walk(endless=name == "token_empty")) == [ROWS[:3], ROWS[3:6], ROWS[6:]]
    assert result(walk(limit=7)) == ROWS


@pytest.mark.parametrize(("name", "high"), [("ascending", 22), ("descending", 22), ("half_open", 23)])
def test_windows_cross_a_gap_in_the_data(walks, name, high):
    walk = getattr(walks.Client(CLI), f"{name}_paged")
    rows = result(walk(low=-1, high=high, span=6, limit=9, open=name == "half_open"))
    assert rows == (ROWS[4:] + ROWS[3:4] + ROWS[:3] if name == "descending" else ROWS)


def test_a_full_window_raises_unless_truncation_is_allowed(walks):
    client = walks.Client(CLI)
    with pytest.raises(walks.PaginationError, match="filled a page of 3 rows"):
        result(client.ascending_paged(low=0, high=30))
    assert result(client.ascending_paged(low=0, high=30, allow_truncation=True)) == ROWS[1:4]


def test_windows_are_clipped_to_the_range(walks):
    client, sent = scripted(walks, {}, {}, {})
    assert result(client.descending_paged(low=0, high=9, span=3)) == []
    assert [(each["low"], each["high"]) for each in sent] == [(6, 9), (2, 5), (0, 1)]


def test_an_inclusive_seek_stops_when_its_cursor_stays_and_keeps_repeated_rows(walks):
    assert collected(walks.Client(CLI).inclusive_paged(limit=4)) == [ROWS[:4], ROWS[3:], ROWS[6:]]


def test_a_required_cursor_starts_the_walk(walks):
    assert result(walks.Client(CLI).resumed_paged(at=0)) == ROWS[2:]
    assert "at" not in inspect.signature(walks.Client.seek_empty_paged).parameters


def test_a_rowless_walk_yields_whole_outputs(walks):
    assert [output["rows"] for output in collected(walks.Client(CLI).rowless_paged(limit=4))] == [ROWS[:4], ROWS[4:]]


def test_with_no_size_a_short_page_walk_ends_on_an_empty_page(walks):
    client, sent = scripted(walks, {"rows": [1]}, {"rows": None})
    assert (result(client.unsized_paged()), sent) == ([1], [{"at": 1}, {"at": 2}])


def test_a_walk_that_cannot_work_raises_before_any_call(walks):
    client = walks.Client()
    for start in (
        client.rowless_paged,
        lambda: client.ascending_paged(low=0, high=1, span=0),
        lambda: client.ascending_paged(low=1, high=0),
    ):
        with pytest.raises(ValueError):
            start()


def test_a_token_walk_passes_empty_pages_and_takes_zero_as_a_token(walks):
    client, sent = scripted(walks, {"rows": [], "next": 0}, {"rows": [1], "next": ""})
    assert (collected(client.token_absent_cursor_paged()), sent) == ([[1]], [{}, {"at": 0}])


@pytest.mark.parametrize(
    ("name", "outputs", "problem"),
    [
        ("token_absent_cursor", [{"next": 1}, {"next": 2}, {"next": 1}], "The cursor 1 came back"),
        ("page_items", [{"rows": [1]}], "The total is None"),
        ("page_empty", [{"rows": "text"}], "not a list"),
    ],
)
def test_a_walk_raises_instead_of_losing_or_repeating_rows(walks, name, outputs, problem):
    with pytest.raises(walks.PaginationError, match=problem):
        result(getattr(scripted(walks, *outputs)[0], f"{name}_paged")())


def test_a_response_can_be_walked_twice(walks):
    response = walks.Client(CLI).token_absent_cursor_paged(limit=4)
    assert result(response) == result(response) == ROWS


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ([], "Cannot run no-such-program"),
        ([[sys.executable, "-SIc", "raise SystemExit('no luck')"]], "exited with 1: no luck"),
        ([[sys.executable, "-SIc", "print('a table')"]], "did not print JSON"),
    ],
)
def test_a_failed_call_says_why(walks, command, problem):
    with pytest.raises(walks.ToolError, match=problem):
        result(walks.Client(*command).page_empty())


def test_values_stay_values_in_the_argv():
    flags = (
        Flag("color", "bool", "true", arity="0", no_opt="true", spellings=("--color",), negations=("--no-color",)),
        Flag("n", "string", spellings=("-n",)),
        Flag("point", "int,int", arity="2", spellings=("--point",)),
        Flag("tag", "string", repeat="append", spellings=("--tag",)),
        Flag("v", "count", arity="0", repeat="count", spellings=("-v",)),
    )
    positionals = (Positional("first", "string", arity="?"), Positional("rest", "string", arity="*"))
    command = Command(
        "post", runnable=True, settings=Settings(framework="click"), local_flags=flags, positionals=positionals
    )
    client = load(derive_catalog(Surface(Snapshot(format=FORMAT, commands=(command,))), None, "")).Client(ECHO)
    call = client.post(color=False, n="-x", point=[1, -2], tag=["--a", "$b c"], v=2, first="--help", rest=["-"])
    assert result(call) == [
        *("--no-color", "-n-x", "--point", "1", "-2", "--tag=--a", "--tag=$b c", "-v", "-v", "--", "--help", "-")
    ]
    for arguments in ({"point": ["--color", 1]}, {"rest": ["a"]}):
        with pytest.raises(ValueError):
            result(client.post(**arguments))


def test_names_and_descriptions_stay_text():
    module = load(ODD)
    client, sent = scripted(module, None, None, None)
    names = list(inspect.signature(client.odd).parameters)
    result(client.odd(**dict.fromkeys(names, "x")))
    result(client.list(str=None))
    result(client.import_(note=None))
    assert sent == [dict.fromkeys(ODD_NAMES, "x"), {}, {"note": None}]
    assert client.odd.__doc__.startswith('Say """hi""" \\ {x}\n')


def test_an_mcp_session_is_a_transport():
    from mcp import Client
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("numbers")

    @server.tool()
    def find(at: int = 0) -> dict[str, object]:
        return {"rows": ROWS[at : at + 3]}

    block = {"strategy": "offset", "offset": {"parameter": "at"}, "done": {"kind": "empty", "rows": "rows"}}
    module = load(mcp(record(at=INTEGER), pagination=block))

    async def walk():
        async with Client(server) as session:
            client = module.Client(transport=module.mcp_transport(session))
            with pytest.raises(module.ToolError, match="find failed"):
                await client.find(at="text")
            return await client.find_paged()

    assert asyncio.run(walk()) == ROWS


def test_a_catalog_that_fails_the_audit_generates_nothing():
    with pytest.raises(InputError, match=r"tools.json fails the pagination audit: t \(pagination_parameter_unknown\)"):
        load(raw(paged("t", "page", "empty", index={"parameter": "ghost"})))


def test_generated_code_passes_ruff_and_strict_mypy(tmp_path):
    for name, document in {"walks": WALKS, "odd": ODD, "empty": {"tools": []}}.items():
        (tmp_path / f"{name}.py").write_text(generate_client(read(document), "", "post"), encoding="utf-8")
    (tmp_path / "use.py").write_text(
        "import walks\n\n\n"
        "async def first_id() -> int:\n"
        '    return (await walks.Client().page_empty_paged(limit=1))[0]["id"]\n'
    )
    settings = Path(__file__).parents[2] / "pyproject.toml"
    for check in (["ruff", "check", "--config", settings], ["ruff", "check", "--isolated"], ["mypy", "--strict"]):
        done = subprocess.run([sys.executable, "-m", *check, "."], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
