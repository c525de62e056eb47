"""Documents and examples in `check`."""

import pytest

from tests.support import CURRENT, POLICY, RUSH, SOURCE, Repo

ABBREVIATING = """\
import argparse


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--verbose", action="store_true")
    parser.parse_args()
"""
LISTING = """\
import json, os, sys, time

import click


@click.group()
def main(): ...


@main.command()
def show():
    stock = json.load(open("stock.json"))
    print(json.dumps({"items": [{"id": stock["id"]}], "where": os.getcwd(), "note": sys.stdin.read()}))
"""
SHOW = '[[cli.example]]\nrun = "shop show"\nfiles = "data"\nstdin = "hello"\n'


def listing(root, examples=SHOW, settings=""):
    return Repo(root, CURRENT + settings + examples, files={SOURCE: LISTING, "data/stock.json": {"id": 1}})


def described(result, level="blocking"):
    return sorted({(finding["kind"], finding["before"], finding["after"]) for finding in result.findings(level)})


def test_only_new_drift_warns_and_a_removal_is_one_finding(tmp_path):
    repo = Repo(tmp_path, files={"README.md": "`shop histroy`\n\n`shop order --item a --rush`\n"})
    repo.append("\n`shop history --sicne 1`", "README.md")
    uncommitted = repo.run("check", "--format", "json", "--working-tree").exits(0)
    assert [finding["location"]["line"] for finding in uncommitted.findings("warnings")] == [5]
    result = repo.edit(RUSH, "").check().exits(1)
    assert result.kinds() == {"base": ["flag_removed"], "stable": ["flag_removed"]}
    assert [finding["before"] for finding in result.findings("warnings")] == ["--rush", "--sicne"]


def test_a_documented_abbreviation_must_keep_working_whatever_the_document_says_now(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: ABBREVIATING, "README.md": "`shop --ver`\n"})
    repo.edit("    parser.parse", '    parser.add_argument("--verify", action="store_true")\n    parser.parse')
    result = repo.write("README.md", "`shop --verbose`\n").check().exits(1)
    assert described(result) == [("documented_line_broken", "shop --ver", "refused")]
    assert [finding["witness"]["confirmed"] for finding in result.findings()] == [True, True]


def test_the_merge_bases_example_and_files_judge_and_a_finding_can_be_recorded(tmp_path):
    repo = listing(tmp_path).edit('[{"id"', '[{"key"').write("data/stock.json", "damaged").write(POLICY, CURRENT)
    assert described(repo.check().exits(1)) == [("example_output_changed", "$.items[].id", "is gone")]
    repo.run("ledger", "propose", "--reason", "Clearer.").exits(0, "$.items[].id")


def test_an_unchanged_program_gives_no_finding_and_its_files_cannot_be_deleted(tmp_path):
    repo = listing(tmp_path).append("# The same.")
    assert repo.check().exits(0).findings("warnings") == []
    (tmp_path / "data/stock.json").unlink()
    repo.check().exits(2, "`files = data`")


def test_an_example_is_skipped_where_it_is_too_new(tmp_path):
    repo = listing(tmp_path).append("@main.command()\ndef count(): print('n,m\\n1,2')")
    repo.write(POLICY, f'{CURRENT}[[cli.example]]\nrun = "shop count"\n').merge()
    result = repo.edit("n,m", "m,n").check().exits(1, "too new")
    assert result.kinds() == {"base": ["example_output_changed"]}


@pytest.mark.slow
def test_a_run_past_a_limit_is_a_finding(tmp_path):
    examples = "".join(f'[[cli.example]]\nrun = "shop act {what}"\n' for what in ("wait", "print", "write"))
    harmless = '@main.command()\n@click.argument("what")\ndef act(what):\n    pass'
    repo = listing(tmp_path, examples, "timeout = 5\n").append(harmless).merge("v1.1.0")
    repo.append(
        '    if what == "print": print("x" * 9_000_000)\n'
        '    if what == "write": open("big", "wb").truncate(70_000_000)\n'
        "    time.sleep(600)"
    )
    assert [after for _, _, after in described(repo.check().exits(1))] == [
        "a hang",
        "too many or too large files",
        "too much output",
    ]


