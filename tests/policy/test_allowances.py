"""Each allowance has a change that it excuses, and a near miss that still blocks."""

import pytest

from tests.gate.changes import move, remove, rename
from tests.ledger.records import RENAME, document
from tests.support import CURRENT, ITEM, POLICY, PROGRAM, PYPROJECT, RUSH, SOURCE, Repo

DERIVED = CURRENT + "schema = { derived = true }\n"
DEPRECATED = '@click.option("--rush", is_flag=True, deprecated=True)\n'
EXPERIMENTAL = '@click.option("--gift", help="(experimental) Wrap it")\n'
OLD_SPELLING = '@click.option("--item", "sku", hidden=True, expose_value=False)\n'
FLAGS = "ledgers/approved-flag-migrations-v1.json"


def allowing(folder, settings, table=CURRENT, program=PROGRAM, **options):
    return Repo(folder, f"{table}[allow]\n{settings}\n", files={SOURCE: program} | options.pop("files", {}), **options)


def reasons(result):
    return {finding["reason"] for finding in result.exits(0).findings("authorized")}


def test_a_flag_goes_once_enough_releases_have_deprecated_it(tmp_path):
    repo = allowing(tmp_path, "deprecated = 2", DERIVED).edit(RUSH, DEPRECATED).merge()
    repo.edit(DEPRECATED, "").check().exits(1, "for 2 more releases")
    repo.branch().merge("v1.1.0").edit(DEPRECATED, "").check().exits(1, "for 1 more release,")
    result = repo.branch().merge("v1.2.0").edit(DEPRECATED, "").check()
    assert reasons(result) == {"Allowed by `deprecated`: it was deprecated, or a hidden alias, in v1.2.0 and v1.1.0."}
    assert set(result.kinds("authorized")["stable"]) == {"flag_removed", "parameter_removed"}
    repo.run("changelog").exits(0, "--rush was removed", "in v1.2.0 and v1.1.0")


def test_a_deprecated_flag_may_go_but_not_change(tmp_path):
    program = PROGRAM.replace("default=1", "default=1, deprecated=True")
    allowing(tmp_path, "deprecated = 1", program=program).edit("default=1", "default=2").check().exits(1)


def test_a_deprecated_command_takes_its_tool_along(tmp_path):
    program = PROGRAM.replace(
        '@main.command()\n@click.option("--since")', '@main.command(deprecated=True)\n@click.option("--since")'
    )
    repo = allowing(tmp_path, "deprecated = 1", DERIVED, program)
    assert set(repo.append('del main.commands["history"]').check().exits(0).kinds("authorized")["base"]) == {
        "command_removed",
        "tool_removed",
    }
    repo.branch().append('del main.commands["order"]').check().exits(1)


def test_a_hidden_command_is_an_alias_only_if_it_has_a_twin(tmp_path):
    repo = move(allowing(tmp_path, "deprecated = 1")).append("@main.command(hidden=True)\ndef debug(): ...")
    repo.merge("v2.0.0").append('del main.commands["history"]').check().exits(0)
    repo.append('del main.commands["debug"]').check().exits(1)


def test_no_change_grants_itself_an_allowance(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: PROGRAM.replace(RUSH, DEPRECATED)}).edit(DEPRECATED, "")
    repo.write(POLICY, CURRENT + "[allow]\ndeprecated = 1\n").check().exits(1, "`deprecated = 1` under [allow]")


def test_a_rename_and_the_removal_of_its_alias_need_no_record(tmp_path):
    repo = rename(allowing(tmp_path, "aliases = true\ndeprecated = 1", DERIVED))
    assert reasons(repo.check()) == {"Allowed by `aliases`: the old name stays as a hidden alias."}
    repo.merge().edit(OLD_SPELLING, "").check().exits(1, "1 more release")
    repo.branch().merge("v1.1.0").edit(OLD_SPELLING, "").check().exits(0)


def test_a_removal_is_told_that_an_alias_would_need_no_record(tmp_path):
    remove(allowing(tmp_path, "aliases = true")).check().exits(1, "a hidden alias needs no record")


def test_an_alias_must_bind_the_same_value(tmp_path):
    repo = rename(allowing(tmp_path, "aliases = true")).append("real = order.parse_args")
    repo.append('order.parse_args = lambda ctx, args: real(ctx, [*args, "--sku=x"] if "--item" in args else args)')
    assert "flag_became_hidden" in repo.check().exits(1).kinds()["base"]
    repo.branch().edit(ITEM, '@click.option("--sku")\n@click.option("--item", hidden=True)\n').check().exits(1)


