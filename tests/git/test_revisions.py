from functools import partial

import pytest

from tests.gate.changes import remove
from tests.support import BIN, COMMAND, CURRENT, POLICY, RUSH, SOURCE, Repo, environment, execute, run, save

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


def test_a_run_inside_a_hook_leaves_the_commit_and_the_repository_alone(repo, tmp_path):
    hooks = repo.root / ".git/hooks"
    save(hooks / "post-checkout", f"#!/bin/sh\ntouch '{tmp_path}/ran'\n").chmod(0o755)
    save(hooks / "pre-commit", f"#!/bin/sh\n'{COMMAND}' check --working-tree\n").chmod(0o755)
    repo.append("# kept").git("commit", "-qam", "Harmless")
    assert "# kept" in repo.git("show", f"HEAD:{SOURCE}")
    assert (repo.git("status", "--porcelain"), repo.git("worktree", "list").count("\n")) == ("", 0)
    assert not (tmp_path / "ran").exists()
    execute("git", "commit", "-qam", "Breaking", cwd=remove(repo).root).exits(1, "--rush was removed")


def test_a_linked_worktree_with_a_sparse_checkout_is_judged_whole(repo, tmp_path):
    remove(repo).commit().git("worktree", "add", "-q", "--detach", tmp_path / "linked", "topic")
    repo.root = tmp_path / "linked"
    repo.git("sparse-checkout", "set", "policy")
    assert repo.run("check", "--format=json").exits(1).kinds() == BOTH


def test_a_sha256_repository_with_a_submodule_is_judged(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.support.environment", partial(environment, GIT_DEFAULT_HASH="sha256"))
    library = Repo(tmp_path / "library", files={"__init__.py": ""})
    repo = Repo(tmp_path / "repo", tag=None)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "src/shop/library")
    assert (
        len(repo.append("import shop.library; assert shop.library.__file__").merge("v1.0.0").git("rev-parse", "@"))
        == 64
    )
    assert remove(repo).check().exits(1).kinds() == BOTH
    repo.run("check", "--working-tree").exits(1)


def test_compare_takes_refs_and_files_alike(repo, tmp_path):
    repo.run("generate", "--output", tmp_path / "old.json").exits(0)
    result = remove(repo).commit().run("compare", "--base", tmp_path / "old.json", "--stable=v1.0.0", "--format=json")
    assert result.exits(1).kinds() == BOTH
    repo.run("compare", "--base", "missing.json").exits(2, "no snapshot file missing.json")
    repo.run("compare").exits(2, "--base")
