"""A second line of defence against side effects. It is no sandbox.

The network is always off. While what runs might be a command's action, writing outside the scratch folder and starting
programs fail too.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

_WRITES = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_FILE_EVENTS = {"os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.chmod", "os.truncate", "os.link", "os.symlink"}
_FILE_EVENTS |= {"shutil.rmtree", "sqlite3.connect"}
_PROGRAM_EVENTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.startfile"}
_LOCAL_HOSTS = (None, "", "localhost", "127.0.0.1", "::1")

refused: list[str] = []
_scratch = ""
_allows: Callable[[str], bool] | None = None


def install(scratch: str) -> None:
    global _scratch
    _scratch = os.path.join(os.path.realpath(scratch), "")
    sys.addaudithook(_audit)


def arm(allows: Callable[[str], bool] = lambda _: False) -> None:
    """`allows` is asked about each side effect, with the name of the program to be started or else ""."""
    global _allows
    _allows = allows


def disarm() -> None:
    global _allows
    _allows = None


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect"):
        address = arguments[1] if event == "socket.connect" else arguments
        if (isinstance(address, tuple) and address[0] not in _LOCAL_HOSTS) or (_allows and not _allows("")):
            raise ConnectionRefusedError("the network is off while a CLI is captured")
    if _allows is None:
        return
    if (event == "open" and arguments[2] & _WRITES) or event in _FILE_EVENTS:
        for path in arguments[: 2 if event in ("os.rename", "os.link", "os.symlink") else 1]:
            if not isinstance(path, int) and not _is_scratch(os.fsdecode(path)):
                _ask(f"write to {os.fsdecode(path)}")
    elif event in _PROGRAM_EVENTS:
        program = os.fsdecode(arguments[0]) if isinstance(arguments[0], (str, bytes, os.PathLike)) else "a program"
        _ask(f"run {program}", os.path.basename(program))
    elif event == "os.kill" or (event == "socket.bind" and arguments[1][1:2] != (0,)):  # Port 0 only tests the stack.
        _ask(f"call {event}")


def _is_scratch(path: str) -> bool:
    return path in (os.devnull, ":memory:") or os.path.join(os.path.realpath(path), "").startswith(_scratch)


def _ask(what: str, program: str = "") -> None:
    if _allows and not _allows(program):
        refused.append(what)
        raise PermissionError(f"a CLI may not {what} while it is captured")
