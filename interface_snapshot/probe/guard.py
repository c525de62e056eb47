"""A second line of defence against side effects. It is no sandbox.

The network is always off. Once a parser has been let through, what follows might be a command's action, so
writing outside the scratch folder and starting programs fail too.
"""

from __future__ import annotations

import os
import sys
from typing import Any

_WRITES = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_FILE_EVENTS = {"os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.chmod", "os.truncate", "os.link", "os.symlink"}
_FILE_EVENTS |= {"shutil.rmtree", "sqlite3.connect"}
_PROGRAM_EVENTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.startfile"}
_LOCAL_HOSTS = (None, "", "localhost", "127.0.0.1", "::1")

refused: list[str] = []
_scratch = ""
_armed = False
_python_allowed = False


def install(scratch: str) -> None:
    global _scratch
    _scratch = os.path.join(os.path.realpath(scratch), "")
    sys.addaudithook(_audit)


def arm(*, allow_python: bool) -> None:
    """Programs that parse in stages may ask an interpreter about itself between the stages."""
    global _armed, _python_allowed
    _armed, _python_allowed = True, allow_python


def disarm() -> None:
    global _armed
    _armed = False


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect"):
        address = arguments[1] if event == "socket.connect" else arguments
        if _armed or (isinstance(address, tuple) and address[0] not in _LOCAL_HOSTS):
            raise ConnectionRefusedError("the network is off while a CLI is captured")
    if not _armed:
        return
    if (event == "open" and arguments[2] & _WRITES) or event in _FILE_EVENTS:
        for path in arguments[: 2 if event in ("os.rename", "os.link", "os.symlink") else 1]:
            if not isinstance(path, int) and not _is_scratch(os.fsdecode(path)):
                _refuse(f"write to {os.fsdecode(path)}")
    elif event in _PROGRAM_EVENTS:
        program = os.fsdecode(arguments[0]) if isinstance(arguments[0], (str, bytes, os.PathLike)) else "a program"
        if not (_python_allowed and os.path.basename(program).startswith("python")):
            _refuse(f"run {program}")
    elif event == "os.kill" or (event == "socket.bind" and arguments[1][1:2] != (0,)):  # Port 0 only tests the stack.
        _refuse(f"call {event}")


def _is_scratch(path: str) -> bool:
    return path in (os.devnull, ":memory:") or os.path.join(os.path.realpath(path), "").startswith(_scratch)


def _refuse(what: str) -> None:
    refused.append(what)
    raise PermissionError(f"a CLI may not {what} while it is captured")
