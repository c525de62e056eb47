"""Namespaces, which give a process a network of its own and a view in which the hidden paths do not exist."""

import fcntl
import os
import socket
import struct
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.linux.kernel import call

_MOUNTS, _IPC, _USERS, _NETWORK = 0x20000, 0x8000000, 0x10000000, 0x40000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


@cache
def are_allowed() -> bool:
    """Whether `enter` works here. Ubuntu lets a process make the namespaces, and then refuses each use of them."""

    def attempt() -> None:
        enter(Bounds(hidden=(Path("/dev"),)))
        os._exit(0)

    try:
        return subprocess.call(["never-started"], preexec_fn=attempt) == 0
    except subprocess.SubprocessError:
        return False


def enter(bounds: Bounds) -> None:
    """Move this process, which must have one thread, into new namespaces."""
    _unshare(_MOUNTS | _IPC if bounds.network else _MOUNTS | _IPC | _NETWORK)
    call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)
    _hide(bounds)
    if not bounds.network:
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sh22x", b"lo", _UP))


def _unshare(namespaces: int) -> None:
    with suppress(PermissionError):  # Root needs no user namespace, and would lose its access to others' files in one.
        call("unshare", namespaces)
        return
    user, group = os.geteuid(), os.getegid()
    call("unshare", namespaces | _USERS)
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        Path("/proc/self", name).write_bytes(text.encode())


def _hide(bounds: Bounds) -> None:
    """Cover each hidden folder with an empty one and each file with /dev/null, then put the exceptions back."""
    originals = {path: os.open(path, os.O_PATH) for path in bounds.exceptions if path.exists()}
    for path in sorted(bounds.hidden):
        if path.is_dir():
            call("mount", b"tmpfs", bytes(path), b"tmpfs", 0, None)
        elif path.exists():
            call("mount", b"/dev/null", bytes(path), None, _BIND, None)
    for path, descriptor in originals.items():
        original = f"/proc/self/fd/{descriptor}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if os.path.isdir(original):
            path.mkdir(exist_ok=True)
        elif not path.exists():
            path.touch()
        call("mount", original.encode(), bytes(path), None, _BIND | _RECURSIVE, None)
