"""Paging, budgets, scope, revisions and reloading."""

import json

import pytest

from interface_snapshot.errors import InputError
from tests.service.builders import Served, cobra, code, command, ids, size, slots, warnings, write_acme, write_snapshot
from tests.support import save


@pytest.fixture
def two(tmp_path):
    return Served.of(tmp_path, **{"a": cobra("a", "a x"), "a-b": cobra("b", "b y")})


def revision(served):
    return served.list_providers()["meta"]["staticRevision"]


def test_pages_are_whole_and_fill_their_budget_in_bytes(tmp_path):
    commands = [command("acme"), *(command(f"acme c{n:03}", summary="語" * (n % 90)) for n in range(600))]
    pages = Served.of(tmp_path, acme=commands).pages("list_commands")
    assert ids(*pages) == [f"acme::{each.path}" for each in commands]
    assert all(24_576 - 400 < size(page) <= 24_576 for page in pages[:-1])
    assert [page["meta"]["completeness"] for page in pages] == ["truncated"] * (len(pages) - 1) + ["complete"]


def test_oversized_rows_are_skipped_with_bounded_warnings(tmp_path):
    commands = [command("acme"), *(command(f"acme big{n:02}", summary="x" * 2_048) for n in range(30))]
    first, last = Served.of(tmp_path, acme=[*commands, command("acme y"), command("acme z")]).pages(
        "list_commands", limit=2
    )
    assert (ids(first), ids(last)) == (["acme::acme", "acme::acme y"], ["acme::acme z"])
    assert warnings(first) == ["CG_BUDGET_EXCEEDED"] * 19 + ["more_warnings"]
    assert (first["meta"]["completeness"], last["meta"]["completeness"]) == ("partial", "complete")


def test_a_page_that_cannot_progress_fails(tmp_path):
    served = Served.of(tmp_path, acme=cobra("acme", f"acme {'x' * 24_000}"))
    assert code(served.list_commands(prefix=f"acme {'x' * 24_000}")) == "BUDGET_EXCEEDED"


@pytest.mark.parametrize(("limit", "applied"), [(-1, 1), (0, 1), (3, 3), (10**30, 200)])
def test_the_limit_is_clamped(acme, limit, applied):
    page = acme.list_commands(limit=limit)
    assert (page["meta"]["budgets"]["items"], len(page["items"])) == (applied, min(applied, 8))


def test_a_cursor_is_bound_to_its_request(two):
    cursor = two.list_commands(limit=1)["nextCursor"]
    for change in ({"limit": 2}, {"prefix": "a"}, {"includeHidden": True}, {"providers": ["a"]}):
        assert code(two.list_commands(**{"limit": 1, "cursor": cursor} | change)) == "REVISION_MISMATCH"
    assert code(two.list_providers(limit=1, cursor=cursor)) == "REVISION_MISMATCH"
    for damaged in ("", cursor[:-1], cursor.swapcase(), f"{cursor}\n", "A" * 32_769):
        assert code(two.list_commands(limit=1, cursor=damaged)) == "INPUT_INVALID"


@pytest.mark.parametrize(
    "arguments", [{"limit": "2"}, {"limit": True}, {"path": "x"}, {"providers": []}, [], {"prefix": "\ud800"}]
)
def test_arguments_are_strict(acme, arguments):
    error = acme.service.call("list_commands", arguments)["error"]
    assert (error["code"], error["nextAction"]) == ("CG_INPUT_INVALID", "fix_input")


def test_several_providers_are_listed_by_id_and_need_prefixes(two):
    page = two.list_commands()
    assert ids(page) == sorted(ids(page)) == ["a-b::b", "a-b::b y", "a::a", "a::a x"]
    assert page["meta"]["servedFromByProvider"] == {"a": "current", "a-b": "current"}
    assert "staticRevision" not in page["meta"]
    assert slots(two.get_commands(ids=["a x", "a::a x"])) == ["IDENTITY_AMBIGUOUS", "a::a x"]
    assert code(two.check_argv(argv=[])) == code(two.list_commands(requiredStaticRevision="x")) == "IDENTITY_AMBIGUOUS"


def test_a_call_can_only_narrow_its_scope(two):
    assert slots(two.get_commands(ids=["a x", "a-b::b"], providers=["a"])) == ["a::a x", "SCOPE_DENIED"]
    for arguments in ({"providers": ["a", "c"]}, {"prefix": "c::"}, {"requiredStaticRevisionByProvider": {"c": ""}}):
        assert two.list_commands(**arguments)["error"]["nextAction"] == "narrow_scope"


