"""A start that runs each line until exit, as the console script would. No hook and no pinned clock is in its way.

The gate lays the line's files into the folder beforehand, and reads the folder afterwards. Bytes travel as Latin-1.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import json
import os
import select
import signal
import sys
import tempfile
import time
from typing import IO, Any, NoReturn

from . import forks
from .import_reads import ImportReads
from .program import Program

Json = dict[str, Any]

_POLL_SECONDS = 0.1


class ActionStart:
    def __init__(self, launch: Json, settings: Json) -> None:
        self._folder: str = settings["folder"]
        self._streams = os.path.join(launch["scratch"], "tmp")  # Outside the folder, so that no line sees them.
        self._reads: ImportReads | None = None  # None unless the program is imported already.
        self._made_folders: list[str] = []  # By the import.
        self._printed = ("", "")
        tempfile.tempdir = None
        os.chdir(os.path.join(self._folder, "work"))
        self._program = Program(launch)

    def import_the_program(self) -> bool:
        """Whether the runs can share this import. Not if it fails, reads the line, or leaves files or threads."""
        output = forks.Output()
        self._reads = ImportReads(self._folder)
        try:
            with self._reads.watching():
                self._program.preload()
        except BaseException:
            return False
        self._printed = output.take()
        for folder, _, files in os.walk(self._folder):
            self._made_folders.append(folder)
            if files:
                return False
        gc.freeze()  # A fork that collects garbage would copy every page of memory.
        return not self._reads.line and not forks.has_other_threads()

    def answer(self, request: Json) -> str:
        line = request["line"]
        if line is None:  # The gate only wanted the import to happen while the folder is empty.
            return json.dumps({"imported": self._reads is not None})
        if self._reads and self._reads.depend_on(line["env"], has_moved=line["cwd"] != "work"):
            return ""
        contents = (line["stdin"].encode("latin-1"), *map(str.encode, self._printed))
        with contextlib.ExitStack() as files:
            stdin, stdout, stderr = (files.enter_context(self._stream(content)) for content in contents)
            stdin.seek(0)
            status = self._run(line, (stdin, stdout, stderr))
            limit = line["output_bytes"] + 1
            return json.dumps({"status": status, "out": _text_of(stdout, limit), "err": _text_of(stderr, limit)})

    def _stream(self, content: bytes) -> IO[bytes]:
        stream = tempfile.TemporaryFile(buffering=0, dir=self._streams)  # noqa: SIM115
        stream.write(content)
        return stream

    def _run(self, line: Json, streams: tuple[IO[bytes], ...]) -> int | None:
        """The exit status, or None if the line had to be stopped."""
        ended, ending = os.pipe()  # It closes with the run, which wakes the wait at once.
        process = forks.fork()
        if not process:
            try:
                self._become(line, streams)
            finally:
                os._exit(1)
        os.close(ending)
        try:
            return _wait(process, ended, line["seconds"])
        finally:
            os.close(ended)

    def _become(self, line: Json, streams: tuple[IO[bytes], ...]) -> NoReturn:
        if sys.platform != "win32":
            import resource

            os.setpgid(0, 0)
            resource.setrlimit(resource.RLIMIT_FSIZE, (line["file_bytes"], line["file_bytes"]))
        for number, stream in enumerate(streams):
            os.dup2(stream.fileno(), number)
        for folder in self._made_folders:
            os.makedirs(folder, exist_ok=True)
        os.chdir(os.path.join(self._folder, line["cwd"]))
        os.environ.update(line["env"])
        sys.argv[1:] = line["words"]
        status = _status_of(self._program)
        _shut_down()
        forks.leave(status)


def _status_of(program: Program) -> int:
    """What the interpreter makes of `sys.exit(main())`."""
    try:
        try:
            sys.exit(program.load()())
        except SystemExit:
            raise
        except BaseException:
            sys.excepthook(*sys.exc_info())  # A program's own hook may choose the status.
            return 1
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) % 256
        print(stop.code, file=sys.stderr)
        return 1


def _shut_down() -> None:
    """What others can see of an interpreter's end. Taking its modules apart would cost more than most lines do."""
    threading: Any = sys.modules.get("threading")
    if threading:
        threading._shutdown()
    atexit._run_exitfuncs()
    database = getattr(sys.modules.get("_sqlite3"), "Connection", io.IOBase)
    made_by_the_run = gc.get_objects()
    kinds = {kind for kind in set(map(type, made_by_the_run)) if issubclass(kind, (io.IOBase, database))}
    for each in made_by_the_run:
        if type(each) in kinds:
            with contextlib.suppress(Exception):
                each.flush() if isinstance(each, io.IOBase) else each.close()


def _wait(process: int, ended: int, seconds: float) -> int | None:
    """Wait for a run, and then end all that it started."""
    if sys.platform == "win32":
        raise NotImplementedError
    began = time.monotonic()
    status = None
    pause = 0.0001
    while status is None and time.monotonic() - began - _seconds_queued(process) < seconds:
        if select.select([ended], [], [], _POLL_SECONDS)[0]:  # It is ending, or has become another program.
            time.sleep(pause)
            pause = min(pause * 2, _POLL_SECONDS / 10)
        done, wait_status = os.waitpid(process, os.WNOHANG)
        if done:
            status = os.waitstatus_to_exitcode(wait_status)
    with contextlib.suppress(OSError):
        os.killpg(process, signal.SIGKILL)
    if status is None:
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
    return status


def _seconds_queued(process: int) -> float:
    """How long it has waited for a processor. That is no time of its own, so a busy machine makes no hang."""
    try:
        with open(f"/proc/{process}/schedstat", "rb") as numbers:
            return int(numbers.read().split()[1]) / 1e9
    except (OSError, IndexError):
        return 0.0


def _text_of(stream: IO[bytes], limit: int) -> str:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    return stream.read(min(size, limit)).decode("latin-1")
