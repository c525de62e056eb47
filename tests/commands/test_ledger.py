import json

import pytest

from interface_snapshot.ledger.entries import COMMANDS, FILES, FLAGS, REVIEWED
from tests.gate.changes import extract, move, remove, rename, require
from tests.ledger.records import EXTRACTION, MOVE, RENAME, REQUIREDNESS, REVIEW, document
from tests.support import CURRENT, ITEM, POLICY, PROGRAM, SOURCE, Repo

DERIVED = CURRENT + "schema = { derived = true }\n"


def stored(repo):
    documents = [json.loads(repo.read(name)) for name in FILES if (repo.root / name).exists()]
    return [record for each in documents for record in each.get("migrations", each.get("changes"))]


def approve(repo, change):
    change(repo).run("ledger", "propose", "--reason", "Agreed.").exits(0, "Next:")
    repo.git("checkout", "--", SOURCE)
    repo.check().exits(0)
    return repo.merge()


@pytest.mark.parametrize(
    ("change", "records"),
    [
        (rename, [{"kind": "flag_rename", **RENAME}]),
        (require, [REQUIREDNESS]),
        (move, [MOVE]),
        (extract, [EXTRACTION]),
        (remove, [REVIEW, REVIEW | {"kind": "parameter_removed", "tool": "order"}]),
    ],
)
@pytest.mark.sampled
def test_each_kind_goes_from_proposal_to_cleanup_on_both_surfaces(tmp_path, change, records):
    repo = approve(Repo(tmp_path, DERIVED), change)
    assert stored(repo) == records
    change(repo).check().exits(2, "ledger consume")
    repo.run("ledger", "consume").exits(0, "consumed")
    assert {finding["reason"] for finding in repo.check().exits(0).findings("authorized")} == {"Agreed."}
    assert list(repo.merge().check().exits(0).kinds("authorized")) == ["stable"]
    repo.merge("v1.1.0").check().exits(2, "ledger cleanup")
    repo.run("ledger", "cleanup").exits(0, "deleted")
    assert stored(repo) == []
    repo.check().exits(0)


def test_a_moved_tool_keeps_its_id_after_its_receipt_and_its_old_command_are_gone(tmp_path):
    repo = move(Repo(tmp_path, DERIVED)).write(COMMANDS, document(MOVE, state="consumed")).merge("v1.1.0")
    repo.write(COMMANDS, document()).append('del main.commands["history"]').merge("v2.0.0")
    [product] = repo.run("schema", "export").exits(0).json["products"]
    ids = {tool["primary_cli_path"]: tool["canonical_path"] for tool in product["tools"]}
    assert ids == {"log": "history", "order": "order"}


@pytest.mark.slow
def test_status_gives_the_next_step_at_each_stage(repo):
    repo.run("ledger", "status").exits(0, "empty")
    repo.write(FLAGS, document(RENAME)).run("ledger", "status").exits(0, "proposed", "merge this record first")
    repo.merge().run("ledger", "status").exits(0, "approved", "make the change")
    rename(repo).run("ledger", "status").exits(0, "ready")
    repo.write(FLAGS, document(RENAME, state="consumed")).merge().run("ledger", "status").exits(0, "receipt")


@pytest.mark.parametrize(("name", "record", "change"), [(FLAGS, RENAME, rename), (REVIEWED, REVIEW, remove)])
@pytest.mark.parametrize("state", ["pending", "consumed"])
@pytest.mark.sampled
def test_a_record_never_approves_the_change_that_adds_it(repo, name, record, change, state):
    change(repo).write(name, document(record, state=state)).write(POLICY, 'approval = "same-change"\n' + CURRENT)
    repo.check().exits(2, "never approves")


@pytest.mark.parametrize("change", [rename, remove])
def test_the_base_policy_can_allow_one_step(tmp_path, change):
    repo = change(Repo(tmp_path, 'approval = "same-change"\n' + CURRENT))
    repo.run("ledger", "propose", "--reason", "Small team.").exits(0, "consumed")
    assert {finding["self_approved"] for finding in repo.check().exits(0).findings("authorized")} == {True}