def test_a_move_passes_and_a_record_can_keep_its_tools_id(tmp_path):
    repo = move(allowing(tmp_path, "aliases = true", 'approval = "same-change"\n' + DERIVED))
    repo.check().exits(0)
    repo.run("ledger", "propose", "--reason", "Keep the id.").exits(0, "move of `shop history` to `shop log`")
    assert reasons(repo.check()) == {"Keep the id."}


def test_without_the_allowance_a_rename_is_told_of_it(repo):
    rename(repo).check().exits(1, "`aliases = true`")


def test_a_receipt_may_outlive_the_alias_that_it_names(tmp_path):
    repo = rename(allowing(tmp_path, "deprecated = 1", 'stale_receipts = "warn"\n' + CURRENT))
    repo.write(FLAGS, document(RENAME, state="consumed")).merge("v1.1.0").edit(OLD_SPELLING, "").check().exits(0)
    repo.merge().check().exits(0, "stale")


def test_an_experiment_promises_nothing_unless_it_was_released_without_the_mark(tmp_path):
    repo = allowing(tmp_path, "experimental = true", program=PROGRAM.replace(RUSH, RUSH + EXPERIMENTAL))
    assert reasons(repo.edit(EXPERIMENTAL, "").check()) == {"Allowed by `experimental`: --gift is marked experimental."}
    repo.branch().edit('"--gift",', '"--gift", required=True,').check().exits(1)
    repo.branch().edit("default=1", 'default=1, help="[EXPERIMENTAL] How many"').merge()
    assert repo.edit("default=1", "default=2").check().exits(1).kinds() == {"stable": ["flag_default_changed"]}


def test_what_stable_lacks_may_change(tmp_path):
    repo = allowing(tmp_path, "unreleased = true", DERIVED).edit(RUSH, RUSH + '@click.option("--gift")\n')
    repo.append('@main.command()\n@click.option("--all")\ndef refund(**values): ...').merge()
    assert reasons(repo.edit("--gift", "--wrap").edit('"--all"', '"--every", required=True').check()) == {
        "Allowed by `unreleased`: v1.0.0 does not have --gift.",
        "Allowed by `unreleased`: v1.0.0 does not have `shop refund`.",
    }
    repo.branch().edit('"--gift"', '"--gift", required=True').check().exits(1)


def test_with_no_release_nothing_counts_as_unreleased(tmp_path):
    remove(allowing(tmp_path, "unreleased = true", "require_stable = false\n" + CURRENT, tag=None)).check().exits(1)


@pytest.mark.parametrize(("tag", "version", "code"), [("v1.0.0", "2.0.0.dev0", 0), ("v0.4.0", "0.5.0", 1)])
def test_a_major_version_counts_once_the_base_has_it(tmp_path, tag, version, code):
    repo = allowing(tmp_path, "major = true", tag=tag, files={"pyproject.toml": PYPROJECT.replace("1.0.0", tag[1:])})
    remove(repo.edit(tag[1:], version, "pyproject.toml")).check().exits(1)
    remove(repo.write(SOURCE, PROGRAM).merge()).check().exits(code)


def test_a_pre_release_tag_announces_a_major_version(tmp_path):
    remove(allowing(tmp_path, "major = true").merge("v2.0.0b1")).check().exits(0, "2.0.0b1")


def test_an_inherited_break_fails_only_the_base_branch_and_releases(tmp_path):
    repo = remove(allowing(tmp_path, "inherited = true")).merge()
    [warning] = repo.check().exits(0).findings("warnings")
    assert (warning["kind"], warning["inherited"]) == ("flag_removed", True)
    repo.commit("v1.1.0").run("check").exits(1)
    repo.run("check", "--candidate-ref", "main").exits(1)


def test_propose_writes_nothing_for_an_allowed_change(tmp_path):
    repo = rename(allowing(tmp_path, "aliases = true\ndeprecated = 1", program=PROGRAM.replace(RUSH, DEPRECATED)))
    repo.edit(DEPRECATED, "").run("ledger", "propose", "--reason", "Agreed.").exits(0, "Nothing to propose")


def test_a_rename_that_moves_the_shorthand_says_so(tmp_path):
    old = '@click.option("--time", "-t", "minutes")\n'
    new = '@click.option("--spent", "-t", "minutes")\n'
    new += '@click.option("--time", "minutes", hidden=True, expose_value=False)\n'
    source = f"import click\n@click.command()\n{old}def main(minutes): ...\n"
    repo = Repo(tmp_path, f"{CURRENT}[allow]\naliases = true\n", files={SOURCE: source})
    repo.edit(old, new).check().exits(1, "the hidden --time must keep its shorthand")


