import os
from functools import partial

import pytest

from interface_snapshot.errors import GitError
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import CommitTree, WorkingTree
from tests.gate.changes import remove
from tests.git.history import clone
from tests.support import COMMAND, SOURCE, Repo, environment, execute, save

BOTH = {"base": ["flag_removed"], "stable": ["flag_removed"]}
LOCAL_SUBMODULES = ("-c", "protocol.file.allow=always")


def tree_of(repo, ref=None):
    git = Repository(repo.root)
    return CommitTree(git, git.resolve(ref), ref) if ref else WorkingTree(git, git.find("HEAD"))


def checked_out(tree, folder):
    tree.check_out(folder)
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def parent(repo, tmp_path):
    """The tag `old` has the library's first commit in vendor/, and HEAD has its second."""
    library = Repo(tmp_path / "library", tag=None, files={"edition": "first", ".gitignore": "ignored"})
    repo.git(*LOCAL_SUBMODULES, "submodule", "add", library.root.as_uri(), "vendor")
    repo.commit("old")
    library.write("edition", "second").commit()
    repo.git(*LOCAL_SUBMODULES, "-C", "vendor", "pull", "-q")
    return repo.commit()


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


@pytest.mark.parametrize("style", ["--cone", "--sparse-index"])
def test_what_a_sparse_working_tree_leaves_out_comes_from_the_index(repo, tmp_path, style):
    repo.write("docs/kept.md", "Old").write("docs/gone.md", "Old").commit().append("# staged").git("add", "-A")
    repo.git("sparse-checkout", "set", style, "docs")
    assert not (repo.root / SOURCE).exists()
    (repo.write("docs/kept.md", "New").root / "docs/gone.md").unlink()
    tree = tree_of(repo)
    files = checked_out(tree, tmp_path / "checkout")
    assert files.keys() == tree.files() and "docs/gone.md" not in files
    assert files["docs/kept.md"] == "New" and files[SOURCE].endswith("# staged\n")
    assert tree.read(SOURCE, 10_000).decode() == files[SOURCE]
    assert tree.containing("# staged") == [SOURCE]


def test_untracked_dotenv_files_are_never_copied(parent, tmp_path):
    parent.write(".env.example", "Tracked").commit()
    for path in (".env", "src/.env.local", ".envs/production", "vendor/.env", "vendor/ignored"):
        parent.write(path, "Secret")
    files = checked_out(tree_of(parent.write("dev.env.py", "New")), tmp_path / "checkout")
    assert "Secret" not in files.values()
    assert {".env.example", "dev.env.py", "vendor/edition"} <= files.keys()


@pytest.mark.parametrize(
    "change", [("mv", "vendor", "third_party"), ("rm", "vendor"), ("submodule", "deinit", "--all")]
)
def test_a_submodule_is_found_wherever_it_has_gone(parent, tmp_path, change):
    parent.git(*change)
    assert checked_out(tree_of(parent, "old"), tmp_path / "checkout")["vendor/edition"] == "first"


def test_a_shallow_submodule_is_completed_without_changing_it(parent, tmp_path):
    clone(parent, tmp_path / "clone")
    assert "vendor/edition" not in checked_out(tree_of(parent, "old"), tmp_path / "uninitialised")
    parent.git(*LOCAL_SUBMODULES, "submodule", "update", "--init", "--depth=1")
    assert checked_out(tree_of(parent, "old"), tmp_path / "checkout")["vendor/edition"] == "first"
    assert parent.git("-C", "vendor", "rev-list", "--all", "--count") == "1"
    (tmp_path / "library").rename(tmp_path / "gone")
    with pytest.raises(GitError, match=r"submodule vendor lacks.*git fetch --unshallow"):
        tree_of(parent, "old").check_out(tmp_path / "failed")


def test_names_that_are_not_utf8_are_judged_like_any(tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    repo = Repo(tmp_path / "repo", files={f"{odd}.txt": "", f"src/shop/{odd}.py": "", f"docs/{odd}\n.md": ""})
    repo.env = {"UV_NOTE": odd}
    repo.git("tag", odd)
    assert remove(repo).check().exits(1).kinds() == BOTH
    repo.write(f"new-{odd}", "").run("check", "--working-tree").exits(1)


def test_differences_are_the_new_and_the_edited_files(repo):
    repo.append("# Edited").write("new.md", "")
    (repo.root / "link.md").symlink_to("new.md")
    for tree in (lambda: tree_of(repo), lambda: tree_of(repo.commit(), "HEAD")):
        found = tree()
        assert found.differences(tree_of(repo, "main")) == {SOURCE, "new.md", "link.md"}
        assert list(filter(found.is_link, found.files())) == ["link.md"]
