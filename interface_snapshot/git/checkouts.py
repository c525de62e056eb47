"""Fresh checkouts of commits, with their submodules.

A checkout is a repository of its own that borrows the user's objects. Their index, hooks and worktree list stay as
they are, whatever happens to this process.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from interface_snapshot.errors import GitError
from interface_snapshot.git.repository import SUBMODULE, Entry, Repository

_WHOLE = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "submodule.recurse=false")


def check_out(git: Repository, commit: str, into: Path) -> None:
    """Make `into` a repository that has this commit checked out."""
    borrow_repository(git, commit, into, with_files=True)
    _check_out_submodules(git, commit, git.entries_of(commit), into)


def borrow_repository(git: Repository, commit: str, into: Path, *, with_files: bool) -> None:
    """Make `into` a repository with the user's objects and tags, whose HEAD and index are this commit."""
    own = into / ".git"
    _initialise(git, commit, own, into)
    (own / "objects/info").mkdir(parents=True, exist_ok=True)
    (own / "objects/info/alternates").write_bytes(os.fsencode(git.git_dir / "objects") + b"\n")
    (own / "HEAD").write_bytes(f"{commit}\n".encode())
    # Build tools derive the version from the tags.
    (own / "packed-refs").write_bytes(git.output("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"))
    if git.shallow:
        shutil.copy(git.git_dir / "shallow", own)
    # This runs in the user's repository, so that its filters apply and a partial clone can fetch what it lacks.
    env = {"GIT_INDEX_FILE": str(own / "index"), "GIT_WORK_TREE": str(into)}
    options = ["-u"] if with_files else []
    git.output(*_WHOLE, "read-tree", "--reset", *options, commit, env=env)


def write_entries(git: Repository, commit: str, entries: Mapping[str, Entry], into: Path) -> None:
    """Write these entries of the index into a checkout of `commit`."""
    listing = "".join(f"{entry.mode} {entry.object_id}\t{path}\0" for path, entry in entries.items())
    with tempfile.TemporaryDirectory() as folder:
        env = {"GIT_INDEX_FILE": os.path.join(folder, "index"), "GIT_WORK_TREE": str(into)}
        git.output(*_WHOLE, "update-index", "-z", "--index-info", env=env, stdin=os.fsencode(listing))
        git.output(*_WHOLE, "checkout-index", "--all", "--force", env=env)
    _check_out_submodules(git, commit, entries, into)


def _initialise(git: Repository, commit: str, git_dir: Path, work_tree: Path) -> None:
    work_tree.mkdir(parents=True, exist_ok=True)
    algorithm = "sha256" if len(commit) == 64 else "sha1"
    env = {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(work_tree), "GIT_DEFAULT_REF_FORMAT": "files"}
    git.output("init", "--template=", f"--object-format={algorithm}", env=env)


def _check_out_submodules(git: Repository, commit: str, entries: Mapping[str, Entry], into: Path) -> None:
    """Fill each submodule's folder. One that the user never initialised stays empty, as it is for them."""
    for path, entry in entries.items():
        if entry.mode != SUBMODULE:
            continue
        own = _own_clone(git, commit, path, into / path)
        source = own if own and own.find(entry.object_id) else _clone_with(git, entry.object_id, into / path)
        if own and not source:
            source = _fetch(own, entry.object_id, path, into)
        if source:
            check_out(source, entry.object_id, into / path)


def _own_clone(git: Repository, commit: str, path: str, work_tree: Path) -> Repository | None:
    """The user's clone of a submodule. git keeps it under its name, wherever it has been moved since."""
    for name in _submodule_names(git, commit, path):
        for git_dir in _stored_clones(git):
            if git_dir.as_posix().endswith(f"/modules/{name}"):
                return Repository(work_tree, git_dir)
    if (git.root / path / ".git").exists():
        return Repository(git.root / path)
    return None


def _clone_with(git: Repository, wanted: str, work_tree: Path) -> Repository | None:
    """Any clone of a submodule that has this commit."""
    clones = (Repository(work_tree, git_dir) for git_dir in _stored_clones(git))
    return next((clone for clone in clones if clone.find(wanted)), None)


def _submodule_names(git: Repository, commit: str, path: str) -> Iterator[str]:
    if ".gitmodules" not in git.entries_of(commit):
        return
    for record in git.records("config", f"--blob={commit}:.gitmodules", "--get-regexp", r"\.path$", tolerate=1):
        key, _, value = record.partition("\n")
        if value == path:
            yield key.removeprefix("submodule.").removesuffix(".path")


def _stored_clones(git: Repository) -> Iterator[Path]:
    for home in dict.fromkeys((git.worktree_git_dir, git.git_dir)):
        for folder, subfolders, files in os.walk(home / "modules"):
            if "HEAD" in files and "objects" in subfolders:
                subfolders.clear()
                yield Path(folder)


def _fetch(clone: Repository, commit: str, path: str, checkout: Path) -> Repository:
    """A new repository with the commit that a shallow or outdated clone lacks, from that clone's own origin."""
    (checkout / ".git").mkdir(exist_ok=True)
    git_dir = Path(tempfile.mkdtemp(prefix="fetched-", dir=checkout / ".git"))
    _initialise(clone, commit, git_dir, checkout / path)
    settings = ("-c", f"include.path={clone.git_dir / 'config'}")
    try:
        Repository(checkout / path, git_dir).output(
            *settings, "fetch", "--depth=1", "--no-tags", "origin", commit, env={"GIT_TERMINAL_PROMPT": "0"}
        )
    except GitError as error:
        fetch = "git fetch --unshallow" if clone.shallow else "git fetch"
        raise GitError(
            f"The submodule {path} lacks the commit {commit[:9]}, and fetching it failed. "
            f"Run `{fetch}` in that submodule. {error}"
        ) from None
    return Repository(checkout / path, git_dir)
