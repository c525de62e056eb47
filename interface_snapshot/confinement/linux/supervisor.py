"""The supervisor: a thread of the gate that answers a confined process's paused system calls.

It refuses what Landlock cannot, and notes each refusal, so that a failed capture can name it whatever the program's
language. A call that it lets go on is still subject to Landlock.
"""

import errno
import os
import select
import threading
from collections.abc import Callable, Mapping

from interface_snapshot.confinement.linux import seccomp, syscalls

# Gives the error number with which a call fails, or 0 to let it go on.
Check = Callable[[seccomp.Call], int]


class Supervisor:
    def __init__(self, listener: int, checks: Mapping[str, Check]) -> None:
        self._listener = listener
        self._checks = checks
        self._stop_signal = os.eventfd(0)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        os.eventfd_write(self._stop_signal, 1)
        self._thread.join()
        os.close(self._stop_signal)

    def _serve(self) -> None:
        events = select.poll()
        events.register(self._listener, select.POLLIN)
        events.register(self._stop_signal, select.POLLIN)
        try:
            while events.poll() == [(self._listener, select.POLLIN)]:
                if call := seccomp.receive(self._listener):
                    seccomp.answer(self._listener, call, self._judge(call))
        finally:
            os.close(self._listener)  # From now on, every supervised call fails.

    def _judge(self, call: seccomp.Call) -> int:
        try:
            return self._checks[call.name](call)
        except OSError:  # Its arguments cannot be read. It may go on only if Landlock will judge it.
            is_about_files = call.name in syscalls.WRITES or call.name in syscalls.LOOKUPS
            if is_about_files and call.name not in syscalls.ATTRIBUTE_CHANGES:
                return 0
            return errno.EPERM
