"""The shortcuts that make a call cheap, each where it could be wrong."""

import os

import pytest

from interface_snapshot.service.watching import until_changed
from tests.service.builders import Served, command, group, ids, move, option, write_acme, write_snapshot


def rewrite_with_the_same_size_and_time(path):
    before = path.stat()
    path.write_text("new")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace_by_renaming(path):
    path.with_name("draft").write_text("new")
    path.with_name("draft").replace(path)


EDITS = {
    "rewritten": rewrite_with_the_same_size_and_time,
    "replaced": replace_by_renaming,
    "deleted": lambda path: path.unlink(),
    "created": lambda path: path.with_name("missing").touch(),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_answer_is_kept_until_a_watched_file_changes(tmp_path, edit):
    (tmp_path / "file").write_text("old")
    answers = iter(range(9))
    current = until_changed(lambda: next(answers), lambda: {str(tmp_path / "file"), str(tmp_path / "missing")})
    assert [current(), current()] == [0, 0]
    edit(tmp_path / "file")
    assert [current(), current()] == [1, 1]


def test_a_quick_call_never_answers_from_files_that_have_changed(tmp_path):
    service = Served.of(tmp_path, acme=[command("acme")]).service
    assert service.call_if_quick("list_commands", {}) == service.call("list_commands", {})
    write_snapshot(tmp_path / "acme.json", [command("acme"), command("acme new")])
    assert service.call_if_quick("list_commands", {}) is None
    assert ids(service.call("list_commands", {})) == ["acme::acme", "acme::acme new"]
    assert ids(service.call_if_quick("list_commands", {})) == ["acme::acme", "acme::acme new"]


def test_commands_that_share_inherited_flags_are_described_as_if_each_were_asked_first(tmp_path):
    plain = (option("region"), option("zone"))
    aliased = (option("area", hidden=True, alias_of="region"), option("region"))
    current = [
        group("acme"),
        command("acme a", inherited_flags=plain),
        command("acme old", inherited_flags=plain, hidden=True),
        command("acme new", option("place"), inherited_flags=plain[:1]),
        command("acme b", inherited_flags=aliased),
        command("acme gone", inherited_flags=aliased, hidden=True),
    ]
    moves = [move("acme old", "acme new", zone="place"), move("acme gone", "acme new", region="place")]
    options = write_acme(tmp_path, current=current, moves=moves, renames=[])
    questions = [{"ids": [each.path], "flagPrefix": prefix} for each in current for prefix in ("", "z")]
    served = Served(**options)
    answers = [served.get_commands(**question) for question in questions]
    assert answers == [Served(**options).get_commands(**question) for question in questions]
    old = served.get_commands(ids=["acme old"])["results"][0]["value"]
    assert [flag.get("replacedBy") for flag in old["flags"]] == [None, "--place"]
