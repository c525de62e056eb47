"""One run of the program, with one command line, up to the parser that reads it.

For `shop --help`, a fork calls the entry point, and the search (search/finding.py) calls back with the parser. A second
fork describes that parser and writes the report, since describing runs converters and changes the parser. The first
then lets the program go on to print its help. If the program ends before any final parser, the report says how.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from ..search import lookups, words
from ..search.finding import Found, Search
from ..values import conditions, redaction, variables
from ..values.parameters import Json
from ..values.replaying import replay
from ..values.sharing import replay_others
from . import forks, gaps, releases
from .errors import blame, explain
from .pages import describe_page
from .program import Program, as_module

_PRINT_THE_HELP = 7  # With this exit status, the fork that describes a parser lets the program go on.
_CUT_SHORT = 124
_IDLE_CHECKS_OF_A_COMMAND = 15


class Run:
    """Performs one task. capture/probing/runs.py declares the fields of a task and of its outcome.

    The outcome is a JSON object with the exit `status`, what was printed, and the `report` on the parser.
    """

    def __init__(self, program: Program, search: Search, launch: Json, task: Json, env: Json) -> None:
        self.task = task
        self._env = env
        self._program = program
        self._search = search
        self._launch = launch
        self._report_file = os.path.join(launch["scratch"], "report.json")
        self._reported = False
        self._before_leaving: Callable[[int], None] = lambda _: None

    def perform_in_a_fork(self, printed: tuple[str, str] = ("", "")) -> str:
        """The outcome. `printed` is what the program has printed already, while it was imported."""
        output = forks.Output(printed)
        return self._outcome(forks.in_a_fork(self._perform), output)

    def perform_here(self, then: Callable[[str], None]) -> NoReturn:
        """For a platform without `fork`."""
        output = forks.Output()
        self._before_leaving = lambda status: then(self._outcome(status, output))
        self._perform()

    def _outcome(self, status: int, output: forks.Output) -> str:
        report = ""
        with contextlib.suppress(FileNotFoundError):
            with open(self._report_file, encoding="utf-8") as stream:
                report = stream.read()
            os.remove(self._report_file)
        self._learn_paths()
        out, err = (json.dumps(redaction.scrub(text)) for text in output.take())
        return f'{{"status": {status}, "out": {out}, "err": {err}, "report": {report or "{}"}}}'

    def _perform(self) -> NoReturn:
        self._begin()
        package = self.task["as_module"]
        load = functools.partial(as_module, package) if package else self._program.load
        self._end(*_run_to_its_end(load, self._search))

    def _begin(self) -> None:
        """Give the program its command line, and follow what it does with it."""
        task, search = self.task, self._search
        redaction.give_variables(self._env)
        sys.argv[1:] = self._marked_words()
        if words.NO_COMMAND in task["route"]:
            lookups.watch()
        may_act = task["most_side_effects"] is not None
        if may_act:
            search.alarm.limit_side_effects(self._cut_short, task["most_side_effects"])
        if may_act or task["route"] or task["replay"] or task["as_module"]:
            search.alarm.limit_time(self._cut_short, _IDLE_CHECKS_OF_A_COMMAND)
        search.alarm.before_exec(lambda: self._report_the_end(started_a_program=True))
        search.begin(task["route"], self._on_found, self._cut_short, task["most_stages"])

    def _marked_words(self) -> list[str]:
        """The word after the route stands where the name of a further command would."""
        marked = list(self.task["argv"])
        for index, word in enumerate(marked):
            if word == words.NO_COMMAND or (word == words.HELP and index == len(self.task["route"])):
                marked[index] = words.WatchedWord(word)
            elif word == words.HELP:
                marked[index] = words.Word(word)
        return marked

    def _on_found(self, found: Found) -> None:
        """Report on the parser. Returning lets the program go on, to print its help as it would for a user."""
        if self.task["replay"] or not self.task["render"] or not forks.CAN_FORK or self._search.help_withheld:
            self._report(found)
            self._leave(0)
        status = forks.in_a_fork(lambda: self._report_quietly(found))
        self._reported = True
        if status != _PRINT_THE_HELP:
            self._leave(status)
        self._search.alarm.arm(self._cut_short)

    def _report_quietly(self, found: Found) -> int:
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        commands = self._report(found).get("commands")
        has_help = commands and words.HELP in commands[0]["settings"].get("help", ())
        return _PRINT_THE_HELP if has_help or not found.parses else 0

    def _cut_short(self) -> NoReturn:
        self._end(_CUT_SHORT, None, cut_short=True)

    def _end(self, status: int, crash: BaseException | None, *, cut_short: bool = False) -> NoReturn:
        facts: Json = {"cut_short": cut_short, "started_a_program": self._search.started_a_program}
        if crash is not None:
            facts.update(crash=explain(crash), blame=blame(crash))
        self._report_the_end(**facts)
        self._leave(status)

    def _report_the_end(self, **facts: object) -> None:
        """If the program met no final parser, the last one that it did meet is reported."""
        search = self._search
        search.end()
        if not self._reported:
            self._reported = True
            forks.flush()
            versions = redaction.own_versions() if self.task["render"] else []
            self._report(search.candidate, ended=True, versions=versions, **facts)

    def _report(self, found: Found | None, **facts: object) -> Json:
        report: Json = {**facts, "package": self._program.package, "has_parser": found is not None}
        report["side_effects"] = self._search.alarm.side_effects
        report["help_withheld"] = self._search.help_withheld
        self._learn_paths()
        try:
            report.update(self._about(found) if found else {})
            self._program.prove_origin()
        except BaseException as error:
            report.update(error=explain(error), blame=blame(error))
        report["unknown_release"] = releases.unknown(lacks_a_parser=found is None and not self.task["route"])
        if not self.task["replay"]:
            report["line_use"] = words.seen.report()
            report.update(may_vary=conditions.were_consulted(), borrowed=self._program.borrowed_files())
        if self.task["render"] and not self.task["route"]:
            report["runnable_packages"] = self._program.runnable_packages()
        report["env_reads"] = variables.read()
        report["gaps"] = gaps.noted()
        with open(self._report_file, "w", encoding="utf-8") as stream:
            stream.write(json.dumps(report))
        return report

    def _about(self, found: Found) -> Json:
        if not self.task["replay"]:
            return describe_page(found, self._launch, self.task, self._program.name)
        if not found.parses:
            return {}
        line = self.task["argv"][:-1]
        others = replay_others(found, line, self.task["other_lines"])
        return {"replay": replay(found, line, self.task["armed"]), "other_replays": others}

    def _learn_paths(self) -> None:
        import_path = tuple(map(str, sys.path))
        redaction.learn_paths(tuple(self._program.source_roots()), self._launch["checkout"], import_path)

    def _leave(self, status: int) -> NoReturn:
        forks.flush()
        self._before_leaving(status)
        forks.leave(status)


def _run_to_its_end(load: Callable[[], Any], search: Search) -> tuple[int, BaseException | None]:
    """The program's exit status, and the exception that ended it, if any. `load` gives its entry point."""
    try:
        return _exit_status(_call(load(), search)), None
    except SystemExit as stop:
        return _exit_status(stop.code), None
    except BaseException as error:
        return 1, error
    finally:
        vars(sys).setdefault("stdout", sys.__stdout__)  # Some programs delete it on their way out.


def _call(entry: Any, search: Search) -> object:
    """A parser, or a function that returns one, will do as the entry point too."""
    _start_if_a_parser(entry, search)
    returned = entry() if callable(entry) else entry
    _start_if_a_parser(returned, search)
    return returned


def _start_if_a_parser(target: object, search: Search) -> None:
    if target is not None and search.active:
        for adapter in reversed(search.registry.adapters):
            adapter.start(target)


def _exit_status(code: Any) -> int:
    """What the interpreter makes of the value that a console script exits with."""
    if isinstance(code, str):
        print(code, file=sys.stderr)
        return 1
    return code % 256 if isinstance(code, int) else 0
