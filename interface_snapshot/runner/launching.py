"""Start a Python program's probe, confined, with a scratch home and nothing of the user's environment."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from interface_snapshot import limits
from interface_snapshot.cache import digest
from interface_snapshot.confinement import processes
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.files import read_file
from interface_snapshot.runner.surroundings import (
    inherited_import_path,
    path_with,
    pinned_variables,
    scratch_context,
    scratch_variables,
)

_PROBE = Path(__file__).parents[1] / "probe" / "__init__.py"
# Under a private name, because the program being captured may be this very package.
_BOOTSTRAP = """import importlib.util as u, sys
s = u.spec_from_file_location("_interface_probe", sys.argv[1])
m = sys.modules[s.name] = u.module_from_spec(s)
__import__("_interface_probe.main").main.main(sys.argv[2])"""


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


def run_probe(launch: Launch, scratch: Path, question: Mapping[str, object]) -> tuple[bytes | None, processes.Finished]:
    """The probe's answer, if it gave one, and how its process ended."""
    folder = Path(tempfile.mkdtemp(prefix="probe-", dir=scratch))
    bytecode = bytecode_folder(scratch, launch.python, launch.checkout)
    context = scratch_context(folder, environment(launch, folder), launch.bounds.with_writable(bytecode))
    request, answer = folder / "request.json", folder / "answer.json"
    fields = {**launch._asdict(), **question, "scratch": str(folder), "answer": str(answer), "bytecode": str(bytecode)}
    del fields["env"], fields["bounds"]
    request.write_bytes(msgspec.json.encode(fields))
    argv: processes.Argv = [launch.python, "-c", _BOOTSTRAP, _PROBE, request]
    what = f"The probe of {launch.name or 'the program'}"
    done = processes.run(argv, context.cwd, context.env, launch.seconds, what, bounds=context.bounds, lifeline=True)
    if not answer.exists():
        return None, done
    return read_file(answer, limits.SNAPSHOT_BYTES), done


def bytecode_folder(scratch: Path, python: str, checkout: str) -> Path:
    """Where one revision keeps its compiled modules. No other revision may write there."""
    folder = scratch / f"bytecode-{digest(python, checkout)[:16]}"
    folder.mkdir(exist_ok=True)
    return folder


def environment(launch: Launch, folder: Path) -> dict[str, str]:
    """The variables of a probe that works in `folder`."""
    env = pinned_variables() | scratch_variables(folder)
    env["PATH"] = path_with(launch.python)
    is_installed = launch.checkout and not launch.paths
    if inherited_import_path() and not is_installed:
        env["PYTHONPATH"] = os.pathsep.join(inherited_import_path())
    return {**env, **launch.env}
