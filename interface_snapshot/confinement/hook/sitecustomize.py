"""The audit hook, which refuses what the bounds do as far as Python can see it. Native code is not seen.

It runs in the program's own interpreter, so it needs only the standard library of Python 3.9.
"""

from __future__ import annotations

import errno
import functools
import importlib.machinery
import importlib.util
import json
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
# For each event, the place of each path that it changes, with the place of the folder that the path starts at.
_CHANGES: dict[str, dict[int, int | None]] = {
    "os.chflags": {0: None},
    "os.chmod": {0: 2},
    "os.chown": {0: 3},
    "os.link": {0: 2, 1: 3},
    "os.mkdir": {0: 2},
    "os.remove": {0: 1},
    "os.removexattr": {0: None},
    "os.rename": {0: 2, 1: 3},
    "os.rmdir": {0: 1},
    "os.setxattr": {0: None},
    "os.symlink": {1: 2},
    "os.truncate": {0: None},
    "os.utime": {0: 3},
    "shutil.rmtree": {0: 1},
    "sqlite3.connect": {0: None},
}
_PROGRAM_EVENTS = ("os.exec", "os.posix_spawn", "os.startfile", "os.system", "subprocess.Popen")
_PROGRAMS_THAT_INFORM = ("git", "ldconfig", "uname", "ver")
_NOT_FILES = (os.devnull, ":memory:", "", "/dev/stdout", "/dev/stderr", "/dev/tty")
_LOCAL_HOSTS = (None, "", "localhost", "127.0.0.1", "::1", "0.0.0.0", "::")


