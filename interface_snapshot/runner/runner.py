"""Run lines of one program at one revision until they exit, and return their outcomes.

A *session* is one line, or several that share a folder. A Python program is imported once, in a probe, and forked for
each line. An executable gets a process for each line, and so does any line that is to run `fresh`:

    with Runner(launcher, scratch) as runner:
        [outcome] = runner.run([Line(("list", "--json"))], seconds=3)

Several threads may call `run` at once. Each then gets a probe or a folder of its own.
"""

import os
import shlex
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
from msgspec import Struct

from interface_snapshot import limits
from interface_snapshot.confinement import processes
from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.errors import CaptureError, LimitError
from interface_snapshot.lines.model import HANG, Line, Outcome, Session
from interface_snapshot.runner.folders import FOLDER_BYTES, Folder, FolderFull
from interface_snapshot.runner.launching import Launch
from interface_snapshot.runner.pools import Pool
from interface_snapshot.runner.probes import Probe, Probes
from interface_snapshot.runner.secrets import without_secrets
from interface_snapshot.runner.surroundings import Context

OUTPUT_BYTES = 8 * limits.MIB  # Of each line, on each stream.


class Program(NamedTuple):
    """The ways to start one CLI. They are functions, since the first use installs or builds the revision."""

    name: str
    command: Callable[[Path], tuple[list[str], Context]]  # Its words, and its context in a scratch folder.
    launch: Callable[[], Launch] | None = None  # For a program in Python.
    checkout: Callable[[], Path] | None = None
    secrets: Sequence[str] = ()


class _Place(NamedTuple):
    """A folder in which lines run as processes."""

    folder: Folder
    argv: list[str]
    context: Context


class _Answer(Struct):
    status: int | None = None
    out: str = ""
    err: str = ""
    error: str = ""
    imported: bool = False  # In answer to the request that only imports the program.


