"""Run parts of the probe in copies of its process, so that each starts from the same state."""

from __future__ import annotations

import contextlib
import os
import sys
import traceback
from collections.abc import Callable
from typing import IO, NoReturn

CAN_FORK = hasattr(os, "fork")

_fork = getattr(os, "fork", None)  # The real one, whatever the program patches.
_pipes: list[IO[bytes]] = []


def keep_from_runs(*pipes: IO[bytes]) -> None:
    """No later fork may hold these open, or their other end would never see them close."""
    _pipes[:] = [pipe for pipe in (*_pipes, *pipes) if not pipe.closed]


def fork() -> int:
    """As `os.fork`."""
    assert _fork is not None
    flush()
    child: int = _fork()
    while not child and _pipes:
        _pipes.pop().close()
    return child


def in_a_fork(work: Callable[[], int]) -> int:
    """The exit status of a copy of this process that does the work. The work returns that status, or exits itself."""
    if child := fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        leave(work())
    except BaseException:
        traceback.print_exc()
        leave(1)


def has_other_threads() -> bool:
    """A fork would leave them behind."""
    return len(sys._current_frames()) > 1


def leave(status: int) -> NoReturn:
    """End this process. The program's threads and exit handlers have no part in that."""
    flush()
    os._exit(status)


def flush() -> None:
    for name in ("stdout", "stderr", "__stdout__", "__stderr__"):
        with contextlib.suppress(Exception):  # A program may close or delete these.
            getattr(sys, name).flush()


class Output:
    """What is printed from now on. Standard output and error are files that can be read back."""

    def __init__(self, earlier: tuple[str, str] = ("", "")) -> None:
        flush()
        self._earlier = earlier
        self._starts = {stream: os.lseek(stream, 0, os.SEEK_END) for stream in (1, 2)}

    def take(self) -> tuple[str, str]:
        """Standard output and standard error, each after its earlier text."""
        flush()
        return self._earlier[0] + self._read(1), self._earlier[1] + self._read(2)

    def _read(self, stream: int) -> str:
        size = os.lseek(stream, 0, os.SEEK_END) - self._starts[stream]
        os.lseek(stream, self._starts[stream], os.SEEK_SET)
        printed = os.read(stream, max(size, 0))
        os.lseek(stream, 0, os.SEEK_END)
        return printed.decode(errors="replace")
