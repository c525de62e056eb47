"""Confinement on macOS, by a profile for the system's `sandbox-exec`."""

import errno
import json
import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import IO

from interface_snapshot.confinement.audit import AuditSandbox
from interface_snapshot.confinement.bounds import Bounds, is_below

_SANDBOX_EXEC = "/usr/bin/sandbox-exec"
_DEVICES = ("/dev/null", "/dev/zero", "/dev/tty", "/dev/ptmx", "/dev/dtracehelper", "/dev/fd")


class MacSandbox(AuditSandbox):
    """A profile cannot tell whose server a local port is, nor say what it refused. The audit hook adds both."""

    def start(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdout: IO[bytes] | int, stderr: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        if not os.path.exists(argv[0]):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        # The system takes these variables away from its own programs, so they are set again inside.
        libraries = [f"{name}={value}" for name, value in env.items() if name.startswith("DYLD_")]
        confined = [_SANDBOX_EXEC, "-p", profile(self._bounds), "/usr/bin/env", *libraries, *argv]
        return super().start(confined, cwd, env, stdout, stderr)


@cache
def is_available() -> bool:
    """Whether the system accepts our profile. It does not inside another sandbox."""
    sample = Bounds(writable=(Path("/private/tmp"),), hidden=(Path("/Users"),), readable=(Path("/Users/Shared"),))
    try:
        trial = subprocess.run([_SANDBOX_EXEC, "-p", profile(sample), "/usr/bin/true"], capture_output=True)
    except OSError:
        return False
    return trial.returncode == 0


def profile(bounds: Bounds) -> str:
    """The bounds in the sandbox's own language, where the last rule that matches decides."""
    rules = ["(version 1)", "(allow default)", "(deny file-write*)"]
    rules += _for_each("allow file-write*", [*bounds.writable, *_DEVICES])
    rules.append('(allow file-write* (regex #"^/dev/ttys[0-9]+$"))')
    for path, is_visible in bounds.layers:
        rules += _for_each("allow file-read-data" if is_visible else "deny file-read-data file-write*", [path])
        if is_visible:
            rules += _for_each("allow file-write*", [folder for folder in bounds.writable if is_below(folder, [path])])
    rules += ["(deny signal)", "(allow signal (target same-sandbox))", "(deny appleevent-send)"]
    if not bounds.network:
        rules += ["(deny network-outbound)", '(allow network-outbound (remote ip "localhost:*"))']
        rules += _for_each("allow network-outbound", bounds.writable)
    return "\n".join(rules)


def _for_each(rule: str, paths: Iterable[str | Path]) -> list[str]:
    return [f"({rule} (subpath {json.dumps(str(path), ensure_ascii=False)}))" for path in paths]
