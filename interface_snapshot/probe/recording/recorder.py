"""Decide where each call of the program begins and ends.

A call begins where a console script's function is entered, or else where a parser is. It ends where that function
does, or else at `sys.exit`. No code is traced, so a call that ends in another way has no known status.

    CliRunner().invoke(cli, ["add", "milk"])    the adapter reports the parser: a call begins
        open("notes.json")                      the audit hook keeps the file as it is now
        sys.exit(0)                             the call has its status and its output
    the next call, or the end of the test       it is written to the log

Nothing here may change what a test sees. So each step is guarded, and an error loses at most that call.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any, NoReturn

from .calls import Call, Log
from .settings import Settings
from .stacks import TEST_PATH, Stacks, callers

# For each audit event, how many of its first arguments are paths.
_PATHS_OF_EVENTS = {
    "open": 1,
    "os.listdir": 1,
    "os.mkdir": 1,
    "os.remove": 1,
    "os.rename": 2,
    "os.scandir": 1,
    "sqlite3.connect": 1,
}


class Recorder:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.stacks = Stacks(settings)
        self.call: Call | None = None
        self.is_busy = False  # What the recorder does itself is not recorded.
        self.entry_points: dict[str, object] = {}  # By script, as far as they have been imported.
        self._log = Log(settings.log)
        self._own_words = sys.argv[1:]
        self._real_exit = sys.exit
        self._is_auditing = False

    def guarded(self, step: Callable[..., object], *arguments: object) -> None:
        if self.is_busy:
            return
        self.is_busy = True
        try:
            step(*arguments)
        except Exception:  # The test has replaced something that the recorder needs, such as `os.stat`.
            pass
        finally:
            self.is_busy = False

    def begin(self, frame: FrameType) -> Call:
        self.flush()
        if not self._is_auditing:  # Only now, since the hook slows imports down.
            self._is_auditing = True
            sys.addaudithook(self._audit)
        with self._log.noting_a_loss():
            self.call = Call(self.settings, self.stacks.test_id(frame))
        return self.call

    def flush(self) -> None:
        """Write the latest call to the log."""
        call, self.call = self.call, None
        if call and call.process == os.getpid() and (call.parsers or call.given is not None):
            with self._log.noting_a_loss():
                self._log.write(call)

    def begin_as_script(self, script: str) -> None:
        """This whole process is one call of a console script."""
        call = self.begin(sys._getframe())
        call.script = script
        call.is_held = True
        call.given = call.take_words(sys.argv[1:])

    def call_of(self, frames: Sequence[FrameType]) -> Call | None:
        """The call that is under way in these frames."""
        call = self.call
        if call is None or call.is_held:
            return call
        if not call.has_ended and any(frame.f_trace is call.mark for frame in frames):
            return call
        return None

    def is_runners_line(self, words: Sequence[str]) -> bool:
        """Whether the program took the words of the test runner, because the test gave it none."""
        return bool(words) and list(words) == self._own_words

    def watch_exit(self) -> None:
        @functools.wraps(self._real_exit)
        def exit(code: Any = None) -> NoReturn:
            self.guarded(self._on_exit, code, sys._getframe())
            self._real_exit(code)

        sys.exit = self._exit = exit

    def _on_exit(self, code: object, frame: FrameType) -> None:
        call = self.call
        if call and (call.is_held or (not call.has_ended and self._is_part_of(call, frame))):
            call.end(_status_of(code))

    def watched(self, script: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """A console script's function, such that each use of it is a call."""

        @functools.wraps(function)
        def entry_point(*arguments: Any, **keywords: Any) -> Any:
            outer = self.call
            if not (outer and outer.is_held):
                self.guarded(self._enter, script, [*arguments, *keywords.values()], sys._getframe())
            call, status = self.call, None
            try:
                returned = function(*arguments, **keywords)
                if isinstance(returned, (int, str, type(None))):
                    status = _status_of(returned)
                return returned
            except SystemExit as stop:
                status = _status_of(stop.code)
                raise
            except Exception:
                status = 1
                raise
            finally:
                if call:
                    call.is_held = call.is_held and call is outer
                    self.guarded(call.end, status if sys.exit is self._exit else None)

        return entry_point

    def _enter(self, script: str, arguments: list[object], frame: FrameType) -> None:
        call = self.begin(frame)
        call.script = script
        call.is_held = True
        lists = [each for each in arguments if isinstance(each, (list, tuple))]
        if lists:
            call.given = call.take_words(lists[0])
        elif all(each is None for each in arguments):
            is_in_a_test = self.stacks.below_the_test(frame)[1]
            if not (is_in_a_test and self.is_runners_line(sys.argv[1:])):
                call.given = call.take_words(sys.argv[1:])

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _PATHS_OF_EVENTS and self.call and not self.is_busy:
            self.guarded(self._on_paths, self.call, arguments[: _PATHS_OF_EVENTS[event]])

    def _on_paths(self, call: Call, paths: Sequence[Any]) -> None:
        frame = sys._getframe(3)
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return
        for named in paths:
            if isinstance(named, int):
                continue
            path = os.path.abspath(os.fsdecode(named or "."))
            if not call.inputs.wants(path) or self._is_programs_own(path):
                continue
            if call.is_held or (not call.has_ended and self._is_part_of(call, frame)):
                call.inputs.touch(path)

    def _is_part_of(self, call: Call, frame: FrameType) -> bool:
        """A test may make the parser in one statement, and run the program in the next."""
        if any(each.f_trace is call.mark for each in callers(frame)):
            return True
        frames, _ = self.stacks.below_the_test(frame)
        runs_the_program = any(self.stacks.kind(each) == "program" for each in frames)
        return runs_the_program and self.stacks.test_id(frame) == call.test

    def _is_programs_own(self, path: str) -> bool:
        """Whether this is the program's code or data, of which each revision has its own."""
        for package in self.settings.packages:
            for folder in getattr(sys.modules.get(package), "__path__", ()):
                if path.startswith(os.path.join(folder, "")):
                    return not TEST_PATH.search(path[len(folder) :].replace(os.sep, "/"))
        return False


def _status_of(code: object) -> int:
    """What the interpreter makes of the value that a console script exits with."""
    if code is None:
        return 0
    return code % 256 if isinstance(code, int) else 1
