"""System calls that Python's standard library does not offer."""

import ctypes
import os
import resource
import struct
import sys
from contextlib import suppress

assert sys.platform == "linux"

_libc = ctypes.CDLL(None, use_errno=True)
# Looked up now: between fork and exec, another thread may have left the dynamic loader locked.
_FUNCTIONS = {name: getattr(_libc, name) for name in ("syscall", "prctl", "unshare", "mount", "capset")}

_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522


def call(function: str, *arguments: object) -> int:
    """Call a function of the C library, and raise OSError if it fails."""
    widened = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int = _FUNCTIONS[function](*widened)
    if result == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
    return result


def forbid_new_privileges() -> None:
    """Make setuid programs powerless for this thread and its children, as Landlock and seccomp require."""
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def drop_capabilities() -> None:
    """Leave root no more than the owner of root's files. Without new privileges, no `exec` brings anything back."""
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def yield_to_others(more_threads: int) -> None:
    """Be the first to go when memory runs out, dump no core, and add at most so many threads to the machine's.

    The kernel exempts root from the last.
    """
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError), open("/proc/self/oom_score_adj", "wb", buffering=0) as file:
        file.write(b"1000")
    with suppress(OSError), open("/proc/loadavg", "rb", buffering=0) as file:
        threads = int(file.read().split()[3].partition(b"/")[2])
        allowed, _ = resource.getrlimit(resource.RLIMIT_NPROC)
        most = threads + more_threads
        if threads and (allowed == resource.RLIM_INFINITY or most < allowed):
            resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
