"""clikit, on which cleo was built up to version 0.8."""

from __future__ import annotations

import functools
from types import ModuleType
from typing import Any

from ..adapter import Adapter, Binding, Command, Domain, Flag, Hooks, Parser, Positional, Rejected

_TYPES = {"INTEGER": "int", "FLOAT": "float", "BOOLEAN": "bool"}


class ClikitAdapter(Adapter):
    modules = ("clikit.console_application",)
    packages = ("clikit", "cleo")

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def resolve_command(original: Any, application: Any, args: Any) -> Any:
            hooks.stop(Parser(application, args.tokens, args, has_subcommands=True))
            return original(application, args)

        hooks.wrap(module.ConsoleApplication, "resolve_command", resolve_command)

    def describe(self, parser: Parser) -> Command:
        application = parser.target
        options = application.global_args_format.get_options()
        return Command(
            flags=_flags(options),
            subcommands=_subcommands(application.commands),
            settings=_settings(options),
            runnable=True,
        )

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        args = type(parser.context)([parser.context.script_name, *words])
        try:
            resolved = parser.target.resolve_command(args)
        except Exception as error:
            if type(error).__module__.startswith("clikit."):
                raise Rejected from None
            raise
        arguments = {f"<{name}>": value for name, value in resolved.args.arguments().items()}
        return Binding([{**resolved.args.options(), **arguments}], resolved.command.full_name.split())


def _subcommands(commands: Any) -> dict[str, Any]:
    return {command.name: functools.partial(_command, command) for command in commands}


def _command(real: Any) -> Command:
    declared = real.args_format
    options = declared.get_options()
    own = declared.get_options(include_base=False)
    is_lenient = bool(real.config.is_lenient_args_parsing_enabled())
    return Command(
        flags=_flags(own),
        inherited_flags=_flags({name: option for name, option in options.items() if name not in own}),
        positionals=[_positional(argument) for argument in declared.get_arguments().values()],
        subcommands=_subcommands(real.sub_commands),
        settings={**_settings(options), "unknown_options": is_lenient, "extra_args": is_lenient},
        runnable=True,
        aliases=real.aliases,
        help=real.config.description,
        hidden=real.config.is_hidden(),
    )


def _settings(options: dict[str, Any]) -> dict[str, object]:
    return {
        "framework": "cleo",
        "finds_command_first": True,
        "dash_values": False,
        "help": sorted(_spellings(options["help"])) if "help" in options else [],
    }


def _spellings(option: Any) -> list[str]:
    return [f"--{option.long_name}", f"-{option.short_name}"] if option.short_name else [f"--{option.long_name}"]


def _flags(options: dict[str, Any]) -> list[Flag]:
    return [_flag(option) for name, option in options.items() if name != "help"]


def _flag(option: Any) -> Flag:
    flag = Flag(
        spellings=_spellings(option),
        type=_domain(option),
        default=option.default,
        repeat="append" if option.is_multi_valued() else "last",
        dest=option.long_name,
        help=option.description,
    )
    if not option.accepts_value():
        flag.arity, flag.default = 0, False
        flag.exits = option.long_name == "version"
    elif option.is_value_optional():
        flag.arity, flag.const = "?", option.default
    return flag


def _positional(argument: Any) -> Positional:
    return Positional(
        name=argument.name,
        dest=f"<{argument.name}>",
        type=_domain(argument),
        arity="*" if argument.is_multi_valued() else 1,
        required=argument.is_required(),
        default=argument.default,
        help=argument.description,
    )


def _domain(parameter: Any) -> Domain:
    for mark, type_name in _TYPES.items():
        if parameter.flags & getattr(parameter, mark):
            return Domain(type_name)
    return Domain()
