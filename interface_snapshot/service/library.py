"""A provider's folder of Markdown documents. Names belong to a revision; bodies are read when asked for."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from interface_snapshot import limits
from interface_snapshot.errors import InputError
from interface_snapshot.service.errors import Code, QueryError
from interface_snapshot.service.watching import Stamps, are_current, stamp, stamps

_LARGEST = 8 * limits.MIB


class Body(NamedTuple):
    data: bytes
    text: str

    @property
    def content_id(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


class Library:
    def __init__(self, root: Path, *, optional: bool = False) -> None:
        self._root = root
        self._optional = optional
        self._folders: Stamps = {}
        self._names: tuple[str, ...] = ()

    def names(self) -> tuple[str, ...]:
        """The documents' paths below the root. They are listed again only once a folder has changed."""
        if not self._folders or not are_current(self._folders):
            folders = stamps([self._root])
            names: list[str] = []
            try:
                if self._root.is_dir() or not self._optional:
                    self._scan(self._root, folders, names)
            except OSError as error:
                raise InputError(
                    f"Cannot list the documents in {error.filename}: {error.strerror}. Check the folder."
                ) from None
            self._folders, self._names = folders, tuple(sorted(names))
        return self._names

    def _scan(self, folder: Path, folders: Stamps, names: list[str]) -> None:
        folders[folder] = stamp(folder)
        for entry in list(os.scandir(folder)):
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                self._scan(Path(entry), folders, names)
            elif entry.name.endswith(".md"):
                names.append(os.fsencode(Path(entry).relative_to(self._root).as_posix()).decode(errors="replace"))

    def read(self, name: str) -> Body:
        path = Path(os.path.realpath(self._root / name))
        try:
            if not path.is_relative_to(os.path.realpath(self._root)):
                problem = "links to a file outside the documents folder. Replace the link with a copy"
            elif not path.is_file():
                problem = "is missing. Restore it"
            elif path.stat().st_size > _LARGEST:
                problem = f"is larger than {_LARGEST // limits.MIB} MiB. Split it"
            else:
                data = path.read_bytes()
                return Body(data, data.decode())
        except UnicodeDecodeError:
            problem = "is not UTF-8. Save it in UTF-8"
        except OSError as error:
            problem = f"cannot be read: {error.strerror}. Check its permissions"
        raise QueryError(Code.SOURCE_UNREADABLE, f"The document {name} {problem}.")
