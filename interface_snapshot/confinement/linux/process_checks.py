"""The supervisor's checks of calls that found a process group or send a signal."""

import errno
import os
import re
import sys
from pathlib import Path

assert sys.platform == "linux"

# ruff: noqa: E402
from interface_snapshot.confinement.linux import syscalls
from interface_snapshot.confinement.linux.groups import Groups
from interface_snapshot.confinement.linux.seccomp import Call
from interface_snapshot.confinement.linux.supervisor import Check


class ProcessChecks:
    def __init__(self, groups: Groups, *, guards_signals: bool) -> None:
        self._groups = groups
        self._guards_signals = guards_signals  # For a Landlock that is too old to do it.

    def by_call(self) -> dict[str, Check]:
        checks: dict[str, Check] = dict.fromkeys(syscalls.REGROUPINGS, self._follow)
        if self._guards_signals:
            checks |= dict.fromkeys(syscalls.SIGNALS, self._check_signal)
        return checks

    def _follow(self, call: Call) -> int:
        leader = caller = _number_in(f"/proc/{call.thread}/status", "Tgid")
        if call.name == "setpgid":
            leader = call.integer(0) or caller
            if call.integer(1) not in (0, leader):
                return 0  # It joins a group of its own session, which is tied already.
            if leader != caller and not _is_child(leader, caller):
                return 0  # The kernel refuses that. Tying another's group would kill it.
        return 0 if self._groups.add(leader) else errno.EAGAIN

    def _check_signal(self, call: Call) -> int:
        target = call.integer(0)
        if call.name == "pidfd_send_signal":
            target = _number_in(f"/proc/{call.thread}/fdinfo/{target}", "Pid")
            if not target:
                return errno.ESRCH
        only_asks = call.integer(syscalls.SIGNALS[call.name]) == 0
        if only_asks or target == 0 or -target in self._groups:
            return 0
        if target == -1:  # Every process.
            return errno.EPERM
        try:
            if target < 0:
                os.kill(target, 0)
            return 0 if target > 0 and os.getpgid(target) in self._groups else errno.EPERM
        except ProcessLookupError:
            return errno.ESRCH


def _is_child(process: int, parent: int) -> bool:
    status = f"/proc/{process}/status"
    return os.path.exists(status) and _number_in(status, "PPid") == parent


def _number_in(file: str, field: str) -> int:
    found = re.search(rf"^{field}:\s*(\d+)".encode(), Path(file).read_bytes(), re.MULTILINE)
    return int(found[1]) if found else 0
