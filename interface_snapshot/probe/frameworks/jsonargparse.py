"""jsonargparse. It is built on argparse, but keeps types, requirements and variables in places of its own."""

from __future__ import annotations

import argparse
import functools
import importlib
import operator
import sys
import types
import typing
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from ..adapter import Adapter, Binding, Command, Domain, Flag, Hooks, Parameter, Parser, Rejected
from ..runtime import gaps
from ..values import domains, text
from ..values.custom_code import is_foreign
from .argparse.tree import describe_parser, subparsers_of
from .declared import as_default, exits_on
from .declared.hints import HintReader, is_collection, made_of, members, name_of
from .internals import either

_EXITING_ACTIONS = ("_VersionAction", "_ActionPrintConfig", "_ActionHelpClassPath")
_CONFIG_ACTIONS = ("ActionConfigFile", "_ActionConfigLoad")
_SCHEMA_ACTIONS = ("ActionJsonSchema", "ActionJsonnet")
_BOUNDS = {operator.ge: "min", operator.gt: "min", operator.le: "max", operator.lt: "max"}


class JsonargparseAdapter(Adapter):
    modules = ("jsonargparse",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def parse_args(original: Any, real: Any, args: Sequence[str] | None = None, *more: Any, **keywords: Any) -> Any:
            words = sys.argv[1:] if args is None else args
            hooks.meet(Parser(real, words, context=keywords, has_subcommands=subparsers_of(real) is not None))
            return original(real, args, *more, **keywords)

        self._hooks = hooks
        hooks.wrap(module.ArgumentParser, "parse_args", parse_args)

    def owns(self, target: object) -> bool:
        return any(kind.__module__.startswith("jsonargparse.") for kind in type(target).__mro__)

    def start(self, target: object) -> None:
        if isinstance(target, argparse.ArgumentParser) and self.owns(target):
            target.parse_args()

    def describe(self, parser: Parser) -> Command:
        reads_variables = (parser.context or {}).get("env")
        return _describe(parser.target, reads_variables)

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        real = parser.target
        try:
            config = real.parse_args(words, **(parser.context or {}))
        except argparse.ArgumentError:
            raise Rejected from None
        binding = Binding()
        while True:
            dests = [action.dest for action in real._actions if not _is_subparsers(action)]
            binding.values.append({dest: _plain(config[dest]) for dest in dests if dest in config})
            subparsers = subparsers_of(real)
            name = subparsers and config.get(subparsers.dest)
            if not name:
                return binding
            binding.commands.append(name)
            real, config = subparsers.choices[name], config.get(name) or {}


class _Hints(HintReader):
    none_word = "null"
    spreads_collections = False  # A list or a mapping is one word of YAML.

    def of_class(self, kind: Any) -> Domain:
        if hasattr(kind, "_restrictions"):
            return _restricted_number(kind)
        mode = getattr(kind, "_mode", None)
        if isinstance(mode, str) and "c" not in mode and ("f" in mode or "d" in mode):
            return Domain(path=["exists", "not-directory" if "f" in mode else "not-file"])
        return super().of_class(kind)

    def samples(self, hint: Any) -> list[object]:
        words: list[object] = []
        for member in members(hint):
            words += [getattr(member, name) for name in ("_expression", "_mode") if hasattr(member, name)]
            if is_collection(typing.get_origin(member) or member):
                items = dict.fromkeys(["1", "1.5", "a", *name_of(member).partition("[")[2].strip("]").split("|")])
                words += [*(f"[{item}]" for item in items), "[1, 2]", "{a: 1}", "{a: b}"]
        return words


def _restricted_number(kind: Any) -> Domain:
    """The range of a type such as `PositiveInt`."""
    bounds = types.SimpleNamespace()
    for compare, limit in kind._restrictions:
        side = _BOUNDS.get(compare)
        if side is None or kind._join != "and" or hasattr(bounds, side):
            return domains.custom(kind)
        setattr(bounds, side, limit)
        setattr(bounds, f"{side}_open", compare in (operator.gt, operator.lt))
    return domains.number(kind._type.__name__, bounds)


def _describe(real: Any, reads_variables: bool | None) -> Command:
    command = describe_parser(real)
    required = either(real, "_extra_required_keys", "required_args")
    for parameter in (*command.flags, *command.positionals):
        action: Any = parameter.source
        parameter.required = parameter.required or action.dest in required
        _amend(parameter, action)
        has_variable = parameter.dest and type(action).__name__ not in _EXITING_ACTIONS
        if has_variable and (real.default_env if reads_variables is None else reads_variables):
            parameter.env = [_variable(real, action)]
    command.flags += [nested for flag in command.flags for nested in _constructor_flags(flag)]
    exiting = [action for action in real._actions if type(action).__name__ in _EXITING_ACTIONS]
    command.ask = exits_on([word for action in exiting for word in action.option_strings])

    subparsers = subparsers_of(real)
    if subparsers:
        command.runnable = not (subparsers.required or subparsers.dest in required)
        for name in command.subcommands:
            command.subcommands[name] = functools.partial(_subcommand, subparsers, name, reads_variables)
    return command


def _subcommand(subparsers: Any, name: str, reads_variables: bool | None) -> Command:
    real = subparsers.choices[name]
    command = _describe(real, reads_variables)
    command.aliases = [alias for alias, other in subparsers.choices.items() if other is real and alias != name]
    helps = {entry.dest: entry.help for entry in subparsers._choices_actions}
    command.hidden = helps.get(name) is argparse.SUPPRESS
    if not command.hidden:
        command.help = helps.get(name) or command.help
    return command


def _amend(parameter: Parameter, action: Any) -> None:
    """Say what one of jsonargparse's own actions does. To argparse, each is just custom code."""
    kind = type(action).__name__
    parameter.default = as_default(_plain(parameter.default))
    if not type(action).__module__.startswith("jsonargparse."):
        return
    parameter.validated = False
    parameter.custom = []
    if kind == "ActionTypeHint":
        _amend_typed(parameter, action)
    elif kind == "ActionYesNo" and isinstance(parameter, Flag):
        _amend_switch(parameter, action)
    elif kind in _EXITING_ACTIONS:
        parameter.dest = ""
        parameter.default = None
        if kind != "_VersionAction":
            parameter.arity = "?"
    elif kind not in _CONFIG_ACTIONS:
        parameter.validated = True
        schema = ""
        if kind in _SCHEMA_ACTIONS and action._validator is not None:
            schema = action._validator.schema
        parameter.custom = [made_of(kind, str(schema))]


def _amend_typed(parameter: Parameter, action: Any) -> None:
    if _component_class(action):
        parameter.type = Domain(converter="class")  # Its constructor's parameters are flags of their own.
        return
    _Hints().apply(parameter, action._typehint)
    if action.choices is not None:
        parameter.choices = action.choices


def _amend_switch(flag: Flag, action: Any) -> None:
    flag.type = Domain("bool")
    flag.const = True
    if action._no_prefix is not None:
        *flag.spellings, negation = action.option_strings
        flag.negations = [negation]


def _component_class(action: Any) -> Any:
    """The class, if the action takes the name of a subclass and the arguments of its constructor."""
    if type(action).__name__ != "ActionTypeHint" or not action.is_subclass_typehint(action._typehint):
        return None
    classes = [member for member in members(action._typehint) if is_foreign(member)]
    return classes[0] if len(classes) == 1 else None


def _constructor_flags(flag: Flag) -> Iterator[Flag]:
    """`--model.size`, for a `--model` whose type is a class that takes a `size`."""
    action: Any = flag.source
    kind = _component_class(action)
    if kind is None:
        return
    constructor = importlib.import_module("jsonargparse").ArgumentParser()
    try:
        constructor.add_class_arguments(kind, **getattr(action, "sub_add_kwargs", {}))
    except ValueError:  # It cannot be constructed from a line, although a subclass may be.
        gaps.note(f"The flags below {flag.spellings[0]} were not seen, since they depend on the class that it names.")
        return
    for nested in describe_parser(constructor).flags:
        if type(nested.source).__name__ not in _EXITING_ACTIONS:
            _amend(nested, nested.source)
            nested.spellings = [f"{flag.spellings[0]}.{middle}{nested.dest}" for middle in ("", "init_args.")]
            nested.dest = f"{flag.dest}.init_args.{nested.dest}"
            nested.required = False
            nested.source = action
            yield nested


def _variable(real: Any, action: Any) -> str:
    prefix = f"{real.env_prefix}_".replace("-", "_") if isinstance(real.env_prefix, str) else ""
    return f"{prefix}{action.dest}".replace(".", "__").upper()


def _is_subparsers(action: Any) -> bool:
    return isinstance(action, argparse._SubParsersAction)


def _plain(value: Any) -> object:
    """A value without jsonargparse's own containers and markers."""
    package = importlib.import_module("jsonargparse")
    if isinstance(value, package.Namespace):
        return value.as_dict()
    if value is getattr(package, "Unset", None):
        return None
    is_path = type(value).__module__.startswith("jsonargparse.") and hasattr(value, "relative")
    return text.plain(value.relative) if is_path else value
