"""Child processes that have a time limit and never outlive their use, and the scratch folders that they work in."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from interface_snapshot import limits
from interface_snapshot.confinement import resources
from interface_snapshot.confinement.bounds import Bounds, withheld
from interface_snapshot.confinement.mechanisms import sandbox_for
from interface_snapshot.confinement.sandbox import Sandbox
from interface_snapshot.documents import check_size
from interface_snapshot.errors import CaptureError, GateError, LimitError

T = TypeVar("T")
Argv = Sequence[str | Path]

_SCRATCH_PREFIX = "interface-snapshot-run-"
_ABANDONED_AFTER_SECONDS = 24 * 3600

_running: set["subprocess.Popen[bytes]"] = set()
_interrupted = threading.Event()


class TimeLimitError(LimitError):
    """A process ran past its time limit, and was killed."""


class Finished(NamedTuple):
    """How a process ended, and what it wrote."""

    code: int
    output: bytes
    errors: bytes
    refusal: str = ""  # What confinement refused it or the machine lacked, and what to do about that.
    hint: str = ""  # What its complaint names of the things that confinement withholds.

    @property
    def complaints(self) -> str:
        """Why it may have failed, for an error message."""
        return "\n".join(filter(None, (last_lines(self.errors), self.refusal, self.hint)))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder that is removed with the block. Those that killed runs left behind are removed a day later."""
    for abandoned in Path(tempfile.gettempdir()).glob(f"{_SCRATCH_PREFIX}*"):
        with suppress(OSError):
            if time.time() - abandoned.lstat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, ignore_cleanup_errors=True) as folder:
        try:
            yield Path(folder).resolve()
        except (GateError, OSError) as error:  # Only now can it be seen: removing the folder makes room again.
            full = resources.full_temporary_folder()
            if not full or full in str(error):
                raise
            raise LimitError(f"{error}\n{full}") from None


def run(
    argv: Argv,
    cwd: Path,
    env: Mapping[str, str],
    seconds: int,
    what: str,
    *,
    bounds: Bounds | None = None,
    stdin: bytes = b"",
    output_limit: int = limits.SNAPSHOT_BYTES,
    watch: Callable[[], None] | None = None,
    lifeline: bool = False,
) -> Finished:
    """Run a process to its end. A revision's code must be given `bounds`.

    `watch` is called ten times a second, and ends the process by raising a LimitError.
    With `lifeline`, standard input is a pipe that stays open, so that the process can tell when the gate has gone.
    """
    with ExitStack() as files:
        stdout = files.enter_context(tempfile.TemporaryFile())
        stderr = files.enter_context(tempfile.TemporaryFile())
        sandbox = files.enter_context(sandbox_for(bounds))
        with (
            _process(argv, cwd, env, stdout, stderr, sandbox) as process,
            deadline(process, seconds, what, stdout, stderr, output_limit=output_limit, watch=watch),
        ):
            if not lifeline:
                process.communicate(stdin)
            code = process.wait()
        stdout.seek(0)
        errors = tail_of(stderr)
        advice = sandbox.refusal()
        if code and not sandbox.excesses:
            advice = f"{advice} {resources.shortage(code, errors)}".strip()
        hint = withheld(last_lines(errors), bounds, env) if code and bounds else ""
        return Finished(code, stdout.read(), errors, advice, hint)


@contextmanager
def started(
    argv: Argv,
    cwd: Path,
    env: Mapping[str, str],
    stdout: IO[bytes] | int,
    stderr: IO[bytes],
    *,
    bounds: Bounds | None = None,
) -> Iterator["subprocess.Popen[bytes]"]:
    """A process to talk to, which ends with the block. A CaptureError from the block learns what was refused."""
    with sandbox_for(bounds) as sandbox, _process(argv, cwd, env, stdout, stderr, sandbox) as process:
        try:
            yield process
        except CaptureError as error:
            hint = withheld(str(error), bounds, env) if bounds else ""
            if advice := f"{sandbox.refusal()} {hint}".strip():
                raise type(error)(f"{error}\n{advice}") from None
            raise


