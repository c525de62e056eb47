"""`scan` and `examples suggest`, through the real command."""

import tomllib

import pytest

from interface_snapshot.capture.revision import encode_commands
from tests.support import CURRENT, ITEM, RENAMED_ITEM, ROOT, SOURCE, Repo, run, save
from tests.usage.shop import COMMANDS


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "cli.json", encode_commands(COMMANDS))
    save(tmp_path / "guide/a.md", "# Shop\n\n```sh\nshop order \\\n  --rsuh\nshop paint red\n```\n")
    save(tmp_path / "guide/CHANGELOG.md", "`shop bygone`")
    return tmp_path


@pytest.mark.parametrize(
    ("style", "place"),
    [
        ("text", "guide/a.md:5"),
        ("json", '"line": 5'),
        ("markdown", "guide/a.md:5"),
        ("github", "::error file=guide/a.md,line=5,"),
        ("sarif", '"startLine": 5'),
    ],
)
def test_every_format_points_at_the_offending_word(folder, style, place):
    result = run("scan", "guide", "--snapshot", "cli.json", "--format", style, cwd=folder)
    assert "bygone" not in result.exits(1, place, "--rush").out


def test_a_path_that_is_missing_or_too_large_gives_no_verdict_and_nothing_is_fixed(folder):
    script = save(folder / "a.sh", "shop order --item a\n")
    save(folder / "z.md", b" " * (8 * 1024 * 1024 + 1))
    for path, cause in (("missing.md", "missing.md does not exist"), ("z.md", "z.md is larger than the limit")):
        run("scan", "a.sh", path, "--fix", "--snapshot", "cli.json", cwd=folder).exits(2, cause)
    assert script.read_text() == "shop order --item a\n"


def test_the_projects_documents_are_judged_by_its_working_tree_and_fixed_in_place(tmp_path):
    repo = Repo(tmp_path, files={"AGENTS.md": "`shop order --item a`\n", "docs/a.rst": "``shop histroy``\n"})
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.edit(ITEM, RENAMED_ITEM)
    result = run("scan", "--fix", cwd=tmp_path / "docs").exits(1, "a.rst:1", "Checked 2 lines of shop in 2 files")
    assert "docs/a.rst" not in result.out
    assert repo.read("AGENTS.md") == "`shop order --sku a`\n"


def test_an_entry_of_docs_that_names_nothing_is_an_error(tmp_path):
    Repo(tmp_path, f'{CURRENT}docs = ["giude"]\n').run("scan").exits(2, "`giude`")


def test_this_repositorys_documents_pass():
    run("scan", cwd=ROOT).exits(0, "No documented line is refused.")


NOTEBOOK = """\
import json, sys, uuid

import click


@click.group()
def main(): ...


@main.command()
@click.argument("book")
def add(book):
    open(book, "a").write(sys.stdin.read())


@main.command()
@click.argument("book")
def show(book):
    print(json.dumps({"request": str(uuid.uuid4()), "text": open(book).read()}))


@main.command()
def token():
    print(uuid.uuid4())
"""
README = """\
```console
$ shop show a.txt
$ echo '"tea"' | shop add a.txt
$ shop show missing.txt
$ shop show <book>
$ shop token
$ shop --help
```
"""


def test_suggestions_succeed_and_repeat_and_come_after_the_line_that_makes_their_file(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: NOTEBOOK, "README.md": README})
    tables = tomllib.loads(repo.run("examples", "suggest").exits(0).out)["cli"]["example"]
    assert tables == [{"run": ["shop add a.txt", "shop show a.txt"], "stdin": '"tea"\n'}]
    assert repo.git("status", "--porcelain") == ""


def test_a_plugins_command_is_named_once_and_each_of_its_lines_stays_in_the_json(folder):
    save(folder / "a.md", "`shop flower`\n\n`shop flower --port 1`\n\n`shop flower x`\n")
    scan = ("scan", "a.md", "--snapshot", "cli.json")
    out = run(*scan, cwd=folder).exits(1, "a.md:3, a.md:5", "If a plugin adds it", "3 documented lines").out
    assert out.count("BREAKS") == 1
    assert len(run(*scan, "--format=json", cwd=folder).findings()) == 3


def test_a_folder_gives_its_scripts_and_nothing_of_an_environment(folder):
    save(folder / "bin/deploy", "#!/bin/sh\nshop ordre\n")
    save(folder / "bin/notes", "shop ordre\n")
    save(folder / "bin/env/pyvenv.cfg", "")
    save(folder / "bin/env/README.md", "`shop ordre`")
    result = run("scan", "bin", "--snapshot", "cli.json", "--format=json", cwd=folder).exits(1)
    assert [finding["location"] for finding in result.findings()] == [{"file": "bin/deploy", "line": 2}]
