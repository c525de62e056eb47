"""A start that runs each line until it is parsed. The adapters' hooks are in place, and the conditions are pinned."""

from __future__ import annotations

import gc
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import NoReturn

from ..search import words
from ..search.finding import Search
from ..values import conditions, redaction, variables
from ..values.parameters import Json
from . import forks
from .program import Program
from .runs import Run


class ParsingStart:
    def __init__(self, launch: Json, settings: Json) -> None:
        gc.set_threshold(1_000_000)  # A large parser is many objects, and frequent collections free none of them.
        warnings.simplefilter("ignore")  # They are no part of a page, and some only come while a module is compiled.
        os.chdir(os.path.join(launch["scratch"], "work"))
        conditions.pin(settings["conditions"])
        variables.watch()
        self._launch = launch
        self._search = Search([launch["scratch"], launch["bytecode"]])
        self._program = Program(launch)
        sys.argv = words.Argv(sys.argv)
        self._search.registry.watch_imports(launch["adapter"])
        self._printed = ("", "")  # By the import.
        self._import_saw: Callable[[Iterable[str]], bool] = lambda _: False  # Any of these variables.

    def import_the_program(self) -> bool:
        """Whether the runs can share this import. They cannot if it fails, reads the line or leaves a thread."""
        output = forks.Output()
        sys.argv.append(words.HELP)
        self._search.begin((), _give_up, _give_up, most_stages=0)
        try:
            self._program.preload()
        except BaseException:
            return False
        self._search.end()
        if self._search.candidate or words.seen.read_argv or forks.has_other_threads():
            return False
        self._printed = output.take()
        self._import_saw = variables.seen_so_far()
        gc.freeze()  # A fork that collects garbage would copy every page of memory.
        return True

    def answer(self, request: Json) -> str:
        if self._import_saw(request["env"]):
            return ""
        if len(request["tasks"]) > 1:
            redaction.read_ahead()
        outcomes = [self._run(task, request["env"]).perform_in_a_fork(self._printed) for task in request["tasks"]]
        return _answer_with(outcomes)

    def answer_here(self, request: Json, send: Callable[[str], None]) -> NoReturn:
        """For a platform without `fork`, where a request has one task."""
        self._run(request["tasks"][0], {}).perform_here(then=lambda outcome: send(_answer_with([outcome])))

    def _run(self, task: Json, env: Json) -> Run:
        return Run(self._program, self._search, self._launch, task, env)


def _answer_with(outcomes: list[str]) -> str:
    return f'{{"outcomes": [{", ".join(outcomes)}]}}'


def _give_up(*_: object) -> NoReturn:
    """The import has reached a parser, so it depends on the line."""
    forks.leave(0)
