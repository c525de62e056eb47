"""The files that one call starts with, as they were before it.

Two sources are needed. When the call begins, the folders that it is pointed at are copied whole: a child such as git
reads them unseen. After that, each other file is kept at the moment before the call first opens or changes it.

For `acme import /s/work/tests/a.csv`, run in /s/tmp/test_import0, that is all of test_import0 and of the home folder,
a.csv, and /s/work/pyproject.toml if the program goes on to read that.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable
from io import FileIO  # Tests replace `open`.

from .settings import Settings

MOST_BYTES = 4 * 1024 * 1024
MOST_FILES = 2000

# A test's own folder. pytest keeps those below a folder for the user and one for the run.
_TEST_FOLDER = r"tmp/(?:pytest-of-[^/]+/pytest-\d+/(?:popen-gw\d+/)?)?[^/]+"
_BETWEEN_PATHS = re.compile(r"[=:,;@\s\"']")
_NO_INPUT = re.compile(r"/(__pycache__(/|$)|\.git/hooks/[^/]+\.sample$)")

Entry = tuple[str, bytes]  # The kind and the content, as in lines/model.py.

_large_folders: set[str] = set()


class _TooLarge(Exception):
    pass


class Inputs:
    def __init__(self, settings: Settings) -> None:
        self.entries: dict[str, Entry] = {}  # By absolute path.
        self.test_folders: list[str] = []
        self.too_large = False
        self._settings = settings
        self._inside = os.path.join(settings.scratch, "")
        self._test_folder = re.compile(re.escape(self._inside) + _TEST_FOLDER)
        self._work = os.path.join(settings.scratch, "work")
        self._room = MOST_BYTES
        self._settled: set[str] = set()  # Nothing more is kept of these paths, or below them.

    def begin(self, cwd: str, values: Iterable[str]) -> None:
        """Copy the working folder, the home folder, and what the values of the changed variables name."""
        self._keep_named(cwd)
        self._keep_whole(os.path.join(self._settings.scratch, "home"))
        for value in values:
            for part in {value, *_BETWEEN_PATHS.split(value)}:
                if part.startswith(self._inside):
                    self._keep_named(os.path.normpath(part))

    def keep_words(self, cwd: str, words: Iterable[str]) -> None:
        """Copy what the words name, also in `--file=a.txt` and `-fa.txt`."""
        for word in words:
            parts = [word, *_BETWEEN_PATHS.split(word)]
            if word.startswith("-"):
                parts.append(word[2:])
            for part in dict.fromkeys(parts):
                if part and "\0" not in part:
                    self._keep_named(os.path.normpath(os.path.join(cwd, part)))

    def touch(self, path: str) -> None:
        """The call is about to read, change or create this."""
        if not self.wants(path):
            return
        self._note_test_folder(path)
        if os.path.isdir(path):
            self.entries[path] = ("folder", b"")
            return
        self._settled.add(path)
        try:
            entry = _read(path, self._room, follow=True)
        except _TooLarge:
            self.too_large = True
            return
        if entry:
            self.entries[path] = entry
            self._room -= len(entry[1])
        else:
            self.touch(os.path.dirname(path))  # It may be an output, which needs its folder.

    def wants(self, path: str) -> bool:
        if not path.startswith(self._inside) or _NO_INPUT.search(path):
            return False
        if f"{path}/".startswith(f"{self._work}/.git/"):  # The checkout's history is too much for a line.
            return False
        while len(path) > len(self._inside):
            if path in self._settled:
                return False
            path = os.path.dirname(path)
        return True

    def _keep_named(self, path: str) -> None:
        if not self.wants(path):
            return
        if folder := self._note_test_folder(path):
            self._keep_whole(folder)
        holds_the_project = os.path.join(self._settings.project, "").startswith(os.path.join(path, ""))
        holds_other_tests = path == os.path.join(self._settings.scratch, "tmp")
        if os.path.isdir(path) and not holds_the_project and not holds_other_tests:
            self._keep_whole(path)
        self.touch(path)

    def _note_test_folder(self, path: str) -> str:
        found = self._test_folder.match(path)
        if not found or not os.path.isdir(found[0]):
            return ""
        if found[0] not in self.test_folders:
            self.test_folders.append(found[0])
        return found[0]

    def _keep_whole(self, folder: str) -> None:
        """Of a folder that is too large, only what the call touches is kept."""
        if folder in _large_folders or not self.wants(folder):
            return
        try:
            entries = _read_folder(folder, self._room)
        except _TooLarge:
            _large_folders.add(folder)
            return
        self._room -= sum(len(content) for _, content in entries.values())
        self.entries = {**entries, **self.entries}
        self._settled.add(folder)


def _read_folder(folder: str, room: int) -> dict[str, Entry]:
    entries: dict[str, Entry] = {folder: ("folder", b"")}
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            path = os.path.join(parent, name)
            if not _NO_INPUT.search(path) and (entry := _read(path, room, follow=False)):
                entries[path] = entry
                room -= len(entry[1])
        if len(entries) > MOST_FILES:
            raise _TooLarge
    return entries


def _read(path: str, room: int, *, follow: bool) -> Entry | None:
    """None for what is missing, unreadable, or special like a pipe."""
    try:
        status = os.stat(path, follow_symlinks=follow)
        if stat.S_ISLNK(status.st_mode):
            return "link", os.fsencode(os.readlink(path))
        if stat.S_ISDIR(status.st_mode):
            return "folder", b""
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > room:
            raise _TooLarge
        with FileIO(path) as stream:
            return "executable" if status.st_mode & stat.S_IXUSR else "file", stream.readall()
    except (OSError, ValueError):
        return None
