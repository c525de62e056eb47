"""What an argparse parser leaves to others: the words of a later stage, or of a command with a parser of its own."""

from __future__ import annotations

import argparse
from types import FrameType
from typing import Any

from .lookahead import commands_ahead


class LeftOver(str):
    """Marks a word that an early stage has handed on, so that the stage which receives it can tell."""


class Cut(str):
    """Marks a word that was taken from `sys.argv` without those that would follow it."""


class Argv(list[str]):
    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        if not isinstance(index, slice):
            return Cut(part) if index and isinstance(part, str) else part
        return Argv(part if index.stop is None else map(Cut, part))


def subparsers_of(parser: Any) -> Any:
    return next((action for action in parser._actions if isinstance(action, argparse._SubParsersAction)), None)


def takes_the_rest(parser: Any) -> bool:
    return any(action.nargs in (argparse.REMAINDER, argparse.PARSER) for action in parser._get_positional_actions())


def carriers(parser: Any, *, sliced: bool) -> set[str]:
    """The names under which the program finds the words that this parser leaves, where they are known beforehand."""
    return {"argv"} if sliced else {action.dest for action in parser._actions if action.nargs == argparse.REMAINDER}


def handed_commands(parser: Any, caller: FrameType, *, staged: bool, sliced: bool) -> list[str]:
    """The words that may pick another parser. `staged`: unknown words go on. `sliced`: it sees only the first word."""
    if subparsers := subparsers_of(parser):
        children = subparsers.choices.items()
        return [name for name, child in children if sliced or (staged and not child._actions)]
    positionals = parser._get_positional_actions()
    arities = [action.nargs for action in positionals]
    leaves_the_rest = arities[1:] == [argparse.REMAINDER] or (len(arities) == 1 and (staged or sliced))
    if not leaves_the_rest or arities[0] not in (None, "?"):
        return []
    return [choice for choice in positionals[0].choices or commands_ahead(caller) if isinstance(choice, str)]


def is_inside_parse_args(parser: Any, frame: FrameType | None) -> bool:
    """A subclass's `parse_args` refuses unknown words itself."""
    while frame is not None and frame.f_locals.get("self") is parser:
        if frame.f_code.co_name == "parse_args":
            return True
        frame = frame.f_back
    return False


def adopt_defaults(parser: Any, namespace: object) -> None:
    """What a namespace already holds takes the place of the declared default."""
    for action in parser._actions if type(namespace) is argparse.Namespace else ():
        action.default = getattr(namespace, action.dest, action.default)
