import pytest

from interface_snapshot.errors import LifecycleError
from tests.schema.builders import (
    extraction,
    mcp,
    merged,
    move,
    now,
    parameter,
    raw,
    rename,
    requiredness,
    three_way,
    tool,
    undone,
)

CLEAN = ([], [])
REQUIRED = parameter(required=True, cli_required=True)
FAST = parameter("boolean", property="express")


def consume(old, new, *migrations):
    return three_way(old, old, new, *map(now, migrations))


def one_of(*members):
    return {"require_one_of": [list(members)]}


def paged_by(name):
    return {"strategy": "page", "index": {"parameter": name}, "done": {"kind": "empty"}}


def rush(parameters="to", **fields):
    return tool(parameters, **{"id": "box.rush", "path": "box rush"} | fields)


def test_a_rename_reaches_constraints_and_pagination():
    old, new = (raw(tool(f"{name} note", constraints=one_of(name, "note"), pagination=paged_by(name))) for name in "az")
    assert consume(old, new, rename("a", "z")) == CLEAN
    assert three_way(old, new, new, merged(rename("a", "z"))) == CLEAN


def test_a_rename_excuses_nothing_else():
    lost = [("parameter_removed", "note")]
    assert consume(raw(tool("a note")), raw(tool("z")), rename("a", "z")) == (lost, lost)


def test_equal_parameters_may_merge():
    old, new = raw(tool("a b", constraints={"mutually_exclusive": [["a", "b"]]})), raw(tool("z"))
    assert consume(old, new, rename("a", "z"), rename("b", "z")) == CLEAN


@pytest.mark.parametrize("catalog", [raw(tool("z")), raw(tool("a", path="other")), mcp()])
def test_a_rename_with_no_schema_surface_projects_nothing(catalog):
    assert consume(catalog, catalog, rename("a", "z")) == CLEAN


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ([tool("a")], tool("a z"), "still publishes `a`"),
        ([tool("a")], tool("z", constraints=one_of("a")), "a constraint that names `a`"),
        ([tool("a")], tool(), "does not publish `z`"),
        ([tool({"a": REQUIRED})], tool("z"), "differs in required, cli_required"),
        ([tool({"a": parameter(), "z": FAST})], tool("z"), "differs in type, property"),
        ([tool("a")], tool("z n", constraints={"mutually_exclusive": [["z", "n"]]}), "change in more than that name"),
        ([tool("a"), tool(id="twin")], tool("z"), "box.ship and twin share the path `box ship`"),
    ],
)
def test_a_rename_fails_unless_the_catalog_follows_it_exactly(old, new, problem):
    with pytest.raises(LifecycleError, match=problem):
        consume(raw(*old), raw(new), rename("a", "z"))


def test_requiredness_raises_both_fields_of_one_parameter():
    other = [("parameter_became_required", "b")]
    assert consume(raw(tool("a b")), raw(tool({"a": REQUIRED, "b": REQUIRED})), requiredness("a")) == (other, other)
    with pytest.raises(LifecycleError, match="Set `required` and `cli_required`"):
        consume(raw(tool("a")), raw(tool("a", required=["a"])), requiredness("a"))


def test_a_move_takes_the_new_path_and_names():
    old, new = raw(tool("a", constraints=one_of("a"))), raw(tool("z note", path="send", constraints=one_of("z")))
    assert consume(old, new, move({"a": "z"})) == CLEAN


def test_stable_may_lack_a_moved_tool_or_parameter():
    other = tool(id="other", path="other")
    base, new = raw(tool("a"), other), raw(tool("z", path="send"), other)
    for stable in (raw(other), raw(tool(), other)):
        assert three_way(stable, base, new, now(move({"a": "z"}))) == CLEAN
        assert three_way(stable, new, new, merged(move({"a": "z"}))) == CLEAN


def test_a_move_to_another_path_or_id_is_an_ordinary_finding():
    assert consume(raw(tool()), raw(tool(path="mail")), move())[0] == [("tool_path_changed", "")]
    assert consume(raw(tool()), raw(tool(id="send", path="send")), move())[0] == [("tool_removed", "")]


