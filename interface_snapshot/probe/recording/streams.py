"""A call's standard input and output, read without disturbing either."""

from __future__ import annotations

import io
import os
import stat
import sys
from typing import Any

LIMIT = 4 * 1024 * 1024


class Tap(io.FileIO):
    """A pipe that remembers what is read from it. Draining it ahead would stall a test that streams."""

    def __init__(self) -> None:
        super().__init__(0, closefd=False)
        self.name = "<stdin>"
        self.taken = bytearray()

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer)
        self._keep(bytes(buffer[: count or 0]))
        return count

    def readall(self) -> bytes:
        data = super().readall()
        self._keep(data or b"")
        return data

    def _keep(self, data: bytes) -> None:
        if len(self.taken) <= LIMIT:
            self.taken += data


def tap_standard_input() -> None:
    """Put a `Tap` below `sys.stdin`, if that is a pipe."""
    real = sys.__stdin__
    if real is not None and stat.S_ISFIFO(os.fstat(0).st_mode):
        tapped = io.TextIOWrapper(io.BufferedReader(Tap()), real.encoding, real.errors, newline="\n")
        vars(tapped)["mode"] = "r"
        vars(sys).update(stdin=tapped, __stdin__=tapped)


class Stream:
    """What a stream holds from this moment's position on."""

    def __init__(self, stream: object) -> None:
        self._store = _store_of(stream)
        self._stream = stream
        self._start: int | None = None
        try:
            self._flush()
            if isinstance(self._store, Tap):
                self._start = len(self._store.taken)
            elif isinstance(self._store, (io.StringIO, io.BytesIO, io.FileIO)):
                self._start = self._store.tell()
        except (OSError, ValueError):  # It is a pipe, or closed.
            pass

    @property
    def is_tapped(self) -> bool:
        return isinstance(self._store, Tap)

    def content(self) -> bytes | None:
        """None for a stream that cannot be looked into, such as a pipe or a mock."""
        if self._start is None:
            return None
        try:
            self._flush()
            if isinstance(self._store, Tap):
                return bytes(self._store.taken[self._start :])
            if isinstance(self._store, io.StringIO):
                return self._store.getvalue()[self._start :].encode()
            if isinstance(self._store, io.BytesIO):
                return self._store.getvalue()[self._start :]
            if sys.platform != "win32" and isinstance(self._store, io.FileIO):
                descriptor = self._store.fileno()
                if stat.S_ISREG(os.fstat(descriptor).st_mode):
                    return os.pread(descriptor, LIMIT + 1, self._start)
        except (OSError, ValueError):
            pass
        return None

    def _flush(self) -> None:
        if isinstance(self._stream, io.IOBase) and self._stream.writable():
            self._stream.flush()


def _store_of(stream: object) -> object:
    """What lies below the layers that decode and buffer."""
    if isinstance(stream, io.TextIOWrapper):
        stream = stream.buffer
    if isinstance(stream, (io.BufferedReader, io.BufferedWriter, io.BufferedRandom)):
        return stream.raw
    return stream
