"""Make a commit on a new branch. This is the one place that writes to the user's repository."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from interface_snapshot.errors import GitError
from interface_snapshot.git.repository import LOCAL, Repository


def require_new_branch(git: Repository, name: str) -> None:
    is_valid = git.text("check-ref-format", "--normalize", LOCAL + name, tolerate=1) == LOCAL + name
    if not is_valid or name.startswith("-") or name == "HEAD":
        raise GitError(f"git takes no branch named {name!r}. Choose another name.")
    if LOCAL + name in git.branches:
        raise GitError(f"There is a branch {name} already. Choose another name, or delete that branch.")


def commit_to_new_branch(git: Repository, name: str, parent: str, files: Mapping[str, bytes], message: str) -> None:
    """The commit is `parent` with these files. It is built in an index of its own, so no checkout is touched."""
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        git.output("read-tree", parent, env=index)
        for path, content in files.items():
            blob = git.output("hash-object", "-w", "--stdin", stdin=content).decode().strip()
            git.output("update-index", "--add", "--cacheinfo", "100644", blob, path, env=index)
        tree = git.text("write-tree", env=index)
    commit = git.output("commit-tree", tree, "-p", parent, stdin=message.encode()).decode().strip()
    git.output("update-ref", LOCAL + name, commit, "")  # The empty old value refuses a branch that exists.
