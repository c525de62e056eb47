"""Decide, for each parser that a running program meets, whether it is the one that reads the line.

The line ends with `--help`. A parser that never gets that word is a helper. One that returns unknown words may be an
early stage, and one that leaves all words after a command's name may be the way to that command's own parser.
Such parsers are let through, and the last of them is the candidate: it is reported if no other follows. A program that
is let past its help might start to work, so from then on the alarm ends the run at its first side effect.

With the line `shop remote --help`, whose route is ["remote"]:

    logging_options.parse_args([])                    a helper: let through
    early.parse_known_args(["remote", "--help"])      a stage: `--help` is withheld from it, and the alarm is armed
    top.parse_args(["remote"])                        takes the route's word: the depth is now 1
    remote.parse_args(["--help"])                     the final parser: `on_found` gets it, with the two stages
"""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..adapter import Adapter, Flag, Parser
from ..runtime import places, releases
from ..runtime.registry import Registry
from .alarm import Alarm
from .words import HELP, NO_COMMAND, is_left_over


class Met(NamedTuple):
    """A parser that the program has met."""

    adapter: Adapter
    parser: Parser
    depth: int = 0  # How many words of the route had been taken before it.
    flags: Sequence[Flag] = ()  # Those of an early stage, before the program could add more.
    declarations: int = 0  # How many commands and parameters the program had declared by then.


class Found(NamedTuple):
    final: Met
    stages: Sequence[Met] = ()  # The parsers that read the line before it.
    route: Sequence[str] = ()
    parses: bool = True  # False if the program only formats the parser's help.

    def words_before(self, line: Sequence[str]) -> list[str]:
        """The commands that the line named on its way to the final parser."""
        given = list(self.final.parser.words)
        taken = list(self.route)
        if not taken and not self.stages and given:  # The program may have taken them from `sys.argv` itself.
            taken = [word for word in line[: len(line) + 1 - len(given)] if not word.startswith("-")]
            return taken if list(line[len(taken) :]) == given[:-1] else []
        while taken and taken[-1] in given:
            given.remove(taken.pop())
        return taken

    def sharing_the_line(self) -> list[Met]:
        """The stages whose flags the final parser never sees, or does not mind."""
        final = self.final.parser
        if self.parses and not final.lenient and not is_left_over(final.words):
            return []
        others = [stage for stage in self.stages if stage.parser.target is not final.target]
        return [stage for stage in others if stage.parser.lenient and HELP in stage.parser.words]


