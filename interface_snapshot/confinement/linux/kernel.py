"""System calls that Python's standard library does not offer."""

import ctypes
import os
import struct

_libc = ctypes.CDLL(None, use_errno=True)
# Looked up now: between fork and exec, another thread may have left the dynamic loader locked.
_FUNCTIONS = {name: getattr(_libc, name) for name in ("syscall", "prctl", "unshare", "mount", "capget", "capset")}

_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_FILE_CAPABILITIES = 0b1111  # CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH and CAP_FOWNER.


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
    """Leave root only its access to files, which Landlock bounds. It can no longer set the clock or reboot."""
    header = struct.pack("Ii", _CAPABILITY_VERSION_3, 0)
    held = ctypes.create_string_buffer(24)
    call("capget", header, held)
    (effective,) = struct.unpack_from("I", held)
    kept = effective & _FILE_CAPABILITIES
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
