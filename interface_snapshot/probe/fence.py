"""Follow a program that was given a command's word, and stop it once the code ahead can only act."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from . import places
from .bytecode import ahead, starts_statement
from .lookahead import leads_to_parser
from .places import frames_of

# With these, what is called next is not in the code.
_LOOKUPS = {"getattr", "globals", "import_module", "__import__", "load", "func", "super"}
_NO_PARSERS = set(getattr(sys, "stdlib_module_names", ())) - {"argparse", "optparse"}


class Fence:
    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop = stop
        self._dispatchers: list[FrameType] = []
        self._carriers: set[str] = set()

    def put_up(self, caller: FrameType, carriers: set[str]) -> None:
        """`carriers` are the names under which the program finds the rest of the line."""
        self._dispatchers, self._carriers = list(frames_of(caller)), carriers
        if not self._has_hope(caller, at_start=True):
            self._stop()
        for frame in self._dispatchers:
            frame.f_trace = self._on_line
        sys.settrace(self._on_call)

    def take_down(self) -> None:
        sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        """What is called while a caller still has hope is only preparation."""
        caller, module = frame.f_back, frame.f_globals.get("__name__")
        if not caller or not caller.f_trace or places.is_plumbing(frame.f_code.co_filename):
            return None
        return None if places.in_framework(module) or self._has_hope(caller) else self._on_line

    def _on_line(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "line" and starts_statement(frame) and not self._has_hope(frame):
            self._stop()
        return self._on_line

    def _has_hope(self, innermost: FrameType, *, at_start: bool = False) -> bool:
        """`at_start`, the statement that parses is still under way, and unknown words have no name yet."""
        carried, unknown = at_start and not self._carriers, False
        for frame in frames_of(innermost):
            names, imports = ahead(frame, whole_statement=at_start)
            if names & _LOOKUPS or imports - _NO_PARSERS or leads_to_parser(names, frame):
                return True
            if frame in self._dispatchers:
                holding = {name for name, value in frame.f_locals.items() if type(value) is list and "--help" in value}
                carried |= bool(names & {*holding, *self._carriers})
                unknown |= bool(names.intersection(frame.f_code.co_varnames).difference(frame.f_locals))
        return carried and unknown  # The words may go to something that the program has yet to look up.
