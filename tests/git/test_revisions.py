import shutil

import pytest

from interface_snapshot.errors import GitError
from tests.gate.changes import remove
from tests.git.history import clone, fork_of
from tests.support import BIN, COMMAND, CURRENT, POLICY, RUSH, SOURCE, Repo, run, save

BOTH = {"base": ["flag_removed"], "stable": ["flag_removed"]}


def stable_of(result):
    return result.exits(0).json["revisions"]["stable"]["ref"]


def test_a_break_is_reported_against_each_reference_that_has_it(repo):
    assert remove(repo).check().exits(1).kinds() == BOTH
    assert repo.merge().check().exits(1).kinds() == {"stable": ["flag_removed"]}


def test_a_lagging_branch_is_not_blamed_for_what_main_added(repo):
    repo.commit().git("checkout", "-q", "main")
    repo.edit(RUSH, RUSH + '@click.option("--gift")\n').commit("v1.1.0").git("checkout", "-q", "topic")
    assert stable_of(repo.check()) == "v1.0.0"


def test_stable_is_the_highest_final_release_that_was_not_withdrawn(repo):
    for tag in ("1.10", "v1.9.9", "v2.0.0rc1", "2.0b1", "v1.11.0", "withdrawn/v1.11.0", "nightly", "20240101", "x-9.0"):
        repo.merge(tag)
    assert stable_of(repo.check("--stable-ref", "1.10")) == "1.10"
    repo.check("--stable-ref", "v1.9.9").exits(2, "the last stable release is 1.10")


def test_a_tag_prefix_selects_this_projects_releases(tmp_path):
    repo = Repo(tmp_path, 'tag_prefix = "shop-"\n' + CURRENT, tag="shop-1.2").merge("shop-v1.3").merge("v9.0")
    assert stable_of(repo.check()) == "shop-v1.3"


def test_without_a_release_the_policy_must_say_so(tmp_path):
    repo = Repo(tmp_path, tag=None)
    repo.write(POLICY, "require_stable = false\n" + CURRENT).check().exits(2, "require_stable")
    assert remove(repo.merge()).check().exits(1, "only the base was compared").kinds() == {"base": ["flag_removed"]}


def test_only_commits_count_unless_the_working_tree_is_asked_for(repo):
    repo.write(SOURCE, "from shop.untracked import main").write(
        "src/shop/untracked.py", repo.git("show", f"HEAD:{SOURCE}")
    )
    repo.edit(RUSH, "", "src/shop/untracked.py").run("check").exits(0)
    assert repo.run("check", "--working-tree", "--format=json").exits(1).kinds() == BOTH


def test_a_tag_cannot_pose_as_the_base_branch(repo):
    assert remove(repo).commit("main").check("--base-ref=main").exits(1).kinds() == BOTH


def test_ci_names_the_base_branch(repo):
    remove(repo).commit().git("update-ref", "refs/remotes/origin/next", "HEAD")
    repo.env = {"GITHUB_BASE_REF": "next"}
    assert repo.check().exits(1).kinds() == {"stable": ["flag_removed"]}
    repo.env = {"GITHUB_BASE_REF": "gone"}
    repo.check().exits(2, "git fetch", "gone")


@pytest.mark.parametrize("ref", ["nope", "--help", "a b", "HEAD@{99}", "main\nHEAD"])
def test_a_ref_that_names_nothing_gives_no_verdict(repo, ref):
    assert repo.check(f"--base-ref={ref}").exits(2).json["errors"][0]["code"] == "git"


def test_a_shallow_clone_is_refused_with_the_fetch_command_that_mends_it(repo, tmp_path):
    remove(repo.merge().merge()).commit()
    repo.git("clone", "-q", "--depth=2", "--no-single-branch", repo.root.as_uri(), tmp_path / "thin")
    repo.root = tmp_path / "thin"
    repo.run("check", "--base-ref=origin/main").exits(2, "shallow", "git fetch --unshallow --tags")
    repo.git("fetch", "--unshallow", "--tags")
    repo.run("check", "--base-ref=origin/main").exits(1)