def test_an_approval_covers_nothing_else(repo):
    repo.write(FLAGS, document(RENAME)).merge().write(FLAGS, document(RENAME, state="consumed"))
    assert remove(rename(repo)).check().exits(1).kinds() == {"base": ["flag_removed"], "stable": ["flag_removed"]}
    repo.write(FLAGS, document(RENAME | {"reason": "Another."}, state="consumed")).check().exits(2, "only `state`")


def test_a_partial_change_is_explained_field_by_field(repo):
    repo.write(FLAGS, document(RENAME)).merge().write(FLAGS, document(RENAME, state="consumed"))
    repo.edit(ITEM, '@click.option("--sku")\n@click.option("--item", hidden=True)\n')
    repo.check().exits(2, "--item must set the same value as --sku", "--sku is optional, not required")


def test_a_rename_is_refused_if_the_real_parser_treats_the_spellings_differently(repo):
    repo.write(FLAGS, document(RENAME)).merge().write(FLAGS, document(RENAME, state="consumed"))
    rename(repo).append("real = order.parse_args")
    repo.append('order.parse_args = lambda ctx, args: real(ctx, [*args, "--sku=x"] if "--item" in args else args)')
    repo.check().exits(2, "does not bind both spellings", "shop order --item a")


def test_a_reviewed_change_cannot_touch_what_a_migration_names(repo):
    repo.write(FLAGS, document(RENAME)).write(REVIEWED, document(REVIEW | {"flag": "item"}))
    repo.check().exits(2, "names the same flag")
    repo.write(REVIEWED, document(REVIEW)).check().exits(0)


def test_a_replacement_must_take_the_legacy_flags(repo):
    repo.write(COMMANDS, document(MOVE)).merge().write(COMMANDS, document(MOVE, state="consumed"))
    move(repo).edit("params=history.params", "params=[]").check().exits(2, "add --since to `shop log`")


@pytest.mark.parametrize("change", [rename, move, extract, remove])
@pytest.mark.sampled
def test_an_unreleased_change_can_be_reverted(tmp_path, change):
    repo = approve(Repo(tmp_path, DERIVED), change)
    change(repo).run("ledger", "consume").exits(0)
    repo.merge().write(SOURCE, PROGRAM).run("ledger", "cleanup").exits(0, "deleted")
    repo.check().exits(0)


@pytest.mark.slow
def test_a_record_can_be_withdrawn_and_a_void_one_deleted(repo):
    repo.write(FLAGS, document(RENAME)).merge().write(FLAGS, document()).check().exits(0)
    repo.branch().edit('"--item",', '"--item", "-i",').merge().check().exits(2, "void", "short form of --item")
    repo.run("ledger", "cleanup").exits(0, "(void)")
    repo.check().exits(0)


@pytest.mark.slow
def test_a_break_that_reached_main_is_reverted_or_accepted(repo):
    repo.edit("default=1", "default=2").merge().check().exits(1)
    repo.edit("default=2", "default=1").check().exits(0)
    repo.branch().run("ledger", "propose", "--reason", "Already merged.").exits(0, "consumed")
    repo.check().exits(0)
    repo.merge().edit("default=2", "default=3").check().exits(2, "stale")


def test_a_stale_receipt_may_stay_but_grants_nothing(tmp_path):
    repo = Repo(tmp_path, 'stale_receipts = "warn"\n' + CURRENT, files={REVIEWED: document(REVIEW, state="consumed")})
    repo.check().exits(0, "stale and grants nothing")
    assert remove(repo).check().exits(1).kinds() == {"base": ["flag_removed"]}


@pytest.mark.slow
def test_a_program_can_be_retired(tmp_path):
    repo = Repo(tmp_path, CURRENT + CURRENT.replace("shop", "till"), tag=None)
    repo.edit("scripts = { ", 'scripts = { till = "shop.cli:main", ', "pyproject.toml").merge("v1.0.0")
    repo.edit('till = "shop.cli:main", ', "", "pyproject.toml").run("ledger", "propose", "--reason", "Unused.").exits(0)
    repo.git("checkout", "--", "pyproject.toml")
    repo.merge().edit('till = "shop.cli:main", ', "", "pyproject.toml").run("ledger", "consume").exits(0)
    repo.check().exits(2, "still lists it")
    repo.write(POLICY, CURRENT).check().exits(0)
    repo.merge().run("ledger", "cleanup").exits(0, "deleted")
    repo.check().exits(0)


