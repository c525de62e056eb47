"""The supervisor: a thread of the gate that answers a confined process's paused system calls.

It refuses what Landlock cannot, and notes each refusal, so that a failed capture can name it whatever the program's
language. A call that it lets go on is still subject to Landlock. Between calls it looks at what the program uses.
"""

import errno
import os
import select
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from interface_snapshot.confinement.linux import seccomp, syscalls

assert sys.platform == "linux"

# Gives the error number with which a call fails, 0 to let it go on, or seccomp.EMPTY_FILE.
Check = Callable[[seccomp.Call], int]

_LOOK_SECONDS = 0.05
_HIGHEST_PRIORITY = -20


class Supervisor:
    def __init__(self, listener: int, checks: Mapping[str, Check], look: Callable[[], None]) -> None:
        self._listener = listener
        self._checks = checks
        self._look = look
        self._stop_signal = os.eventfd(0)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        os.eventfd_write(self._stop_signal, 1)
        self._thread.join()
        os.close(self._stop_signal)

    def _serve(self) -> None:
        with suppress(PermissionError):  # No limit of the kernel's stops root's forks, so we must not wait behind them.
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _HIGHEST_PRIORITY)
        seccomp.answer_promptly(self._listener)
        events = select.poll()
        events.register(self._listener, select.POLLIN)
        events.register(self._stop_signal, select.POLLIN)
        next_look = time.monotonic() + _LOOK_SECONDS
        try:
            while self._handle(dict(events.poll(_LOOK_SECONDS * 1000))):
                if time.monotonic() >= next_look:
                    self._look()
                    next_look = time.monotonic() + _LOOK_SECONDS
        finally:
            os.close(self._listener)  # From now on, every supervised call fails.

    def _handle(self, ready: dict[int, int]) -> bool:
        """Answer the call that waits, if one does. False once no more can come."""
        state = ready.get(self._listener, 0)
        if self._stop_signal in ready or state & (select.POLLHUP | select.POLLNVAL):
            return False
        # POLLERR only says that a signal to the gate interrupted the look.
        if state & select.POLLIN and (call := seccomp.receive(self._listener)):
            seccomp.answer(self._listener, call, self._judge(call))
        return True

    def _judge(self, call: seccomp.Call) -> int:
        try:
            return self._checks[call.name](call)
        except OSError:  # Its arguments cannot be read. It may go on only if Landlock will judge it.
            if call.name in syscalls.WRITES and call.name not in syscalls.ATTRIBUTE_CHANGES:
                return 0
            return errno.EPERM
