"""Captures, stored under everything that can change them. A damaged or unwritable cache only costs time."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from interface_snapshot import limits
from interface_snapshot.errors import InputError
from interface_snapshot.files import write_files

MAX_BYTES = 512 * limits.MIB


def cache_home() -> Path:
    """The folder that holds everything the gate caches."""
    if chosen := os.environ.get("INTERFACE_SNAPSHOT_CACHE"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("interface-snapshot", appauthor=False)


def digest(*parts: object) -> str:
    """A hash of values that JSON can hold."""
    try:
        encoded = msgspec.json.encode(parts, order="deterministic")
    except UnicodeEncodeError:  # A file name or a variable that is not UTF-8.
        encoded = ascii(msgspec.to_builtins(parts, order="deterministic")).encode()
    return hashlib.sha256(encoded).hexdigest()


@cache
def capturer_version() -> str:
    """A hash of the code that makes captures, so that one version of it captures all three revisions."""
    code = hashlib.sha256()
    for file in sorted(Path(__file__).parent.rglob("*.py")):
        code.update(file.read_bytes())
    return code.hexdigest()


class Cache:
    """Values by key, one file each. A file starts with a checksum of its key and its value."""

    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES, *, conditions: str = "") -> None:
        self.conditions = conditions  # A digest of the machine's state, which belongs in every key.
        self._folder = folder
        self._max_bytes = max_bytes

    def get(self, key: str) -> bytes | None:
        with suppress(OSError):
            stored = (self._folder / key).read_bytes()
            if stored[:32] == _checksum(key, stored[32:]):
                with suppress(OSError):
                    (self._folder / key).touch()
                return stored[32:]
        return None

    def put(self, key: str, payload: bytes) -> None:
        with suppress(InputError, OSError):
            write_files({self._folder / key: _checksum(key, payload) + payload})
            self._trim()

    def _trim(self) -> None:
        """Drop the entries that were used longest ago."""
        room = self._max_bytes
        entries = [(entry.stat(), entry) for entry in self._folder.iterdir()]
        for status, entry in sorted(entries, key=lambda pair: pair[0].st_mtime, reverse=True):
            room -= max(status.st_size, 4096)
            if room < 0:
                entry.unlink(missing_ok=True)


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()
