"""The default providers, in a real repository."""

import json

from interface_snapshot.commands.serve import ProjectClis
from interface_snapshot.service.configuration import Options, open_service
from tests.service.builders import code, ids, move
from tests.support import BIN, CURRENT, ITEM, POLICY, RENAMED_ITEM, RUSH, SOURCE, Repo

MOVES = "ledgers/approved-command-migrations-v1.json"


def open_project(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PATH", str(BIN), prepend=":")
    return open_service(Options(), ProjectClis)


def test_the_working_tree_is_served_against_the_stable_release(tmp_path):
    policy = f'{CURRENT}schema = {{ derived = true }}\n[severity]\nflag_removed = "warn"\n'
    repo = (
        Repo(tmp_path / "repo", policy).edit(ITEM, RENAMED_ITEM).edit(RUSH, "").write("docs/shop_order.md", "# Order")
    )

    def query(tool, **arguments):
        return repo.run("query", tool, "--args", json.dumps(arguments)).exits(0).json

    changes = {(c["flag"], c["kind"]): (c["blocking"], c.get("replacedBy")) for c in query("list_changes")["items"]}
    assert (changes["item", "flag_became_hidden"], changes["rush", "flag_removed"]) == ((True, "--sku"), (False, None))
    assert query("check_argv", argv=["order", "--item=7"])["rewritten"] == ["order", "--sku=7"]
    order = query("get_commands", ids=["shop order"])["results"][0]["value"]
    assert (order["tool"]["id"], order["documents"]) == ("order", ["shop::shop_order.md"])


def test_a_server_without_a_command_line_is_no_provider(tmp_path):
    server = '[[cli]]\nname = "agent"\nscript = false\nschema = { file = "tools.json" }\n'
    repo = Repo(tmp_path / "repo", CURRENT + server, files={"tools.json": {"tools": []}})
    assert ids(repo.run("query", "list_providers").exits(0).json) == ["shop"]
    repo.write(POLICY, server).run("query", "list_providers").exits(2, "schema export")


def test_edits_and_releases_are_followed(tmp_path, monkeypatch):
    repo = Repo(tmp_path / "repo", tag=None)
    service = open_project(repo, monkeypatch)
    assert code(service.call("list_changes", {})) == "NOT_FOUND"
    repo.git("tag", "v1.0.0")
    assert ids(service.call("list_changes", {})) == []
    source = repo.edit(RUSH, "").read(SOURCE)
    assert ids(service.call("list_changes", {})) == ["shop::shop order"]
    repo.append("raise RuntimeError('Half done')")
    stale = service.call("list_changes", {})
    assert (ids(stale), stale["meta"]["refreshFailed"]) == (["shop::shop order"], True)
    assert "Half done" in stale["meta"]["warnings"][0]["message"]
    repo.write(SOURCE, source)
    assert "refreshFailed" not in service.call("list_changes", {})["meta"]


def test_a_released_receipt_still_names_the_replacement_after_its_cleanup(repo, monkeypatch):
    repo.append("@main.command(hidden=True)\ndef log(): ...")
    repo.write(MOVES, {"version": 1, "migrations": [move("shop log", "shop history")]}).merge("v1.1.0")
    repo.write(MOVES, {"version": 1, "migrations": []}).merge("v1.2.0")
    assert open_project(repo, monkeypatch).call("check_argv", {"argv": ["log"]})["rewritten"] == ["history"]


def test_a_file_in_a_folder_that_was_empty_is_followed_but_an_ignored_one_is_not(repo, monkeypatch):
    plugins = (
        "for file in __import__('pathlib').Path(__file__).parent.glob('more/*/*.txt'): main.command(file.stem)(id)"
    )
    repo.append(plugins).write(".gitignore", "build/\n").write("build/log", "").merge("v1.1.0")
    service = open_project(repo, monkeypatch)
    (repo.root / "src/shop/more/deep").mkdir(parents=True)
    assert ids(service.call("list_changes", {})) == []
    repo.write("src/shop/more/deep/refund.txt", "")
    assert ids(service.call("list_changes", {})) == ["shop::shop refund"]
    repo.commit().git("tag", "v1.2.0")
    assert ids(service.call("list_changes", {})) == []
    assert not any("build" in path.removeprefix(str(repo.root)) for path in ProjectClis().watched())
