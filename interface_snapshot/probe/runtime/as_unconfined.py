"""Make up for two things that a Python program would meet only under the gate."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

# The supervisor pauses these, and Python does not repeat them after a signal, since they never wait otherwise.
_PAUSED = (
    *("chmod", "chown", "kill", "killpg", "lchown", "link", "listdir", "mkdir", "remove", "removexattr", "rename"),
    *("replace", "rmdir", "scandir", "setpgid", "setpgrp", "setsid", "setxattr", "symlink", "truncate", "unlink"),
    "utime",
)


class _Repeated:
    """A function of `os` that is called again if a signal aborted it. Unlike a `def`, it never becomes a method."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        functools.update_wrapper(self, function)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        while True:
            try:
                return self._function(*arguments, **options)
            except InterruptedError:  # The kernel had not begun the call.
                continue

    def __repr__(self) -> str:
        return repr(self._function)

    def __reduce__(self) -> str:
        return self._function.__name__


def prepare() -> None:
    if sys.platform == "linux":
        _repeat_interrupted_calls()
    _register_the_user(os.environ.get("USER", ""))


def _repeat_interrupted_calls() -> None:
    for name in _PAUSED:
        function = getattr(os, name)
        repeated = _Repeated(function)
        for module in (os, sys.modules["posix"]):  # The import system uses the latter.
            setattr(module, name, repeated)
        for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if function in abilities:
                abilities.add(repeated)


def _register_the_user(name: str) -> None:
    """The probe's user has a made-up name, by which it is known again in a default. The program may look it up."""
    if sys.platform != "win32":
        import pwd

        look_up = pwd.getpwnam

        @functools.wraps(look_up)
        def getpwnam(wanted: str) -> pwd.struct_passwd:
            if wanted == name:
                return pwd.struct_passwd((name, "x", os.getuid(), os.getgid(), "", os.environ.get("HOME"), "/bin/sh"))
            return look_up(wanted)

        vars(pwd)["getpwnam"] = getpwnam
