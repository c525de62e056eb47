"""Each limit is refused under a cap on memory and processor time."""

import json
import resource

import pytest

from interface_snapshot.ledger.entries import FLAGS
from interface_snapshot.limits import MIB
from tests.support import POLICY, run, save


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (400 * MIB, 400 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def cobra(paths):
    return json.dumps({"schema_version": 3, "commands": [{"path": path} for path in paths]})


@pytest.mark.parametrize("command", [["compare"], ["schema", "compare"]])
def test_a_huge_file_is_refused_unread(tmp_path, command):
    with (tmp_path / "huge.json").open("wb") as sparse:
        sparse.truncate(4096 * MIB)
    run(*command, "--current=huge.json", "--base=huge.json", cwd=tmp_path, preexec_fn=capped).exits(2, "256 MiB")


@pytest.mark.parametrize(
    ("command", "content", "limit"),
    [
        (["compare"], lambda: cobra(f"a c{number}" for number in range(200_001)), "200,000 commands"),
        (["compare"], lambda: cobra(["a" + " b" * 32]), "32 levels"),
        (["compare"], lambda: '{"a":' * 100_000, "200 levels"),
        (
            ["compare"],
            lambda: cobra(["a"]).replace('"path"', f'"local_flags": {"[" * 300}{"]" * 300}, "path"'),
            "200 levels",
        ),
        (["schema", "compare"], lambda: f'{{"tools": [], "ignored": {"[" * 201}{"]" * 201}}}', "200 levels"),
    ],
)
def test_too_much_or_too_deep_is_refused(tmp_path, command, content, limit):
    save(tmp_path / "it.json", content())
    run(*command, "--current=it.json", "--base=it.json", cwd=tmp_path, preexec_fn=capped).exits(2, "it.json", limit)


@pytest.mark.parametrize("name", [POLICY, FLAGS])
def test_a_huge_policy_or_ledger_is_refused(repo, name):
    repo.write(name, " " * (8 * MIB + 1)).commit().run("check", preexec_fn=capped).exits(2, name, "8 MiB")


def test_a_tree_of_commands_without_end_is_refused(repo):
    repo.append("class Endless(click.Group):\n    def list_commands(self, ctx): return ['a', 'b']")
    repo.append("    def get_command(self, ctx, name): return Endless(name)\nmain.add_command(Endless('deep'))")
    repo.commit().run("check", preexec_fn=capped).exits(2, "32 levels")
