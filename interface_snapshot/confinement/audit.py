"""Partial confinement, for a system that offers none: an audit hook in each Python process."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.sandbox import Sandbox, spawn

_HOOK_FOLDER = Path(__file__).parent / "hook"


class AuditSandbox(Sandbox):
    """Puts hook/sitecustomize.py on the import path, so that Python runs it before any code of the program."""

    def __init__(self, bounds: Bounds, *, is_alone: bool) -> None:
        super().__init__()
        self._is_alone = is_alone  # Nothing else confines the programs that the process starts.
        self._folder = tempfile.TemporaryDirectory(prefix="interface-snapshot-run-", ignore_cleanup_errors=True)
        self._journal = Path(self._folder.name).resolve() / "journal"
        self._bounds = bounds.with_writable(self._journal)
        self._journal.touch()

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def start(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdout: IO[bytes] | int, stderr: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        settings = {
            "writable": list(map(str, self._bounds.writable)),
            "hidden": list(map(str, self._bounds.hidden)),
            "exceptions": list(map(str, self._bounds.exceptions)),
            "network": self._bounds.network,
            "is_alone": self._is_alone,
            "journal": str(self._journal),
        }
        import_path = os.pathsep.join(filter(None, (str(_HOOK_FOLDER), env.get("PYTHONPATH"))))
        hooked = {**env, "PYTHONPATH": import_path, "INTERFACE_SNAPSHOT_BOUNDS": json.dumps(settings)}
        return spawn(argv, cwd, hooked, stdout, stderr)

    def refusal(self) -> str:
        entries = [line.partition(" ") for line in self._journal.read_text("utf-8", "replace").splitlines()]
        self.refused_writes = [name for kind, _, name in entries if kind == "write"]
        self.refused_connections = [name for kind, _, name in entries if kind == "connect"]
        return super().refusal()
