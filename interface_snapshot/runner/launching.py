"""How a Python program is started: its interpreter, its entry point, its variables and its bounds."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from interface_snapshot import limits
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.runner.surroundings import (
    PROBE_USER,
    inherited_import_path,
    path_with,
    pinned_variables,
    scratch_variables,
)


class Launch(NamedTuple):
    """A Python program, and the conditions under which the probe starts it."""

    python: str
    name: str
    script: str = ""  # A console script to look for among the installed ones.
    targets: Sequence[str] = ()
    paths: Sequence[str] = ()  # Put before the interpreter's own import path.
    checkout: str = ""
    repository: str = ""
    adapter: str = ""  # The source text of the project's own adapter.
    bounds: Bounds = Bounds()  # Each run adds a scratch folder of its own.
    exclude: Sequence[str] = ()
    env: Mapping[str, str] = {}
    secrets: Sequence[str] = ()  # The variables whose values must stay out of every answer.
    seconds: int = limits.PROBE_SECONDS
    conditions: str = "usual"  # Or "elsewhere" (another clock, host and seed), or "reseeded".


def environment(launch: Launch, folder: Path) -> dict[str, str]:
    """The variables of a probe that works in `folder`."""
    env = pinned_variables() | PROBE_USER | scratch_variables(folder)
    env["PATH"] = path_with(launch.python)
    is_installed = launch.checkout and not launch.paths
    if inherited_import_path() and not is_installed:
        env["PYTHONPATH"] = os.pathsep.join(inherited_import_path())
    return {**env, **launch.env}
