"""How much of the machine a confined program may use, and what to say when something ran out."""

import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from interface_snapshot.errors import InputError
from interface_snapshot.limits import MIB

MEMORY_VARIABLE = "INTERFACE_SNAPSHOT_MEMORY_MIB"
MOST_PROCESSES = 512
MOST_THREADS = 4096
OUT_OF_MEMORY = "Memory ran out. Give the job more, or raise its `ulimit -v`."

_KILLED = -9
_LAST_WORDS = 300  # Earlier, a help page or a log may speak of memory too.
_OUT_OF_MEMORY = re.compile(rb"(?i)MemoryError|cannot allocate memory|out of memory|memory allocation of")
_PROGRAM_BYTES = 4096 * MIB
_NEARLY_FULL_BYTES = 16 * MIB  # A tool that fails for lack of room removes what it had written.
_NEARLY_FULL_FILES = 64
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_limit(*, is_build: bool) -> int:
    """The bytes that a program and all that it starts may hold together."""
    chosen = os.environ.get(MEMORY_VARIABLE, "")
    if chosen:
        if not chosen.isdecimal() or not int(chosen):
            raise InputError(f"{MEMORY_VARIABLE} is {chosen!r}. Unset it, or set it to a number, such as 8192.")
        return int(chosen) * MIB
    if is_build:
        return _machine_memory() * 3 // 4
    return min(_PROGRAM_BYTES, _machine_memory() // 2)


def too_much_memory(limit: int) -> str:
    return (
        f"Confinement ended it for holding more than {limit // MIB} MiB of memory. If it needs that much, set "
        f"{MEMORY_VARIABLE} to a higher number."
    )


def too_many(things: str) -> str:
    return f"Confinement ended it for having more than {things} at once. Look for a loop that starts them without end."


def shortage(code: int, errors: bytes) -> str:
    """A sentence if a process seems to have failed for lack of memory or of room, or else ""."""
    if code == _KILLED:
        return "It was killed, which the system does when memory runs out. Give the job more memory."
    if _OUT_OF_MEMORY.search(errors[-_LAST_WORDS:]):
        return OUT_OF_MEMORY
    return full_temporary_folder()


def full_temporary_folder() -> str:
    """A sentence if the temporary folder has no room left, or else ""."""
    folder = tempfile.tempdir or os.environ.get("TMPDIR") or "/tmp"
    with suppress(OSError):
        is_full = shutil.disk_usage(folder).free < _NEARLY_FULL_BYTES
        if sys.platform != "win32":
            facts = os.statvfs(folder)
            is_full |= facts.f_files > 0 and facts.f_favail < _NEARLY_FULL_FILES
        if is_full:
            return f"The temporary folder {folder} is full. Free some space there, or set TMPDIR to another folder."
    return ""


@cache
def _machine_memory() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(file).read_text()))
    return min(sizes)
