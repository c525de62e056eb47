"""plumbum's `cli.Application`."""

from __future__ import annotations

import functools
import inspect
import sys
import typing
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from ..adapter import Adapter, Binding, Command, Domain, Flag, Group, Hooks, Parameter, Parser, Positional, Rejected
from ..values import domains
from ..values.custom_code import is_foreign
from .internals import is_instance, setting

_PATH_CHECKS = {"ExistingFile": ["exists", "not-directory"], "ExistingDirectory": ["exists", "not-file"]}
_EXITING_METHODS = ("helpall", "version", "completions")


class PlumbumAdapter(Adapter):
    modules = ("plumbum.cli.application",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def parse_args(original: Any, application: Any, argv: list[str]) -> Any:
            hooks.stop(Parser(application, argv, module, has_subcommands=bool(application._subcommands)))
            return original(application, argv)

        hooks.wrap(module.Application, "_parse_args", parse_args)
        hooks.track(sys.modules[module.Flag.__module__].SwitchAttr, "__init__")

    def describe(self, parser: Parser) -> Command:
        return _command(parser.target)

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        application, module = parser.target, parser.context
        binding = Binding()
        while True:
            try:
                binding.values.append(_bind(application, words, parser.armed))
            except module.SwitchError as error:
                if type(error).__name__.startswith("Show"):  # As in `ShowVersion`.
                    raise SystemExit(0) from None
                raise Rejected from None
            if not application.nested_command:
                break
            kind, (program, *words) = application.nested_command
            binding.commands.append(program.split()[-1])
            application = _instance(kind, program, application)
        if not _has_own_main(application):
            raise Rejected
        return binding


def _command(application: Any) -> Command:
    names = _names_by_switch(application)
    helps = names.pop(application.help.__func__, [])
    flags = {switch: _flag(application, switch, spellings) for switch, spellings in names.items()}
    is_group = bool(application._subcommands)
    command = Command(
        flags=list(flags.values()),
        positionals=_positionals(application.main) if _has_own_main(application) else [],
        groups=list(_groups(application, flags)),
        settings={
            "framework": "plumbum",
            "interspersed": not is_group,
            "abbreviations": bool(getattr(application, "ALLOW_ABBREV", False)),
            "help": sorted(helps),
        },
        runnable=_has_own_main(application),
        help=application.DESCRIPTION,
        render_help=application.help,
        source=application.main,
    )
    if is_group and not all(positional.required for positional in command.positionals):
        # They end at whichever word names a subcommand, which a snapshot cannot say.
        command.positionals = [positional for positional in command.positionals if positional.required]
        command.unknown = ["positionals"]
    for name, subcommand in application._subcommands.items():
        command.subcommands[name] = functools.partial(_subcommand, application, name, subcommand)
    return command


def _subcommand(parent: Any, name: str, subcommand: Any) -> Command:
    return _command(_instance(subcommand.get(), f"{parent.PROGNAME} {name}", parent))


def _instance(kind: Any, program: str, parent: Any) -> Any:
    kind.parent = parent
    return kind(program)


def _has_own_main(application: Any) -> bool:
    """plumbum's own only complains."""
    return is_foreign(application.main)


def _names_by_switch(application: Any) -> dict[Any, list[str]]:
    """The spellings of each switch, without those that a subclass has taken from it."""
    names: dict[Any, list[str]] = {}
    for name, info in application._switches_by_name.items():
        names.setdefault(info.func, []).append(f"-{name}" if len(name) == 1 else f"--{name}")
    return names


def _dest(application: Any, switch: Any) -> str:
    """The name of the attribute or method."""
    for kind in type(application).__mro__:
        for name, value in vars(kind).items():
            if value is switch:
                return str(name)
    return str(switch.__name__)


def _is_attribute(switch: Any) -> bool:
    return is_instance(switch, "SwitchAttr")


def _flag(application: Any, switch: Any, spellings: list[str]) -> Flag:
    info = application._switches_by_func[switch]
    flag = Flag(
        spellings=spellings,
        arity=1 if info.argtype else 0,
        required=bool(info.mandatory),
        env=[info.envname] if info.envname else [],
        dest=_dest(application, switch),
        help=info.help,
        source=switch,
    )
    _set_type(flag, info.argtype)
    if info.list:
        flag.repeat = "append" if info.argtype else "count"
    if _is_attribute(switch):
        flag.default = switch.__get__(application, type(application))
        if not info.argtype and not info.list:
            flag.const = not switch._default_value
    elif flag.dest in _EXITING_METHODS:
        flag.exits = True
    elif not info.argtype and not info.list:
        flag.default = False
    return flag


def _set_type(parameter: Parameter, validator: Any) -> None:
    """Give a new parameter the domain of one of plumbum's validators, or of any function."""
    kind = "" if is_foreign(type(validator)) else type(validator).__name__
    if kind == "Range":
        parameter.type = Domain("int", minimum=validator.start, maximum=validator.end)
    elif kind == "Set":
        parameter.type = _set_domain(validator)
    elif kind == "Predicate" and str(validator) in _PATH_CHECKS and not is_foreign(validator.func):
        parameter.type = Domain(path=_PATH_CHECKS[str(validator)])
    else:
        parameter.type = validator.func if kind == "Predicate" else validator
        parameter.custom = [parameter.type]


def _set_domain(validator: Any) -> Domain:
    words = [value for value in validator.values if isinstance(value, str)]
    converters = [value for value in validator.values if not isinstance(value, str)]
    if converters:
        return Domain(converter=repr(validator))
    domain = domains.custom(validator) if validator.csv else Domain()
    words += setting(validator, "all_markers", ())
    return domain.with_choices(words, str, ignore_case=not validator.case_sensitive)


def _groups(application: Any, flags: dict[Any, Flag]) -> Iterator[Group]:
    for switch, flag in flags.items():
        info = application._switches_by_func[switch]
        for kind, names in (("exclusive", info.excludes), ("requires", info.requires)):
            for name in names:
                other = application._switches_by_name.get(name)
                if other is not None and other.func in flags:
                    yield Group(kind, [flag, flags[other.func]])


def _positionals(main: Any) -> list[Positional]:
    spec = inspect.getfullargspec(main)
    names = spec.args[1:]
    defaults = dict(zip(reversed(names), reversed(spec.defaults or ())))
    positionals = [Positional(name=name, required=name not in defaults, default=defaults.get(name)) for name in names]
    if spec.varargs:
        positionals.append(Positional(name=spec.varargs, arity="*"))
    validators = _validators(main, [*names, spec.varargs])
    for positional in positionals:
        positional.dest = f"<{positional.name}>"
        positional.source = main
        _set_type(positional, validators.get(positional.name))
    return positionals


def _validators(main: Any, names: list[Any]) -> dict[str, Any]:
    """What converts each positional: the `positional` decorator, or else its annotation."""
    if hasattr(main, "positional"):
        return dict(zip(names, [*main.positional, main.positional_varargs]))
    annotations = getattr(main, "__annotations__", {})
    if any(isinstance(annotation, str) for annotation in annotations.values()):
        return typing.get_type_hints(main)
    return dict(annotations)


def _bind(application: Any, words: list[str], armed: Callable[[str], bool]) -> dict[str, object]:
    """One application's values. A switch that is a method may act, so it is not called: its arguments are noted."""
    values: dict[str, object] = {}
    for switch, info in application._switches_by_func.items():
        if info.argtype and is_foreign(info.argtype) and not armed(_dest(application, switch)):
            info.argtype = str
    given, operands = application._validate_args(*application._parse_args(list(words)))
    for switch, arguments in given:
        if _is_attribute(switch):
            switch(application, *arguments)
        else:
            values[_dest(application, switch)] = arguments[0] if arguments else True
    for switch in filter(_is_attribute, application._switches_by_func):
        values[_dest(application, switch)] = switch.__get__(application, type(application))
    bound = inspect.signature(application.main).bind_partial(*operands)
    bound.apply_defaults()
    values.update({f"<{name}>": value for name, value in bound.arguments.items()})
    return values
