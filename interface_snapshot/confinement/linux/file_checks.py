"""The supervisor's checks of calls that name a file."""

import errno
import os

from interface_snapshot.confinement.bounds import Bounds, is_below
from interface_snapshot.confinement.linux import syscalls
from interface_snapshot.confinement.linux.landlock import SHARED_MEMORY
from interface_snapshot.confinement.linux.seccomp import Call
from interface_snapshot.confinement.linux.supervisor import Check

# The files behind the locks and the shared memory of `multiprocessing`.
_SHARED_OBJECTS = (f"{SHARED_MEMORY}/sem.", f"{SHARED_MEMORY}/psm_", f"{SHARED_MEMORY}/pym-")
# Python and cargo try to write these, and do as well without. Naming them would mislead.
_DISPENSABLE = ("__pycache__", "/.package-cache", "/.global-cache")


class FileChecks:
    def __init__(self, bounds: Bounds, refused: list[str], *, hides: bool) -> None:
        self._bounds = bounds
        self._refused = refused
        self._hides = hides  # Whether hidden paths are made to seem absent, which means seeing every lookup.

    def by_call(self) -> dict[str, Check]:
        names = [*syscalls.WRITES, *syscalls.LOOKUPS] if self._hides else [*syscalls.WRITES]
        return dict.fromkeys(names, self._check)

    def _check(self, call: Call) -> int:
        if _only_reads(call):
            return errno.ENOENT if self._bounds.hides(call.path(syscalls.LOOKUPS[call.name])) else 0
        for argument in syscalls.WRITES[call.name]:
            path = call.path(argument)
            if not self._may_write(call, path) and not _changes_nothing(call, path):
                if not any(name in path for name in _DISPENSABLE):
                    self._refused.append(path)
                return errno.EACCES
        return 0

    def _may_write(self, call: Call, path: str) -> bool:
        is_nameless = not path.startswith("/") or path.endswith(" (deleted)")
        if is_nameless or path.startswith(_SHARED_OBJECTS) or self._bounds.may_write(path):
            return True
        if call.name in ("mkdir", "mkdirat"):  # The way to a writable path may not exist yet.
            return any(is_below(writable, [path]) for writable in self._bounds.writable)
        is_device = is_below(path, ["/dev", "/proc"]) and not is_below(path, [SHARED_MEMORY])
        return is_device and call.name in syscalls.OPENINGS  # Landlock knows the harmless ones.


def _only_reads(call: Call) -> bool:
    if call.name in syscalls.OPEN_FLAGS:
        return not call.arguments[syscalls.OPEN_FLAGS[call.name]] & syscalls.WRITING
    return call.name in syscalls.LOOKUPS


def _changes_nothing(call: Call, path: str) -> bool:
    """Whether the call fails anyway, with an error that programs expect: the path exists already, or is gone."""
    if call.name in syscalls.CREATIONS:
        return os.path.lexists(path)
    return call.name in syscalls.REMOVALS and not os.path.lexists(path)
