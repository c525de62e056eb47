"""Lines that nobody wrote, through the real command. One program holds many cases, each in a command of its own."""

import pytest

from tests.support import CURRENT, POLICY, SOURCE, Repo

HEAD = """\
import json, os, sqlite3, sys, time, uuid
from pathlib import Path

import click


@click.group()
def main(): ...
"""
# A command's parameters, its body before and after, and what must block. None is a warning, and "" no finding at all.
CASES = {
    "key": ("", "print(json.dumps({'a': 1}))", "print(json.dumps({'b': 1}))", "$.a is gone"),
    "new-key": ("", "print(json.dumps({'a': 1}))", "print(json.dumps({'a': 1, 'b': 1}))", ""),
    "chance": ("", *["print(json.dumps({uuid.uuid4().hex: os.getpid()}))"] * 2, ""),
    "fails": ("", "pass", "sys.exit(3)", "status 0 status 3"),
    "crashed": ("", "1 / 0", "pass", ""),
    "mended": ("", "sys.exit(1)", "pass", None),
    "linter": ("", "print('E1'); sys.exit(1)", "print('E1'); sys.exit(3)", "status 1 status 3"),
    "other-failure": ("", "sys.exit(1)", "sys.exit(3)", None),
    "reworded": ("", "print('Done.')", "print('All done.')", None),
    "silent": ("", "print('Done.')", "pass", "the output is empty"),
    "pair": ("--a --b --c", "pass", "sys.exit(o['a'] and o['c'])", "status 0 status 1"),
    "made-up": ("--name=", "pass", "sys.exit(bool(o['name']))", None),
    "literal": (
        "--to=",
        "sys.exit(o['to'] not in (None, 'xml', 'csv'))",
        "sys.exit(o['to'] not in (None, 'csv'))",
        "status 0 status 1 when --to is given",
    ),
    "named-file": (
        "NAME",
        "Path(Path(o['name']).stem + '.bin').touch()",
        "Path('out.bin').touch()",
        "the file that is named after a word of the line is no longer written",
    ),
    "in-git": (
        "",
        "sys.exit(os.system('git describe --tags') != 0)",
        "sys.exit(os.system('git describe') != 0)",
        "status 0 status 1",
    ),
    "columns": (
        "--csv --more",
        "print('a,b,c\\n1,2,3' if o['csv'] else 'text')",
        "print(('a,c,b\\n1,3,2' if o['more'] else 'a,b,c\\n1,2,3') if o['csv'] else 'text')",
        "the column b moved from place 2 to 3",
    ),
    "two-documents": (
        "OLD NEW",
        "print(json.dumps({'same': json.load(open(o['old'])) == json.load(open(o['new']))}))",
        "print(json.dumps({'equal': json.load(open(o['old'])) == json.load(open(o['new']))}))",
        "$.same is gone",
    ),
    "private-file": ("NAME", "Path('store').touch()", "Path('store2').touch()", None),
    "database": (
        "",
        "sqlite3.connect('a.db').execute('create table t (n INTEGER)')",
        "sqlite3.connect('a.db').execute('create table t (n TEXT)')",
        "an SQLite column has the type TEXT, and had INTEGER",
    ),
}


def declaration(word):
    if not word.startswith("--"):
        return f"@click.argument({word.lower()!r})\n"
    return f"@click.option({word.rstrip('=')!r}, is_flag={not word.endswith('=')})\n"


def program(bodies):
    commands = [
        f"\n@main.command({name!r})\n{''.join(map(declaration, words.split()))}def _(**o):\n    {body}\n"
        for name, (words, body) in bodies.items()
    ]
    return HEAD + "".join(commands)


def of_base(result, level):
    return [each for found in result.json["comparisons"] if found["reference"] == "base" for each in found[level]]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    old, new = (program({name: (case[0], case[side]) for name, case in CASES.items()}) for side in (1, 2))
    repo = Repo(tmp_path_factory.mktemp("automatic"), files={SOURCE: old}).write(SOURCE, new)
    repo.env["INTERFACE_SNAPSHOT_CACHE"] = tmp_path_factory.mktemp("cache")
    return repo.check().exits(1)