@contextmanager
def serving(
    argv: Argv, cwd: Path, env: Mapping[str, str], stderr: IO[bytes], bounds: Bounds
) -> Iterator[tuple["subprocess.Popen[bytes]", Sandbox]]:
    """A process that answers many requests over two pipes, with the sandbox that lists what it was refused so far."""
    with sandbox_for(bounds) as sandbox, _process(argv, cwd, env, subprocess.PIPE, stderr, sandbox) as process:
        yield process, sandbox


@contextmanager
def _process(
    argv: Argv, cwd: Path, env: Mapping[str, str], stdout: IO[bytes] | int, stderr: IO[bytes], sandbox: Sandbox
) -> Iterator["subprocess.Popen[bytes]"]:
    """A process in a session of its own, with a pipe as its input. All that it starts ends with the block."""
    command = [_program(argv[0], cwd, env), *map(str, argv[1:])]
    try:
        process = sandbox.start(command, cwd, env, stdout, stderr)
    except (OSError, ValueError) as error:
        raise CaptureError(f"cannot start {argv[0]}: {getattr(error, 'strerror', error)}") from None
    _running.add(process)
    try:
        if _interrupted.is_set():
            raise KeyboardInterrupt
        yield process
    finally:
        kill(process)
        with suppress(OSError), process:
            _running.discard(process)


def _program(name: str | Path, cwd: Path, env: Mapping[str, str]) -> str:
    """The file to run: a bare name is looked up on the process's own PATH, and a path starts at its folder."""
    if Path(name).name == str(name):
        return shutil.which(name, path=env.get("PATH")) or str(name)
    return str(cwd / name)


@contextmanager
def deadline(
    process: "subprocess.Popen[bytes]",
    seconds: int,
    what: str,
    *outputs: IO[bytes],
    output_limit: int = limits.SNAPSHOT_BYTES,
    watch: Callable[[], None] | None = None,
) -> Iterator[None]:
    """Kill the process once it runs too long or writes too much, and say so in place of whatever that caused."""
    done = threading.Event()
    end = time.monotonic() + seconds
    exceeded: list[LimitError] = []

    def check_output() -> None:
        written = max(os.fstat(output.fileno()).st_size for output in outputs)
        check_size(written, output_limit, f"The output of {what}")

    def enforce() -> None:
        try:
            while not done.wait(0.1):
                check_output()
                if watch:
                    watch()
                if time.monotonic() > end and time.monotonic() > end + _seconds_kept_waiting(process):
                    raise TimeLimitError(
                        f"{what} gave no answer within the time limit of {seconds} s. Look for something that waits "
                        "at start-up, or raise `timeout` in the policy's [[cli]] table."
                    )
        except LimitError as error:
            exceeded.append(error)
            kill(process)

    watcher = threading.Thread(target=enforce, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        if _interrupted.is_set():
            raise KeyboardInterrupt
        if exceeded:
            raise exceeded[0]
        check_output()


def _seconds_kept_waiting(process: "subprocess.Popen[bytes]") -> float:
    """How long it was ready to run while others had the processors. A busy machine is no hang."""
    try:
        return int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[1]) / 1e9
    except OSError:
        return 0


def tail_of(log: IO[bytes]) -> bytes:
    """The last mebibyte of a file."""
    size = log.seek(0, os.SEEK_END)
    log.seek(max(size - limits.MIB, 0))
    return log.read()


def last_lines(log: bytes) -> str:
    """The end of a log, short enough for an error message."""
    lines = log[-2000:].decode(errors="replace").strip().splitlines()
    return "\n".join(line for line in lines[-12:] if line.strip() and not line.startswith("Traceback"))


def kill(process: "subprocess.Popen[bytes]") -> None:
    """End a process with its whole group."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def interrupt() -> None:
    """End what other threads are waiting for, and let them start nothing more."""
    _interrupted.set()
    for process in list(_running):
        kill(process)


def in_parallel(
    jobs: Sequence[Callable[[], T]], workers: int = 4, prepare_worker: Callable[[], None] | None = None
) -> list[T]:
    """The result of each job. After an error no further job starts, and an interruption ends those that run."""
    pool = ThreadPoolExecutor(workers, initializer=prepare_worker)
    try:
        futures = [pool.submit(job) for job in jobs]
        return [future.result() for future in futures]
    except KeyboardInterrupt:
        interrupt()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
