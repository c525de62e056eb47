"""Answer one request: run the program once for each task, and say what it printed and what its parser does."""

from __future__ import annotations

import contextlib
import functools
import gc
import json
import os
import signal
import sys
from typing import Any

from .runtime import forks
from .runtime.errors import Absent, explain
from .runtime.program import Program
from .runtime.runs import Run
from .search import words
from .search.finding import Search
from .values import conditions, variables

_CANNOT_PRELOAD = 3


def main(request_file: str) -> None:
    with open(request_file, encoding="utf-8") as stream:
        request = json.load(stream)
    _end_with_the_gate()
    conditions.pin(request["conditions"])
    variables.watch()
    try:
        _answer(request)
    except BaseException as error:
        with open(request["answer"], "w", encoding="utf-8") as stream:
            json.dump({"error": explain(error), "absent": isinstance(error, Absent)}, stream)
    forks.leave(0)


def _answer(request: dict[str, Any]) -> None:
    search = Search(request["scratch"])
    program = Program(request)
    search.registry.watch_imports(request["adapter"])
    runs = [Run(program, search, request, task) for task in request["tasks"]]
    if len(runs) > 1 and forks.in_a_fork(functools.partial(_preload_and_run, program, search, runs, request)) == 0:
        return
    _run_each(runs, request["answer"])


def _preload_and_run(program: Program, search: Search, runs: list[Run], request: dict[str, Any]) -> int:
    """Import the program once for all runs, unless its import already depends on the command line."""

    def give_up(*_: object) -> None:
        forks.leave(_CANNOT_PRELOAD)

    sys.argv.append(words.HELP)
    search.begin((), give_up, give_up, most_stages=0)
    with contextlib.suppress(BaseException):
        program.preload()
        search.end()
    if search.active or search.candidate or words.seen.read_argv:
        return _CANNOT_PRELOAD
    gc.freeze()  # A fork that collects garbage would copy every page of memory.
    _run_each(runs, request["answer"])
    return 0


def _run_each(runs: list[Run], answer_file: str) -> None:
    if not forks.CAN_FORK:
        runs[0].perform_here(lambda outcome: _write([outcome], answer_file))
    _write([run.perform_in_a_fork() for run in runs], answer_file)


def _write(outcomes: list[str], answer_file: str) -> None:
    with open(answer_file, "w", encoding="utf-8") as stream:
        stream.write(f'{{"outcomes": [{", ".join(outcomes)}]}}')


def _end_with_the_gate() -> None:
    """Standard input is a pipe that the gate holds open, so even a killed gate leaves no probe behind.

    Its closing signals the whole process group. A waiting thread would upset programs that use gevent.
    """
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform != "win32":
        import fcntl

        signal.signal(signal.SIGIO, lambda *_: os._exit(1))
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
