"""The supervisor's checks of calls that name a file."""

import enum
import errno
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

assert sys.platform == "linux"

# ruff: noqa: E402
from interface_snapshot.confinement.bounds import Bounds, is_below
from interface_snapshot.confinement.linux import syscalls
from interface_snapshot.confinement.linux.landlock import SHARED_MEMORY, TERMINALS
from interface_snapshot.confinement.linux.seccomp import EMPTY_FILE, Call
from interface_snapshot.confinement.linux.supervisor import Check

# The files behind the locks and the shared memory of `multiprocessing`.
_SHARED_OBJECTS = (f"{SHARED_MEMORY}/sem.", f"{SHARED_MEMORY}/psm_", f"{SHARED_MEMORY}/pym-")
# Python and cargo try to write these, and do as well without. Naming them would mislead.
_DISPENSABLE = ("__pycache__", "/.package-cache", "/.global-cache")


class Hiding(enum.Enum):
    """What the supervisor adds to the hiding of files. Each level pauses more calls than the one before."""

    NOTHING = enum.auto()  # A namespace has covered them.
    NAMES = enum.auto()  # Landlock keeps the contents, but would let a hidden folder be listed.
    ERRORS = enum.auto()  # Landlock's refusal would stop a program that has just found a `.env`.
    CONTENTS = enum.auto()  # Landlock cannot hide a part of a folder that it grants.


class FileChecks:
    def __init__(self, bounds: Bounds, refused: list[str], hiding: Hiding) -> None:
        self._bounds = bounds
        self._refused = refused
        self._hiding = hiding
        self._innermost_first = [(f"{layer.path}/", layer.is_visible) for layer in reversed(bounds.layers)]

    def by_call(self, *, every_write: bool) -> dict[str, Check]:
        """Without `every_write`, only the calls that Landlock does not judge."""
        return dict.fromkeys(syscalls.WRITES if every_write else syscalls.ATTRIBUTE_CHANGES, self._check)

    def _check(self, call: Call) -> int:
        if call.name in syscalls.OPEN_FLAGS:
            flags = call.arguments[syscalls.OPEN_FLAGS[call.name]]
            if not flags & syscalls.WRITING:
                return self._check_read(call, flags)
        for argument in syscalls.WRITES[call.name]:
            path = call.path(argument)
            if not self._may_write(call, path) and not _changes_nothing(call, path):
                if not any(name in path for name in _DISPENSABLE):
                    self._refused.append(path)
                return errno.EACCES
        return 0

    def _check_read(self, call: Call, flags: int) -> int:
        if flags & os.O_PATH:
            return 0
        (argument,) = syscalls.OPENINGS[call.name]
        # Following links is slow, and needless where Landlock stands behind us.
        is_exact = bool(flags & os.O_DIRECTORY) or self._hiding is Hiding.CONTENTS
        if not is_exact and self._seems_visible(call.written_path(argument)):
            return 0
        path = call.path(argument)
        if self._bounds.may_read(path):
            return 0
        if os.path.isfile(path):
            return errno.ENOTDIR if flags & os.O_DIRECTORY else EMPTY_FILE
        return errno.EACCES if os.path.exists(path) else errno.ENOENT

    def _seems_visible(self, path: str) -> bool:
        """`Bounds.may_read`, fast enough to be asked for each module that a program imports."""
        path += "/"
        for prefix, is_visible in self._innermost_first:
            if path.startswith(prefix):
                return is_visible and "/../" not in path
        return "/../" not in path

    def _may_write(self, call: Call, path: str) -> bool:
        is_nameless = not path.startswith("/") or path.endswith(" (deleted)")
        if is_nameless or path.startswith(_SHARED_OBJECTS) or self._bounds.may_write(path):
            return True
        if call.name in ("mkdir", "mkdirat"):  # The way to a writable path may not exist yet.
            return any(is_below(writable, [path]) for writable in self._bounds.writable)
        if re.fullmatch(rf"{TERMINALS}/\d+", path):
            return _holds_terminal(call, path)
        is_device = is_below(path, ["/dev", "/proc"]) and not is_below(path, [SHARED_MEMORY])
        return is_device and call.name in syscalls.OPENINGS  # Landlock knows the harmless ones.


def _holds_terminal(call: Call, path: str) -> bool:
    """Whether the process has either end of this terminal open. Any other one is the user's."""
    index = f"tty-index:\t{os.path.basename(path)}\n"
    for descriptor in os.listdir(f"/proc/{call.thread}/fd"):
        with suppress(OSError):
            file = call.open_file(int(descriptor))
            if file == path:
                return True
            if file.endswith("/ptmx") and index in Path(f"/proc/{call.thread}/fdinfo/{descriptor}").read_text():
                return True
    return False


def _changes_nothing(call: Call, path: str) -> bool:
    """Whether the call fails anyway, with an error that programs expect: the path exists already, or is gone."""
    if call.name in syscalls.CREATIONS:
        return os.path.lexists(path)
    return call.name in syscalls.REMOVALS and not os.path.lexists(path)