class Runner:
    """Its processes end with its `with` block, and it may be entered again."""

    def __init__(self, program: Program, scratch: Path, *, with_grants: bool = True) -> None:
        """Without grants, a line may write only below `scratch`, whatever the policy's `writable` says."""
        self._program = program
        self._scratch = scratch
        self._with_grants = with_grants
        self._places = Pool(self._new_place)
        self._probes: dict[bool, Probes] = {}  # By whether they make the second run of a line.
        self._confined_twin: Runner | None = None
        self._first_runs: dict[Session, list[Outcome]] = {}
        self._can_fork = program.launch is not None and hasattr(os, "fork")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for probes in self._probes.values():
            probes.__exit__()
        if self._confined_twin:
            self._confined_twin.__exit__()

    @cached_property
    def without_grants(self) -> "Runner":
        """For the lines that nobody wrote. It is this runner, and shares its probe, where nothing is granted."""
        bounds = self.launch.bounds if self._program.launch else None
        if bounds and bounds == _without_grants(bounds, self._scratch):
            return self
        self._confined_twin = Runner(self._program, self._scratch, with_grants=False)
        return self._confined_twin

    @cached_property
    def launch(self) -> Launch:
        assert self._program.launch
        launch = self._program.launch()
        return launch._replace(bounds=self._bounded(launch.bounds))

    @property
    def probes(self) -> Probes:
        return self._probes_for(again=False)

    @cached_property
    def forks(self) -> bool:
        """Whether most lines cost just a fork, and no start or import of the program."""
        if not self._can_fork:
            return False
        with self.probes.borrow() as probe:
            return self._import(probe, Folder(probe.folder, {})).imported

    def run(self, lines: Sequence[Line], seconds: int, *, again: bool = False, fresh: bool = False) -> list[Outcome]:
        """An outcome for each line, up to the first that does not end by itself. `seconds` limits each line.

        A session that is run `again` shares no process with its first run, so that chance shows. A first run is
        made once, however often it is asked for.
        """
        session = tuple(lines)
        if again or fresh:
            return self._run(session, seconds, again=again, fresh=fresh)
        if session not in self._first_runs:
            self._first_runs[session] = self._run(session, seconds, again=False, fresh=False)
        return self._first_runs[session]

    def _run(self, session: Session, seconds: int, *, again: bool, fresh: bool) -> list[Outcome]:
        if self._can_fork and not fresh:
            with self._probes_for(again=again).borrow() as probe:
                folder = Folder(probe.folder, self._fixed_names(self.launch.python))
                if probe.runs_lines or not self._import(probe, folder).error:
                    return self._session(session, folder, lambda line: self._fork(probe, folder, line, seconds))
        with self._places.borrow() as place:
            return self._session(session, place.folder, lambda line: self._start(place, line, seconds))

    def _probes_for(self, *, again: bool) -> Probes:
        return self._probes.setdefault(again, Probes(self.launch, self._scratch))

    def _import(self, probe: Probe, folder: Folder) -> _Answer:
        """It fails for a script that has no entry point in Python, whose lines then run as processes."""
        folder.lay_out(())
        try:
            answer = msgspec.json.decode(probe.run(None, self.launch.seconds).data, type=_Answer)
        except CaptureError as error:
            answer = _Answer(error=str(error))
        self._can_fork = not answer.error
        return answer

    def _session(
        self, session: Sequence[Line], folder: Folder, run: Callable[[Line], processes.Finished]
    ) -> list[Outcome]:
        folder.lay_out(session[0].files, session[0].cwd)
        outcomes = []
        for line in session:
            outcomes.append(self._outcome(line, folder, run))
            if outcomes[-1].code is None:
                break
        return outcomes

    def _outcome(self, line: Line, folder: Folder, run: Callable[[Line], processes.Finished]) -> Outcome:
        try:
            done = run(line)
            texts, tables = folder.written(self._clean)
        except processes.TimeLimitError:
            return Outcome(None, failure=HANG)
        except FolderFull as error:
            return Outcome(None, failure="too many or too large files", advice=str(error))
        except LimitError:
            advice = f"A line may print {OUTPUT_BYTES // limits.MIB} MiB on each stream."
            return Outcome(None, failure="too much output", advice=advice)
        except CaptureError as error:
            return Outcome(None, failure="a failure to start", advice=f"It {folder.text(os.fsencode(str(error)))}.")
        stdout, stderr = (folder.text(self._clean(stream)) for stream in (done.output, done.errors))
        return Outcome(
            done.code, stdout, stderr, texts, tables, advice=folder.text(self._clean(os.fsencode(done.refusal)))
        )

    def _fork(self, probe: Probe, folder: Folder, line: Line, seconds: int) -> processes.Finished:
        request = {
            "words": [folder.real(word) for word in line.words],
            "env": _variables(line, folder),
            "cwd": line.cwd,
            "stdin": folder.real_bytes(line.stdin).decode("latin-1"),
            "seconds": seconds,
            "output_bytes": OUTPUT_BYTES,
            "file_bytes": FOLDER_BYTES + 1,
        }
        reply = probe.run(request, seconds + self.launch.seconds)
        answer = msgspec.json.decode(reply.data, type=_Answer)
        if answer.error:
            raise CaptureError(answer.error)
        if max(len(answer.out), len(answer.err)) > OUTPUT_BYTES:
            raise LimitError
        if answer.status is None:
            raise processes.TimeLimitError
        streams = answer.out.encode("latin-1"), answer.err.encode("latin-1")
        return processes.Finished(answer.status, *streams, reply.refusal)

    def _start(self, place: _Place, line: Line, seconds: int) -> processes.Finished:
        folder = place.folder
        return processes.run(
            [*([line.program] if line.program else place.argv), *map(folder.real, line.words)],
            folder.path / line.cwd,
            {**place.context.env, **_variables(line, folder)},
            seconds,
            "The line",
            bounds=place.context.bounds,
            stdin=folder.real_bytes(line.stdin),
            output_limit=OUTPUT_BYTES,
            watch=folder.check_size,
        )

    def _new_place(self) -> _Place:
        path = Path(tempfile.mkdtemp(prefix="lines-", dir=self._scratch))
        argv, context = self._program.command(path)
        context = context._replace(bounds=self._bounded(context.bounds))
        folder = Folder(path, self._fixed_names(argv[0] if self._program.launch else ""))
        return _Place(folder, argv, _with_program_on_path(context, self._program.name, argv, self._scratch))

    def _fixed_names(self, python: str) -> Mapping[str, str]:
        names = {}
        if self._program.checkout:
            names[str(self._program.checkout())] = "<checkout>"
        environment = Path(python).parent.parent
        if environment != environment.parent:
            names[f"{environment}{os.sep}"] = "<environment>/"
        return names

    def _bounded(self, bounds: Bounds) -> Bounds:
        return bounds if self._with_grants else _without_grants(bounds, self._scratch)

    def _clean(self, data: bytes) -> bytes:
        return without_secrets(data, self._program.secrets)


def _variables(line: Line, folder: Folder) -> dict[str, str]:
    return {name: folder.real(value) for name, value in line.env}


def _without_grants(bounds: Bounds, scratch: Path) -> Bounds:
    own = tuple(path for path in bounds.writable if path.resolve().is_relative_to(scratch))
    return bounds._replace(writable=own, network=False)


def _with_program_on_path(context: Context, name: str, argv: Sequence[str], scratch: Path) -> Context:
    """So that `sh -c 'acme list'` reaches this revision, and no copy that the machine has."""
    folder = Path(tempfile.mkdtemp(prefix="path-", dir=scratch))
    path = context.env.get("PATH", os.defpath)
    script = folder / Path(name).name
    script.write_bytes(os.fsencode(f'#!/bin/sh\nPATH={shlex.quote(path)} exec {shlex.join(argv)} "$@"\n'))
    script.chmod(0o755)
    return context._replace(env={**context.env, "PATH": f"{folder}{os.pathsep}{path}"})
