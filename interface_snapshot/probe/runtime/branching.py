"""Start the program once for many runs, and fork where they part.

That is where it first reads its command line: until then, nothing that it does can depend on the line. The commands of
one group part later still, where the group's parser reads their names. A stand-in holds that place until then, and a
run in which the program made anything of the stand-in is repeated on its own.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..search import words
from ..search.finding import Search
from ..values import redaction
from . import forks
from .program import Program
from .runs import Run, give_up, run_to_its_end

_SMALLEST_GROUP = 4


def perform_together(program: Program, search: Search, runs: Sequence[Run]) -> None:
    """Perform as many of the runs as can share a start. The others are left without an outcome."""
    forks.in_a_fork(lambda: _share_the_import(program, search, runs))


def _share_the_import(program: Program, search: Search, runs: Sequence[Run]) -> int:
    output = forks.Output()
    sys.argv.append(words.HELP)
    search.begin((), give_up, give_up, most_stages=0)
    with contextlib.suppress(BaseException):
        program.preload()
        search.end()
    if search.active or search.candidate or words.seen.read_argv:  # Its import already depends on the line.
        give_up()
    gc.freeze()  # A fork that collects garbage would copy every page of memory.
    printed = output.take()
    of_the_entry_point = [run for run in runs if not run.task["as_module"]]
    if len(of_the_entry_point) > 1:
        forks.in_a_fork(_SharedStart(program, search, of_the_entry_point, output).perform)
    for run in runs:
        if not run.has_outcome():
            run.perform_in_a_fork(printed)
    return 0


class _SharedStart:
    def __init__(self, program: Program, search: Search, runs: Sequence[Run], output: forks.Output) -> None:
        self._program = program
        self._search = search
        self._runs = runs
        self._argv = sys.argv
        self._output = output
        self._chosen: Run | None = None  # The run that this process has become.

    def perform(self) -> NoReturn:
        self._search.begin((), give_up, give_up, most_stages=0)
        self._search.alarm.limit_time(give_up)
        words.before_the_first_read(self._part_by_line)
        status, crash = run_to_its_end(self._program.load, self._search)
        if self._chosen is None:
            give_up()
        self._chosen.end(status, crash)

    def _part_by_line(self) -> None:
        """Returns in a fork for each group and for each other run, and never here."""
        if self._search.candidate or sys.argv is not self._argv:
            give_up()
        printed = self._prepare_to_fork()
        for group in _groups(self._runs):
            self._output = forks.Output(printed)
            if forks.fork_and_wait() is None:
                self._search.name_the_command = functools.partial(self._part_by_name, group)
                group[0].begin_with_a_stand_in()
                return
        self._fork_for_each([run for run in self._runs if not run.has_outcome()], printed).begin()

    def _part_by_name(self, group: Sequence[Run]) -> str:
        runs = [run for run in group if not words.StandIn.may_matter(run.task["route"][-1])]
        return self._fork_for_each(runs, self._prepare_to_fork(), had_a_stand_in=True).take_over()

    def _prepare_to_fork(self) -> tuple[str, str]:
        """What the program has printed so far."""
        self._search.alarm.disarm()
        if forks.has_other_threads():
            give_up()
        redaction.read_ahead()
        gc.freeze()
        return self._output.take()

    def _fork_for_each(self, runs: Sequence[Run], printed: tuple[str, str], *, had_a_stand_in: bool = False) -> Run:
        """Returns in the fork of each run, and never here."""
        for run in runs:
            output = forks.Output(printed)
            status = forks.fork_and_wait()
            if status is None:
                self._chosen = run
                return run
            run.save_outcome(status, output, had_a_stand_in=had_a_stand_in)
        return give_up()


def _groups(runs: Sequence[Run]) -> list[list[Run]]:
    """The plain requests for help that differ only in their last command."""
    by_parent: dict[tuple[str, ...], list[Run]] = {}
    for run in runs:
        route = run.task["route"]
        if run.task["is_a_choice"] and run.task["argv"] == [*route, words.HELP]:
            by_parent.setdefault(tuple(route[:-1]), []).append(run)
    return [group for group in by_parent.values() if len(group) >= _SMALLEST_GROUP]