TOOL = """\
#!/bin/sh
case $1 in
  --help) printf 'Usage: shop [OPTIONS]\\n\\nOptions:\\n  --json  Print JSON\\n  -h, --help  Print help\\n' ;;
  *) echo '{"id": 1}' ;;
esac
"""


def test_an_executable_has_examples_too(tmp_path):
    policy = '[[cli]]\nname = "shop"\nexecutable = ["sh", "shop.sh"]\n[[cli.example]]\nrun = "shop --json"\n'
    repo = Repo(tmp_path, policy, files={"shop.sh": TOOL}).edit('"id": 1', '"id": "1"', "shop.sh")
    assert described(repo.check().exits(1)) == [("example_output_changed", "$.id", "is a string, and was a number")]


def test_removing_a_flag_that_an_example_needs_hides_nothing_in_its_later_lines(tmp_path):
    old = '@click.option("--old", is_flag=True, help="Deprecated: does nothing")\n'
    source = f"{LISTING}\n\n@main.command()\n{old}def prepare(**_): ...\n"
    policy = CURRENT + SHOW.replace('"shop show"', '["shop prepare --old", "shop show"]') + "[allow]\ndeprecated = 1\n"
    repo = Repo(tmp_path, policy, files={SOURCE: source, "data/stock.json": {"id": 1}})
    repo.check().exits(0, "uses --old, which is deprecated")
    repo.edit(old, "").check().exits(0, "ran without --old")
    result = repo.edit('"items"', '"rows"').check().exits(1)
    assert described(result) == [("example_output_changed", "$.items", "is gone")]


def test_a_changed_output_makes_the_changelog_call_for_a_major_release(tmp_path):
    repo = listing(tmp_path).append("# The same.").commit()
    repo.run("changelog").exits(0, "**patch**")
    repo.edit('[{"id"', '[{"key"').commit().run("changelog").exits(0, "**major**", "is gone")


def test_the_approval_of_an_exact_output_excuses_no_other_and_a_second_change_can_be_recorded(tmp_path):
    policy = f'approval = "same-change"\n{CURRENT}[[cli.example]]\nrun = "shop greet"\noutput = "exact"\n'
    repo = Repo(tmp_path, policy, files={SOURCE: f"{LISTING}@main.command()\ndef greet(): print('hi', time.ctime())\n"})
    repo.edit("'hi'", "'hello'").run("ledger", "propose", "--reason", "Politer.").exits(0)
    repo.check().exits(0)
    assert repo.merge().edit("'hello'", "'garbage'").check().kinds()["stable"] == ["example_output_changed"]
    repo.run("ledger", "propose", "--reason", "Shorter.").exits(0)
    repo.check().exits(0)


def test_a_new_example_is_tried_by_the_change_that_adds_it(tmp_path):
    repo = listing(tmp_path, examples="").edit('"items"', '"rows"')
    repo.write(POLICY, f'{CURRENT}{SHOW}[[cli.example]]\nrun = "shop show --jsno"\n')
    repo.check().exits(0, "shows a break in this change", "$.items", "its parser refuses `shop show --jsno`")


def test_an_example_with_a_deprecated_command_is_noted(tmp_path):
    repo = listing(tmp_path).edit("command()", "command(deprecated=True)")
    repo.check().exits(0, "uses `shop show`, which is deprecated")


def test_an_entry_of_docs_that_names_no_document_is_noted(tmp_path):
    repo = Repo(tmp_path, f'{CURRENT}docs = ["READNE.md", "README.md"]\n', files={"README.md": "# Shop\n"})
    result = repo.append("# The same.").check().exits(0, "`READNE.md` in the `docs` of shop names no document")
    assert "`README.md` in" not in result.out


def test_examples_are_suggested_for_each_documented_format(tmp_path):
    export = '@main.command()\n@click.option("--to", type=click.Choice(["json", "csv"]))\ndef export(to): print(to)\n'
    readme = "```sh\nshop export --to json\nshop export --to csv\n```\n"
    repo = Repo(tmp_path, files={SOURCE: LISTING + export, "README.md": readme})
    repo.run("examples", "suggest").exits(0, "--to json", "--to csv")
