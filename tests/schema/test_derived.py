import json

import pytest
from msgspec.structs import replace

from interface_snapshot.errors import InputError
from interface_snapshot.schema.audit import audit
from interface_snapshot.schema.derived import derive_catalog
from interface_snapshot.surface.model import FORMAT, Accepts, Command, Flag, Group, Positional, Snapshot
from interface_snapshot.surface.settings import Settings
from interface_snapshot.surface.tree import Surface
from tests.schema.builders import (
    blocking,
    extraction,
    findings,
    move,
    now,
    read,
    rename,
    requiredness,
    three_way,
)

CLICK = Settings(framework="click")


def flag(name, type="string", **fields):
    return Flag(name, type, **{"spellings": (f"--{name}",)} | fields)


def switch(name, **fields):
    return flag(name, "bool", arity="0", no_opt="true", **fields)


def ship(*flags, path="post box ship", **fields):
    return Command(path, runnable=True, settings=CLICK, local_flags=flags, **fields)


def derive(*commands, overlay=None, moves=()):
    snapshot = Snapshot(format=FORMAT, commands=(Command("post"), Command("post box"), *commands))
    return derive_catalog(Surface(snapshot), overlay and overlay.encode(), "tools.toml", moves)


def test_visible_runnable_commands_are_tools_and_visible_flags_their_parameters():
    commands = [ship(flag("to"), flag("old", hidden=True)), ship(path="post lab", hidden=True), ship(path="post lab x")]
    assert [(t.key, t.cli_path, [*t.parameters]) for t in read(derive(*commands)).tools] == [
        (("post", "box.ship"), "box ship", ["to"])
    ]


def test_a_program_without_subcommands_is_one_tool():
    surface = Surface(Snapshot(format=FORMAT, commands=(ship(path="post"),)))
    assert [(tool.id, tool.cli_path) for tool in read(derive_catalog(surface, None, "")).tools] == [("post", "")]


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        (flag("x", default='""', dest="internal"), {"type": "string"}),
        (flag("x", "int", default="3"), {"type": "number", "interface_type": "integer", "default": 3}),
        (flag("x", "float", default="inf"), {"type": "number", "default": "inf"}),
        (flag("x", accepts=Accepts(choices=("b", "a"))), {"type": "string", "enum": ["a", "b"]}),
        (
            flag("x", "int", repeat="append", default="[1,2]"),
            {"type": "array", "interface_type": "integer[]", "default": [1, 2]},
        ),
        (flag("x", "string,int", arity="2"), {"type": "array"}),
        (flag("x", "count", arity="0", repeat="count", default="0"), {"type": "number", "interface_type": "integer"}),
        (switch("x", default="true"), {"type": "boolean", "default": True}),
        (flag("x", arity="0", no_opt="fast", default="slow"), {"type": "boolean"}),
    ],
)
def test_types_and_defaults(declared, expected):
    found = json.loads(derive(ship(declared)))["products"][0]["tools"][0]["parameters"]["x"]
    assert found == expected | {"required": False, "field_provenance": {}, "x-cli": found["x-cli"]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ship(flag("n", "int", default="1")), ship(flag("n", "float", default="1.0"))),
        (ship(flag("id", "uuid")), ship(flag("id"))),
        (ship(flag("to", dest="a")), ship(flag("to", dest="b", summary="Where."))),
        (ship(switch("fast")), ship(switch("fast", default="false"))),
        (ship(flag("f", spellings=("-f",))), ship(flag("file", spellings=("--file", "-f")))),
        (ship(flag("to", spellings=("--to", "--for"))), ship(flag("for", spellings=("--for", "--to")))),
        (ship(positionals=(Positional("a", "int"),)), ship(positionals=(Positional("b", "float"),))),
        (
            ship(positionals=(Positional("a", "string", arity="?"),)),
            ship(positionals=(Positional("a", "string", arity="?"), Positional("b", "string", arity="*"))),
        ),
    ],
)
def test_harmless_changes_to_the_cli_pass(old, new):
    assert blocking(findings(derive(old), derive(new))) == []


def test_a_narrowed_type_and_a_hidden_spelling_block():
    old = ship(flag("n", "float"), flag("to"))
    new = ship(flag("n", "int"), flag("for"), flag("to", hidden=True, alias_of="for"))
    assert [row[:2] for row in blocking(findings(derive(old), derive(new)))] == [
        ("parameter_type_changed", "n"),
        ("parameter_removed", "to"),
    ]


def test_every_kind_of_migration_projects_cleanly():
    inherited = {"inherited_flags": (switch("verbose"),)}
    to, fast = flag("to"), switch("fast")
    old = derive(ship(to, fast, groups=(Group("exclusive", ("fast", "to")),), **inherited))
    alias = replace(to, hidden=True, alias_of="for")
    moved = move(product="post")
    for migration, commands in [
        (rename("to", "for"), [ship(alias, flag("for"), fast, groups=(Group("exclusive", ("fast", "for", "to")),))]),
        (requiredness("to"), [ship(replace(to, required=True), fast, groups=(Group("exclusive", ("fast", "to")),))]),
        (moved, [ship(hidden=True), ship(to, fast, path="post send", groups=(Group("exclusive", ("fast", "to")),))]),
        (extraction({"to": "to"}, "post"), [ship(to, replace(fast, hidden=True)), ship(to, path="post box rush")]),
    ]:
        new = derive(*(replace(command, **inherited) for command in commands), moves=[moved])
        assert three_way(old, old, new, now(migration)) == ([], [])


def test_the_overlay_adds_what_a_parser_cannot_know():
    overlay = """
[tools."post box ship"]
id = "ship"
effect = "read"
output_schema = { type = "array" }
pagination = { strategy = "page", index = { parameter = "page" }, done = { kind = "empty" } }
"""
    catalog = read(derive(ship(flag("page", "int")), overlay=overlay))
    (tool,) = catalog.tools
    assert (tool.id, tool.fields["effect"], tool.fields["risk"]) == ("ship", "read", "unknown")
    assert (tool.output.root, tool.pagination["strategy"], audit(catalog, "post")) == ({"type": "array"}, "page", [])


@pytest.mark.parametrize(
    ("overlay", "problem"),
    [
        ("[tools", "valid TOML"),
        ("[tool.x]", "unknown field `tool`"),
        ('[tools."post send"]\nparameters = {}', "unknown field `parameters`"),
        ('[tools."post sned"]', "no such command. Write its full path, such as `post send`"),
        ('[tools."post box"]', "does not run"),
        ('[tools."post box ship"]', r'has moved. Rename its table to \[tools."post send"\]'),
        ('[tools."post open"]\nid = "box.ship"', "would both be the tool 'box.ship'"),
        ('[tools."post send"]\ndry_run = 2020-01-01', "JSON has no dates"),
        ('[tools."post send"]\npagination = { strategy = "page" }', 'tools."post send".pagination: Object missing'),
        ('[tools."post send"]\noutput_schema = { "$ref" = "other.json" }', "is remote"),
    ],
)
def test_the_overlay_is_strict(overlay, problem):
    with pytest.raises(InputError, match=f"^tools.toml: .*{problem}"):
        derive(ship(hidden=True), ship(path="post send"), ship(path="post open"), overlay=overlay, moves=[move()])
