"""Answer one request: run the program once for each task, and say what it printed and what its parser does."""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
import warnings
from typing import Any

from .runtime import bytecode, forks
from .runtime.branching import perform_together
from .runtime.errors import Absent, explain
from .runtime.program import Program
from .runtime.runs import Run
from .search.finding import Search
from .values import conditions, rendering, variables


def main(request_file: str) -> None:
    with open(request_file, encoding="utf-8") as stream:
        request = json.load(stream)
    _end_with_the_gate()
    gc.set_threshold(1_000_000)  # A large parser is many objects, and frequent collections free none of them.
    bytecode.keep_in(request["bytecode"])
    warnings.simplefilter("ignore")  # They are no part of a page, and some only come while a module is compiled.
    conditions.pin(request["conditions"])
    variables.watch()
    rendering.remember_translations()
    try:
        _answer(request)
    except BaseException as error:
        with open(request["answer"], "w", encoding="utf-8") as stream:
            json.dump({"error": explain(error), "absent": isinstance(error, Absent)}, stream)
    forks.leave(0)


def _answer(request: dict[str, Any]) -> None:
    search = Search([request["scratch"], request["bytecode"]])
    program = Program(request)
    search.registry.watch_imports(request["adapter"])
    runs = [Run(program, search, request, number) for number in range(len(request["tasks"]))]
    if not forks.CAN_FORK:
        runs[0].perform_here(then=lambda: _write(runs, request["answer"]))
    if len(runs) > 1:
        perform_together(program, search, runs)
    for run in runs:
        if not run.has_outcome():
            run.perform_in_a_fork()
    _write(runs, request["answer"])


def _write(runs: list[Run], answer_file: str) -> None:
    with open(answer_file, "w", encoding="utf-8") as stream:
        stream.write(f'{{"outcomes": [{", ".join(run.outcome() for run in runs)}]}}')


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
