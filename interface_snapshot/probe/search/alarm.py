"""Notice that a program has stopped setting up and has begun its work.

The operating system confines the program, so this is not for safety. It ends a run that was only let past a parser to
see whether another follows, before a command's action gets far or waits for ever.

A side effect is a write outside the scratch folders, a started program, a connection or a prompt. An audit hook counts
them, and a timer notices a program that waits or computes for long:

    alarm.arm(ring)           the program has had 2 side effects so far, and may keep to that
    open("/srv/a.log", "w")   would be the third, so `ring` is called first

The run's report then says that it was cut short, and capture/probing/gaps.py says what that may have hidden.
"""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_FILE_EVENTS = {"os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "shutil.rmtree", "sqlite3.connect"}
_PROGRAM_EVENTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.startfile"}
_OTHER_EVENTS = {"socket.connect", "builtins.input"}
_EVENTS = {"open", *_FILE_EVENTS, *_PROGRAM_EVENTS, *_OTHER_EVENTS}

_getpid = os.getpid  # The real one. A later call of `os.getpid` counts as the program's.

_CHECK_SECONDS = 1.0
_IDLE_CPU_SECONDS = 0.005  # A process that uses less between two checks is waiting, however busy the machine is.
_IDLE_CHECKS = 3
_BUSY_CPU_SECONDS = 20


class Alarm:
    def __init__(self, scratch: Sequence[str]) -> None:
        self._scratch = tuple(os.path.join(os.path.realpath(folder), "") for folder in scratch)
        self.side_effects = 0  # How many the program has had so far.
        self.programs_started = 0
        self._ring: Callable[[], None] | None = None
        self._allowed = 0
        self._before_exec: Callable[[], None] | None = None
        self._process = 0
        sys.addaudithook(self._audit)

    def arm(self, ring: Callable[[], None]) -> None:
        """Call `ring` just before the program's next side effect, or once it waits or computes for long."""
        self.limit_side_effects(ring, self.side_effects)
        self.limit_time(ring)

    def limit_side_effects(self, ring: Callable[[], None], allowed: int) -> None:
        """Call `ring` just before the program has more than so many in all."""
        self._ring = ring
        self._allowed = allowed

    def limit_time(self, ring: Callable[[], None], idle_checks: int = _IDLE_CHECKS) -> None:
        """Call `ring` once the program waits or computes for long."""
        if sys.platform == "win32":
            return
        start = last = time.process_time()
        idle = 0

        def check(*_: object) -> None:
            nonlocal last, idle
            now = time.process_time()
            idle = idle + 1 if now - last < _IDLE_CPU_SECONDS else 0
            last = now
            if idle >= idle_checks or now - start > _BUSY_CPU_SECONDS:
                self.disarm()
                ring()

        try:
            signal.signal(signal.SIGALRM, check)
            signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS, _CHECK_SECONDS)
        except ValueError:  # Another thread than the main one.
            return

    def before_exec(self, notice: Callable[[], None]) -> None:
        """Call `notice` before the program replaces this process. It may replace its own forks as it likes."""
        self._before_exec = notice
        self._process = _getpid()

    def disarm(self) -> None:
        self._ring = None
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS:  # Even `id` raises an event.
            return
        if event == "os.exec" and self._before_exec and _getpid() == self._process:
            self._before_exec()
        if event in _PROGRAM_EVENTS:
            self.programs_started += 1
        if not self._is_work(event, arguments):
            return
        self.side_effects += 1
        ring = self._ring
        if ring is not None and self.side_effects > self._allowed:
            self.disarm()
            ring()

    def _is_work(self, event: str, arguments: tuple[Any, ...]) -> bool:
        if event in _FILE_EVENTS or (event == "open" and arguments[2] & _WRITING):
            return not isinstance(arguments[0], int) and not self._is_scratch(os.fsdecode(arguments[0]))
        return event in _PROGRAM_EVENTS or event in _OTHER_EVENTS

    def _is_scratch(self, path: str) -> bool:
        return path in (os.devnull, ":memory:") or os.path.join(os.path.realpath(path), "").startswith(self._scratch)
