"""The files of a commit or of the working tree."""

import os
import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath

from interface_snapshot import limits
from interface_snapshot.documents import check_size
from interface_snapshot.errors import GitError, InputError
from interface_snapshot.files import read_file
from interface_snapshot.git import checkouts
from interface_snapshot.git.repository import LINK, SUBMODULE, Entry, Repository

_STAND_INS = 10
_SKIP_WORKTREE = "S"  # How `git ls-files -t` marks what a sparse checkout leaves out.


class CommitTree:
    """The files of one commit."""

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

    def files(self) -> frozenset[str]:
        return self._files

    def read(self, path: str, limit: int) -> bytes | None:
        """A regular file's content, or None if it is missing. A path through a link or submodule is refused."""
        for step in _steps_to(path):
            if step in self._entries and self._entries[step].mode in (LINK, SUBMODULE):
                raise _link_refused(step, self.label)
        if path not in self._entries:
            return None
        blob = self._entries[path].object_id
        check_size(self.git.size_of(blob), limit, f"{path} at {self.label}")
        return self.git.content_of(blob)

    def is_link(self, path: str) -> bool:
        return path in self._entries and self._entries[path].mode == LINK

    def differences(self, other: "CommitTree") -> frozenset[str]:
        """The files of this tree that a commit lacks, or may have with another content."""
        return frozenset(path for path, entry in self._entries.items() if other._entries.get(path) != entry)

    def past_versions(self, path: str) -> list[bytes]:
        """Each content that a file has had up to this commit, the oldest first."""
        if not self.commit:
            return []
        options = ("--format=", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature", "--root", "--reverse")
        changes = self.git.text("log", *options, "--diff-filter=AM", self.commit, "--", path)
        blobs = dict.fromkeys(line.split()[3] for line in changes.splitlines() if line.startswith(":"))
        return [self.git.content_of(blob) for blob in blobs if self.git.size_of(blob) <= limits.LEDGER_BYTES]

    def ancestors(self) -> list["CommitTree"]:
        """The first-parent ancestors that may stand in for it, the nearest first."""
        if not self.commit:
            return []
        commits = self.git.text("rev-list", "--first-parent", "--skip=1", f"--max-count={_STAND_INS}", self.commit)
        return [CommitTree(self.git, commit, commit[:9]) for commit in commits.split()]

    def date(self) -> str:
        """When it was committed, in ISO 8601."""
        return self.git.text("show", "--no-patch", "--no-show-signature", "--format=%cI", self.commit)

    def containing(self, text: str) -> list[str]:
        """The files that hold this text."""
        return [name.removeprefix(f"{self.commit}:") for name in self._grep("-e", text, self.commit)]

    def check_out(self, into: Path) -> None:
        checkouts.check_out(self.git, self.commit, into)

    @cached_property
    def _entries(self) -> Mapping[str, Entry]:
        """The files that are read from git's objects."""
        return self.git.entries_of(self.commit)

    @cached_property
    def _files(self) -> frozenset[str]:
        return frozenset(self._entries)

    def _grep(self, *arguments: str) -> list[str]:
        return self.git.records("grep", "--files-with-matches", "--fixed-strings", *arguments, tolerate=1)


class WorkingTree(CommitTree):
    """The files on disk that git does not ignore, and those that a sparse checkout keeps in the index only."""

    immutable = False

    def __init__(self, git: Repository, commit: str) -> None:
        super().__init__(git, commit, "the working tree")

    @cached_property
    def heads(self) -> list[str]:
        return [self.commit, *self.git.merge_heads()]

    def read(self, path: str, limit: int) -> bytes | None:
        for step in _steps_to(path):
            if (self.repository / step).is_symlink():
                raise _link_refused(step, self.label)
        if (self.repository / path).is_file():
            return read_file(self.repository / path, limit)
        return super().read(path, limit)

    def is_link(self, path: str) -> bool:
        return (self.repository / path).is_symlink() or super().is_link(path)

    def differences(self, other: CommitTree) -> frozenset[str]:
        if not other.commit:
            return self._files
        changed = self.git.records("diff-index", "--name-only", "--no-renames", other.commit, "--")
        return (self._files - other.files()) | self._files.intersection(changed)

    def containing(self, text: str) -> list[str]:
        found = self._grep("--untracked", "-e", text)
        if self._entries:
            found += [path for path in self._grep("--cached", "-e", text) if path in self._entries]
        return found

    def check_out(self, into: Path) -> None:
        into.mkdir(parents=True, exist_ok=True)
        if self.commit:  # A new repository has none.
            checkouts.borrow_repository(self.git, self.commit, into, with_files=False)
        if self._entries:
            checkouts.write_entries(self.git, self.commit, self._entries, into)
        try:
            for path in self._files - self._entries.keys():
                _copy(self.repository / path, into / path)
        except OSError as error:
            raise GitError(f"Cannot copy the working tree: {error}. Check permissions and free space.") from None

    @cached_property
    def _index(self) -> list[tuple[str, Entry, str]]:
        """Each tracked path, after its status letter and its entry."""
        rows = []
        for record in self.git.records("ls-files", "--stage", "-t"):
            facts, _, path = record.partition("\t")
            status, mode, object_id, _ = facts.split()
            rows.append((status, Entry(mode, object_id), path))
        return rows

    @cached_property
    def _entries(self) -> Mapping[str, Entry]:
        skipped = {path: entry for status, entry, path in self._index if status == _SKIP_WORKTREE}
        return {path: entry for path, entry in skipped.items() if not os.path.lexists(self.repository / path)}

    @cached_property
    def _files(self) -> frozenset[str]:
        tracked = [path for _, _, path in self._index if os.path.lexists(self.repository / path)]
        return frozenset((*tracked, *self._entries, *self._untracked()))

    def _untracked(self) -> list[str]:
        """The new files, without virtual environments and without `.env*`, which holds a user's secrets."""
        paths = self.git.records("ls-files", "--others", "--exclude-standard")
        environments = tuple(path.removesuffix("pyvenv.cfg") for path in paths if path.endswith("/pyvenv.cfg"))
        return [path for path in paths if not path.startswith(environments) and "/.env" not in f"/{path}"]


class EmptyTree(CommitTree):
    """What stands before a repository's first commit."""

    def __init__(self, git: Repository) -> None:
        super().__init__(git, "", "the empty repository")

    def containing(self, text: str) -> list[str]:
        return []

    def check_out(self, into: Path) -> None:
        into.mkdir(parents=True)

    @cached_property
    def _entries(self) -> Mapping[str, Entry]:
        return {}


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink() or source.is_file():
        shutil.copy(source, target, follow_symlinks=False)
    elif (source / ".git").exists():  # A submodule, or a repository inside this one.
        nested = Repository(source)
        WorkingTree(nested, nested.find("HEAD")).check_out(target)
    else:
        target.mkdir(exist_ok=True)


def _steps_to(path: str) -> list[str]:
    """A path and the folders above it."""
    return [path, *map(str, PurePosixPath(path).parents)]


def _link_refused(path: str, label: str) -> InputError:
    return InputError(f"{path} at {label} is a symbolic link or a submodule. Commit it as a regular file or folder.")
