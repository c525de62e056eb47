"""Start the program once for many runs, and fork where it first reads its command line.

Until then nothing that it does can depend on the line, so each run goes on exactly as it would have alone.
"""

from __future__ import annotations

import contextlib
import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..search import words
from ..search.finding import Search
from . import forks
from .program import Program
from .runs import Run, run_to_its_end


def perform_together(program: Program, search: Search, runs: Sequence[Run]) -> None:
    """Perform as many of the runs as can share a start. The others are left without an outcome."""
    forks.in_a_fork(lambda: _share_the_import(program, search, runs))


def _give_up(*_: object) -> NoReturn:
    forks.leave(0)


def _share_the_import(program: Program, search: Search, runs: Sequence[Run]) -> int:
    sys.argv.append(words.HELP)
    search.begin((), _give_up, _give_up, most_stages=0)
    with contextlib.suppress(BaseException):
        program.preload()
        search.end()
    if search.active or search.candidate or words.seen.read_argv:  # Its import already depends on the line.
        _give_up()
    gc.freeze()  # A fork that collects garbage would copy every page of memory.
    of_the_entry_point = [run for run in runs if not run.task["as_module"]]
    if len(of_the_entry_point) > 1:
        forks.in_a_fork(_SharedStart(program, search, of_the_entry_point).perform)
    for run in runs:
        if not run.has_outcome():
            run.perform_in_a_fork()
    return 0


class _SharedStart:
    def __init__(self, program: Program, search: Search, runs: Sequence[Run]) -> None:
        self._program = program
        self._search = search
        self._runs = runs
        self._argv = sys.argv
        self._output = forks.Output()
        self._chosen: Run | None = None  # The run that this process has become.

    def perform(self) -> NoReturn:
        self._search.begin((), _give_up, _give_up, most_stages=0)
        self._search.alarm.limit_time(_give_up)
        words.before_the_first_read(self._branch)
        status, crash = run_to_its_end(self._program.load, self._search)
        if self._chosen is None:
            _give_up()
        self._chosen.end(status, crash)

    def _branch(self) -> None:
        """Returns once in the fork of each run, and never here."""
        self._search.alarm.disarm()
        was_replaced = sys.argv is not self._argv
        if was_replaced or self._search.candidate or forks.has_other_threads():
            _give_up()
        gc.freeze()
        printed = self._output.take()
        for run in self._runs:
            output = forks.Output(printed)
            status = forks.fork_and_wait()
            if status is None:
                self._chosen = run
                run.begin()
                return
            run.save_outcome(status, output)
        forks.leave(0)