def test_hiding_needs_no_record_but_announces_nothing(tmp_path):
    hidden = RUSH.replace("True", "True, hidden=True")
    repo = allowing(tmp_path, "hidden = true\ndeprecated = 1", DERIVED).edit(RUSH, hidden)
    assert reasons(repo.check()) == {"Allowed by `hidden`: --rush is only hidden, and still works."}
    repo.merge("v1.1.0").edit(hidden, "").check().exits(1, "flag_removed")


@pytest.mark.sampled
def test_a_promised_version_is_kept(tmp_path):
    promised = RUSH.replace("True", 'True, help="(deprecated) Hurry. It will be removed in 1.3."')
    repo = allowing(tmp_path, "deprecated = 1", program=PROGRAM.replace(RUSH, promised))
    repo.edit(promised, "").edit("1.0.0", "1.3.0", "pyproject.toml").check().exits(1, "keep it until 1.3")
    repo.branch().merge("v1.3.0a1").edit(promised, "").check().exits(0)


@pytest.mark.slow
def test_a_hidden_command_with_the_same_parameters_may_do_something_else(tmp_path):
    unrelated = '@main.command(hidden=True)\n@click.option("--since")\ndef purge(since): ...\n'
    allowing(tmp_path, "deprecated = 1", program=PROGRAM + unrelated).edit(unrelated, "").check().exits(1)


@pytest.mark.slow
def test_a_new_name_is_released_with_the_old_one_but_can_be_taken_back(tmp_path):
    old = '@click.option("--count", type=int, default=1)\n'
    new = '@click.option("--many", "count", type=int, default=1)\n'
    new += '@click.option("--count", type=int, hidden=True, expose_value=False)\n'
    repo = allowing(tmp_path, "aliases = true\nunreleased = true").edit(old, new).merge()
    repo.edit("default=1", "default=2").check().exits(1)
    repo.write(SOURCE, PROGRAM).check().exits(0)


@pytest.mark.slow
def test_a_major_version_that_a_branch_has_released_is_closed(tmp_path):
    repo = allowing(tmp_path, "major = true").merge("v2.0.0rc1").commit("v2.0.0")
    remove(repo.branch().write("notes.txt", "Later.")).check().exits(1)


@pytest.mark.sampled
@pytest.mark.parametrize(("tag", "warns"), [("v1.1.0", True), ("v2.0.0", False)])
def test_a_release_is_warned_of_a_version_step_that_is_too_small(tmp_path, tag, warns):
    repo = allowing(tmp_path, "deprecated = 1", program=PROGRAM.replace(RUSH, DEPRECATED)).edit(DEPRECATED, "")
    warnings = repo.merge(tag).run("check", "--format", "json").exits(0).kinds("warnings")
    assert warnings == ({"base": ["version_step_too_small"]} if warns else {})


@pytest.mark.sampled
@pytest.mark.parametrize(("notice", "code"), [("--rush is deprecated.", 0), ("--count is deprecated, use --rush.", 1)])
def test_a_notice_on_use_is_a_mark(tmp_path, notice, code):
    action = f'def order(rush, **values):\n    if rush:\n        click.echo("Warning: {notice}", err=True)'
    repo = allowing(tmp_path, "deprecated = 1", program=PROGRAM.replace("def order(**values): ...", action))
    repo.write(SOURCE, PROGRAM.replace(RUSH, "")).check().exits(code)


def test_a_deprecated_flag_takes_only_its_own_documented_lines_along(tmp_path):
    files = {"README.md": "```sh\nshop order --item 7 --rush\nshop order --item 7 --count 2\n```\n"}
    repo = allowing(tmp_path, "deprecated = 1", program=PROGRAM.replace(RUSH, DEPRECATED), files=files)
    repo.edit(DEPRECATED, "").edit(" --rush", "", "README.md").check().exits(0)
    repo.edit("--count", "--total").edit("--count", "--total", "README.md")
    assert "--rush" not in str(repo.check().exits(1).findings())


def test_what_another_branch_has_released_is_not_unreleased(tmp_path):
    gift = '@click.option("--gift")\n'
    repo = allowing(tmp_path, "unreleased = true").edit(RUSH, RUSH + gift).merge()
    repo.edit(gift, "").check().exits(0)
    repo.branch().write("notes.txt", "Released from here.").commit("v1.1.0")
    repo.branch().edit(gift, "").check().exits(1, "--gift")
