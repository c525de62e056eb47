"""The user's git repository. Only `commits` writes to it.

GitPython finds the repository and runs git. Its commits, trees and tags hold SHA-1 ids only, so they would fail in a
SHA-256 repository; those facts come from git's plumbing commands.
"""

import os
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from interface_snapshot.errors import GitError

FETCH_ALL = "git fetch --unshallow --tags"
LOCAL = "refs/heads/"
ORIGIN = "refs/remotes/origin/"
LINK, SUBMODULE = "120000", "160000"  # The modes of such entries.

# Inside a hook these point at the commit being made. No command of ours, or of the gated program, may follow them.
_HOOK_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_IMPLICIT_WORK_TREE",
)
_SETTINGS = ("core.hooksPath=" + os.devnull, "core.fsmonitor=false", "core.longpaths=true", "core.quotePath=false")
# For an annotated tag, the type and id of what it points to; for a plain one, its own.
_TAG_TARGET = "%(if)%(type)%(then)%(type) %(object)%(else)%(objecttype) %(objectname)%(end)"


class Entry(NamedTuple):
    """A file, link or submodule in a commit or in the index."""

    mode: str
    object_id: str


class Repository:
    """The repository that holds the folder `inside`, or the one stored in `git_dir` with `inside` as its work tree."""

    def __init__(self, inside: Path, git_dir: Path | None = None) -> None:
        for name in _HOOK_VARIABLES:
            os.environ.pop(name, None)
        try:
            import git
        except ImportError:
            raise GitError("git is not installed, or not on PATH. Install it and run this again.") from None
        try:
            repo = git.Repo(git_dir or inside, search_parent_directories=not git_dir, expand_vars=False)
        except git.GitError:
            raise GitError(f"Run this inside the project's git repository. {inside} is in none.") from None
        work_tree = inside if git_dir else repo.working_tree_dir
        if work_tree is None:
            raise GitError(f"Run this inside the project's git repository. {inside} is a bare one, with no files.")
        self.root = Path(work_tree).resolve()
        self.git_dir = Path(repo.common_dir).resolve()
        self.worktree_git_dir = Path(repo.git_dir).resolve()  # It differs from `git_dir` in a linked worktree.
        self._git = git.Git(self.root)
        self._git.update_environment(GIT_NO_REPLACE_OBJECTS="1", GIT_OPTIONAL_LOCKS="0")
        if git_dir:
            self._git.update_environment(GIT_DIR=str(git_dir), GIT_WORK_TREE=str(self.root))
        self.shallow = self.text("rev-parse", "--is-shallow-repository") == "true"
        self._lock = threading.Lock()
        self._cat_file: Any = None
        self._blobs: dict[str, bytes] = {}
        self._listings: dict[str, dict[str, Entry]] = {}

    def output(self, *arguments: str, env: Mapping[str, str] = {}, tolerate: int = 0, stdin: bytes = b"") -> bytes:
        """What a git command prints. Any exit status but 0 and `tolerate` is an error."""
        options = [word for setting in _SETTINGS for word in ("-c", setting)]
        with ExitStack() as stack:
            stream: Any = None
            if stdin:
                stream = stack.enter_context(tempfile.TemporaryFile())
                stream.write(stdin)
                stream.seek(0)
            code, output, complaint = self._git.execute(
                ["git", "--literal-pathspecs", *options, *arguments],
                istream=stream,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
                env=dict(env),
            )
        if code not in (0, tolerate):
            raise GitError(f"git says: {complaint.strip()}")
        return bytes(output)

    def text(self, *arguments: str, env: Mapping[str, str] = {}, tolerate: int = 0) -> str:
        """What a git command prints, without the last line break."""
        return os.fsdecode(self.output(*arguments, env=env, tolerate=tolerate)).strip("\n")

    def records(self, command: str, *arguments: str, tolerate: int = 0) -> list[str]:
        """What a git command lists with `-z`, which leaves file names as they are."""
        return os.fsdecode(self.output(command, "-z", *arguments, tolerate=tolerate)).split("\0")[:-1]

    # Objects

    def entries_of(self, commit: str) -> dict[str, Entry]:
        """Every path in a commit."""
        if commit not in self._listings:
            entries = {}
            for record in self.records("ls-tree", "-r", "--full-tree", commit):
                facts, _, path = record.partition("\t")
                mode, _, object_id = facts.split()
                entries[path] = Entry(mode, object_id)
            self._listings[commit] = entries
        return self._listings[commit]

    def size_of(self, blob: str) -> int:
        return int(self._look_up(blob).partition(" ")[2] or 0)

    def content_of(self, blob: str) -> bytes:
        if blob not in self._blobs:
            self._blobs[blob] = self.output("cat-file", "blob", blob)
        return self._blobs[blob]

    def _look_up(self, name: str) -> str:
        """An object's id and size, or "". One process answers every such question."""
        with self._lock:
            if self._cat_file is None:
                argv = ["git", "cat-file", "--batch-check=%(objectname) %(objectsize)"]
                self._cat_file = self._git.execute(argv, istream=subprocess.PIPE, as_process=True)
            self._cat_file.stdin.write(os.fsencode(name) + b"\n")
            self._cat_file.stdin.flush()
            answer = os.fsdecode(self._cat_file.stdout.readline()).strip()
            if not answer:  # Some malformed names end the process.
                self._cat_file = None
        return answer if answer[-1:].isdigit() else ""

    # Refs

    def find(self, ref: str) -> str:
        """The commit that a ref names, or ""."""
        if not ref.isprintable():
            return ""
        return self._look_up(f"{ref}^{{commit}}").partition(" ")[0]

    def find_on_origin(self, ref: str) -> str:
        """The commit that a ref names if it is read as one of origin's branches, or ""."""
        if ref.startswith("HEAD"):
            return ""
        return self.find(ORIGIN + ref.removeprefix(LOCAL))

    def resolve(self, ref: str) -> str:
        """The commit that a ref names, here or else on origin."""
        if commit := self.find(ref) or self.find_on_origin(ref):
            return commit
        fix = f"This clone is shallow; run `{FETCH_ALL}`" if self.shallow else "Check its spelling, or `git fetch` it"
        raise GitError(f"{ref} names no commit in this repository. {fix}.")

    @cached_property
    def branches(self) -> dict[str, str]:
        """The commit of each local and remote branch, by its full name."""
        return dict(self._refs("%(refname) %(objectname)", "refs/heads", "refs/remotes"))

    @cached_property
    def current_branch(self) -> str:
        """The branch that is checked out, or ""."""
        return self.text("symbolic-ref", "--quiet", "HEAD", tolerate=1).removeprefix(LOCAL)

    @cached_property
    def default_branch(self) -> str:
        """The branch that origin/HEAD points to, or ""."""
        return self.text("symbolic-ref", "--quiet", ORIGIN + "HEAD", tolerate=1).removeprefix(ORIGIN)

    def fetches_all_branches(self) -> bool:
        return "*" in self.text("config", "--get-all", "remote.origin.fetch", tolerate=1)

    def tags(self, *filters: str) -> dict[str, str]:
        """The commit of each tag that leads to one and passes these options of `git for-each-ref`."""
        commits = {}
        for name, kind, target in self._refs(f"%(refname:strip=2) {_TAG_TARGET}", *filters, "refs/tags"):
            commit = target if kind == "commit" else self.find(target)
            if commit:
                commits[name] = commit
        return commits

    def _refs(self, fields: str, *selection: str) -> list[list[str]]:
        listing = self.text("for-each-ref", f"--format={fields}", *selection)
        return [line.split(" ") for line in listing.split("\n") if line]

    # History

    def merge_base(self, commit: str, *others: str) -> str:
        """The best common ancestor of a commit and a merge of the others, or ""."""
        return self.text("merge-base", commit, *others, tolerate=1)

    def merge_heads(self) -> list[str]:
        """The commits that a merge in progress brings in."""
        # Before git writes MERGE_HEAD, it names them in the environment of the pre-merge-commit hook.
        named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
        file = self.worktree_git_dir / "MERGE_HEAD"
        if file.is_file():
            named += file.read_text().split()
        return list(filter(None, map(self.find, named)))

    def first_commits_after(self, base: str, tips: Sequence[str]) -> list[str]:
        """The oldest commits that the tips have and `base` lacks. Each other such commit descends from one."""
        listing = self.text("rev-list", "--parents", *tips, f"^{base}").splitlines()
        parents = {commit: others for commit, *others in map(str.split, listing)}
        return [commit for commit in parents if parents.keys().isdisjoint(parents[commit])]

    def root_of(self, commit: str) -> str:
        """The commit that its first-parent history starts from."""
        return self.text("rev-list", "--first-parent", "--max-parents=0", commit)

    def hides_history_of(self, *revisions: str) -> bool:
        """Whether a shallow clone's edge lies among these commits."""
        if not self.shallow:
            return False
        edges = set((self.git_dir / "shallow").read_text().split())
        for edge in edges.intersection(self.text("rev-list", *revisions).split()):
            header = self.text("cat-file", "commit", edge).partition("\n\n")[0]
            if "\nparent " in header:
                return True
        return False
