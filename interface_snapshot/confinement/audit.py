"""Partial confinement, for a system that offers none: an audit hook in each Python process."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.sandbox import Sandbox, spawn

_HOOK_FOLDER = Path(__file__).parent / "hook"
# Its input is a pipe that only the gate holds open. When that closes, it kills the process group.
_WATCHER = ("/bin/sh", "-c", 'read line; kill -s KILL -- "-$0"')


class AuditSandbox(Sandbox):
    """Puts hook/sitecustomize.py on the import path, so that Python runs it before any code of the program."""

    def __init__(self, bounds: Bounds, *, is_alone: bool) -> None:
        super().__init__()
        self._is_alone = is_alone  # Nothing else confines the programs that the process starts.
        self._folder = tempfile.TemporaryDirectory(prefix="interface-snapshot-run-", ignore_cleanup_errors=True)
        self._journal = Path(self._folder.name).resolve() / "journal"
        self._bounds = bounds.with_writable(self._journal)
        self._journal.touch()
        self._read_bytes = 0
        self._watcher: subprocess.Popen[bytes] | None = None

    def __exit__(self, *_: object) -> None:
        if self._watcher:
            self._watcher.kill()
            self._watcher.communicate()
        self._catch_up()
        self._folder.cleanup()

    def start(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdout: IO[bytes] | int, stderr: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        settings = {
            "writable": list(map(str, self._bounds.writable)),
            "hidden": list(map(str, self._bounds.hidden)),
            "layers": self._bounds.layers,
            "links": list(map(str, self._bounds.links)),
            "network": self._bounds.network,
            "is_alone": self._is_alone,
            "journal": str(self._journal),
        }
        import_path = os.pathsep.join(filter(None, (str(_HOOK_FOLDER), env.get("PYTHONPATH"))))
        hooked = {**env, "PYTHONPATH": import_path, "INTERFACE_SNAPSHOT_BOUNDS": json.dumps(settings)}
        process = spawn(argv, cwd, hooked, stdout, stderr)
        if sys.platform != "win32":
            self._watcher = spawn([*_WATCHER, str(process.pid)], Path("/"), {}, subprocess.DEVNULL, stderr)
        return process

    def _catch_up(self) -> None:
        with suppress(FileNotFoundError), self._journal.open("rb") as journal:
            journal.seek(self._read_bytes)
            for line in journal:
                if not line.endswith(b"\n"):
                    return  # It is still being written.
                self._read_bytes += len(line)
                kind, _, name = line.decode(errors="replace").rstrip("\r\n").partition(" ")
                if kind == "write":
                    self._writes.append(name)
                elif kind == "connect":
                    self._connections.append(name)
