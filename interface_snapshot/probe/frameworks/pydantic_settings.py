"""pydantic-settings. Its argparse parser takes any text. The model's fields have the types, defaults and variables."""

from __future__ import annotations

import functools
import sys
import typing
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from ..adapter import Adapter, Binding, Command, Hooks, Parameter, Parser, Rejected, Subcommand
from ..runtime import gaps
from ..values import text
from .argparse.replay import bind
from .argparse.tree import describe_parser, subparsers_of
from .declared import as_default, pydantic_checks
from .declared.hints import HintReader, members
from .internals import setting

_ONLY_IN_THE_MODEL = ("types", "values", "defaults", "required", "env")


class PydanticSettingsAdapter(Adapter):
    modules = ("pydantic_settings",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def connect(original: Any, source: Any, *arguments: Any, **keywords: Any) -> None:
            def parse(parse_args: Any, real: Any, words: Sequence[str]) -> Any:
                hooks.meet(Parser(source, words, has_subcommands=subparsers_of(real) is not None))
                return parse_args(real, words)

            original(source, *arguments, **keywords)
            if self.owns(source.root_parser):  # A parser that the program brought is argparse's affair.
                hooks.wrap(source, "_parse_args", parse)

        if hasattr(module, "CliSettingsSource"):  # Before version 2.3, it reads no command line.
            hooks.wrap(module.CliSettingsSource, "_connect_root_parser", connect)

    def owns(self, target: object) -> bool:
        return any(kind.__module__.startswith("pydantic_settings.") for kind in type(target).__mro__)

    def describe(self, parser: Parser) -> Command:
        source = parser.target
        return _with_fields(describe_parser(source.root_parser, lenient=_is_lenient(source)), source, ())

    def replay(self, parser: Parser, words: list[str]) -> Binding | None:
        source = parser.target
        parsed = bind(source.root_parser, words, parser.armed, lenient=_is_lenient(source))
        if parsed is None:
            return None
        route = list(parsed.commands)
        try:
            settings = source.settings_cls(_cli_settings_source=source(args=words))
        except ValueError:  # Both pydantic's errors and its own.
            raise Rejected from None
        values = {}
        for dest in _dests(source.root_parser, route):
            if path := _fields_on_the_way(source.settings_cls, dest, route):
                names = [field.name for field in path]
                values[dest] = functools.reduce(lambda model, name: getattr(model, name, None), names, settings)
        return Binding([values], route, parsed.extras)


class _Field(NamedTuple):
    model: Any
    name: str
    info: Any

    @property
    def aliases(self) -> list[str]:
        alias = self.info.validation_alias or self.info.alias
        return [each for each in getattr(alias, "choices", [alias]) if isinstance(each, str)]

    @property
    def is_subcommand(self) -> bool:
        _, mark = typing.get_args(sys.modules["pydantic_settings"].CliSubCommand)
        return any(entry is mark for entry in self.info.metadata)


class _Hints(HintReader):
    spreads_collections = False  # A list or a mapping may be one word, with commas or as JSON.

    def __init__(self, none_word: str) -> None:
        self.none_word = none_word


def _is_lenient(source: Any) -> bool:
    return bool(setting(source, "cli_ignore_unknown_args", False))


def _dests(real: Any, route: Sequence[str]) -> Iterator[str]:
    """Those of the parser, and of the subcommands on the route."""
    yield from (action.dest for action in real._actions)
    if route:
        yield from _dests(subparsers_of(real).choices[route[0]], route[1:])


def _with_fields(subcommand: Subcommand, source: Any, route: Sequence[str]) -> Command:
    command = subcommand if isinstance(subcommand, Command) else subcommand()
    for parameter in (*command.flags, *command.positionals):
        if path := _fields_on_the_way(source.settings_cls, parameter.dest, route):
            _describe_field(parameter, path, source)
        else:
            parameter.unknown = _ONLY_IN_THE_MODEL
            if parameter.dest:
                gaps.note(f"No field of the settings was found for `{parameter.dest}`, so its values are not compared.")
    command.ask = None  # The parser alone binds nothing.
    for name, child in command.subcommands.items():
        command.subcommands[name] = functools.partial(_with_fields, child, source, (*route, name))
    return command


def _fields_on_the_way(root: Any, dest: str, route: Sequence[str]) -> list[_Field]:
    """The field for each part of a destination such as `database.port`. Empty if there is no such field."""
    path = []
    models = [root]
    for part in dest.split("."):
        # Where a union of models gives the subcommands, each is named after its model.
        models = [model for model in models if _plain(text.name_of(model)) in map(_plain, route)] or models
        fields = [_Field(model, name, info) for model in models for name, info in _fields_of(model).items()]
        named = [field for field in fields if _plain(part) in map(_plain, (field.name, *field.aliases))]
        if not named:
            return []
        path.append(named[0])
        models = members(named[0].info.annotation)
    return path


def _fields_of(model: Any) -> dict[str, Any]:
    return getattr(model, "model_fields", None) or getattr(model, "__pydantic_fields__", {})


def _plain(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


def _describe_field(parameter: Parameter, path: Sequence[_Field], source: Any) -> None:
    field = path[-1]
    is_a_model = any(map(_fields_of, members(field.info.annotation)))  # Its fields have flags of their own.
    needed = all(each.info.is_required() or each.is_subcommand for each in path)
    parameter.required = parameter.required or (needed and not is_a_model)
    parameter.default = None if is_a_model else _default(path)
    parameter.env = _variables(path, source.settings_cls.model_config)
    parameter.source = field.model
    if parameter.arity == 0:
        return
    _Hints(source.cli_parse_none_str).apply(parameter, field.info.annotation)
    if by_name := parameter.type.members:  # A member of an enum may also be given by its value.
        words = {*parameter.type.accepts["choices"], *(text.plain(member.value) for member in by_name)}
        parameter.type.accepts["choices"] = sorted(words)
    pydantic_checks.apply(parameter, list(pydantic_checks.checks_in(field.info.metadata)))
    if validators := _validators(field):
        parameter.validated = True
        parameter.custom = [*parameter.custom, *validators]


def _default(path: Sequence[_Field]) -> object:
    """A model that is the default of a field holds the defaults of the fields below it."""
    undefined = sys.modules["pydantic_core"].PydanticUndefined
    for index, field in enumerate(path):
        value = field.info.default
        if value is not undefined and value is not None:
            return as_default(functools.reduce(getattr, (below.name for below in path[index + 1 :]), value))
    return path[-1].info.default_factory


def _variables(path: Sequence[_Field], config: Any) -> list[str]:
    top, *below = path
    delimiter = config.get("env_nested_delimiter")
    if below and not delimiter:
        return []
    rest = [(field.aliases or [field.name])[0] for field in below]
    firsts = top.aliases or [config.get("env_prefix", "") + top.name]
    names = [(delimiter or "").join([first, *rest]) for first in firsts]
    return names if config.get("case_sensitive") else [name.upper() for name in names]


def _validators(field: _Field) -> list[object]:
    declared = field.model.__pydantic_decorators__.field_validators.values()
    return [each.func for each in declared if not {field.name, "*"}.isdisjoint(each.info.fields)]
