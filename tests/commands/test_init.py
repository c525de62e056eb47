import pytest
import yaml

from interface_snapshot.commands.init.workflow import WORKFLOW, source_of_clone
from interface_snapshot.ledger.entries import FILES, FLAGS
from interface_snapshot.policy.allowances import Allow
from interface_snapshot.policy.file import parse_policy
from tests.gate.changes import remove
from tests.support import CURRENT, POLICY, PROGRAM, PYPROJECT, SOURCE, Repo

HIDDEN = ".interface-snapshot/"
SOURCE_URL = "git+https://example.com/gate@" + "a" * 40


def policy_of(repo, home=""):
    return parse_policy(repo.read(home + POLICY).encode(), POLICY)


@pytest.mark.parametrize("tag", ["shop-v1.0.0", None])
@pytest.mark.sampled
def test_it_writes_a_working_policy_and_overwrites_nothing(tmp_path, tag):
    repo = Repo(tmp_path, policy=None, tag=tag, files={FLAGS: '{"migrations":[],"version":1}'})
    repo.run("init", "--install-from", SOURCE_URL).exits(0, f"wrote {POLICY}", f"kept  {FLAGS}", "examples suggest")
    policy = policy_of(repo)
    assert ([cli.name for cli in policy.cli], policy.require_stable) == (["shop"], bool(tag))
    assert policy.allow == Allow(1, True, True, True, True, True, True) and policy.stale_receipts == "warn"
    assert repo.read(FLAGS) == '{"migrations":[],"version":1}' and all((repo.root / name).exists() for name in FILES)
    steps = yaml.safe_load(repo.read(WORKFLOW))["jobs"]["interface-snapshot"]["steps"]
    assert steps[2]["env"] == {"CHECKER": SOURCE_URL}
    restore, check, keep = steps[3:]
    assert restore["with"]["path"] == keep["with"]["path"] == check["env"]["INTERFACE_SNAPSHOT_CACHE"] + "/captures"
    assert "github.event_name == 'push'" in keep["if"]
    repo.check().exits(0)
    assert "wrote" not in repo.run("init").exits(0).out


def test_strict_allows_nothing_and_dates_announce_no_major_version(tmp_path):
    repo = Repo(tmp_path, policy=None, tag="2024.1")
    repo.run("init", "--strict", "--approval", "same-change").exits(0)
    policy = policy_of(repo)
    assert (policy.allow, policy.stale_receipts, policy.approval) == (Allow(), "reject", "same-change")
    (repo.root / POLICY).unlink()
    repo.run("init").exits(0)
    assert policy_of(repo).allow == Allow(1, True, True, True, False, True, True)


def test_a_flat_setuptools_project_keeps_building_and_gets_the_extra_that_it_needs(tmp_path):
    project = PYPROJECT.split("[build-system]")[0].replace(
        'dependencies = ["click"]', 'optional-dependencies.cli = ["click"]'
    )
    files = {"pyproject.toml": project, "src/shop/__init__.py": None, SOURCE: None}
    repo = Repo(tmp_path, policy=None, files=files | {"shop/__init__.py": "", "shop/cli.py": PROGRAM})
    repo.run("init").exits(0, f"wrote {HIDDEN}{POLICY}")
    assert policy_of(repo, HIDDEN).cli[0].extras == ("cli",)
    repo.check().exits(0)


def test_tests_that_yield_lines_are_turned_on(tmp_path):
    suite = """import unittest
from click.testing import CliRunner
from shop.cli import main

class Shop(unittest.TestCase):
    def test_history(self):
        CliRunner().invoke(main, ["history", "--since", "May"])
"""
    repo = Repo(tmp_path, policy=None, files={"tests/test_shop.py": suite})
    repo.run("init").exits(0, "found: 1; commands covered: 1 of 2")
    assert policy_of(repo).cli[0].run == ("documents", "generated", "tests")


@pytest.mark.slow
def test_a_program_that_does_not_start_is_left_out_where_another_does(tmp_path):
    two = PYPROJECT.replace("scripts = { ", 'scripts = { till = "shop.till:main", ')
    repo = Repo(tmp_path, policy=None, files={"pyproject.toml": two, "src/shop/till.py": "import not_there"})
    repo.run("init").exits(0, "not_there", "gets no [[cli]] table")
    assert [cli.name for cli in policy_of(repo).cli] == ["shop"]


def test_a_program_that_cannot_be_captured_is_no_success(tmp_path):
    repo = Repo(tmp_path, policy=None).append("import not_there")
    assert "Next:" not in repo.run("init").exits(2, "not_there", f"table in {POLICY}").out


@pytest.mark.parametrize("source", ["interface-snapshot", "git+https://example.com/${{ secrets.KEY }}"])
def test_a_source_that_is_unsafe_in_a_workflow_is_refused(repo, source):
    repo.run("init", "--install-from", source).exits(2, "--install-from")
    assert not (repo.root / ".github").exists()


def test_a_local_clone_stands_for_its_origin_once_that_has_the_commit(repo):
    repo.git("remote", "add", "origin", "https://user:secret@example.com/team/gate.git")
    assert source_of_clone(repo.root) == ""
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    wanted = f"git+https://example.com/team/gate.git@{repo.git('rev-parse', 'HEAD')}"
    assert source_of_clone(repo.root) == wanted
    repo.git("remote", "set-url", "origin", "git@example.com:team/gate.git")
    assert source_of_clone(repo.root) == wanted
    repo.git("remote", "set-url", "origin", str(repo.root))
    assert source_of_clone(repo.root) == ""


def test_a_change_may_move_the_governing_files_but_not_leave_both(tmp_path):
    repo = Repo(tmp_path, 'approval = "same-change"\n' + CURRENT)
    repo.write(HIDDEN + POLICY, repo.read(POLICY)).check().exits(2, "has both")
    repo.git("rm", "-q", POLICY)
    repo.check().exits(0)
    remove(repo.merge()).run("ledger", "propose", "--reason", "Unused.").exits(0, f"commit {HIDDEN}ledgers/")
    repo.check().exits(0, "Unused.")
