"""The user's git repository. It is only ever read."""

import os
import subprocess
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from interface_snapshot.errors import GitError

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
_HARMLESS = ("core.hooksPath=" + os.devnull, "core.fsmonitor=false", "core.longpaths=true", "core.quotePath=false")

FETCH_ALL = "git fetch --unshallow --tags"
LOCAL = "refs/heads/"
ORIGIN = "refs/remotes/origin/"


class Repository:
    def __init__(self, inside: Path) -> None:
        for name in _HOOK_VARIABLES:
            os.environ.pop(name, None)
        try:
            from git import Git
        except ImportError:
            raise GitError("git is not installed, or not on PATH. Install it and run this again.") from None
        self._git = Git(inside)
        try:
            root, common, shallow = self.text(
                "rev-parse", "--show-toplevel", "--git-common-dir", "--is-shallow-repository"
            ).splitlines()
        except GitError as error:
            raise GitError(f"Run this inside the project's git repository. {error}") from None
        self.root = Path(root).resolve()
        self.git_dir = (inside / common).resolve()
        self.shallow = shallow == "true"
        self._git = Git(self.root)
        self._git.update_environment(GIT_NO_REPLACE_OBJECTS="1")
        self._lock = threading.Lock()
        self._asker: Any = None
        self._blobs: dict[str, bytes] = {}

    def output(self, *arguments: str, env: Mapping[str, str] = {}, tolerate: int = 0) -> bytes:
        options = [word for setting in _HARMLESS for word in ("-c", setting)]
        code, output, complaint = self._git.execute(
            ["git", "--literal-pathspecs", *options, *arguments],
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
            env={"GIT_OPTIONAL_LOCKS": "0", **env},
        )
        if code not in (0, tolerate):
            raise GitError(f"git says: {complaint.strip()}")
        return bytes(output)

    def text(self, *arguments: str, env: Mapping[str, str] = {}, tolerate: int = 0) -> str:
        return os.fsdecode(self.output(*arguments, env=env, tolerate=tolerate)).strip("\n")

    def size_of(self, blob: str) -> int:
        return int(self._look_up(blob).partition(" ")[2] or 0)

    def content_of(self, blob: str) -> bytes:
        if blob not in self._blobs:
            self._blobs[blob] = self.output("cat-file", "blob", blob)
        return self._blobs[blob]

    def find(self, ref: str) -> str:
        """The commit that a ref names, or ""."""
        return self._look_up(f"{ref}^{{commit}}").partition(" ")[0] if ref.isprintable() else ""

    def _look_up(self, name: str) -> str:
        """An object's id and size, or "". One process answers all, where GitPython's own knows only SHA-1."""
        with self._lock:
            if self._asker is None:
                argv = ["git", "cat-file", "--batch-check=%(objectname) %(objectsize)"]
                self._asker = self._git.execute(argv, istream=subprocess.PIPE, as_process=True)
            self._asker.stdin.write(os.fsencode(name) + b"\n")
            self._asker.stdin.flush()
            answer = os.fsdecode(self._asker.stdout.readline()).strip()
            if not answer:  # Some malformed names end it.
                self._asker = None
        return answer if answer[-1:].isdigit() else ""

    def resolve(self, ref: str) -> str:
        commit = self.find(ref) or self.find_on_origin(ref)
        if not commit:
            fix = (
                f"This clone is shallow; run `{FETCH_ALL}`" if self.shallow else "Check its spelling, or `git fetch` it"
            )
            raise GitError(f"{ref} names no commit in this repository. {fix}.")
        return commit

    def hides_history_of(self, *revisions: str) -> bool:
        """Whether a shallow clone's edge lies among these commits."""
        if not self.shallow:
            return False
        edges = (self.git_dir / "shallow").read_text().split()
        cut = {edge for edge in edges if "\nparent " in self.text("cat-file", "commit", edge).partition("\n\n")[0]}
        return not cut.isdisjoint(self.text("rev-list", *revisions).split())

    def find_on_origin(self, ref: str) -> str:
        """The commit that a ref names if it is read as one of origin's branches, or ""."""
        if ref.startswith("HEAD"):
            return ""
        return self.find(ORIGIN + ref.removeprefix(LOCAL))

    @cached_property
    def branches(self) -> dict[str, str]:
        """The commit of each local and remote branch, by its full name."""
        listing = self.text("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes")
        return dict(line.split(" ") for line in listing.split("\n") if line)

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

    @cached_property
    def tags(self) -> dict[str, str]:
        """The commit of each tag that leads to one."""
        commits = {}
        fields = "%(refname:strip=2) %(if)%(type)%(then)%(type) %(object)%(else)%(objecttype) %(objectname)%(end)"
        for line in filter(None, self.text("for-each-ref", f"--format={fields}", "refs/tags").split("\n")):
            name, kind, target = line.split(" ")
            if commit := target if kind == "commit" else self.find(target):
                commits[name] = commit
        return commits

    def tag_names(self, *filters: str) -> set[str]:
        """The tags that pass these options of `git for-each-ref`."""
        return set(self.text("for-each-ref", "--format=%(refname:strip=2)", *filters, "refs/tags").split())

    def merge_base(self, commit: str, *others: str) -> str:
        """The best common ancestor of a commit and a merge of the others, or ""."""
        return self.text("merge-base", commit, *others, tolerate=1)

    def first_commits_after(self, base: str, tips: Sequence[str]) -> list[str]:
        """The oldest commits that the tips have and `base` lacks. Each other such commit descends from one."""
        listing = self.text("rev-list", "--parents", *tips, f"^{base}").splitlines()
        parents = {commit: others for commit, *others in map(str.split, listing)}
        return [commit for commit in parents if parents.keys().isdisjoint(parents[commit])]

    def roots_of(self, commit: str) -> list[str]:
        """The commits without parents that its first-parent history starts from."""
        return self.text("rev-list", "--first-parent", "--max-parents=0", commit).split()

    def merge_heads(self) -> list[str]:
        """The commits that a merge in progress brings in."""
        # Before git writes MERGE_HEAD, it names them in the environment of the pre-merge-commit hook.
        named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
        file = self.root / self.text("rev-parse", "--git-path", "MERGE_HEAD")
        if file.is_file():
            named += file.read_text().split()
        return list(filter(None, map(self.find, named)))
