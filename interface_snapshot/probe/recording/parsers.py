"""The adapters' hooks, for a program that must go on as if nobody watched.

An adapter's handler is written for the probe, and may change the line or end the run once it has reported its parser.
So here the report leaves the handler by an exception, and the framework's own function then gets the call untouched.
"""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from ..adapter import Adapter, Parser
from ..runtime import places
from ..runtime.registry import Registry
from .recorder import Recorder


class _Reported(BaseException):
    def __init__(self, parser: Parser, *, is_final: bool) -> None:
        self.parser = parser
        self.is_final = is_final


class Parsers:
    """Tells the recorder of each parser that a call enters."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.is_parsing = False  # A framework's functions call each other, and those of subcommands.
        self._registry = Registry(lambda adapter: _Hooks(self, adapter))

    def watch(self) -> None:
        self._registry.watch_imports(self.recorder.settings.adapter)

    def enter(self, adapter: Adapter, reported: _Reported, frame: FrameType) -> None:
        parser = reported.parser
        if any(other.owns(parser.target) for other in self._registry.adapters if other is not adapter):
            return
        frames, is_in_a_test = self.recorder.stacks.below_the_test(frame)
        if is_in_a_test and self.recorder.is_runners_line(parser.words):
            return
        call = self.recorder.call_of(frames)
        if call is None:
            if not is_in_a_test and not self._may_be_the_programs(frames):
                return
            call = self.recorder.begin(frame)
            frames[-1].f_trace = call.mark
        if call.has_its_parser:
            return
        call.has_its_parser = reported.is_final
        for script, entry_point in self.recorder.entry_points.items():
            if entry_point is parser.target and not call.parsers:
                call.script = call.script or script
        entry: dict[str, object] = {"words": call.take_words(parser.words)}
        call.parsers.append(entry)
        if not call.script:
            entry.update(_outline(adapter, parser))

    def _may_be_the_programs(self, frames: list[FrameType]) -> bool:
        """Outside any test, a parser is that of a child process or a thread, or else the test runner's own."""
        if any(self.recorder.stacks.kind(frame) == "program" for frame in frames):
            return True
        if self.recorder.settings.packages.isdisjoint(sys.modules):
            return False
        others = [frame for frame in frames if places.is_program_code(frame)]
        return all(frame.f_globals.get("__name__") == "__main__" for frame in others)


def _outline(adapter: Adapter, parser: Parser) -> dict[str, object]:
    """Enough of a parser for the gate to tell which command it is, if any."""
    parser.wants = lambda words: not words
    command = adapter.describe(parser)
    spellings: list[str] = []
    for flag in command.flags:
        spellings += [*flag.spellings, *flag.negations]
    return {
        "name": command.name,
        "help": str(command.help or ""),
        "spellings": spellings,
        "positionals": len(command.positionals),
        "has_subcommands": bool(command.subcommands) or parser.has_subcommands,
    }


class _Hooks:
    def __init__(self, parsers: Parsers, adapter: Adapter) -> None:
        self._parsers = parsers
        self._adapter = adapter

    def wrap(self, owner: object, name: str, handler: Callable[..., Any]) -> None:
        declared = inspect.getattr_static(owner, name)
        is_decorated = isinstance(declared, (classmethod, staticmethod))
        original = declared.__func__ if is_decorated else getattr(owner, name)
        parsers = self._parsers

        @functools.wraps(original)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            if parsers.is_parsing or parsers.recorder.is_busy:
                return original(*arguments, **keywords)
            try:
                return handler(original, *arguments, **keywords)
            except _Reported as reported:
                parsers.recorder.guarded(parsers.enter, self._adapter, reported, sys._getframe())
            parsers.is_parsing = True
            try:
                return original(*arguments, **keywords)
            finally:
                parsers.is_parsing = False

        setattr(owner, name, type(declared)(wrapper) if is_decorated else wrapper)

    def stop(self, parser: Parser) -> NoReturn:
        raise _Reported(parser, is_final=True)

    def meet(self, parser: Parser) -> NoReturn:
        raise _Reported(parser, is_final=False)

    def track(self, owner: object, name: str, argument: int = 0) -> None:
        """Where a parameter is declared does not matter here."""

    def show_help(self, parser: Parser) -> None:
        """No line is parsed."""

    def refuse_rest(self, target: object) -> None:
        """The line is recorded whether or not it is accepted."""
