"""Bounds as a Landlock ruleset. Each version of Landlock's ABI can restrict more than the one before."""

import os
import stat
import struct
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

assert sys.platform == "linux"

# ruff: noqa: E402
from interface_snapshot.confinement.bounds import Layer
from interface_snapshot.confinement.linux.kernel import call

SCOPES_SIGNALS = 6  # The first ABI that keeps signals inside the sandbox.
SHARED_MEMORY = "/dev/shm"
TERMINALS = "/dev/pts"

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1

_WRITE_FILE = 1 << 1
_READ_FILE = 1 << 2
_REMOVE_AND_MAKE = 0b1_1111_1111 << 4  # Two rights to remove, and seven to make each kind of file.
_MAKE_DEVICE = 1 << 6 | 1 << 11
_REFER = 1 << 13  # From ABI 2. Before it, no file can move to another folder.
_TRUNCATE = 1 << 14  # From ABI 3.
_RIGHTS_OF_FILES = _READ_FILE | _WRITE_FILE | _TRUNCATE
_CONNECT_TCP = 1 << 1  # From ABI 4.
_SCOPE_SOCKETS, _SCOPE_SIGNALS = 1 << 0, 1 << 1

_HARMLESS_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx")


def abi() -> int:
    """The version of Landlock in this kernel, or 0."""
    try:
        return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


class Ruleset:
    """Everything is refused that no rule grants. The names in a folder are not restricted, only contents."""

    def __init__(self, version: int, *, refuse_tcp: bool, network: bool) -> None:
        self._handled = _READ_FILE | _WRITE_FILE | _REMOVE_AND_MAKE
        if version >= 2:
            self._handled |= _REFER
        if version >= 3:
            self._handled |= _TRUNCATE
        tcp = _CONNECT_TCP if refuse_tcp and version >= 4 else 0
        scopes = 0
        if version >= SCOPES_SIGNALS:
            scopes = _SCOPE_SIGNALS if network else _SCOPE_SIGNALS | _SCOPE_SOCKETS
        attributes = struct.pack("QQQ", self._handled, tcp, scopes)
        self._descriptor = call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
        self.grant_writing(_HARMLESS_DEVICES)

    def close(self) -> None:
        os.close(self._descriptor)

    def grant_reading(self, layers: Sequence[Layer]) -> None:
        """Allow reading all but what these layers hide."""
        hidden = [layer.path for layer in layers if not layer.is_visible]
        for top in ("/", *(layer.path for layer in layers if layer.is_visible)):
            for path in _all_but(hidden, top):
                self._allow_path(path, _READ_FILE)

    def grant_writing(self, paths: Iterable[str | Path]) -> None:
        for path in paths:
            self._allow_path(path, ~_MAKE_DEVICE)

    def grant_outputs(self, descriptors: Iterable[int]) -> None:
        """Allow reopening the process's own outputs, as `> /dev/stderr` does."""
        for descriptor in descriptors:
            self._allow(descriptor, _RIGHTS_OF_FILES)

    def enforce(self) -> None:
        """Restrict the calling thread and all that it starts."""
        call("syscall", _RESTRICT_SELF, self._descriptor, 0)

    def _allow_path(self, path: str | Path, rights: int) -> None:
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
            try:
                self._allow(descriptor, rights)
            finally:
                os.close(descriptor)

    def _allow(self, descriptor: int, rights: int) -> None:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _RIGHTS_OF_FILES
        rule = struct.pack("=Qi", rights & self._handled, descriptor)
        with suppress(OSError):  # Some kinds of file, such as a pipe, take no rule and need none.
            call("syscall", _ADD_RULE, self._descriptor, _PATH_BENEATH, rule, 0)


def _all_but(hidden: Sequence[str], top: str) -> Iterator[str]:
    """The paths that cover all below `top` but the hidden ones. Landlock has no rule that takes a right away."""
    if top in hidden:
        return
    folder = top.removesuffix("/") + "/"
    inside = [path for path in hidden if path.startswith(folder)]
    if not inside:
        yield top
        return
    with suppress(OSError):
        for name in os.listdir(top):
            yield from _all_but(inside, folder + name)
