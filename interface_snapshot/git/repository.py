"""The user's git repository. It is only ever read."""

import os
import subprocess
import threading
from collections.abc import Mapping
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
        commit = self.find(ref)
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