def test_a_bad_ledger_is_never_overwritten(repo):
    remove(repo).write(REVIEWED, "{oops").run("ledger", "propose", "--reason", "Agreed.").exits(2, REVIEWED, "line 1")
    assert repo.read(REVIEWED) == "{oops"


@pytest.mark.parametrize("ledger", [document(RENAME, state="consumed"), "{oops"])
def test_a_ledger_fault_hides_no_finding(repo, ledger):
    assert "flag_removed" in remove(rename(repo)).write(FLAGS, ledger).check().exits(2, FLAGS).kinds()["base"]
    result = repo.run("check").exits(2)
    assert "--rush was removed" in result.out and FLAGS in result.err and FLAGS not in result.out


@pytest.mark.slow
def test_propose_deletes_only_the_receipts_that_the_base_can_spare(repo):
    rename(repo).write(FLAGS, document(RENAME, state="consumed")).merge("v1.1.0").edit("default=1", "default=2").merge()
    repo.run("ledger", "propose", "--reason", "Merged.").exits(0, "deleted  rename of")
    repo.merge().edit("default=2", "default=3").run("ledger", "propose", "--reason", "Again.").exits(0)
    repo.git("checkout", "--", SOURCE)
    repo.check().exits(0)


def test_a_migrated_flag_is_told_to_wait_for_the_release(repo):
    rename(repo).write(FLAGS, document(RENAME, state="consumed")).merge()
    repo.edit('"--sku",', '"--sku", "-s",').check().exits(2, "after the next release")


def test_a_rename_can_be_reverted_on_a_command_that_stable_lacks(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: PROGRAM + 'del main.commands["order"]\n'}).write(SOURCE, PROGRAM).merge()
    rename(repo).write(FLAGS, document(RENAME, state="consumed")).merge()
    repo.write(SOURCE, PROGRAM).check().exits(2, "ledger cleanup")
    repo.run("ledger", "cleanup").exits(0, "(reverted)")
    repo.check().exits(0)


@pytest.mark.slow
def test_a_record_whose_finding_no_longer_blocks_still_takes_each_step(repo):
    record = REVIEW | {"kind": "flag_type_changed", "flag": "count", "before": "int", "after": "float"}
    repo.write(REVIEWED, document(record)).merge().write(REVIEWED, document(record, state="consumed"))
    repo.check().exits(2, "no such finding")
    repo.edit("type=int", "type=float").check().exits(0)
    repo.merge().check().exits(0)
    repo.merge("v1.1.0").check().exits(2, "ledger cleanup")


def test_one_command_makes_the_approval_branch_and_leaves_the_checkout_alone(repo):
    repo.write("notes.txt", "The base moves on.").merge().git("reset", "-q", "--hard", "HEAD~")
    remove(repo).commit().write("draft.txt", "Staged.").git("add", "draft.txt")
    before = repo.git("status", "--porcelain", "--branch")
    repo.run("ledger", "propose", "--reason", "Agreed.", "--branch", "approve").exits(0, "pending")
    assert repo.git("status", "--porcelain", "--branch") == before
    assert repo.git("diff", "--name-only", "main", "approve") == REVIEWED
    repo.git("branch", "-f", "main", "approve")
    repo.commit().run("ledger", "consume").exits(0, "merge main")
    repo.git("merge", "-q", "--no-edit", "main")
    repo.run("ledger", "consume").exits(0, "consumed")
    repo.check().exits(0)


@pytest.mark.sampled
@pytest.mark.parametrize(("name", "message"), [("main", "already"), ("a..b", "no branch named")])
def test_the_approval_branch_must_be_new(repo, name, message):
    remove(repo).run("ledger", "propose", "--reason", "Agreed.", "--branch", name).exits(2, message)


@pytest.mark.slow
def test_records_that_were_committed_with_their_change_can_still_go_first(repo):
    remove(repo).run("ledger", "propose", "--reason", "Agreed.").exits(0, "--branch")
    repo.commit().run("ledger", "propose", "--reason", "Other words.", "--branch", "approve").exits(0)
    repo.git("branch", "-f", "main", "approve")
    repo.git("merge", "-q", "--no-edit", "main")
    repo.run("ledger", "consume").exits(0, "consumed")
    assert [record["reason"] for record in stored(repo)] == ["Agreed."]
