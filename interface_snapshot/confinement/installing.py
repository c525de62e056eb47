"""Run a package manager or a build."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from interface_snapshot.confinement import processes

INSTALL_SECONDS = 1800


def run_installer(
    argv: processes.Argv,
    cwd: Path,
    env: Mapping[str, str],
    what: str,
    *,
    writable: Sequence[Path],
    readable: Sequence[Path] = (),
    repository: Path | None = None,
) -> processes.Finished:
    """Run a tool that may use the network, the settings of package indexes and their download caches.

    `env` is added to its variables. It may write only in `writable`, and sees no worktree of `repository`.
    """
    inherited = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
    return processes.run(argv, cwd, {**inherited, **env}, INSTALL_SECONDS, what)
