"""Child processes that have a time limit and never outlive their use, and the scratch folders that they work in."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from interface_snapshot import limits
from interface_snapshot.documents import check_size
from interface_snapshot.errors import CaptureError, LimitError

_SCRATCH_PREFIX = "interface-snapshot-run-"
_ABANDONED_AFTER_SECONDS = 24 * 3600

_running: set["subprocess.Popen[bytes]"] = set()
_interrupted = threading.Event()


class Finished(NamedTuple):
    code: int
    output: bytes
    errors: bytes

    @property
    def complaints(self) -> str:
        return last_lines(self.errors)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    for abandoned in Path(tempfile.gettempdir()).glob(f"{_SCRATCH_PREFIX}*"):  # Left by a killed run.
        with suppress(OSError):
            if time.time() - abandoned.lstat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


@contextmanager
def started(
    argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str], stdout: IO[bytes] | int, stderr: IO[bytes]
) -> Iterator["subprocess.Popen[bytes]"]:
    """A process in a group of its own, with a pipe as its input. The whole group ends with the block."""
    program = shutil.which(argv[0], path=env.get("PATH")) if Path(argv[0]).name == str(argv[0]) else cwd / argv[0]
    try:
        process = subprocess.Popen(
            [program or argv[0], *argv[1:]],
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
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


def run(
    argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str], seconds: int, what: str, *, lifeline: bool = False
) -> Finished:
    """With `lifeline`, standard input stays open, so that the process can tell when the gate has gone."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        with started(argv, cwd, env, stdout, stderr) as process, deadline(process, seconds, what, stdout, stderr):
            if process.stdin and not lifeline:
                process.stdin.close()
            code = process.wait()
        stdout.seek(0)
        return Finished(code, stdout.read(), tail_of(stderr))


@contextmanager
def deadline(process: "subprocess.Popen[bytes]", seconds: int, what: str, *outputs: IO[bytes]) -> Iterator[None]:
    """Kill the process once it runs too long or writes too much, and say so in place of whatever that caused."""
    done, late = threading.Event(), threading.Event()

    def written() -> int:
        return max(os.fstat(output.fileno()).st_size for output in outputs)

    def watch() -> None:
        end = time.monotonic() + seconds
        while not done.wait(0.1):
            if time.monotonic() > end or written() > limits.SNAPSHOT_BYTES:
                late.set()
                kill(process)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        if _interrupted.is_set():
            raise KeyboardInterrupt
        check_size(written(), limits.SNAPSHOT_BYTES, f"The output of {what}")
        if late.is_set():
            raise LimitError(
                f"{what} gave no answer within the time limit of {seconds} s. Look for something that waits at "
                "start-up, or raise `timeout` in the policy's [[cli]] table."
            )


def tail_of(log: IO[bytes]) -> bytes:
    log.seek(max(log.seek(0, os.SEEK_END) - limits.MIB, 0))
    return log.read()


def last_lines(log: bytes) -> str:
    lines = log[-2000:].decode(errors="replace").strip().splitlines()
    return "\n".join(line for line in lines[-12:] if line.strip() and not line.startswith("Traceback"))


def kill(process: "subprocess.Popen[bytes]") -> None:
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
