"""With no policy, the scripts are those that an install has, and one that never starts hides no other."""

import pytest

from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.projects.sources import Cli
from interface_snapshot.projects.workspace import Workspace
from tests.support import PROGRAM, PYPROJECT, RUSH, SOURCE, Repo

BOTH = {"base": ["flag_removed"], "stable": ["flag_removed"]}
TWO = PYPROJECT.replace("scripts = { ", 'scripts = { till = "shop.till:main", ')
TILL = "src/shop/till.py"
WITH_EXTRA = PYPROJECT.replace('dependencies = ["click"]', 'optional-dependencies.cli = ["click"]')


def test_a_script_that_starts_at_no_revision_is_named_and_the_others_are_judged(tmp_path):
    repo = Repo(tmp_path, None, files={"pyproject.toml": TWO, TILL: "import not_there"})
    assert repo.edit(RUSH, "").check().exits(1, "till starts at no revision", "not_there").kinds() == BOTH
    repo.branch().append("import now_missing").check().exits(2, "now_missing")


@pytest.mark.slow
def test_a_script_that_was_mended_since_the_release_is_compared_with_the_base(tmp_path):
    repo = Repo(tmp_path, None, files={"pyproject.toml": TWO, TILL: "import not_there"}).write(TILL, PROGRAM).merge()
    result = repo.edit(RUSH, "", TILL).check().exits(1, "till does not start at stable (v1.0.0)")
    assert result.kinds() == {"base": ["flag_removed"]}


def test_a_check_in_which_no_script_starts_has_no_verdict(tmp_path):
    Repo(tmp_path, None, files={SOURCE: "import not_there"}).check().exits(2, "not_there")


@pytest.mark.slow
def test_an_extra_that_the_references_need_is_installed_but_a_new_need_is_a_failure(tmp_path):
    repo = Repo(tmp_path / "always", None, files={"pyproject.toml": WITH_EXTRA})
    result = repo.edit(RUSH, "").check().exits(1)
    assert (result.kinds(), result.out.count("without the extra `cli`")) == (BOTH, 1)
    repo.run("generate").exits(0, "without the extra `cli`")
    Repo(tmp_path / "newly", None).write("pyproject.toml", WITH_EXTRA).check().exits(2, "No module named 'click'")


@pytest.mark.parametrize("module", ["pip", "pkg_resources"])
@pytest.mark.sampled
def test_what_most_environments_have_is_installed_where_it_is_imported_undeclared(tmp_path, module):
    repo = Repo(tmp_path, None, files={SOURCE: f"import {module}\n{PROGRAM}"})
    assert repo.edit(RUSH, "").check().exits(1, "without declaring it").kinds() == BOTH


def test_a_script_that_the_build_ignores_is_removed(tmp_path):
    moved = (
        PYPROJECT.replace('scripts = { shop = "shop.cli:main" }\n', "")
        + '[tool.poetry.scripts]\nshop = "shop.cli:main"'
    )
    assert Repo(tmp_path, None).write("pyproject.toml", moved).check().exits(1).kinds()["base"] == [
        "console_script_removed"
    ]


@pytest.mark.parametrize("declared", [PYPROJECT, PYPROJECT.replace('scripts = { shop = "shop.cli:main" }\n', "")])
@pytest.mark.sampled
def test_a_script_that_is_no_entry_point_is_gated(tmp_path, declared):
    pyproject = declared + '[tool.uv.build-backend.data]\nscripts = "bin"\n'
    repo = Repo(tmp_path, None, files={"pyproject.toml": pyproject, "bin/till": f"#!python\n{PROGRAM}\nmain()\n"})
    assert {finding["path"] for finding in repo.edit(RUSH, "", "bin/till").check().exits(1).findings()} == {
        "till order"
    }


def test_only_a_change_to_what_is_installed_changes_the_digest(tmp_path):
    repo = Repo(tmp_path / "repo", None)

    def installed_digest():
        git = Repository(repo.commit().root)
        workspace = Workspace(CommitTree(git, git.find("HEAD"), "HEAD"), tmp_path, None, is_reference=True)
        return RevisionCapture(workspace, Cli("shop")).launcher.installed().files

    first = installed_digest()
    repo.write("tests/test_shop.py", "")
    assert installed_digest() == first
    repo.write("src/shop/prices.txt", "")
    assert installed_digest() != first