def test_no_repository_and_no_git_are_explained(repo, tmp_path):
    run("check", cwd=tmp_path).exits(2, "inside the project's git repository")
    run("check", cwd=repo.root, env={"PATH": BIN}).exits(2, "git is not installed")


def test_compare_takes_refs_and_files_alike(repo, tmp_path):
    repo.run("generate", "--output", tmp_path / "old.json").exits(0)
    result = remove(repo).commit().run("compare", "--base", tmp_path / "old.json", "--stable=v1.0.0", "--format=json")
    assert result.exits(1).kinds() == BOTH
    repo.run("compare", "--base", "missing.json").exits(2, "no snapshot file or executable missing.json")
    repo.run("compare").exits(2, "--base")


def test_a_name_that_exists_only_on_origin_means_that_branch(repo, tmp_path):
    main = repo.git("rev-parse", "main")
    clone(repo.commit().commit(), tmp_path / "clone").git("tag", "main")
    for ref in ("main", "refs/heads/main", "origin/main"):
        assert fork_of(repo, ref).base.commit == main
    assert fork_of(repo.commit(), "HEAD~1").base.commit == repo.git("rev-parse", "HEAD~1")


@pytest.mark.parametrize("name", ["master", "develop", "trunk"])
def test_the_main_line_has_several_usual_names_here_and_on_origin(repo, tmp_path, name):
    repo.commit().git("branch", "-m", "main", name)
    assert fork_of(repo).base.label == name
    assert fork_of(clone(repo, tmp_path / "clone")).base.label == f"origin/{name}"


def test_an_origin_head_that_is_the_topic_branch_is_passed_over(repo, tmp_path):
    clone(repo.commit(), tmp_path / "clone")
    assert fork_of(repo).base.label == "origin/main"
    repo.git("checkout", "-q", "--detach")
    assert fork_of(repo).base.label == "origin/main"
    repo.git("checkout", "-q", "-b", "based-on-the-default-branch")
    assert fork_of(repo).base.label == "origin/HEAD"


def test_a_clone_of_one_topic_branch_has_no_base(repo, tmp_path):
    with pytest.raises(GitError, match="--base-ref"):
        fork_of(clone(repo.commit(), tmp_path / "clone", "--single-branch"))


def test_a_default_branch_of_any_name_is_the_base_where_there_is_no_other(repo, tmp_path):
    repo.git("branch", "-D", "main")
    assert fork_of(clone(repo, tmp_path / "clone")).base.label == "origin/HEAD"


def test_the_base_branch_itself_is_told_from_a_change(repo, tmp_path):
    assert not fork_of(repo.commit()).candidate_is_base_branch
    repo.git("checkout", "-q", "main")
    clone(repo, tmp_path / "clone").commit()
    assert fork_of(repo).candidate_is_base_branch
    assert fork_of(repo, repo.git("rev-parse", "HEAD~1")).candidate_is_base_branch
    assert not fork_of(repo, working_tree=True).candidate_is_base_branch


@pytest.mark.parametrize("hook", ["pre-commit", "pre-merge-commit"])
def test_a_merge_in_progress_is_judged_against_what_it_brings_in(tmp_path, hook):
    repo = Repo(tmp_path, "require_stable = false\n" + CURRENT, tag=None)
    repo.write("notes.txt", "Mine").commit().git("checkout", "-q", "main")
    remove(repo).commit().git("checkout", "-q", "topic")
    save(repo.root / ".git/hooks" / hook, f"#!/bin/sh\n'{COMMAND}' check --working-tree\n").chmod(0o755)
    if hook == "pre-merge-commit":
        repo.git("merge", "--no-edit", "main")
    else:
        repo.git("merge", "--no-commit", "main")
        repo.git("commit", "--no-edit")
    assert repo.git("rev-parse", "HEAD^2") == repo.git("rev-parse", "main")


def test_the_first_commit_breaks_nothing_but_must_be_captured(repo):
    repo.git("checkout", "-q", "--orphan", "unrelated")
    repo.run("check", "--working-tree").exits(2, "no history in common")
    shutil.rmtree(repo.root / ".git")
    repo.git("init", "-q")
    repo.run("check", "--working-tree").exits(0)
    repo.append("import not_there").run("check", "--working-tree").exits(2, "not_there")
