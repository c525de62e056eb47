"""Parse command lines with the program's real parser, with no action, callback, prompt or file open."""

from __future__ import annotations

import argparse
import copy
import dataclasses
import sys
from typing import Any

from . import domains, guard, text
from .argparse_params import converter_of, is_custom
from .click_params import is_forwarder
from .click_tree import is_group
from .click_types import core_module, runs_foreign_code
from .describing import Description, Json
from .intercept import Found
from .stages import subparsers_of

_COMPUTED = "(computed)"


class _Rejected(BaseException):
    pass


def replay(found: Found, lines: list[list[str]], description: Description) -> list[Json]:
    """For each line: `accepted` (None if the replay could not tell), and the values by destination."""
    guard.arm()
    results: list[Json] = []
    for line in lines:
        reading = _Reading(description)
        try:
            reading.read(found, list(line))
            results.append({"accepted": True, **reading.result()})
        except (_Rejected, SystemExit):
            results.append({"accepted": False})
        except Exception as error:
            usage = {"UsageError", "Exit"} & {base.__name__ for base in type(error).__mro__}
            results.append({"accepted": False if usage else None})
    return results


def _reject(*_: object, **__: object) -> None:
    raise _Rejected


class _Reading:
    def __init__(self, description: Description) -> None:
        self._description = description
        self._commands: list[str] = []
        self._values: dict[str, list[str]] = {}
        self._extras: list[str] = []

    def result(self) -> Json:
        return {"commands": self._commands, "values": self._values, "extras": self._extras}

    def _note(self, values: dict[str, Any]) -> None:
        for dest, value in values.items():
            try:
                self._values.setdefault(dest, []).append(text.as_text(value, text.plain))
            except text.Computed:
                self._values[dest].append(_COMPUTED)

    def read(self, found: Found, words: list[str]) -> None:
        for parser in found.earlier:
            _disarm_argparse(parser, [])
            namespace, rest = parser.parse_known_args(words)
            self._note({dest: value for dest, value in vars(namespace).items() if value is not None})
            words = rest if found.forwarded else words
        getattr(self, found.framework)(found, words)

    def click(self, found: Found, words: list[str]) -> None:
        self._click_command(found.parser, sys.argv[0], words, found.keywords)

    def _click_command(self, command: Any, name: str, words: list[str], keywords: Json) -> list[str]:
        for param in command.params:
            _disarm_click(param)
        defaults = keywords.get("default_map") or command.context_settings.get("default_map")
        ctx = command.make_context(
            name, words, **{**keywords, **({"default_map": _inert(defaults)} if defaults else {})}
        )
        self._note(ctx.params)
        if not is_group(command):
            return list(ctx.args)
        rest = [*vars(ctx).get("_protected_args", vars(ctx).get("protected_args", [])), *ctx.args]
        if not rest and not command.invoke_without_command:
            raise _Rejected
        chained = {"allow_extra_args": True, "allow_interspersed_args": False} if getattr(command, "chain", 0) else {}
        while rest:
            name, child, rest = command.resolve_command(ctx, rest)
            self._commands.append(child.name or name)
            rest = self._click_command(child, name, rest, {"parent": ctx, **chained})
            if not chained:
                self._extras += rest
                break
        return []

    def argparse(self, found: Found, words: list[str]) -> None:
        parser, depth = found.parser, len(self._commands)
        if any(word[:1] in tuple(parser.fromfile_prefix_chars or "") for word in words):
            raise OSError("the line would open a file")
        _disarm_argparse(parser, self._commands)
        parse = getattr(parser, f"parse_{'known_' * found.lenient}{'intermixed_' * found.intermixed}args")
        own = words[:1] if found.sliced and found.commands else words
        namespace, extras = parse(own) if found.lenient else (parse(own), [])
        values = vars(namespace)
        dests = [action.dest for action in parser._get_positional_actions()]
        announced = len(self._commands) > depth
        word = self._commands[depth] if announced else str(values.get(dests[0])) if dests else ""
        follower = self._description.dispatched.get((id(parser), word))
        if follower is None:
            self._note(values)
            self._extras += extras
            return
        rereads = follower.rereads and follower.framework == "argparse"
        self._commands[depth:] = [] if rereads and subparsers_of(follower.parser) else [word]
        self._note({dest: value for dest, value in values.items() if dest not in dests and not rereads})
        rest = words[1:] if found.sliced else extras if announced or len(dests) == 1 else values[dests[1]]
        self.read(follower, words if rereads else rest)

    def optparse(self, found: Found, words: list[str]) -> None:
        parser = found.parser
        parser.error = _reject
        for option in parser._get_all_options():
            if option.action in ("callback", "version"):
                option.action = "store" if option.takes_value() else "store_true"
                option.dest = option.dest or option.get_opt_string()
            if option.type not in (None, "string", "choice", "int", "long", "float"):
                option.type = "string"
        values, extras = parser.parse_args(words, copy.deepcopy(parser.get_default_values()))
        self._note(vars(values))
        self._extras += extras


def _inert(defaults: Any) -> Any:
    """A copy of a default map without its callables."""
    if not isinstance(defaults, dict):
        return defaults
    return {key: _inert(value) for key, value in defaults.items() if not callable(value)}


def _disarm_click(param: Any) -> None:
    if not is_forwarder(param):
        param.callback = None
    param.prompt_for_value = _reject  # Nobody is there to answer.
    computed = callable(param.default) and not text.is_unset(param.default)
    if computed or runs_foreign_code(param):
        _read_as_text(param)
    if computed:
        one = _COMPUTED if param.nargs == 1 else (_COMPUTED,) * abs(param.nargs)
        param.default = (one,) if param.multiple else one


def _read_as_text(param: Any) -> None:
    descriptor = getattr(param, "type_descriptor", None)
    if descriptor is None:
        param.type = sys.modules[core_module(param).rpartition(".")[0] + ".types"].UNPROCESSED
        return
    info = type(descriptor.parameter_info)()
    param.type_descriptor = dataclasses.replace(
        descriptor, annotation=Any, validation_annotation=Any, parameter_info=info
    )
    param._runtime_param = None


def _disarm_argparse(parser: Any, commands: list[str]) -> None:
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
        _disarm_argparse(parser, commands)
        return type(parser).parse_known_args(parser, *arguments, **keywords)

    parser.parse_known_args = parse_known_args


def _store(action: Any, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
    bare = not str(option_string).startswith("--no-") if action.const is None else action.const
    setattr(namespace, action.dest, bare if action.nargs == 0 else values)
