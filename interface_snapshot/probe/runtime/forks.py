"""Run parts of the probe in copies of its process, so that each starts from the same state."""

from __future__ import annotations

import contextlib
import os
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

CAN_FORK = hasattr(os, "fork")

_fork = getattr(os, "fork", None)  # The real one, whatever the program patches.
_MOST_OUTPUT = 4 * 2**20


def fork_and_wait() -> int | None:
    """None in a new copy of this process. Here, that copy's exit status, once it has ended."""
    assert _fork is not None
    flush()
    child = _fork()
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) if child else None


def in_a_fork(work: Callable[[], int]) -> int:
    """The exit status of a copy of this process that does the work. The work returns that status, or exits itself."""
    status = fork_and_wait()
    if status is not None:
        return status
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
    """What is printed from now on. The gate points standard output and error at files that can be read back."""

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
        printed = os.read(stream, min(max(size, 0), _MOST_OUTPUT))
        os.lseek(stream, 0, os.SEEK_END)
        return printed.decode(errors="replace")
