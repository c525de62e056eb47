"""absl.flags. Any module may define a flag. There are no subcommands, and positionals are left to the program."""

from __future__ import annotations

import inspect
import sys
import types
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from ..adapter import Adapter, Binding, Command, Domain, Flag, Group, Hooks, Parser, Rejected
from ..values import domains, text
from ..values.custom_code import is_foreign, overrides
from .argparse.replay import bind
from .argparse.tree import describe_parser
from .declared import as_default
from .internals import is_instance

_SETTINGS = {"framework": "absl", "any_dashes": True, "clusters": False, "switch_values": True, "extra_args": True}
_PLAIN_TYPES = {"ArgumentParser": "string", "BooleanParser": "bool"}
_NUMBER_TYPES = {"IntegerParser": "int", "FloatParser": "float"}


class AbslAdapter(Adapter):
    modules = ("absl.flags._flagvalues",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def parse(original: Any, flags: Any, argv: Sequence[str], known_only: bool = False) -> Any:
            hooks.meet(Parser(flags, argv[1:], lenient=known_only, answers_help="help" in flags))
            return original(flags, argv, known_only)

        hooks.wrap(module.FlagValues, "__call__", parse)
        hooks.track(module.FlagValues, "__setitem__", argument=2)

    def describe(self, parser: Parser) -> Command:
        registry = parser.target
        helps: list[str] = []
        flags: dict[str, Flag] = {}
        for real, names in _names_by_flag(registry):
            if _is_help(real):
                helps += map(_spelling, names)
            else:
                flags[real.name] = _flag(real, names)
        # The parser reads these two itself.
        read_early = [Flag(spellings=[f"--{name}"], repeat="append") for name in ("flagfile", "undefok")]
        return Command(
            flags=[*flags.values(), *read_early],
            groups=list(_groups(registry, flags)),
            settings={
                **_SETTINGS,
                "interspersed": bool(registry.is_gnu_getopt()),
                "unknown_options": parser.lenient,
                "help": sorted(helps),
            },
            render_help=registry.get_help,
        )

    def replay(self, parser: Parser, words: list[str]) -> Binding | None:
        if any(word.lstrip("-").startswith("flagfile") for word in words):
            return None
        registry = parser.target
        registry.unparse_flags()
        for real, _ in _names_by_flag(registry):
            if not parser.armed(real.name):
                real.validators = [each for each in real.validators if not is_foreign(each.checker)]
        try:
            extras = registry(["", *words], parser.lenient)[1:]
        except (sys.modules["absl.flags"].Error, ValueError):
            raise Rejected from None
        return Binding([_values(registry)], extras=extras)


class AbslArgparseAdapter(Adapter):
    """An argparse parser that also offers the flags of absl."""

    modules = ("absl.flags.argparse_flags",)

    def __init__(self) -> None:
        self._parsers: list[object] = []

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def parse_args(original: Any, real: Any, args: Sequence[str] | None = None, namespace: Any = None) -> Any:
            self._parsers.append(real)
            hooks.meet(Parser(real, sys.argv[1:] if args is None else args))
            return original(real, args, namespace)

        hooks.wrap(module.ArgumentParser, "parse_args", parse_args)

    def owns(self, target: object) -> bool:
        return any(target is parser for parser in self._parsers)

    def describe(self, parser: Parser) -> Command:
        command = describe_parser(parser.target)
        registry = parser.target._inherited_absl_flags
        if registry is None:
            registry = {}
        for index, flag in enumerate(command.flags):
            name = flag.spellings[0].lstrip("-")
            if type(flag.source).__module__.startswith("absl.") and name in registry and not _is_help(registry[name]):
                real = registry[name]
                command.flags[index] = _flag(_original(real), list(filter(None, [real.name, real.short_name])))
        command.ask = None  # Parsing changes the flags, which are global.
        return command

    def replay(self, parser: Parser, words: list[str]) -> Binding | None:
        binding = bind(parser.target, words, lambda dest: True)
        registry = parser.target._inherited_absl_flags
        if binding is None or registry is None:
            return binding
        return Binding([*binding.values, _values(registry)], binding.commands)


def _values(registry: Any) -> dict[str, object]:
    return {real.name: real.value for real, _ in _names_by_flag(registry)}


def _names_by_flag(registry: Any) -> list[tuple[Any, list[str]]]:
    """Each flag with its name, followed by its short name and its aliases."""
    found: dict[int, tuple[Any, list[str]]] = {}
    for name in sorted(registry):
        real = _original(registry[name])
        found.setdefault(id(real), (real, []))[1].append(name)
    return [(real, sorted(names, key=real.name.__ne__)) for real, names in found.values()]


def _original(flag: Any) -> Any:
    """The flag that an alias stands for."""
    while type(flag).__name__ == "_FlagAlias":
        flag = inspect.getclosurevars(type(flag).parse).nonlocals["flag"]
    return flag


def _is_help(flag: Any) -> bool:
    return type(flag).__module__ == "absl.app" and type(flag).__name__.startswith("Help")


def _spelling(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name}"


def _flag(real: Any, names: Sequence[str]) -> Flag:
    own_checks = [validator.checker for validator in real.validators if is_foreign(validator.checker)]
    if overrides(real, "parse", "_parse"):
        own_checks.append(type(real))
    domain = _domain(real.parser)
    is_marked = any(map(_demands_a_value, real.validators))
    is_multiple = is_instance(real, "MultiFlag")
    return Flag(
        spellings=list(map(_spelling, names)),
        negations=[f"--no{name}" for name in names if real.boolean],
        type=domain,
        default=as_default(real.default),
        required=is_marked and real.default is None,
        arity=0 if real.boolean else 1,
        repeat="append" if is_multiple else "last",
        dest=real.name,
        help=real.help,
        validated=bool(own_checks),
        custom=[*own_checks, *_converters(real.parser)] if domain.has_converter() else own_checks,
        source=real,
    )


def _converters(parser: Any) -> list[object]:
    """The code of a parser of the program's own, or the class of one of absl's."""
    return [parser] if is_foreign(type(parser)) else [type(parser)]


def _domain(parser: Any) -> Domain:
    kind = type(parser).__name__
    if is_foreign(type(parser)):
        return domains.custom(parser)
    if kind in _PLAIN_TYPES:
        return Domain(_PLAIN_TYPES[kind])
    if kind in _NUMBER_TYPES:
        bounds = types.SimpleNamespace(min=parser.lower_bound, max=parser.upper_bound)
        return domains.number(_NUMBER_TYPES[kind], bounds)
    if kind == "EnumParser":
        return Domain().with_choices(parser.enum_values, text.plain, ignore_case=not parser.case_sensitive)
    if kind == "EnumClassParser":
        members = parser.enum_class.__members__.values()
        words = dict(zip(parser.member_names, members))
        domain = Domain().with_choices(words, text.plain, ignore_case=not parser._case_sensitive)
        domain.members = {member: word for word, member in reversed(words.items())}
        return domain
    return domains.custom(parser)


def _demands_a_value(validator: Any) -> bool:
    """Whether it is one of absl's own checks on one flag, and refuses None."""
    if is_foreign(validator.checker) or is_instance(validator, "MultiFlagsValidator"):
        return False
    return _refuses(validator, None)


def _refuses(validator: Any, value: object) -> bool:
    try:
        return not validator.checker(value)
    except sys.modules["absl.flags"].ValidationError:
        return True


def _groups(registry: Any, flags: dict[str, Flag]) -> Iterator[Group]:
    validators = {id(each): each for name in registry for each in registry[name].validators}
    for validator in validators.values():
        if is_foreign(validator.checker) or not is_instance(validator, "MultiFlagsValidator"):
            continue
        members = [flags[_original(registry[name]).name] for name in validator.flag_names]
        if _refuses(validator, dict.fromkeys(validator.flag_names, True)):
            yield Group("exclusive", members)
        is_met_by_default = any(member.default not in (None, False) for member in members)
        if _refuses(validator, dict.fromkeys(validator.flag_names)) and not is_met_by_default:
            yield Group("one_of", members)
