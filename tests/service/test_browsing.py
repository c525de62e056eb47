import pytest

from interface_snapshot.schema.derived import derive_catalog
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface
from tests.service.builders import Served, code, command, group, ids, option, size, slots, warnings, write_acme
from tests.support import save


def paths(*pages):
    return [identity.removeprefix("acme::acme").strip() for identity in ids(*pages)]


def test_commands_are_filtered_by_prefix_parent_and_visibility(acme):
    assert paths(acme.list_commands()) == ["", "job", "job list", "post", "reply", "ship", "task", "task start"]
    assert paths(acme.list_commands(prefix="acme::acme j", includeHidden=True)) == ["job", "job list", "job run"]
    assert paths(acme.list_commands(parent="acme", prefix="acme t")) == ["task"]
    page = acme.list_commands(parent="acme j")
    assert page["items"] == [
        {"id": "acme::acme job list", "summary": "List the jobs", "runnable": True, "hidden": False}
    ]
    assert page["meta"]["filter"] == {"includeHidden": False, "parent": "acme::acme job"}
    assert code(acme.list_commands(parent="acme nope")) == "NOT_FOUND"


def test_details_say_what_replaces_a_command_and_its_flags(acme):
    run, post, ship = (
        slot["value"] for slot in acme.get_commands(ids=["acme j run", "acme post", "acme ship"])["results"]
    )
    replaced = [
        {flag["name"]: flag["replacedBy"] for flag in c["flags"] if "replacedBy" in flag} for c in (run, post, ship)
    ]
    assert replaced == [{"lane": "--queue", "line": "--queue"}, {"thread": "acme::acme reply"}, {"item": "--sku"}]
    assert (run["replacedBy"], "replacedBy" in post) == ("acme::acme task start", False)
    assert run["positionals"] == [{"name": "files", "type": "string", "arity": "*"}]
    assert (ship["documents"], post["documents"]) == (["acme::acme_ship.md"], [])


def test_a_flag_prefix_narrows_the_flags_and_the_tool(tmp_path):
    options = write_acme(tmp_path)
    surface = Surface(SnapshotReader().read((tmp_path / "current.json").read_bytes(), ""))
    served = Served(**options, catalog={"acme": str(save(tmp_path / "tools.json", derive_catalog(surface, None, "")))})
    for prefix in ("sk", "--sk"):
        ship = served.get_commands(ids=["acme ship"], flagPrefix=prefix)["results"][0]["value"]
        assert ship["flags"] == [{"name": "sku", "type": "string"}]
        assert (ship["tool"]["id"], list(ship["tool"]["inputSchema"]["properties"])) == ("ship", ["sku"])


def test_failed_slots_stay_in_place(acme):
    result = acme.get_commands(ids=["job list", "acme ship", "other::x", "acme job show"])
    assert slots(result) == ["NOT_FOUND", "acme::acme ship", "SCOPE_DENIED", "NOT_FOUND"]
    assert [slot["inputIndex"] for slot in result["results"]] == [0, 1, 2, 3]
    assert result["results"][0]["error"]["message"].endswith("An id starts with the root word: `acme job list`.")
    assert result["results"][3]["error"]["details"] == {"replacedBy": "acme::acme job list"}
    assert result["meta"]["completeness"] == "partial"


def test_an_oversized_item_fails_its_slot_and_an_oversized_batch_the_call(tmp_path):
    flags = [option(f"flag-{n:03}") for n in range(500)]
    served = Served.of(tmp_path, acme=[command("acme", *flags), command("acme big", *flags[:400])])
    assert slots(served.get_commands(ids=["acme", "acme big"])) == ["BUDGET_EXCEEDED", "acme::acme big"]
    assert slots(served.get_commands(ids=["acme"], flagPrefix="flag-1")) == ["acme::acme"]
    assert code(served.get_commands(ids=["acme big"] * 10)) == "BUDGET_EXCEEDED"
    assert code(served.get_commands(ids=["nope"] * 21)) == "BUDGET_EXCEEDED"


@pytest.mark.parametrize(
    ("identity", "expected"),
    [
        ("acme job", {"parents": [""], "children": ["job list", "job run"]}),
        ("acme job run", {"parents": ["job"], "related": ["task start"]}),
        ("acme task start", {"parents": ["task"], "relatedBy": ["job run"]}),
        ("acme reply", {"parents": [""], "specializes": ["post"]}),
        ("acme post", {"parents": [""], "specializedBy": ["reply"]}),
    ],
)
def test_neighbors_follow_the_tree_and_the_ledger(acme, identity, expected):
    groups = acme.get_neighbors(id=identity)["groups"]
    assert len(groups) == 8
    assert {kind: paths(each) for kind, each in groups.items() if each["items"]} == expected


def test_neighbor_groups_share_the_budget_and_page_independently(tmp_path):
    shared = option("shared")
    leaves = [command(f"acme c{n:03}", inherited_flags=(shared,), summary="é" * 200) for n in range(130)]
    served = Served.of(tmp_path, acme=[group("acme", shared), *leaves])
    seen, more = {"children": [], "requiredBy": []}, {}
    while True:
        result = served.get_neighbors(id="acme", limitPerKind=999, **more)
        assert size(result) <= 24_576 and result["meta"]["budgets"]["items"] == 100
        cursors = {kind: each["nextCursor"] for kind, each in result["groups"].items() if "nextCursor" in each}
        for kind in seen.keys() & result["groups"].keys():
            seen[kind] += ids(result["groups"][kind])
            assert result["groups"][kind]["completeness"] == ("truncated" if kind in cursors else "complete")
        if not cursors:
            break
        more = {"kinds": list(cursors), "cursors": cursors}
    assert seen == {kind: [f"acme::{leaf.path}" for leaf in leaves] for kind in seen}
    cursor = served.get_neighbors(id="acme")["groups"]["children"]["nextCursor"]
    assert code(served.get_neighbors(id="acme", cursors={"requiredBy": cursor})) == "REVISION_MISMATCH"
    assert code(served.get_neighbors(id="acme", kinds=["parents"], cursors={"children": cursor})) == "INPUT_INVALID"


