"""Parse a line with a real argparse parser, with no custom action or converter, and no file open."""

from __future__ import annotations

import argparse
from typing import Any

from ...adapter import Binding, Rejected
from ...values import domains
from .parameters import converter_of, is_custom


def bind(parser: Any, words: list[str], *, lenient: bool = False, intermixed: bool = False) -> Binding | None:
    """What the parser binds. None for a line that names a file of further arguments."""
    if any(word[:1] in tuple(parser.fromfile_prefix_chars or "") for word in words):
        return None
    commands: list[str] = []
    _disarm(parser, commands)
    if lenient:
        parse = parser.parse_known_intermixed_args if intermixed else parser.parse_known_args
        namespace, extras = parse(words)
    else:
        parse = parser.parse_intermixed_args if intermixed else parser.parse_args
        namespace, extras = parse(words), []
    return Binding([vars(namespace)], commands, extras)


def _disarm(parser: Any, commands: list[str]) -> None:
    parser.error = _reject
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in reversed(list(action.choices.items())):
                _announce(child, name, commands)
            continue
        if "converter" in domains.of_function(converter_of(parser, action)).accepts:
            action.type = action.choices = None
        if is_custom(action) or isinstance(action, argparse._VersionAction):
            type(action).__call__ = _store


def _announce(parser: Any, name: str, commands: list[str]) -> None:
    """Disarm a subparser when it is reached, and note that it was."""

    def parse_known_args(*arguments: Any, **keywords: Any) -> Any:
        commands.append(name)
        _disarm(parser, commands)
        return type(parser).parse_known_args(parser, *arguments, **keywords)

    parser.parse_known_args = parse_known_args


def _store(action: Any, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
    if action.nargs == 0:
        values = not str(option_string).startswith("--no-") if action.const is None else action.const
    setattr(namespace, action.dest, values)


def _reject(*_: object, **__: object) -> None:
    raise Rejected
