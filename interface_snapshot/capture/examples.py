"""Run an example with one revision's program: confined, in a scratch folder, and within limits."""

import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from interface_snapshot import limits
from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.confinement import processes
from interface_snapshot.errors import CaptureError, LimitError
from interface_snapshot.projects.sources import Example
from interface_snapshot.runner.surroundings import Context
from interface_snapshot.usage.examples.runs import Run, Step, split_line

OUTPUT_BYTES = 8 * limits.MIB  # Of each line, on each stream.
FOLDER_BYTES = 64 * limits.MIB
FOLDER_FILES = 10_000
_KEPT_TEXT_BYTES = 64 * 1024  # A longer file is known by its digest.

Inputs = Mapping[str, bytes]  # The files that a run starts with, by their paths in its folder.


class _FolderFull(LimitError):
    """A run wrote more than its folder may hold."""


class _Unfinished(Exception):
    """Carries runs past the cache: a line that hung once may not hang again."""

    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs


class _File(NamedTuple):
    path: Path
    status: os.stat_result


def lines_of(example: Example) -> tuple[str, ...]:
    return (example.run,) if isinstance(example.run, str) else example.run


def cached_runs(capture: RevisionCapture, example: Example, inputs: Inputs, times: int) -> list[Run]:
    """So many runs of an example, kept with the revision's capture."""

    def make() -> list[Run]:
        runs: list[Run] = []
        while len(runs) < times:
            runs.append(run_example(capture, example, inputs, capture.cli.timeout))
            if runs[-1][-1].code is None:
                raise _Unfinished([runs[-1]] * times)
        return runs

    digests = [(os.fsencode(path), hashlib.sha256(data).hexdigest()) for path, data in sorted(inputs.items())]
    try:
        return capture.cached(list[Run], make, "example", example, digests, times)
    except _Unfinished as unfinished:
        return unfinished.runs


def run_example(capture: RevisionCapture, example: Example, inputs: Inputs, seconds: int) -> Run:
    """Run each line in one fresh folder. `seconds` is the time limit of a line."""
    folder = Path(tempfile.mkdtemp(prefix="example-", dir=capture.workspace.scratch))
    try:
        session = _Session(capture, example, folder, seconds)
        session.copy_in(inputs)
        run = []
        for line in lines_of(example):
            run.append(session.step(line))
            if run[-1].code is None:
                break
        return run
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class _Session:
    """One run of one example."""

    def __init__(self, capture: RevisionCapture, example: Example, folder: Path, seconds: int) -> None:
        self._example = example
        self._folder = folder
        self._seconds = seconds
        self._names = (capture.cli.name, capture.cli.script_name)
        with capture.workspace.lock:  # The first run makes the checkout and the environment.
            self._program, self._context = capture.launcher.program(folder)
            checkout = capture.workspace.checkout()
        if capture.cli.is_python and capture.cli.environment == "isolated":
            self._context = _keeping_bytecode(self._context, checkout.with_name("bytecode"))
        # The first that matches wins, so a folder comes before those that hold it.
        self._fixed_names = {str(folder): "<scratch>", str(checkout): "<checkout>"}
        environment = Path(self._program[0]).parent.parent
        if capture.cli.is_python and environment != environment.parent:
            self._fixed_names[f"{environment}{os.sep}"] = "<environment>/"
        self._contents: dict[str, str] = {}

    def copy_in(self, inputs: Inputs) -> None:
        for name, data in inputs.items():
            path = self._context.cwd / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            if data.startswith(b"#!"):
                path.chmod(0o755)
        self._contents = self._read_folder()

    def step(self, text: str) -> Step:
        line = split_line(text)
        program = self._program if line.program in self._names else [line.program]
        try:
            done = processes.run(
                [*program, *line.argv],
                self._context.cwd,
                {**self._context.env, **self._example.env, **line.env},
                self._seconds,
                f"`{text}`",
                bounds=self._context.bounds,
                stdin=self._example.stdin.encode(),
                output_limit=OUTPUT_BYTES,
                watch=self._check_folder,
            )
            self._check_folder()
        except processes.TimeLimitError:
            advice = f"It gave no answer within {self._seconds} s. `timeout` in the [[cli]] table sets that limit."
            return Step(None, failure="a hang", advice=advice)
        except _FolderFull as error:
            return Step(None, failure="too many or too large files", advice=str(error))
        except LimitError:
            advice = f"A line may print {OUTPUT_BYTES // limits.MIB} MiB on each stream."
            return Step(None, failure="too much output", advice=advice)
        except CaptureError as error:
            return Step(None, failure="a failure to start", advice=f"It {self._fixed(str(error))}.")
        before, self._contents = self._contents, self._read_folder()
        written = {name: content for name, content in self._contents.items() if before.get(name) != content}
        return Step(done.code, self._text(done.output), self._text(done.errors), written, advice=done.refusal)

    def _check_folder(self) -> None:
        size = 0
        for count, file in enumerate(_files_in(self._folder), start=1):
            size += file.status.st_size
            if count > FOLDER_FILES or size > FOLDER_BYTES:
                raise _FolderFull(
                    f"An example's folder may hold {FOLDER_FILES:,} files and {FOLDER_BYTES // limits.MIB} MiB."
                )

    def _read_folder(self) -> dict[str, str]:
        """What stands for the content of each file in the working folder and in the home folder."""
        contents = {}
        for prefix, top in (("", self._context.cwd), ("~/", self._folder / "home")):
            for file in _files_in(top):
                name = self._text(os.fsencode(file.path.relative_to(top).as_posix()))
                contents[prefix + name] = self._content_of(file)
        return contents

    def _content_of(self, file: _File) -> str:
        # A link is never followed: the program could point it at something that it may not read itself.
        if not stat.S_ISREG(file.status.st_mode) or not os.access(file.path, os.R_OK):
            return "<not a readable file>"
        data = file.path.read_bytes()
        if len(data) > _KEPT_TEXT_BYTES or b"\0" in data:
            return f"sha256 {hashlib.sha256(data).hexdigest()}"
        return self._text(data)

    def _text(self, data: bytes) -> str:
        return self._fixed(data.decode(errors="backslashreplace"))

    def _fixed(self, text: str) -> str:
        """The text with a fixed name in place of each path that differs between runs and revisions."""
        for path, name in self._fixed_names.items():
            text = text.replace(path, name)
        return text


def _keeping_bytecode(context: Context, folder: Path) -> Context:
    """A context in which Python compiles each module once. A fresh environment has no bytecode, and is read-only."""
    folder.mkdir(exist_ok=True)
    env = {**context.env, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder)}
    return Context(context.cwd, env, context.bounds.with_writable(folder))


def _files_in(top: Path) -> Iterator[_File]:
    """Everything below a folder but the folders. The program may be removing some meanwhile."""
    if top.is_symlink():
        return
    for folder, _, names in os.walk(top):
        for name in names:
            path = Path(folder, name)
            try:
                yield _File(path, path.lstat())
            except OSError:
                continue