def test_enable_and_bind_narrow_the_service(tmp_path):
    snapshots = {"a": cobra("a"), "b": cobra("b")}
    enabled = Served.of(tmp_path, {"enable": ["a", "c"]}, **snapshots)
    assert (ids(enabled.list_providers()), code(enabled.list_commands(providers=["b"]))) == (["a"], "SCOPE_DENIED")
    bound = Served.of(tmp_path, {"bind": "b"}, **snapshots)
    assert (ids(bound.list_commands()), code(bound.list_commands(providers=["b"]))) == (["b::b"], "INPUT_INVALID")
    assert not any("providers" in tool["inputSchema"]["properties"] for tool in bound.service.tools())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"enable": ["c"]}, "--enable leaves no provider"),
        ({"enable": ["a"], "bind": "b"}, "--bind names b"),
        ({"previous": {"c": "x"}}, "--previous names c"),
        ({"ledgers": {"a": "no-such-folder"}}, "holds no ledger"),
        ({"documents": {"a": "no-such-folder"}}, "Cannot list the documents"),
        ({"probe": {"live": "x"}}, "as in a::live"),
        ({"probe": {"a::live": "'x"}}, "close its quotes"),
    ],
)
def test_a_mistaken_option_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        Served.of(tmp_path, options, a=cobra("a"), b=cobra("b"))


def test_a_reload_keeps_what_it_displaced_as_previous(tmp_path):
    served = Served.of(tmp_path, acme=cobra("acme", "acme a"))
    first, cursor = revision(served), served.list_commands(limit=1)["nextCursor"]
    assert code(served.list_changes()) == "NOT_FOUND"
    write_snapshot(tmp_path / "acme.json", cobra("acme", "acme b"))
    assert ids(served.list_changes()) == ["acme::acme a", "acme::acme b"]
    assert code(served.list_commands(limit=1, cursor=cursor)) == "REVISION_MISMATCH"
    pinned = served.list_commands(limit=1, cursor=cursor, requiredStaticRevision=first)
    assert (ids(pinned), pinned["meta"]["servedFrom"]) == (["acme::acme a"], "previous")
    save(tmp_path / "acme.json", json.dumps(cobra("acme b", "acme")))
    assert served.list_providers()["items"][0]["previous"] == first
    write_snapshot(tmp_path / "acme.json", cobra("acme", "acme c"))
    assert code(served.list_commands(requiredStaticRevision=first)) == "REVISION_MISMATCH"


def test_providers_can_be_served_from_different_revisions(tmp_path, two):
    before = two.list_commands()["meta"]["staticRevisionByProvider"]
    write_snapshot(tmp_path / "a.json", cobra("a"))
    meta = two.list_commands(requiredStaticRevisionByProvider=before)["meta"]
    assert (meta["servedFrom"], meta["servedFromByProvider"]) == ("mixed", {"a": "previous", "a-b": "current"})
    changes = two.list_changes()
    assert (ids(changes), warnings(changes), changes["meta"]["completeness"]) == (
        ["a::a x"],
        ["no_previous"],
        "partial",
    )


@pytest.mark.parametrize("file", ["current.json", "ledgers/approved-flag-migrations-v1.json"])
def test_a_failed_reload_serves_the_old_view_until_it_is_mended(tmp_path, file):
    served = Served(**write_acme(tmp_path))
    before, content = served.list_commands(), (tmp_path / file).read_bytes()
    save(tmp_path / file, "{")
    for _ in range(2):
        stale = served.list_commands()
        assert (stale["items"], stale["meta"]["refreshFailed"]) == (before["items"], True)
        assert file in stale["meta"]["warnings"][0]["message"]
    save(tmp_path / file, content)
    assert served.list_commands() == before


def test_a_revision_covers_ledgers_and_document_names_but_not_bodies(tmp_path):
    served = Served(**write_acme(tmp_path))
    first, baseline = revision(served), served.list_providers()["items"][0]["previous"]
    save(tmp_path / "docs/guide/intro.md", "Edited")
    assert revision(served) == first
    save(tmp_path / "docs/guide/more.md", "New")
    second = revision(served)
    (tmp_path / "ledgers/approved-flag-migrations-v1.json").unlink()
    assert len({first, second, revision(served)}) == 3
    assert served.list_providers()["items"][0]["previous"] == baseline
