"""All that can change what a revision's program answers, besides its commit. It goes into each key of the cache."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.cache import capturer_version, digest
from interface_snapshot.confinement.mechanisms import CEILING_VARIABLE, partial_confinement_note
from interface_snapshot.projects.base import BaseProject
from interface_snapshot.projects.python import environments
from interface_snapshot.projects.sources import Cli
from interface_snapshot.runner import surroundings
from interface_snapshot.runner.contexts import uses_python

# The settings of Node, Rust, Go and their version managers, and of the C compilers that they call.
_TOOL_VARIABLES = ("ASDF_", "CARGO", "CC", "CFLAGS", "CGO_", "GO", "MISE_", "NODE_", "NPM_", "RUST", "VOLTA_", "YARN_")


def of_machine() -> str:
    """The gate's own code, how it confines, and each program on PATH, since a revision may start any."""
    programs = []
    for folder in dict.fromkeys(map(os.path.realpath, os.get_exec_path())):
        with suppress(OSError):
            # CI installs the gate anew for each run.
            names = [name for name in sorted(os.listdir(folder)) if name != "interface-snapshot"]
            programs.append(list(stamps(f"{folder}/{name}" for name in names).items()))
    confinement = (partial_confinement_note(), os.environ.get(CEILING_VARIABLE))
    return digest(capturer_version(), confinement, surroundings.pinned_variables(), programs)


def of_cli(cli: Cli, project: BaseProject) -> object:
    """The keys of its table that say how it is started, and what installs or builds it."""
    starting = replace(
        cli,
        directory=project.directory,
        schema=None,
        docs=None,
        example=(),
        run=(),
        test_command=(),
        test_requires=None,
    )
    return starting, cli.variables(), _toolchain(cli, project)


def today() -> str:
    """For what depends on things that move on unseen, such as the newest release of a dependency."""
    return time.strftime("%F")


def stamps(files: Iterable[str]) -> dict[str, int]:
    """When each of these files that exists was last changed."""
    found = {}
    for file in files:
        with suppress(OSError):
            found[file] = os.stat(file).st_mtime_ns
    return found


def _toolchain(cli: Cli, project: BaseProject) -> object:
    if not uses_python(cli, project):
        # A version manager may change what its shim starts.
        return today(), {name: value for name, value in os.environ.items() if name.upper().startswith(_TOOL_VARIABLES)}
    if cli.environment == "isolated":
        return sys.version, sys.base_prefix, environments.index_settings()
    interpreter = environments.interpreter(cli.python)
    editable = _editable_files(interpreter.path, project.tree.repository)
    return interpreter.fingerprint(), stamps(editable)


def _editable_files(import_path: list[str], repository: Path) -> list[str]:
    """The modules and packages on PYTHONPATH, or installed as editable. They change with no installation."""
    files: list[Path] = []
    for entry in map(Path, import_path):
        is_installed = entry.name in ("site-packages", "dist-packages") or (entry / "os.py").exists()
        if is_installed or entry.resolve().is_relative_to(repository):
            continue
        files += entry.glob("*.py")
        for marker in entry.glob("*/__init__.py"):
            files += [file for file in marker.parent.rglob("*") if "__pycache__" not in file.parts and file.is_file()]
    return sorted(map(str, files))