def test_a_selection_gains_the_ancestors_whose_flags_it_inherits(tmp_path):
    top, middle = option("top"), option("middle")
    commands = [
        group("acme", top),
        group("acme a", middle, inherited_flags=(top,)),
        command("acme a b c", inherited_flags=(middle,)),
    ]
    served = Served.of(tmp_path, acme=commands)
    result = served.resolve_selection(ids=["acme a b c"])
    root, parent, leaf = (f"acme::{each.path}" for each in commands)
    assert (result["requested"], result["resolved"], result["added"]) == ([leaf], [root, parent, leaf], [root, parent])
    assert result["requiresEdges"] == [{"from": parent, "to": root}, {"from": leaf, "to": parent}]
    assert code(served.resolve_selection(ids=["acme a", "acme nope"])) == "NOT_FOUND"
    assert code(served.resolve_selection(ids=["acme"] * 33)) == "BUDGET_EXCEEDED"


def test_a_selection_that_resolves_to_too_many_fails(tmp_path):
    flags = [option(f"f{depth}") for depth in range(5)]
    commands = [
        command(f"acme c{n}{' x' * depth}", flags[depth], inherited_flags=tuple(flags[:depth]))
        for n in range(26)
        for depth in range(5)
    ]
    served, leaves = Served.of(tmp_path, acme=commands), [each.path for each in commands[4::5]]
    assert len(served.resolve_selection(ids=leaves[1:])["resolved"]) == 125
    assert code(served.resolve_selection(ids=leaves)) == "BUDGET_EXCEEDED"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("job", ["job", "job list", "task start"]),
        ("List jobs", ["job list", "job", "task start"]),
        ("ls", ["job list"]),
        ("job run", ["task start", "job", "job list"]),
        ("send a parcel", ["ship", "task start"]),
        ("--item", ["ship"]),
        ("credent", ["ship"]),
        ("thread", ["reply"]),
    ],
)
def test_search_ranks_paths_aliases_former_names_summaries_and_flags(acme, text, expected):
    result = acme.search_commands(text=text)
    assert paths(result) == expected
    assert [item["rank"] for item in result["items"]] == list(range(1, len(expected) + 1))
    scores = [item["score"] for item in result["items"]]
    assert scores == sorted(scores, reverse=True)


def test_search_says_when_it_shows_only_the_best(acme):
    result = acme.search_commands(text="job", limit=1)
    assert (paths(result), warnings(result), result["meta"]["completeness"]) == (["job"], ["more_matches"], "partial")
    assert code(acme.search_commands(text=" - ")) == "INPUT_INVALID"


@pytest.mark.parametrize("letter", ["x", "é", '"'])
def test_a_hit_carries_the_summary_and_a_long_one_does_not_hide_it(tmp_path, letter):
    commands = [command("acme", summary="Send parcels"), command("acme send", summary=letter * 5000)]
    long, short = Served.of(tmp_path, acme=commands).search_commands(text="send")["items"]
    assert short["summary"] == "Send parcels"
    assert (long["summary"][0], long["summary"][-1]) == (letter, "…")
    assert 256 < size(long) <= 512


def test_changes_can_be_narrowed_to_the_blocking_ones(acme):
    everything = acme.list_changes()["items"]
    for blocking in (True, False):
        pages = acme.pages("list_changes", blocking=blocking, limit=1)
        assert [page["items"][0] for page in pages] == [item for item in everything if item["blocking"] == blocking]
    assert code(acme.list_changes(blocking=True, limit=1, cursor=pages[0]["nextCursor"])) == "REVISION_MISMATCH"


def test_changes_name_their_replacements(acme):
    items = acme.list_changes()["items"]
    found = [(i["id"][11:], i.get("flag"), i["kind"], i["blocking"], i.get("replacedBy")) for i in items]
    assert [each for each in found if each[2] not in ("flag_added", "flag_became_alias")] == [
        ("job list", "all", "flag_removed", True, None),
        ("job run", None, "command_became_hidden", True, "acme::acme task start"),
        ("job run", "line", "flag_became_hidden", True, "--queue"),
        ("job show", None, "command_alias_removed", True, "acme::acme job list"),
        ("labs", None, "command_removed", True, None),
        ("post", "thread", "flag_became_hidden", True, "acme::acme reply"),
        ("reply", None, "command_added", False, None),
        ("ship", "item", "flag_became_hidden", True, "--sku"),
        ("task", None, "command_added", False, None),
    ]
    assert (items[1]["message"], items[1]["reason"]) == ("the command is now hidden", "Tidier")


def test_a_prefix_below_a_removed_group_still_shows_the_removal(acme):
    assert paths(acme.list_changes(prefix="acme labs try")) == ["labs"]
    assert paths(acme.list_changes(prefix="acme job l")) == ["job list"]
