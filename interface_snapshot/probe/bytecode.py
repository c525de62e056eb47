"""Which instructions a running function can still come to."""

from __future__ import annotations

import dis
import functools
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import NamedTuple

_ENDS = ("RETURN", "RAISE", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_ABSOLUTE")
_BETWEEN_STATEMENTS = ("POP_", "STORE_", "RESUME", "NOT_TAKEN", *_ENDS)
_JUMPS = {*dis.hasjrel, *dis.hasjabs}


class Ahead(NamedTuple):
    names: set[str]  # Of variables and attributes.
    imports: set[str]  # Top-level packages; "" for a relative import.


def ahead(frame: FrameType, *, whole_statement: bool = False) -> Ahead:
    steps = list(_reachable(frame.f_code, _statement_start(frame) if whole_statement else _position(frame)))
    imports = {step.argval.partition(".")[0] for step in steps if step.opname == "IMPORT_NAME"}
    return Ahead({name for step in steps for name in _names(step)}, imports)


def starts_statement(frame: FrameType) -> bool:
    return _statement_start(frame) == _position(frame)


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


def _reachable(code: CodeType, start: int) -> Iterator[dis.Instruction]:
    steps = _steps(code)
    indexes = {step.offset: index for index, step in enumerate(steps)}
    seen: set[int] = set()
    starts = [start]
    for index in starts:
        exits = False
        while index < len(steps) and index not in seen:
            seen.add(index)
            yield (step := steps[index])
            starts += [indexes[step.argval]] if step.opcode in _JUMPS else []
            exits |= "exit" in _names(step)
            if step.opname.startswith(_ENDS) or (exits and step.opname == "POP_TOP"):
                break
            index += 1


def _names(step: dis.Instruction) -> list[str]:
    values = step.argval if type(step.argval) is tuple else [step.argval]
    is_named = step.opname == "IMPORT_FROM" or ("LOAD" in step.opname and step.opname != "LOAD_CONST")
    return [value for value in values if is_named and isinstance(value, str)]
