"""Namespaces, which give a process a network of its own and a view in which the hidden paths do not exist."""

import fcntl
import os
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

assert sys.platform == "linux"

# ruff: noqa: E402
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.linux.kernel import call

_MOUNTS, _IPC, _USERS, _NETWORK = 0x20000, 0x8000000, 0x10000000, 0x40000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


@cache
def are_allowed() -> bool:
    """Whether they work here. Ubuntu lets a process make the namespaces, and then refuses each use of them."""

    def attempt() -> None:
        View(Bounds(hidden=(Path("/dev"),)), Path("/")).enter()
        os._exit(0)

    try:
        return subprocess.call(["never-started"], preexec_fn=attempt) == 0
    except subprocess.SubprocessError:
        return False


class View:
    """The files as a confined process sees them. It is planned in the gate, where Python runs faster than in a fork."""

    def __init__(self, bounds: Bounds, cwd: Path) -> None:
        self._cwd = os.path.abspath(cwd)
        self._layers = [layer for layer in bounds.layers if os.path.exists(layer.path)]
        self._folders = {layer.path for layer in self._layers if os.path.isdir(layer.path)}
        covered = [str(link) for link in bounds.links if not bounds.may_read(str(link))]
        self._links = {link: os.readlink(link) for link in covered if os.path.islink(link)}

    def enter(self) -> None:
        """Move this process, which must have one thread, into new namespaces."""
        _unshare(_MOUNTS | _IPC | _NETWORK)
        call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)
        self._hide()
        os.chdir(self._cwd)  # The old one may lie under a cover.
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sh22x", b"lo", _UP))

    def _hide(self) -> None:
        """Cover each hidden folder with an empty one and each file with /dev/null, then put the exceptions back."""
        originals = {layer.path: os.open(layer.path, os.O_PATH) for layer in self._layers if layer.is_visible}
        for path, is_visible in self._layers:
            if is_visible:
                self._make_mount_point(path)
                original = b"/proc/self/fd/%d" % originals[path]
                call("mount", original, os.fsencode(path), None, _BIND | _RECURSIVE, None)
            elif path in self._folders:
                call("mount", b"tmpfs", os.fsencode(path), b"tmpfs", 0, None)
            else:
                call("mount", b"/dev/null", os.fsencode(path), None, _BIND, None)
        for link, target in self._links.items():
            os.makedirs(os.path.dirname(link), exist_ok=True)
            with suppress(FileExistsError):
                os.symlink(target, link)

    def _make_mount_point(self, path: str) -> None:
        if path in self._folders:
            os.makedirs(path, exist_ok=True)
        else:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.close(os.open(path, os.O_CREAT))


def _unshare(namespaces: int) -> None:
    with suppress(PermissionError):  # Root needs no user namespace, and would lose its access to others' files in one.
        call("unshare", namespaces)
        return
    user, group = os.geteuid(), os.getegid()
    call("unshare", namespaces | _USERS)
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        Path("/proc/self", name).write_bytes(text.encode())
