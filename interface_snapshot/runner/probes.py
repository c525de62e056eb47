"""The gate's end of a probe: a confined process in the program's interpreter, which probe/main.py describes."""

import functools
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from interface_snapshot import limits
from interface_snapshot.confinement import processes
from interface_snapshot.documents import check_size
from interface_snapshot.errors import CaptureError
from interface_snapshot.runner.bytecode import bytecode_folder
from interface_snapshot.runner.launching import Launch, environment
from interface_snapshot.runner.pools import Pool
from interface_snapshot.runner.secrets import without_secrets
from interface_snapshot.runner.surroundings import scratch_context, scratch_variables

_PACKAGE = Path(__file__).parents[1] / "probe"
# Under a private name, because the program being captured may be this very package.
_BOOTSTRAP = """import importlib.util as u, sys
s = u.spec_from_file_location("_interface_probe", sys.argv[1])
m = sys.modules[s.name] = u.module_from_spec(s)
__import__("_interface_probe.main").main.main()"""


class Reply(NamedTuple):
    data: bytes  # JSON.
    refusal: str  # What confinement refused the program meanwhile, and how to grant that.


class Probe:
    """Its process starts with the first request, and again with the next one after it has ended."""

    def __init__(self, launch: Launch, scratch: Path) -> None:
        self._launch = launch
        self._scratch = scratch
        self._own_folder = Path(tempfile.mkdtemp(prefix="probe-", dir=scratch))
        self.folder = Path(tempfile.mkdtemp(prefix="lines-", dir=scratch))  # Where lines run to exit.
        self._process: _Process | None = None
        self.runs_lines = False  # Its process has imported the program in order to run lines to exit.

    def parse(self, launch: Launch, tasks: Sequence[object], seconds: int) -> Reply:
        """Run each task until it is parsed, under the variables and the conditions of `launch`."""
        env = {name: value for name, value in launch.env.items() if self._launch.env.get(name) != value}
        is_usual = launch.conditions == "usual"
        # The kept start can give one task its variables after the import, or else import the program for it.
        later = env if is_usual and len(tasks) == 1 and hasattr(os, "fork") else {}
        at_start = {} if later else env
        start = {"until": "parsed", "env": at_start, "conditions": launch.conditions, "keep": is_usual and not at_start}
        return self._ask({"start": start, "env": later, "tasks": tasks}, seconds)

    def run(self, line: Mapping[str, object] | None, seconds: int) -> Reply:
        """Run a line until exit. With None, only import the program."""
        env = scratch_variables(self.folder) | dict(self._launch.env)
        start = {"until": "exit", "env": env, "folder": str(self.folder), "keep": True}
        reply = self._ask({"start": start, "line": line}, seconds)
        self.runs_lines = True
        return reply

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None
            self.runs_lines = False

    def _ask(self, request: object, seconds: int) -> Reply:
        self._process = self._process or _Process(self._launch, self._scratch, self._own_folder, self.folder)
        try:
            reply = self._process.ask(request, seconds)
        except BaseException:
            self.close()
            raise
        if not hasattr(os, "fork"):  # There a probe answers once.
            self.close()
        return reply


class Probes(Pool[Probe]):
    """The probes of one program at one revision. There is one, unless several threads ask at once."""

    def __init__(self, launch: Launch, scratch: Path) -> None:
        super().__init__(lambda: Probe(launch, scratch))
        self.scratch = scratch

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for probe in self.empty():
            probe.close()


class _Process:
    def __init__(self, launch: Launch, scratch: Path, folder: Path, lines_folder: Path) -> None:
        _compile_the_probe()
        bytecode = bytecode_folder(scratch, launch.checkout or launch.python, launch.secrets)
        bounds = launch.bounds.with_writable(bytecode, lines_folder)
        context = scratch_context(folder, environment(launch, folder), bounds)
        argv: processes.Argv = [launch.python, "-c", _BOOTSTRAP, _PACKAGE / "__init__.py"]
        settings = {**launch._asdict(), "scratch": str(folder), "bytecode": str(bytecode)}
        del settings["env"], settings["bounds"]
        self._launch = launch
        self._unsent = msgspec.json.encode(settings) + b"\n"
        with ExitStack() as held:
            self._log = held.enter_context(tempfile.TemporaryFile())
            serving = processes.serving(argv, context.cwd, context.env, self._log, context.bounds)
            self._process, self._sandbox = held.enter_context(serving)
            self.close = held.pop_all().close

    def ask(self, request: object, seconds: int) -> Reply:
        assert self._process.stdin and self._process.stdout
        what = f"The probe of {self._launch.name or 'the program'}"
        refused_earlier = self._count_refusals()
        data = b""
        with processes.deadline(self._process, seconds, what, self._log), suppress(BrokenPipeError):
            self._process.stdin.write(self._unsent + msgspec.json.encode(request) + b"\n")
            self._process.stdin.flush()
            self._unsent = b""
            data = self._process.stdout.readline(limits.SNAPSHOT_BYTES + 1)
        check_size(len(data), limits.SNAPSHOT_BYTES, f"The answer of {what}")
        refusal = self._sandbox.refusal() if self._count_refusals() > refused_earlier else ""
        refusal = os.fsdecode(without_secrets(os.fsencode(refusal), self._launch.secrets))
        if not data or data.startswith(b'{"ended"'):
            status = msgspec.json.decode(data)["ended"] if data else self._process.wait()
            said = processes.last_lines(without_secrets(processes.tail_of(self._log), self._launch.secrets))
            raise CaptureError(f"it ended its process (status {status}) before it reached a parser. {said}\n{refusal}")
        return Reply(without_secrets(data, self._launch.secrets), refusal)

    def _count_refusals(self) -> int:
        sandbox = self._sandbox
        return len(sandbox.refused_writes) + len(sandbox.refused_connections) + len(sandbox.excesses)


@functools.cache
def _compile_the_probe() -> None:
    """Cache the probe's bytecode, as importing it would. A confined probe cannot, and would compile at every start."""
    if sys.dont_write_bytecode or not os.access(_PACKAGE, os.W_OK):
        return
    for file in _PACKAGE.rglob("*.py"):
        SourceFileLoader(file.stem, str(file)).get_code(file.stem)
