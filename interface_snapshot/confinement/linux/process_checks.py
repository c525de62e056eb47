"""The supervisor's record of which processes are confined together, by the sessions that they belong to."""

import errno
import os
import re
import signal
from contextlib import suppress
from pathlib import Path

from interface_snapshot.confinement.linux import syscalls
from interface_snapshot.confinement.linux.seccomp import Call
from interface_snapshot.confinement.linux.supervisor import Check


class ProcessChecks:
    def __init__(self, *, guards_signals: bool) -> None:
        self._guards_signals = guards_signals  # For a Landlock that is too old to do it.
        self._sessions: set[int] = set()
        self._has_other_groups = False

    def by_call(self) -> dict[str, Check]:
        checks: dict[str, Check] = dict.fromkeys(syscalls.REGROUPINGS, self._follow)
        if self._guards_signals:
            checks |= dict.fromkeys(syscalls.SIGNALS, self._check_signal)
        return checks

    def add_session(self, leader: int) -> None:
        self._sessions.add(leader)

    def end_other_groups(self) -> None:
        """Kill the processes that left the first one's group, as a daemon does."""
        if not self._has_other_groups:
            return
        for process in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with suppress(ProcessLookupError, PermissionError):
                if os.getsid(process) in self._sessions:
                    os.killpg(os.getpgid(process), signal.SIGKILL)

    def _follow(self, call: Call) -> int:
        self._has_other_groups = True
        if call.name == "setsid":
            self.add_session(call.thread)
        return 0

    def _check_signal(self, call: Call) -> int:
        target = call.integer(0)
        if call.name == "pidfd_send_signal":
            facts = Path(f"/proc/{call.thread}/fdinfo/{target}").read_text()
            named = re.search(r"^Pid:\s*(\d+)", facts, re.MULTILINE)
            if not named:
                return errno.ESRCH
            target = int(named[1])
        only_asks = call.integer(syscalls.SIGNALS[call.name]) == 0
        is_own_group = target == 0 or -target in self._sessions
        if only_asks or is_own_group:
            return 0
        if target == -1:  # Every process.
            return errno.EPERM
        try:
            return 0 if os.getsid(abs(target)) in self._sessions else errno.EPERM
        except ProcessLookupError:
            return errno.ESRCH
