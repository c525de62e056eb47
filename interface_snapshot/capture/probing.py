"""Run the probe in a program's own interpreter, with a scratch home and nothing of the user's environment."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from interface_snapshot import limits
from interface_snapshot.capture import processes, reruns
from interface_snapshot.errors import CaptureError
from interface_snapshot.files import read_file
from interface_snapshot.surface.model import Command

Places = dict[str, dict[str, tuple[str, int]]]  # By command path, then by parameter; "" is the command itself.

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
_FIRST_MARK = 7301
_MARKING_ATTEMPTS = 4


class Absent(CaptureError):
    """The revision has no such program, which differs from having one that fails."""


class Launch(NamedTuple):
    python: str
    name: str
    script: str = ""  # A console script to look for among the installed ones.
    targets: Sequence[str] = ()
    paths: Sequence[str] = ()  # Put before the interpreter's own import path.
    checkout: str = ""
    repository: str = ""
    exclude: Sequence[str] = ()
    env: Mapping[str, str] = {}
    seconds: int = limits.PROBE_SECONDS
    elsewhere: bool = False  # With another clock, host name, processor count and random seed.


class Replay(Struct):
    accepted: bool | None  # None if the replay could not tell.
    commands: list[str] = []
    values: dict[str, list[str]] = {}
    extras: list[str] = []


class Answer(Struct):
    error: str = ""
    absent: bool = False
    commands: tuple[Command, ...] = ()
    places: Places = {}
    env_reads: list[str] = []
    may_vary: bool = False
    borrowed: list[str] = []  # Imported files that are no part of the revision.
    replays: list[Replay] = []


def describe(launch: Launch, scratch: Path) -> Answer:
    answer = _succeeded(_ask(launch, scratch))
    commands = _with_env_defaults(answer, launch, scratch)
    if answer.may_vary and not (other := _ask(launch._replace(elsewhere=True), scratch)).error:
        commands = reruns.without_the_volatile(commands, other.commands)
    return replace(answer, commands=tuple(commands))


def replay(launch: Launch, scratch: Path, lines: Sequence[Sequence[str]], env: Mapping[str, str]) -> list[Replay]:
    return _succeeded(_ask(launch._replace(env={**launch.env, **env}), scratch, lines)).replays


def _with_env_defaults(answer: Answer, launch: Launch, scratch: Path) -> Sequence[Command]:
    """`default=os.environ.get(...)` leaves no trace in a parser, so run again with a mark in each variable read."""
    unset = sorted(answer.env_reads - _environment(launch, scratch).keys())
    marks = {name: str(_FIRST_MARK + index) for index, name in enumerate(unset)}
    for _ in range(_MARKING_ATTEMPTS):
        if not marks:
            break
        marked = _ask(launch._replace(env={**launch.env, **marks}), scratch)
        if not marked.error:
            return reruns.with_variables(answer.commands, marked.commands, marks)
        culprit = next((name for name in reversed(marked.env_reads) if name in marks), min(marks))
        del marks[culprit]
    return answer.commands


def _succeeded(answer: Answer) -> Answer:
    if answer.error:
        raise (Absent if answer.absent else CaptureError)(answer.error)
    return answer


def _ask(launch: Launch, scratch: Path, lines: Sequence[Sequence[str]] | None = None) -> Answer:
    folder = Path(tempfile.mkdtemp(prefix="probe-", dir=scratch))
    for name in ("home", "tmp", "work"):
        (folder / name).mkdir()
    request, answer = folder / "request.json", folder / "answer.json"
    fields = {**launch._asdict(), "env": None, "lines": lines, "scratch": str(folder), "answer": str(answer)}
    request.write_bytes(msgspec.json.encode(fields))
    argv: list[str | Path] = [launch.python, "-B", "-c", _BOOTSTRAP, _PROBE, request]
    what = f"The probe of {launch.name or 'the program'}"
    done = processes.run(argv, folder / "work", _environment(launch, folder), launch.seconds, what, lifeline=True)
    if not answer.exists():
        return Answer(
            f"it ended its process (status {done.code}) before it reached a parser. {done.complaints}".strip()
        )
    try:
        return msgspec.json.decode(read_file(answer, limits.SNAPSHOT_BYTES), type=Answer)
    except msgspec.DecodeError as error:
        return Answer(f"its parser holds something that a snapshot cannot express: {error}")


def _environment(launch: Launch, folder: Path) -> dict[str, str]:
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
