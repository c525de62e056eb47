"""The folder that a line runs in: lay its files out, and read what it wrote. No link in there is ever followed."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from interface_snapshot import limits
from interface_snapshot.errors import LimitError
from interface_snapshot.lines.model import SCRATCH, File, Tables
from interface_snapshot.runner import databases

FOLDER_BYTES = 64 * limits.MIB
FOLDER_FILES = 10_000

_PARTS = ("home", "tmp", "work")
_KEPT_TEXT_BYTES = 64 * 1024  # A longer file is known by its digest.
_LONG_AGO = 1_600_000_000  # The time of each file that is laid out, so that any write shows.


class FolderFull(LimitError):
    """A line wrote more than its folder may hold."""


class Written(NamedTuple):
    texts: dict[str, str]
    tables: dict[str, Tables]


class Folder:
    def __init__(self, path: Path, fixed_names: Mapping[str, str]) -> None:
        """`fixed_names` has a name for each other path that differs between runs and revisions."""
        self.path = path
        self._fixed_names = {str(path): SCRATCH, **fixed_names}
        self._seen: dict[str, tuple[object, bytes]] = {}  # The stamp and the digest of each file.

    def lay_out(self, files: Sequence[File], cwd: str = "work") -> None:
        """Make the folder hold these files and nothing else."""
        for entry in os.scandir(self.path):
            if entry.name in _PARTS and entry.is_dir(follow_symlinks=False):
                _empty(entry.path)
            else:
                _remove(entry)
        for name in (*_PARTS, cwd):
            (self.path / name).mkdir(parents=True, exist_ok=True)
        self._seen = {}
        for file in sorted(files, key=lambda file: file.kind == "link"):  # Nothing is written through a link.
            with suppress(FileExistsError, NotADirectoryError):
                self._lay(file)

    def real(self, text: str) -> str:
        return text.replace(SCRATCH, str(self.path))

    def real_bytes(self, data: bytes) -> bytes:
        return data if b"\0" in data else data.replace(SCRATCH.encode(), bytes(self.path))

    def text(self, data: bytes) -> str:
        """What a line printed or wrote, with a fixed name in place of each path of this run."""
        text = data.decode(errors="backslashreplace")
        for path, name in self._fixed_names.items():
            text = text.replace(path, name)
        return text

    def check_size(self) -> None:
        for _ in self._files():
            pass

    def written(self, clean: Callable[[bytes], bytes]) -> Written:
        """The files whose content is new since the last look. `clean` takes secrets out of it."""
        written = Written({}, {})
        for path, status in self._files():
            stamp, digest = self._seen.get(path, (None, b""))
            if stamp == _stamp(status):
                continue
            is_readable = stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK)
            data = Path(path).read_bytes() if is_readable else b"<not a readable file>"
            self._seen[path] = (_stamp(status), hashlib.sha256(data).digest())
            if self._seen[path][1] == digest:
                continue
            name = self._name_of(path, clean)
            if database := databases.read(Path(path), data):
                written.tables[name], data = database
            written.texts[name] = self._content(clean(data))
        return written

    def _lay(self, file: File) -> None:
        path = self.path / file.path
        if not Path(os.path.realpath(path.parent)).is_relative_to(self.path) or path.name == "..":
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        content = self.real_bytes(file.content)
        if file.kind == "folder":
            path.mkdir()
            return
        if file.kind == "link":
            path.symlink_to(os.fsdecode(content))
        else:
            path.write_bytes(content)
            os.utime(path, (_LONG_AGO, _LONG_AGO))
        if file.kind == "executable":
            path.chmod(0o755)
        self._seen[str(path)] = (_stamp(path.lstat()), hashlib.sha256(content).digest())

    def _files(self) -> Iterator[tuple[str, os.stat_result]]:
        """Everything in it but the folders. The program may be removing some meanwhile."""
        count = size = 0
        for folder, _, names in os.walk(self.path):
            for name in names:
                path = os.path.join(folder, name)
                try:
                    status = os.lstat(path)
                except OSError:
                    continue
                count += 1
                size += status.st_size
                if count > FOLDER_FILES or size > FOLDER_BYTES:
                    limit = f"{FOLDER_FILES:,} files and {FOLDER_BYTES // limits.MIB} MiB"
                    raise FolderFull(f"A line's folder may hold {limit}.")
                yield path, status

    def _name_of(self, path: str, clean: Callable[[bytes], bytes]) -> str:
        name = self.text(clean(os.fsencode(Path(path).relative_to(self.path).as_posix())))
        part, _, rest = name.partition("/")
        return {"work": rest, "home": f"~/{rest}"}.get(part, f"{SCRATCH}/{name}")

    def _content(self, data: bytes) -> str:
        if b"\0" in data:
            return f"sha256 {hashlib.sha256(data).hexdigest()}"
        text = self.text(data)
        return text if len(data) <= _KEPT_TEXT_BYTES else f"sha256 {hashlib.sha256(text.encode()).hexdigest()}"


def _stamp(status: os.stat_result) -> object:
    return status.st_mtime_ns, status.st_size, status.st_ino


def _empty(folder: str) -> None:
    """The folder itself stays, since a start works in it."""
    os.chmod(folder, 0o700)
    for entry in os.scandir(folder):
        _remove(entry)


def _remove(entry: "os.DirEntry[str]") -> None:
    if not entry.is_dir(follow_symlinks=False):
        os.unlink(entry.path)
        return
    shutil.rmtree(entry.path, ignore_errors=True)
    if os.path.lexists(entry.path):  # The program took the permissions of some folder away.
        _empty(entry.path)
        os.rmdir(entry.path)
