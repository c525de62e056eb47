"""Follow a program that was given a command's word, and stop it once the code ahead can only act."""

from __future__ import annotations

import dis
import functools
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from . import places
from .lookahead import frames_of, leads_to_parser

# With these, what is called next is not in the code.
_LOOKUPS = {"getattr", "globals", "import_module", "__import__", "load", "func"}
_NO_PARSERS = set(getattr(sys, "stdlib_module_names", ())) - {"argparse", "optparse"}
_ENDS = ("RETURN", "RAISE", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_ABSOLUTE")
_BETWEEN_STATEMENTS = ("POP_", "STORE_", "RESUME", "NOT_TAKEN", *_ENDS)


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
        caller, package = frame.f_back, str(frame.f_globals.get("__name__")).split(".")
        if not caller or not caller.f_trace or places.is_plumbing(frame.f_code.co_filename):
            return None
        return None if places.FRAMEWORKS.intersection(package) or self._has_hope(caller) else self._on_line

    def _on_line(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "line" and _statement_start(frame) == _position(frame) and not self._has_hope(frame):
            self._stop()
        return self._on_line

    def _has_hope(self, innermost: FrameType, *, at_start: bool = False) -> bool:
        """`at_start`, the statement that parses is still under way, and unknown words have no name yet."""
        carried, unknown = at_start and not self._carriers, False
        for frame in frames_of(innermost):
            steps = _reachable(frame, _statement_start(frame) if at_start else _position(frame))
            names = {name for step in steps for name in _names(step)}
            imports = {step.argval.partition(".")[0] for step in steps if step.opname == "IMPORT_NAME"}
            if names & _LOOKUPS or imports - _NO_PARSERS or leads_to_parser(names, frame):
                return True
            if frame in self._dispatchers:
                holding = {name for name, value in frame.f_locals.items() if type(value) is list and "--help" in value}
                carried |= bool(names & {*holding, *self._carriers})
                unknown |= bool(names.intersection(frame.f_code.co_varnames).difference(frame.f_locals))
        return carried and unknown  # The words may go to something that the program has yet to look up.


@functools.cache
def _steps(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def _position(frame: FrameType) -> int:
    return max(sum(step.offset <= frame.f_lasti for step in _steps(frame.f_code)) - 1, 0)


def _statement_start(frame: FrameType) -> int:
    steps, index = _steps(frame.f_code), _position(frame)
    while index and not steps[index - 1].opname.startswith(_BETWEEN_STATEMENTS):
        index -= 1
    return index


def _reachable(frame: FrameType, start: int) -> list[dis.Instruction]:
    steps = _steps(frame.f_code)
    indexes = {step.offset: index for index, step in enumerate(steps)}
    seen: set[int] = set()
    starts = [start]
    for index in starts:
        exits = False
        while index < len(steps) and index not in seen:
            seen.add(index)
            step = steps[index]
            starts += [indexes[step.argval]] if step.opcode in (*dis.hasjrel, *dis.hasjabs) else []
            exits |= "exit" in _names(step)
            if step.opname.startswith(_ENDS) or (exits and step.opname == "POP_TOP"):
                break
            index += 1
    return [steps[index] for index in seen]


def _names(step: dis.Instruction) -> list[str]:
    values = step.argval if type(step.argval) is tuple else [step.argval]
    loads = "LOAD" in step.opname and step.opname != "LOAD_CONST"
    return [value for value in values if loads and isinstance(value, str)]
