"""Start the probe in a program's own interpreter, with a scratch home and nothing of the user's environment."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from interface_snapshot import limits
from interface_snapshot.capture import processes
from interface_snapshot.files import read_file

_PROBE = Path(__file__).parents[1] / "probe" / "__init__.py"
# Under a private name, because the program being captured may be this very package.
_BOOTSTRAP = """import importlib.util as u, sys
s = u.spec_from_file_location("_interface_probe", sys.argv[1])
m = sys.modules[s.name] = u.module_from_spec(s)
__import__("_interface_probe.main").main.main(sys.argv[2])"""
_PASSED_ON = (
    "PATH",
    "PYTHONPATH",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "SYSTEMROOT",
    "COMSPEC",
    "PATHEXT",
    "WINDIR",
)
_FIXED = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "LANG": "C.UTF-8", "TZ": "UTC", "COLUMNS": "80"}


class Launch(NamedTuple):
    python: str
    name: str
    script: str = ""  # A console script to look for among the installed ones.
    targets: Sequence[str] = ()
    paths: Sequence[str] = ()  # Put before the interpreter's own import path.
    checkout: str = ""
    repository: str = ""
    adapter: str = ""  # The source text of the project's own adapter.
    writable: Sequence[str] = ()
    exclude: Sequence[str] = ()
    env: Mapping[str, str] = {}
    seconds: int = limits.PROBE_SECONDS
    elsewhere: bool = False  # With another clock, host name, processor count and random seed.


def run_probe(launch: Launch, scratch: Path, question: Mapping[str, object]) -> tuple[bytes | None, processes.Finished]:
    """The probe's answer, if it gave one, and how its process ended."""
    folder = Path(tempfile.mkdtemp(prefix="probe-", dir=scratch))
    for name in ("home", "tmp", "work"):
        (folder / name).mkdir()
    request, answer = folder / "request.json", folder / "answer.json"
    fields = {**launch._asdict(), **question, "env": None, "scratch": str(folder), "answer": str(answer)}
    request.write_bytes(msgspec.json.encode(fields))
    argv: list[str | Path] = [launch.python, "-B", "-c", _BOOTSTRAP, _PROBE, request]
    what = f"The probe of {launch.name or 'the program'}"
    done = processes.run(argv, folder / "work", environment(launch, folder), launch.seconds, what, lifeline=True)
    if not answer.exists():
        return None, done
    return read_file(answer, limits.SNAPSHOT_BYTES), done


def environment(launch: Launch, folder: Path) -> dict[str, str]:
    import site

    env = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | _FIXED
    env["PATH"] = os.pathsep.join((os.path.dirname(launch.python), env.get("PATH", os.defpath)))
    env["PYTHONUSERBASE"] = site.getuserbase()  # Otherwise it would follow the scratch home.
    if inherited := env.pop("PYTHONPATH", ""):
        installed = launch.checkout and not launch.paths
        env["PYTHONPATH"] = "" if installed else os.pathsep.join(map(os.path.abspath, inherited.split(os.pathsep)))
    env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(folder / "home"))
    env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp"))
    env |= dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "interface-snapshot-user")
    return {**env, **launch.env}
