"""Parse words with a real argparse parser, with no file open."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any

from ...adapter import Binding, Rejected
from ...values import domains
from .parameters import converter_of, is_custom, is_file_type

Armed = Callable[[str], bool]


def bind(
    parser: Any, words: list[str], armed: Armed, *, lenient: bool = False, intermixed: bool = False
) -> Binding | None:
    """What the parser binds. None for a line that names a file of further arguments."""
    if any(word[:1] in tuple(parser.fromfile_prefix_chars or "") for word in words):
        return None
    commands: list[str] = []
    _prepare(parser, commands, armed)
    if lenient:
        parse = parser.parse_known_intermixed_args if intermixed else parser.parse_known_args
        namespace, extras = parse(words)
    else:
        parse = parser.parse_intermixed_args if intermixed else parser.parse_args
        namespace, extras = parse(words), []
    return Binding([vars(namespace)], commands, extras)


def bind_alone(parser: Any, words: list[str], dest: str) -> dict[str, Any]:
    """What one parser binds when nothing is required. With a `dest`, no other default is converted."""
    parser.error = _reject
    namespace = argparse.Namespace()
    for group in parser._mutually_exclusive_groups:
        group.required = False
    for action in parser._actions:
        action.required = False
        if _opens_a_file(parser, action):
            action.type = None
        if dest not in ("", action.dest) and action.type and isinstance(action.default, str):
            setattr(namespace, action.dest, None)
    values: dict[str, Any] = vars(parser.parse_known_args(words, namespace)[0])
    given = parser._option_string_actions.get(words[0]) if words else None
    # An action of the program's own may store its value under any name.
    if given and is_custom(given) and values.get(dest) is given.default:
        values.pop(dest, None)
    return values


def _prepare(parser: Any, commands: list[str], armed: Armed) -> None:
    """Keep the parser from opening files, and from running the program's code for what is not armed."""
    parser.error = _reject
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in reversed(list(action.choices.items())):
                _announce(child, name, commands, armed)
        elif not armed(action.dest):
            _disarm(parser, action)
        elif _opens_a_file(parser, action):
            action.type = None


def _opens_a_file(parser: Any, action: Any) -> bool:
    return is_file_type(converter_of(parser, action)) and not is_custom(action)


def _disarm(parser: Any, action: Any) -> None:
    if domains.of_function(converter_of(parser, action)).has_converter():
        action.type = action.choices = None
    if is_custom(action):
        action.__class__ = type(type(action).__name__, (type(action),), {"__call__": _store})


def _announce(parser: Any, name: str, commands: list[str], armed: Armed) -> None:
    """Prepare a subparser when it is reached, and note that it was."""

    def parse_known_args(*arguments: Any, **keywords: Any) -> Any:
        commands.append(name)
        _prepare(parser, commands, armed)
        return type(parser).parse_known_args(parser, *arguments, **keywords)

    parser.parse_known_args = parse_known_args


def _store(action: Any, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
    if action.nargs == 0:
        values = not str(option_string).startswith("--no-") if action.const is None else action.const
    setattr(namespace, action.dest, values)


def _reject(*_: object, **__: object) -> None:
    raise Rejected