class Guard:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._sockets: list[Any] = []
        self._has_children = False

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._check_open(arguments[0], arguments[2])
        elif event in ("os.listdir", "os.scandir") and not isinstance(arguments[0], int):
            self._check_visible(os.path.realpath(os.fsdecode(arguments[0] or ".")))
        elif event in _CHANGES:
            self._check_change(event, arguments)
        elif event.startswith("socket.") and not self._settings["network"]:
            self._check_socket(event, arguments)
        elif event in ("os.kill", "os.killpg"):
            self._check_signal(*arguments)
        elif event in _PROGRAM_EVENTS:
            self._has_children = True
            if self._settings["is_alone"] and _is_probe():
                self._check_program(event, arguments)

    def hiding(self, stat: Callable[..., os.stat_result]) -> Callable[..., os.stat_result]:
        """`os.stat`, for which the hidden paths do not exist. It raises no audit event."""

        def hiding_stat(path: Any, **options: Any) -> os.stat_result:
            if not isinstance(path, int):
                self._check_visible(os.path.abspath(os.fsdecode(path)), as_a_way=True)
            return stat(path, **options)

        # Unlike a function, a partial does not become a method where a class keeps it, as pathlib did until 3.10.
        replacement = functools.partial(hiding_stat) if sys.version_info < (3, 11) else hiding_stat
        for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if stat in abilities:
                abilities.add(replacement)
        return replacement

    def _check_visible(self, path: str, *, as_a_way: bool = False) -> None:
        """With `as_a_way`, the folders and links that lead to something visible exist too."""
        layers = self._settings["layers"]
        around = [is_visible for folder, is_visible in layers if _is_below(path, [folder])]
        if not around or around[-1]:
            return
        if as_a_way:
            links = self._settings["links"]
            goals = [folder for folder, is_visible in layers if is_visible]
            if _is_below(path, links) or any(_is_below(goal, [path]) for goal in (*goals, *links)):
                return
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)

    def _check_open(self, path: Any, flags: int) -> None:
        if isinstance(path, int) or os.fsdecode(path) in _NOT_FILES:
            return
        real_path = os.path.realpath(os.fsdecode(path))
        if flags & _WRITING:
            self._check_write(real_path)
        else:
            self._check_visible(real_path)

    def _check_change(self, event: str, arguments: tuple[Any, ...]) -> None:
        for place, start in _CHANGES[event].items():
            path = arguments[place]
            if isinstance(path, int) or os.fsdecode(path) in _NOT_FILES:
                continue
            path = os.fsdecode(path)
            has_own_start = start is not None and start < len(arguments) and arguments[start] not in (None, -1)
            if has_own_start and not os.path.isabs(path):
                continue  # As inside `shutil.rmtree`, whose folder was checked.
            if event == "sqlite3.connect" and path.startswith("file:"):
                if "mode=ro" in path or "mode=memory" in path or path.startswith("file::memory:"):
                    continue
                path = path[len("file:") :].partition("?")[0]
            if event == "os.mkdir" and os.path.isdir(path):
                continue
            self._check_write(os.path.realpath(path))

    def _check_write(self, path: str) -> None:
        grants = [folder for folder in self._settings["writable"] if _is_below(path, [folder])]
        covers = [folder for folder in self._settings["hidden"] if _is_below(path, [folder])]
        if not grants or max(map(len, covers), default=0) > max(map(len, grants)):
            if "__pycache__" not in path:
                self._note("write", path)
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)

    def _check_socket(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.bind":
            self._sockets.append(arguments[0])
            if isinstance(arguments[1], tuple):
                self._note("bind", str(arguments[1][1]))
        elif event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0] not in _LOCAL_HOSTS:
            self._refuse_connection(str(arguments[0]))
        elif event in ("socket.connect", "socket.sendto", "socket.sendmsg") and arguments[1] is not None:
            self._check_address(arguments[1])

    def _check_address(self, address: Any) -> None:
        if not isinstance(address, tuple):
            path = os.fsdecode(address)
            if "\0" in path or not _is_below(os.path.realpath(path), self._settings["writable"]):
                self._refuse_connection(path)
        elif address[0] not in _LOCAL_HOSTS or not self._is_own_port(address[1]):
            self._refuse_connection(f"{address[0]} port {address[1]}")

    def _is_own_port(self, port: int) -> bool:
        if self._has_children and not _is_probe():
            return True  # Its server may be a child that is no Python program, and that leaves no note.
        if any(bound.fileno() != -1 and bound.getsockname()[1:2] == (port,) for bound in self._sockets):
            return True
        return f"bind {port}" in self._notes()

    def _refuse_connection(self, name: str) -> NoReturn:
        self._note("connect", name)
        raise ConnectionRefusedError(errno.ECONNREFUSED, os.strerror(errno.ECONNREFUSED))

    def _check_signal(self, target: int, _: int) -> None:
        if sys.platform == "win32":
            is_own = target == os.getpid()
        else:
            session = None if target == -1 else os.getsid(abs(target))
            is_own = session == os.getsid(0) or f"session {session}" in self._notes()
        if not is_own:
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    def noting(self, setsid: Callable[[], None]) -> Callable[[], None]:
        """`os.setsid`, which tells the other processes that the new session is theirs. It raises no audit event."""

        def noting_setsid() -> None:
            self._note("session", str(os.getpid()))
            setsid()

        return noting_setsid

    def _check_program(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The hook cannot follow into another language, so the probe starts only Python and programs that inform."""
        command = arguments[0]
        if command is None:  # Windows takes the program from the command line.
            command = program_in(arguments[1])
        name = os.path.splitext(os.path.basename(os.fsdecode(command)))[0].lower()
        is_known = event != "os.system" and (name.startswith("python") or name in _PROGRAMS_THAT_INFORM)
        if not is_known:
            raise PermissionError(errno.EACCES, "This system cannot confine another program", os.fsdecode(command))

    def _note(self, kind: str, name: str) -> None:
        with open(self._settings["journal"], "a", encoding="utf-8", errors="replace") as journal:
            journal.write(f"{kind} {name}\n")

    def _notes(self) -> list[str]:
        with open(self._settings["journal"], encoding="utf-8") as journal:
            return journal.read().splitlines()


def program_in(command_line: str) -> str:
    """The first word of a Windows command line, where quotes hold a path with spaces together."""
    line = command_line.lstrip()
    if line.startswith('"'):
        return line[1:].partition('"')[0]
    return line.replace("\t", " ").partition(" ")[0]


def _is_probe() -> bool:
    return "_interface_probe" in sys.modules


def _is_below(path: str, folders: list[str]) -> bool:
    prefixes = tuple(os.path.normcase(os.path.join(folder, "")) for folder in folders)
    return os.path.normcase(os.path.join(path, "")).startswith(prefixes)


def _run_the_module_that_this_one_shadows() -> None:
    own_folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != own_folder]
    spec = importlib.machinery.PathFinder.find_spec(__name__)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize" and "INTERFACE_SNAPSHOT_BOUNDS" in os.environ:
    _guard = Guard(json.loads(os.environ["INTERFACE_SNAPSHOT_BOUNDS"]))
    sys.addaudithook(_guard.audit)
    vars(os)["stat"] = _guard.hiding(os.stat)
    if sys.platform != "win32":
        vars(os)["setsid"] = _guard.noting(os.setsid)
    _run_the_module_that_this_one_shadows()
