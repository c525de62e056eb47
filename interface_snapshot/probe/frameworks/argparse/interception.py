"""Where argparse starts to parse, and what a parser leaves to a later stage or to a command's own parser.

Each call of a `parse_*` method is reported to the search. If that lets it through, the call goes ahead with two
changes: nothing is required, and `--help` is kept from the parser and handed on with the words that it leaves.

    early.parse_known_args(["--config", "a", "--help"])    returns config="a" and ["--help"], and prints nothing
    main.parse_args(["--help"])                            is the final parser
"""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any

from ...adapter import Hooks, Parser
from ...search.words import HELP, is_cut, left_over
from .tree import subparsers_of

_PARSING_METHODS = ("parse_args", "parse_known_args", "parse_intermixed_args", "parse_known_intermixed_args")


class Interception:
    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks
        self._parsing = False  # The methods call each other, and those of subparsers.

    def install(self) -> None:
        for method in _PARSING_METHODS:
            self._hooks.wrap(argparse.ArgumentParser, method, self._parse)
        self._hooks.wrap(argparse.ArgumentParser, "error", self._error)
        self._hooks.wrap(argparse.ArgumentParser, "format_help", self._format_help)
        self._hooks.track(argparse.ArgumentParser, "__init__")
        self._hooks.track(argparse._ActionsContainer, "_add_action", argument=1)

    def _parse(self, parse: Any, real: Any, args: Sequence[str] | None = None, namespace: Any = None) -> Any:
        if self._parsing:
            return parse(real, args, namespace)
        words = list(sys.argv[1:] if args is None else args)
        returns_rest = "known" in parse.__name__
        lenient = returns_rest and not _is_inside_parse_args(real, sys._getframe(2))
        parser = as_parser(real, words, lenient=lenient, intermixed="intermixed" in parse.__name__)
        with _defaults_from(namespace, real):
            goes_on = self._hooks.meet(parser)
        if not goes_on:
            return parse(real, words, namespace)
        if not returns_rest:
            with self._letting_through(real):
                return parse(real, words, namespace)
        # The request for help goes round the parser, on to the next one.
        withheld = [word for word in words[-1:] if word == HELP and parser.answers_help]
        with self._letting_through(real):
            values, rest = parse(real, words[: len(words) - len(withheld)], namespace)
        return values, [left_over(word) for word in (*rest, *withheld)]

    @contextlib.contextmanager
    def _letting_through(self, real: Any) -> Iterator[None]:
        """The line holds nothing that the parser may require."""
        demands = [each for each in (*real._actions, *real._mutually_exclusive_groups) if each.required]
        self._parsing = True
        for demand in demands:
            demand.required = False
        try:
            yield
        finally:
            self._parsing = False
            for demand in demands:
                demand.required = True

    def _error(self, error: Any, real: Any, message: str) -> Any:
        # A complaint that quotes the word which was left over, with or without its dashes, refuses that word.
        if not self._parsing and HELP.lstrip("-") in str(message):
            self._hooks.refuse_rest(real)
        return error(real, message)

    def _format_help(self, format_help: Any, real: Any, *arguments: Any, **keywords: Any) -> Any:
        self._hooks.show_help(as_parser(real, []))
        return format_help(real, *arguments, **keywords)


def as_parser(real: Any, words: Sequence[str], *, lenient: bool = False, intermixed: bool = False) -> Parser:
    """The parser, with what it may leave to others."""
    subparsers = subparsers_of(real)
    commands = _commands_left_to_others(real, lenient=lenient, cut=is_cut(words))
    takes_help_as_data = _takes_the_rest(real) and not subparsers and words[:1] != [HELP]
    has_help = isinstance(real._option_string_actions.get(HELP), argparse._HelpAction)
    return Parser(
        real,
        words,
        context=intermixed,
        lenient=lenient,
        answers_help=has_help and not takes_help_as_data,
        dispatches=commands is not None,
        commands=commands or (),
        has_subcommands=subparsers is not None,
    )


def _commands_left_to_others(real: Any, *, lenient: bool, cut: bool) -> list[str] | None:
    """The words that may pick another parser. The list is empty if any word may, and None if none does."""
    subparsers = subparsers_of(real)
    if subparsers:
        stubs = [name for name, child in subparsers.choices.items() if cut or (lenient and not child._actions)]
        return stubs or None
    positionals = real._get_positional_actions()
    arities = [action.nargs for action in positionals]
    leaves_the_rest = arities[1:] == [argparse.REMAINDER] or (len(arities) == 1 and (lenient or cut))
    if not leaves_the_rest or arities[0] not in (None, "?"):
        return None
    choices = positionals[0].choices
    if hasattr(choices, "__iter__"):
        return [choice for choice in choices if isinstance(choice, str)]
    return None if positionals[0].dest == "help" else []  # That is how a program takes the word `help`.


def _takes_the_rest(real: Any) -> bool:
    return any(action.nargs in (argparse.REMAINDER, argparse.PARSER) for action in real._get_positional_actions())


def _is_inside_parse_args(real: Any, frame: FrameType | None) -> bool:
    """Whether a subclass's `parse_args` is the caller. That refuses unknown words itself."""
    while frame is not None and frame.f_locals.get("self") is real:
        if frame.f_code.co_name == "parse_args":
            return True
        frame = frame.f_back
    return False


@contextlib.contextmanager
def _defaults_from(namespace: object, real: Any) -> Iterator[None]:
    """What a namespace already holds takes the place of the declared default."""
    actions = real._actions if type(namespace) is argparse.Namespace else []
    declared = [(action, action.default) for action in actions]
    for action in actions:
        action.default = getattr(namespace, action.dest, action.default)
    try:
        yield
    finally:
        for action, default in declared:
            action.default = default