def test_each_command_blocks_warns_or_passes_as_it_should(result):
    blocking = {each["path"]: f"{each['before']} {each['after']}" for each in of_base(result, "blocking")}
    assert blocking == {f"shop {name}": case[3] for name, case in CASES.items() if case[3]}
    [warning] = of_base(result, "warnings")
    listed = warning["before"].removeprefix("the outcome of ").split(", ")
    assert listed == sorted(f"shop {name}" for name, case in CASES.items() if case[3] is None)

    witnesses = {each["path"]: each["witness"] for each in of_base(result, "blocking")}
    assert witnesses["shop pair"]["argv"] == ["pair", "--a", "--c"]
    assert witnesses["shop literal"]["argv"] == ["literal", "--to", "xml"]
    [coverage] = result.json["coverage"]
    assert coverage["not_run"] == ["shop crashed", "shop linter", "shop mended", "shop other-failure"]


def test_the_lines_of_a_documented_block_share_a_folder_and_a_record_outlives_its_line(tmp_path):
    bodies = {"add": ("", "Path('store').touch()"), "show": ("", "Path('store').stat(); print(json.dumps({'a': 1}))")}
    policy = f'approval = "same-change"\n{CURRENT}run = ["documents"]\n'
    repo = Repo(tmp_path, policy, files={SOURCE: program(bodies), "README.md": "```sh\nshop add\nshop show\n```\n"})
    [finding] = of_base(repo.edit("'a'", "'b'").check().exits(1), "blocking")
    assert (finding["path"], finding["source"]) == ("shop show", "documents") and "flag" not in finding
    repo.run("ledger", "propose", "--reason", "Clearer.").exits(0)
    repo.check().exits(0)


def test_a_changed_default_is_told_once_and_hides_no_other_break(tmp_path):
    source = HEAD + (
        "@main.command()\n@click.option('--as', 'form', default='json')\n"
        "def show(form): print(json.dumps({'a': 1}) if form == 'json' else 'a')\n"
    )
    repo = Repo(tmp_path, files={SOURCE: source}).edit("default='json'", "default='text'")
    assert repo.check().kinds()["base"] == ["flag_default_changed"]
    assert repo.edit("{'a'", "{'b'").check().kinds()["base"] == ["flag_default_changed", "example_output_changed"]


def test_each_flag_that_now_fails_is_one_finding_however_many_lines_use_it(tmp_path):
    readme = "```sh\nshop lint --b --c\n```\n"
    repo = Repo(tmp_path, files={SOURCE: program({"lint": ("--a --b --c", "pass")}), "README.md": readme})
    blocking = of_base(repo.edit("pass", "sys.exit(o['a'] or o['b'])").check().exits(1), "blocking")
    assert [each["after"] for each in blocking] == ["status 1 when --a is given", "status 1 when --b is given"]


def test_a_truth_value_is_not_made_up(tmp_path):
    source = HEAD + "@main.command()\n@click.option('--strict', type=bool)\ndef lint(strict): pass\n"
    repo = Repo(tmp_path, files={SOURCE: source}).edit("pass", "sys.exit(strict is not None)")
    repo.check().exits(1, "status 1 when --strict is given")


def test_a_server_is_tried_once_and_named(tmp_path):
    bodies = {"serve": ("--a --b --c", "time.sleep(600)")}
    result = Repo(tmp_path, files={SOURCE: program(bodies)}).append("# The same.").check().exits(0, "did not end")
    assert result.json["coverage"][0]["lines"] == {"generated": 1}


def test_no_action_runs_where_the_policy_says_so_or_nothing_installed_changed(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: program({"key": ("", CASES["key"][1])})})
    assert repo.write("README.md", "# Shop\n").check().exits(0).json["coverage"][0]["lines"] == {}
    repo.run("check").exits(0, "0 of 1 command, since the program is unchanged")
    repo.write(POLICY, f"{CURRENT}run = []\n").merge("v1.1.0").edit("'a'", "'b'").check().exits(0)