@pytest.mark.parametrize(
    ("new", "record", "problem"),
    [
        (tool("a b"), move(), "stays at the hidden path"),
        (tool("a b", path="send"), move(id="ghost"), "no tool ghost at `box ship`; that is box.ship"),
        (tool("a b z", path="send"), move({"x": "z"}), "maps `x`"),
        (tool("a b z", path="send"), move({"a": "z"}), "still publishes `a`"),
        (tool("b", path="send"), move({"a": "z"}), "does not publish `z`"),
        (tool("b", path="send"), move({"a": "b"}), "already had `b`"),
        (tool({"a": parameter(), "b": FAST}, path="send"), move(), "`b` of box.ship differs"),
        (tool("a b c", path="send", required=["c"]), move(), "gains the required parameter `c`"),
    ],
)
def test_a_move_fails_unless_the_catalog_follows_it_exactly(new, record, problem):
    with pytest.raises(LifecycleError, match=problem):
        consume(raw(tool("a b")), raw(new), record)


def test_an_extraction_takes_one_parameter_from_its_source():
    old = raw(tool({"to": parameter(), "fast": FAST}, constraints={"mutually_exclusive": [["to", "fast"]]}))
    new = raw(tool("to"), rush("where", dry_run=True))
    assert consume(old, new, extraction({"to": "where"})) == CLEAN
    assert three_way(old, new, new, merged(extraction({"to": "where"}))) == CLEAN
    assert three_way(raw(tool({"fast": FAST})), old, new, now(extraction({"to": "where"}))) == CLEAN


@pytest.mark.parametrize(
    ("flag", "new", "names", "problem"),
    [
        (FAST, [tool("to"), rush(path="hurry")], "to", "box.rush is not at `box rush`"),
        (FAST, [tool("to"), rush(risk="high")], "to", "differs from box.ship in risk"),
        (FAST, [tool("to"), rush(constraints=one_of("to"))], "to", "differs from box.ship in constraints"),
        (FAST, [tool("to"), rush()], "", "the mapping misses `to`"),
        (FAST, [tool("to"), rush("to x")], "to x", "maps `x`"),
        (FAST, [tool("to"), rush("to x")], "to", "has the unmapped parameter `x`"),
        (FAST, [tool("to"), rush({"to": REQUIRED})], "to", "`to` of box.rush differs"),
        (FAST, [tool("to fast"), rush()], "to", "still publishes `fast`"),
        (FAST, [tool({"to": parameter(), "quick": FAST}), rush()], "to", "still publishes the property `express`"),
        (FAST | {"default": True}, [tool("to"), rush()], "to", "see its default"),
        (FAST | {"property": "other"}, [tool("to"), rush()], "to", "see its property"),
    ],
)
def test_an_extraction_fails_unless_the_catalog_follows_it_exactly(flag, new, names, problem):
    with pytest.raises(LifecycleError, match=problem):
        consume(raw(tool({"to": parameter(), "fast": flag})), raw(*new), extraction({n: n for n in names.split()}))


def test_a_merged_rename_composes_with_a_move():
    stable, base, moved = raw(tool("a")), raw(tool("m")), raw(tool("z", path="send"))
    assert three_way(stable, base, moved, merged(rename("a", "m")), now(move({"m": "z"}))) == CLEAN
    assert three_way(stable, moved, moved, merged(move({"m": "z"})), merged(rename("a", "m"))) == CLEAN


@pytest.mark.parametrize(
    ("stable", "new", "grants", "problem"),
    [
        ("a", "z", [now(rename("a", "m"))], "Merge the rename first"),
        ("a", "z a", [merged(rename("a", "m"))], "still publishes `a`"),
        ("a m", "z", [merged(rename("a", "m"))], "more than one of its parameters"),
        ("a b", "z", [merged(rename("a", "m")), merged(rename("b", "m"))], "more than one of its parameters"),
        ("z", "z", [merged(rename("z", "m"))], "turns a name back into `z`"),
        ({"a": FAST}, "z", [merged(rename("a", "m"))], "`m` of box.ship differs"),
    ],
)
def test_lineage_is_verified_at_each_hop(stable, new, grants, problem):
    with pytest.raises(LifecycleError, match=problem):
        three_way(raw(tool(stable)), raw(tool("m")), raw(tool(new, path="send")), *grants, now(move({"m": "z"})))


@pytest.mark.parametrize(
    ("base", "migration"),
    [
        ([tool({"z": REQUIRED, "fast": FAST, "note": parameter()})], rename("a", "z")),
        ([tool({"z": REQUIRED, "fast": FAST, "note": parameter()}, path="send")], move({"a": "z"})),
        ([tool({"a": REQUIRED, "note": parameter()}), rush({"a": REQUIRED})], extraction({"a": "a"})),
    ],
)
def test_a_revert_projects_the_base_back_and_excuses_nothing_else(base, migration):
    stable = raw(tool({"a": REQUIRED, "fast": FAST}))
    assert three_way(stable, raw(*base), stable, undone(migration)) == ([("parameter_removed", "note")], [])
