"""What of a revision decides how its program behaves, as far as git can tell."""

import os
import posixpath
from pathlib import Path

from interface_snapshot.cache import digest
from interface_snapshot.git.repository import SUBMODULE
from interface_snapshot.projects.sources import Tree

_DOCUMENTS = (".md", ".rst")
_GOVERNING = (".github/", ".interface-snapshot/", "ledgers/approved-", "ledgers/reviewed-")


def tracked_digest(tree: Tree, directory: str, dependencies: object) -> str:
    """A digest for a program that runs from its checkout, or "" for the working tree.

    Such a program can read any file, so only these are left out: the gate's own, and the documents at the top of the
    repository and of the project.
    """
    if not tree.immutable:
        return ""
    kept = {}
    for path, entry in tree.git.entries_of(tree.commit).items():
        is_document = path.endswith(_DOCUMENTS) and posixpath.dirname(path) in ("", directory)
        if not is_document and not path.startswith(_GOVERNING):
            kept[path] = entry
    return digest(kept, dependencies)


def beyond_the_commit(tree: Tree) -> object:
    """What else a checkout of a commit holds: the tags that may give it a version, and the initialised submodules."""
    if not tree.commit:
        return None
    git = tree.git
    submodules = [path for path, entry in git.entries_of(tree.commit).items() if entry.mode == SUBMODULE]
    clones = [path for path in submodules if (git.root / path / ".git").exists()]
    if submodules:
        for home in (git.worktree_git_dir, git.git_dir):
            clones += _clones_in(home / "modules")
    return git.tags("--merged", tree.commit), git.shallow, sorted(clones)


def _clones_in(modules: Path) -> list[str]:
    """The repositories that git keeps for submodules, and for theirs."""
    clones = []
    for folder, subfolders, files in os.walk(modules):
        if "HEAD" in files and "objects" in subfolders:
            clones.append(os.path.relpath(folder, modules))
            subfolders[:] = [name for name in subfolders if name == "modules"]
    return clones
