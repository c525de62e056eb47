"""cleo 1 and later. Earlier versions are a layer over clikit, which has its own adapter."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

from ..adapter import Adapter, Binding, Command, Flag, Hooks, Parser, Positional, Rejected
from .internals import override

_HELP = "help"


class _Run(NamedTuple):
    """The call at which an application begins to look for its command."""

    function: Callable[..., Any]
    io: Any
    package: str  # cleo's name, which differs where it is vendored.


class CleoAdapter(Adapter):
    modules = ("cleo.application",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def run(original: Any, application: Any, io: Any) -> Any:
            context = _Run(original, io, module.__name__.rpartition(".")[0])
            hooks.stop(Parser(application, io.input._tokens, context, has_subcommands=True))
            return original(application, io)

        if hasattr(module, "ConsoleApplication"):  # That is clikit's.
            return
        # A subclass has loaded its plugins by the time that it calls this.
        hooks.wrap(module.Application, "_run", run)
        inputs = f"{module.__name__.rpartition('.')[0]}.io.inputs"
        hooks.track(importlib.import_module(f"{inputs}.option").Option, "__init__")
        hooks.track(importlib.import_module(f"{inputs}.argument").Argument, "__init__")

    def start(self, target: object) -> None:
        application: Any = target
        if not callable(target) and hasattr(target, "set_command_loader"):
            application.run()

    def describe(self, parser: Parser) -> Command:
        application, package = parser.target, parser.context.package
        if application.is_single_command():
            return _command(application, application._default_command, package)
        return Command(
            flags=_flags(application.definition),
            subcommands={
                tuple(name.split()): functools.partial(_command, application, name, package, aliases)
                for name, aliases in _aliases_by_name(application).items()
            },
            settings=_settings(application),
            runnable=True,
            injected={"default_command": application._default_command},
        )

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        application, run = parser.target, parser.context
        binding = Binding()

        def bind_only(command: Any, io: Any) -> int:
            _bind(command, io.input)
            binding.values.append({**io.input.options, **_arguments(io.input)})
            if not application.is_single_command():
                binding.commands += command.name.split()
            return 0

        override(application, "_run_command", bind_only)
        run.io.input._set_tokens(words)
        try:
            run.function(application, run.io)
        except Exception as error:
            if _is_cleos(error):
                raise Rejected from None
            raise
        if not binding.values:  # It printed its version.
            raise SystemExit(0)
        return binding


def _aliases_by_name(application: Any) -> dict[str, list[str]]:
    """Each command's name with its aliases. An alias in another namespace counts as a command of its own.

    The aliases of a lazily loaded command are left out, since cleo does not know them when it reads the line.
    """
    application._init()
    loader = application._command_loader
    names: dict[str, list[str]] = {name: [] for name in (loader.names if loader else ())}
    for word, command in application._commands.items():
        is_sibling = word.split()[:-1] == command.name.split()[:-1]
        if word != command.name and is_sibling and application._commands.get(command.name) is command:
            names.setdefault(command.name, []).append(word.split()[-1])
        else:
            names.setdefault(word, [])
    return names


def _command(application: Any, name: str, package: str, aliases: list[str] | None = None) -> Command:
    real = application.get(name)
    own, shared = _flags(real._definition), _flags(application.definition)
    is_root = application.is_single_command()
    is_lenient = bool(real._ignore_validation_errors)
    return Command(
        flags=own + shared if is_root else own,
        inherited_flags=[] if is_root else shared,
        positionals=[_positional(argument) for argument in real._definition.arguments],
        settings={**_settings(application), "unknown_options": is_lenient, "extra_args": is_lenient},
        runnable=True,
        aliases=aliases or (),
        help=real.description,
        render_help=functools.partial(_render_help, real, package),
        hidden=real.hidden,
        source=real.handle,
    )


def _settings(application: Any) -> dict[str, object]:
    helps = [option for option in application.definition.options if option.name == _HELP]
    return {
        "framework": "cleo",
        "finds_command_first": True,
        "sees_flags_below": True,
        "dash_values": False,
        "help": sorted(spelling for option in helps for spelling in _spellings(option)),
    }


def _flags(definition: Any) -> list[Flag]:
    return [_flag(option) for option in definition.options if option.name != _HELP]


def _spellings(option: Any) -> list[str]:
    """`-vv` is declared too, but is read as a cluster."""
    letters = [shortcut for shortcut in (option.shortcut or "").split("|") if len(shortcut) == 1]
    return [f"--{option.name}", *(f"-{letter}" for letter in letters)]


def _flag(option: Any) -> Flag:
    flag = Flag(
        spellings=_spellings(option),
        default=option.default,
        repeat="append" if option.is_list() else "last",
        exits=option.name == "version" and option.is_flag(),
        dest=option.name,
        help=option.description,
        source=option,
    )
    if option.is_flag():
        flag.arity = 0
    elif not option.requires_value():
        flag.arity, flag.const = "?", None
    return flag


def _positional(argument: Any) -> Positional:
    return Positional(
        name=argument.name,
        dest=f"<{argument.name}>",  # An option may have the same name.
        arity="*" if argument.is_list() else 1,
        required=argument.is_required(),
        default=argument.default,
        help=argument.description,
        source=argument,
    )


def _render_help(command: Any, package: str) -> object:
    io = importlib.import_module(f"{package}.io.buffered_io").BufferedIO()
    importlib.import_module(f"{package}.descriptors.text_descriptor").TextDescriptor().describe(io, command)
    return io.fetch_output()


def _bind(command: Any, given: Any) -> None:
    """What `Command.run` does before it calls the command's own code."""
    command.merge_application_definition()
    try:
        given.bind(command.definition)
    except Exception as error:
        if not (_is_cleos(error) and command._ignore_validation_errors):
            raise
    if given.has_argument("command") and given.argument("command") is None:
        given.set_argument("command", command.name)
    given.validate()


def _arguments(given: Any) -> dict[str, object]:
    return {f"<{name}>": value for name, value in given.arguments.items() if name != "command"}


def _is_cleos(error: Exception) -> bool:
    return any(base.__name__ in ("CleoError", "CleoException") for base in type(error).__mro__)
