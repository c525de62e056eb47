"""The files of a commit or of the working tree, and fresh checkouts of them.

A checkout is a repository of its own that borrows the user's objects. Their index, hooks and worktree list stay as
they are, whatever happens to this process.
"""

import os
import shutil
from functools import cached_property
from pathlib import Path

from interface_snapshot import limits
from interface_snapshot.documents import check_size
from interface_snapshot.errors import GitError, InputError
from interface_snapshot.files import read_file
from interface_snapshot.git.repository import Repository

_STAND_INS = 10
_LINK, _SUBMODULE = "120000", "160000"


class CommitTree:
    immutable = True

    def __init__(self, git: Repository, commit: str, label: str) -> None:
        self.git = git
        self.repository = git.root
        self.commit = commit
        self.label = label

    @property
    def heads(self) -> list[str]:
        """The commits whose history this revision has."""
        return [self.commit]

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        """Each path's mode, type and object id."""
        listing = self.git.text("ls-tree", "-r", "-z", "--full-tree", self.commit).split("\0")
        return {path: facts.split() for facts, _, path in (entry.partition("\t") for entry in listing if entry)}

    @cached_property
    def _files(self) -> frozenset[str]:
        return frozenset(self._entries)

    def files(self) -> frozenset[str]:
        return self._files

    def read(self, path: str, limit: int) -> bytes | None:
        for step in (path, *map(Path.as_posix, Path(path).parents)):
            if self._entries.get(step, [""])[0] in (_LINK, _SUBMODULE):
                raise _link_refused(step, self.label)
        if path not in self._entries:
            return None
        blob = self._entries[path][2]
        check_size(self.git.size_of(blob), limit, f"{path} at {self.label}")
        return self.git.content_of(blob)

    def past_versions(self, path: str) -> list[bytes]:
        """Each content that a file has had up to this commit, the oldest first."""
        options = ("--format=", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature", "--root", "--reverse")
        changes = self.git.text("log", *options, "--diff-filter=AM", self.commit, "--", path) if self.commit else ""
        blobs = dict.fromkeys(line.split()[3] for line in changes.splitlines() if line.startswith(":"))
        return [self.git.content_of(blob) for blob in blobs if self.git.size_of(blob) <= limits.LEDGER_BYTES]

    def ancestors(self) -> list["CommitTree"]:
        """Those that may stand in for it, the nearest first."""
        commits = self.git.text("rev-list", "--first-parent", "--skip=1", f"--max-count={_STAND_INS}", self.commit)
        return [CommitTree(self.git, commit, commit[:9]) for commit in commits.split()]

    def date(self) -> str:
        return self.git.text("show", "--no-patch", "--no-show-signature", "--format=%cI", self.commit)

    def containing(self, text: str) -> list[str]:
        found = self.git.text("grep", "-l", "-z", "-F", "-e", text, self.commit, tolerate=1)
        return [name.removeprefix(f"{self.commit}:") for name in found.split("\0") if name]

    def check_out(self, into: Path) -> None:
        self._borrow_objects(into, "-u")
        for path, (mode, _, commit) in self._entries.items():
            if mode == _SUBMODULE and (self.repository / path / ".git").exists():
                submodule = Repository(self.repository / path)
                CommitTree(submodule, submodule.resolve(commit), path).check_out(into / path)

    def _borrow_objects(self, into: Path, *options: str) -> None:
        own = into / ".git"
        algorithm = "sha256" if len(self.commit) == 64 else "sha1"
        self.git.text(
            "init", "--template=", f"--object-format={algorithm}", str(into), env={"GIT_DEFAULT_REF_FORMAT": "files"}
        )
        (own / "objects/info").mkdir(parents=True, exist_ok=True)
        (own / "objects/info/alternates").write_bytes(os.fsencode(self.git.git_dir / "objects") + b"\n")
        (own / "HEAD").write_bytes(f"{self.commit}\n".encode())
        # Build tools derive the version from the tags.
        (own / "packed-refs").write_bytes(
            self.git.output("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        )
        if self.git.shallow:
            shutil.copy(self.git.git_dir / "shallow", own)
        # Run in the user's repository, so that its filters apply and a partial clone can fetch what it lacks.
        whole = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "submodule.recurse=false")
        env = {"GIT_INDEX_FILE": str(own / "index"), "GIT_WORK_TREE": str(into)}
        self.git.text(*whole, "read-tree", "--reset", *options, self.commit, env=env)


class WorkingTree(CommitTree):
    """The files on disk that git does not ignore."""

    immutable = False

    def __init__(self, git: Repository, commit: str) -> None:
        super().__init__(git, commit, "the working tree")

    @cached_property
    def heads(self) -> list[str]:
        return [self.commit, *self.git.merge_heads()]

    @cached_property
    def _files(self) -> frozenset[str]:
        listed = self.git.text("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        return frozenset(path for path in listed if path and os.path.lexists(self.repository / path))

    def read(self, path: str, limit: int) -> bytes | None:
        for step in (Path(path), *Path(path).parents):
            if (self.repository / step).is_symlink():
                raise _link_refused(step.as_posix(), self.label)
        return read_file(self.repository / path, limit) if (self.repository / path).is_file() else None

    def containing(self, text: str) -> list[str]:
        return [
            name
            for name in self.git.text("grep", "-l", "-z", "-F", "--untracked", "-e", text, tolerate=1).split("\0")
            if name
        ]

    def check_out(self, into: Path) -> None:
        if self.commit:  # A new repository has none.
            self._borrow_objects(into)
        environments = tuple(file.removesuffix("pyvenv.cfg") for file in self._files if file.endswith("/pyvenv.cfg"))
        try:
            for path in (path for path in self._files if not path.startswith(environments)):
                source = self.repository / path
                (into / path).parent.mkdir(parents=True, exist_ok=True)
                if source.is_dir() and not source.is_symlink():  # A submodule.
                    shutil.copytree(source, into / path, symlinks=True, ignore=shutil.ignore_patterns(".git"))
                else:
                    shutil.copy(source, into / path, follow_symlinks=False)
        except OSError as error:
            raise GitError(f"Cannot copy the working tree: {error}. Check permissions and free space.") from None


class EmptyTree(CommitTree):
    """What stands before a repository's first commit."""

    def __init__(self, git: Repository) -> None:
        super().__init__(git, "", "the empty repository")

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        return {}

    def ancestors(self) -> list[CommitTree]:
        return []

    def containing(self, text: str) -> list[str]:
        return []

    def check_out(self, into: Path) -> None:
        into.mkdir(parents=True)


def _link_refused(path: str, label: str) -> InputError:
    return InputError(f"{path} at {label} is a symbolic link or a submodule. Commit it as a regular file or folder.")