class Search:
    """Follows one run of the program. Adapters reach it through `AdapterHooks`."""

    def __init__(self, scratch: Sequence[str]) -> None:
        self.registry = Registry(lambda adapter: AdapterHooks(self, adapter))
        self.alarm = Alarm(scratch)
        self.active = False
        self.candidate: Found | None = None  # The last parser that was let through and might have been the final one.
        self.help_withheld = False  # The program was let past a parser that would have stopped it for a user.
        self._route: Sequence[str] = ()
        self._depth = 0
        self._stages: list[Met] = []
        self._most_stages = 0
        self._programs_before_last_stage: int | None = None
        self._on_found: Callable[[Found], None] = lambda _: None
        self._on_work: Callable[[], None] = lambda: None

    @property
    def started_a_program(self) -> bool:
        """Since the last stage was let through. The line may have been meant for that program."""
        return self._programs_before_last_stage not in (None, self.alarm.programs_started)

    def begin(
        self, route: Sequence[str], on_found: Callable[[Found], None], on_work: Callable[[], None], most_stages: int
    ) -> None:
        """`route` holds the commands to follow. `on_work` must end the run; `on_found` may.

        After `most_stages` early parsers, the next one is taken for the final one.
        """
        self._route = route
        self._on_found = on_found
        self._on_work = on_work
        self._most_stages = most_stages
        self.active = True
        if self.help_withheld:  # While the program was imported.
            self._withhold_help()

    def stop(self, adapter: Adapter, parser: Parser) -> None:
        if self._is_for(adapter, parser):
            self._finish(self._found(adapter, parser))

    def meet(self, adapter: Adapter, parser: Parser) -> bool:
        if not self._is_for(adapter, parser):
            return False
        gets_help = HELP in parser.words
        taken = self._words_taken_by(parser)
        if taken:
            self._stages.append(Met(adapter, parser, self._depth))
            self._depth = taken
            self.candidate = None
            if (gets_help and parser.answers_help) or self._route[taken - 1] == NO_COMMAND:
                self._withhold_help()
            return True
        found = self._found(adapter, parser)
        if not gets_help:
            if self.candidate is None or HELP not in self.candidate.final.parser.words:
                self.candidate = found
            return True
        if not parser.lenient or parser.commands or len(self._stages) >= self._most_stages:
            self._finish(found)
            return False
        self._let_through(found)
        return True

    def show_help(self, adapter: Adapter, parser: Parser) -> None:
        if self.candidate and self.candidate.final.parser.target is parser.target:
            self._finish(self.candidate)
        elif self._is_for(adapter, parser) and not _is_importing():
            self._finish(self._found(adapter, parser)._replace(parses=False))

    def refuse_rest(self, target: object) -> None:
        if self.candidate and self.candidate.final.parser.target is target:
            self.candidate.final.parser.lenient = False
            self._finish(self.candidate)

    def end(self) -> None:
        self.active = False
        self.alarm.disarm()

    def _is_for(self, adapter: Adapter, parser: Parser) -> bool:
        others = [other for other in self.registry.adapters if other is not adapter]
        if adapter.owns(parser.target):
            return self.active
        return self.active and not any(other.owns(parser.target) for other in others)

    def _words_taken_by(self, parser: Parser) -> int:
        """How many words of the route are behind the program after this parser, if it dispatches on one of them."""
        for index in range(self._depth, len(self._route)):
            word = self._route[index]
            if word in parser.words:
                is_command = parser.dispatches and (word in parser.commands or not parser.commands)
                return index + 1 if is_command else 0
        return 0

    def _found(self, adapter: Adapter, parser: Parser) -> Found:
        return Found(Met(adapter, parser, self._depth), tuple(self._stages), self._route)

    def _let_through(self, found: Found) -> None:
        """A later stage may follow this parser."""
        self.candidate = found
        self._programs_before_last_stage = self.alarm.programs_started
        self.active = False
        flags = found.final.adapter.describe(found.final.parser).flags
        self.active = True
        self._stages.append(found.final._replace(flags=flags, declarations=places.count()))
        if found.final.parser.answers_help:
            self._withhold_help()

    def _withhold_help(self) -> None:
        self.help_withheld = True
        self.alarm.arm(self._on_work)

    def _finish(self, found: Found) -> None:
        self.end()
        self._on_found(found)


class AdapterHooks:
    """The `Hooks` of one adapter."""

    def __init__(self, search: Search, adapter: Adapter) -> None:
        self._search = search
        self._adapter = adapter

    def wrap(self, owner: object, name: str, handler: Callable[..., Any]) -> None:
        declared = inspect.getattr_static(owner, name)
        is_decorated = isinstance(declared, (classmethod, staticmethod))
        original = declared.__func__ if is_decorated else getattr(owner, name)
        places.add_hooked_module(str(getattr(original, "__module__", "")))

        @functools.wraps(original)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            if not self._search.active:
                return original(*arguments, **keywords)
            try:
                return handler(original, *arguments, **keywords)
            except Exception as error:  # The program may swallow it.
                releases.suspect(error)
                if error.__traceback__ and error.__traceback__.tb_next is None:  # The arguments do not fit the handler.
                    releases.blame(type(self._adapter).__module__, error)
                raise

        setattr(owner, name, type(declared)(wrapper) if is_decorated else wrapper)

    def track(self, owner: object, name: str, argument: int = 0) -> None:
        places.track(owner, name, argument)

    def stop(self, parser: Parser) -> None:
        self._search.stop(self._adapter, _with_own_words(parser))

    def meet(self, parser: Parser) -> bool:
        return self._search.meet(self._adapter, _with_own_words(parser))

    def show_help(self, parser: Parser) -> None:
        self._search.show_help(self._adapter, parser)

    def refuse_rest(self, target: object) -> None:
        self._search.refuse_rest(target)


def _is_importing() -> bool:
    """A module may format a parser's help for a docstring. That is no answer to the command line."""
    frames = places.frames_of(sys._getframe())
    return any(frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__" for frame in frames)


def _with_own_words(parser: Parser) -> Parser:
    """Frameworks use up the list that they are given."""
    parser.words = list(parser.words)
    return parser
