"""The runner's other end: one process for each revision, which answers requests until the gate closes its input.

A request and its answer are each one line of JSON. There are three levels of processes:

    the probe    never imports the program, so it can always make a fresh start
    a start      a fork that sets its variables and imports the program once
    a run        a fork of a start, for one command line

A line that is to be parsed goes to a start with the adapters' hooks (runtime/parsing.py), and one that is to run
until exit to a start without any (runtime/actions.py). A start declines a request, with a blank answer, where the
import might have gone another way for that line. A twin of it then answers, which imports the program in each run.
"""

from __future__ import annotations

import json
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from typing import IO, Any

from .runtime import as_unconfined, bytecode, forks

Json = dict[str, Any]
Answerer = Callable[[Json], str]


def main() -> None:
    as_unconfined.prepare()
    requests, answers = _take_the_pipes()
    launch = json.loads(requests.readline())
    bytecode.keep_in(launch["bytecode"])
    if not forks.CAN_FORK:
        _answer_once(launch, json.loads(requests.readline()), answers)
    starts = _Starts(launch)
    forks.keep_from_runs(requests, answers)
    for request in requests:
        _send(starts.answer(request), answers)
    forks.leave(0)


def _take_the_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the gate's pipes out of the program's way. What it prints goes to a file that can be read back."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with tempfile.TemporaryFile() as printed:
        os.dup2(printed.fileno(), 1)
    return requests, answers


def _send(line: bytes, pipe: IO[bytes]) -> None:
    pipe.write(line)
    pipe.flush()


def _answer_once(launch: Json, request: Json, answers: IO[bytes]) -> None:
    """Without `fork`, the probe itself is the start and the run."""
    os.environ.update(request["start"]["env"])
    from .runtime.parsing import ParsingStart

    def send(answer: str) -> None:
        _send(f"{answer}\n".encode(), answers)

    try:
        ParsingStart(launch, request["start"]).answer_here(request, send)
    except BaseException as error:
        send(_failure(error))
        forks.leave(0)


class _Starts:
    """The starts that are alive. Only those under the usual conditions outlive their request."""

    def __init__(self, launch: Json) -> None:
        self._launch = launch
        self._alive: dict[tuple[str, bool], _Start] = {}

    def answer(self, line: bytes) -> bytes:
        settings = json.loads(line)["start"]
        for imports_once in (True, False):
            key = (json.dumps(settings, sort_keys=True), imports_once)
            if key not in self._alive:
                self._alive[key] = _Start(self._launch, settings, imports_once=imports_once)
            start = self._alive[key]
            answer = start.ask(line)
            if not settings["keep"] or (start.status is not None and not imports_once):
                self._alive.pop(key).end()
            if answer.strip():
                return answer
        return f'{{"ended": {start.status}}}\n'.encode()


class _Start:
    """A fork that answers the requests for one set of variables and conditions."""

    def __init__(self, launch: Json, settings: Json, *, imports_once: bool) -> None:
        self.status: int | None = None  # Once it has ended.
        their_requests, requests = os.pipe()
        answers, their_answers = os.pipe()
        self._process = forks.fork()
        if not self._process:
            os.close(requests)
            os.close(answers)
            _serve(launch, settings, imports_once, os.fdopen(their_requests, "rb"), os.fdopen(their_answers, "wb"))
        os.close(their_requests)
        os.close(their_answers)
        self._requests, self._answers = os.fdopen(requests, "wb"), os.fdopen(answers, "rb")
        forks.keep_from_runs(self._requests, self._answers)

    def ask(self, line: bytes) -> bytes:
        """Its answer, which is blank if it declines or has ended."""
        if self.status is not None:
            return b""
        try:
            _send(line, self._requests)
            answer = self._answers.readline()
        except BrokenPipeError:
            answer = b""
        if not answer:
            self.status = os.waitstatus_to_exitcode(os.waitpid(self._process, 0)[1])
        return answer

    def end(self) -> None:
        self._requests.close()
        self._answers.close()
        if self.status is None and sys.platform != "win32":
            os.kill(self._process, signal.SIGKILL)
            os.waitpid(self._process, 0)


def _serve(launch: Json, settings: Json, imports_once: bool, requests: IO[bytes], answers: IO[bytes]) -> None:
    """The life of a start. It never returns into the probe's own loop."""
    try:
        forks.keep_from_runs(requests, answers)
        os.environ.update(settings["env"])
        answer: Answerer | None = None
        for line in requests:
            try:
                answer = answer or _begin(launch, settings, imports_once)
                text = answer(json.loads(line))
            except BaseException as error:
                text = _failure(error)
            _send(f"{text}\n".encode(), answers)
    finally:
        forks.leave(0)


def _begin(launch: Json, settings: Json, imports_once: bool) -> Answerer:
    """Each kind of start loads only what it needs, so that a line which runs to exit meets no hook."""
    start: Any
    if settings["until"] == "parsed":
        from .runtime.parsing import ParsingStart

        start = ParsingStart(launch, settings)
    else:
        from .runtime.actions import ActionStart

        start = ActionStart(launch, settings)
    if imports_once and not start.import_the_program():
        forks.leave(0)
    answer: Answerer = start.answer
    return answer


def _failure(error: BaseException) -> str:
    from .runtime.errors import blame, explain

    return json.dumps({"error": explain(error), "blame": blame(error)})
