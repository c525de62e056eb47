"""Each finding points at the line that a reviewer would look at."""

import pytest

from tests.support import PROGRAM, RUSH, SOURCE, Repo

TABLE = """\
import argparse

FLAGS = {
    "--item": {},
    "--dry-run": {"action": "store_true"},
    "--count": {
        "default": "1",
    },
    "--note": {},
}


def main():
    parser = argparse.ArgumentParser("shop")
    for name, settings in FLAGS.items():
        parser.add_argument(name, **settings)
    parser.parse_args()
"""
PRINTED = '[[cli]]\nname = "shop"\ncommand = ["cat", "docs/cli.json"]\n'
RUST = "struct Args {\n    item: String,\n    dry_run: bool,\n}\n"


def places(result, level="blocking"):
    return {(each["kind"], each["location"]["file"], each["location"]["line"]) for each in result.findings(level)}


@pytest.mark.parametrize("options", [(), ("--working-tree",)])
def test_a_removal_points_at_the_line_that_took_its_place(repo, options):
    repo.write(SOURCE, "# Orders.\n" * 9 + PROGRAM.replace(RUSH, ""))
    result = repo.run("check", "--format=json", *options) if options else repo.check()
    [(kind, file, line)] = places(result)
    assert (kind, file) == ("flag_removed", SOURCE) and "--count" in repo.read(file).splitlines()[line - 1]


def test_a_parser_that_is_built_from_a_table_points_at_the_row(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: TABLE})
    repo.edit('    "--dry-run": {"action": "store_true"},\n', "").edit('"1"', '"2"').edit(
        '"--note"', '"--gift": {},\n"--note"'
    )
    result = repo.check()
    assert places(result) == {("flag_removed", SOURCE, 5), ("flag_default_changed", SOURCE, 5)}
    assert places(result, "additions") == {("flag_added", SOURCE, 8)}


def test_without_a_probe_the_word_is_sought_in_the_source_and_not_in_documents_or_tests(repo, tmp_path):
    old = repo.edit("--rush", "--dry-run").run("generate").exits(0).out
    new = repo.edit(RUSH.replace("rush", "dry-run"), "").run("generate").exits(0).out
    mentions = dict.fromkeys(("README.md", "tests/cli.rs"), "Try --dry-run.\n")
    other = Repo(tmp_path / "other", PRINTED, files={"docs/cli.json": old, "src/the args.rs": RUST, **mentions})
    for file in mentions:
        other.write(file, "Try it.\n")
    other.write("docs/cli.json", new)
    assert places(other.check()) == {("flag_removed", "pyproject.toml", 1)}
    other.write("src/the args.rs", RUST.replace("    dry_run: bool,\n}\n", ""))
    assert places(other.check()) == {("flag_removed", "src/the args.rs", 2)}


def test_a_shared_option_that_one_command_drops_points_at_that_command(tmp_path):
    shared = PROGRAM.replace(RUSH, "@hurry\n").replace("import functools", f"import click\nhurry = {RUSH[1:]}")
    repo = Repo(tmp_path, files={SOURCE: shared}).edit("@hurry\n", "")
    [(_, file, line)] = places(repo.check())
    assert "--count" in repo.read(file).splitlines()[line - 1]
