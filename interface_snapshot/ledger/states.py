"""What records say about commands and flags: which statements are well formed, and whether a snapshot agrees."""

import re
from collections.abc import Iterator
from typing import Literal

from interface_snapshot.ledger.entries import OMITTED, CommandChange, CommandState, Defect, FlagChange, FlagState
from interface_snapshot.surface.tree import Surface

Side = Literal["before", "after"]
Excuse = tuple[str, str, str]  # A finding's kind, path and flag.
Subject = tuple[str, str]  # A path and a flag; "" is the command itself and "*" all of it.

ABSENT_FLAG = FlagState(present=False)
ABSENT_COMMAND = CommandState(present=False)
VISIBLE_COMMAND = CommandState(present=True, runnable=True)
HIDDEN_COMMAND = CommandState(present=True, runnable=True, hidden=True)

_PATH = re.compile(r"[^\s*?\[\]{}]+( [^\s*?\[\]{}]+)*")
_NAME = re.compile(r"(?!-)[^\s*?\[\]{}/=]+")
_IDENTIFIER = re.compile(r"[^\s*?\[\]{}/\\]+")


def flag_state(surface: Surface, path: str, name: str) -> FlagState | None:
    """None where the command itself is missing, which matches no recorded state."""
    command = surface.commands.get(path)
    if command is None:
        return None
    flag = command.flag(name)
    if flag is None:
        return ABSENT_FLAG
    scope: Literal["local", "inherited"] = "local" if flag in command.local_flags else "inherited"
    return FlagState(True, flag.type, flag.required, flag.hidden, flag.shorthand, flag.no_opt, scope, flag.alias_of)


def command_state(surface: Surface, path: str) -> CommandState:
    command = surface.commands.get(path)
    return CommandState(True, command.runnable, command.hidden) if command else ABSENT_COMMAND


def flag_change(before: Surface, after: Surface, path: str, name: str) -> FlagChange:
    return FlagChange(name, flag_state(before, path, name) or ABSENT_FLAG, flag_state(after, path, name) or ABSENT_FLAG)


def command_change(before: Surface, after: Surface, path: str) -> CommandChange:
    return CommandChange(path, command_state(before, path), command_state(after, path))


def require(condition: object, at: str, fix: str) -> Iterator[Defect]:
    if not condition:
        yield Defect(at, fix)


def path_defects(path: str, at: str) -> Iterator[Defect]:
    return require(_PATH.fullmatch(path), at, "write one exact command path, with single spaces and no wildcards")


def name_defects(name: str, at: str) -> Iterator[Defect]:
    return require(_NAME.fullmatch(name), at, "write one exact name, with no leading dash, space, wildcard, '/' or '='")


def identifier_defects(identifier: str, at: str) -> Iterator[Defect]:
    return require(_IDENTIFIER.fullmatch(identifier), at, "write one exact id, with no space, wildcard or slash")


def reason_defects(reason: str) -> Iterator[Defect]:
    return require(reason and reason == reason.strip(), "reason", "give a reason, with no space around it")


def flag_change_defects(change: FlagChange, at: str) -> Iterator[Defect]:
    yield from name_defects(change.name, f"{at}.name")
    for side, state in (("before", change.before), ("after", change.after)):
        place = f"{at}.{side}"
        yield from require(state is not OMITTED, place, "add this state, with `present`")
        if state.present:
            yield from require(state.type.strip() and state.scope, place, "a present flag needs `type` and `scope`")
        else:
            yield from require(state == ABSENT_FLAG, place, "an absent flag has no other fields")
