"""optparse. It has no subcommands, and leaves positionals to the program."""

from __future__ import annotations

import copy
import optparse
from types import ModuleType
from typing import Any

from ..adapter import Adapter, Binding, Command, Domain, Flag, Hooks, Parser, Rejected

_TYPES = {None: "string", "string": "string", "choice": "string", "int": "int", "long": "int", "float": "float"}


class OptparseAdapter(Adapter):
    modules = ("optparse",)

    def install(self, module: ModuleType, hooks: Hooks) -> None:
        def process_args(original: Any, parser: Any, largs: list[str], rargs: list[str], values: Any) -> Any:
            stops_at_a_word = not parser.allow_interspersed_args
            hooks.meet(Parser(parser, rargs, dispatches=stops_at_a_word, answers_help=not stops_at_a_word))
            return original(parser, largs, rargs, values)

        def format_help(original: Any, parser: Any, *arguments: Any, **keywords: Any) -> Any:
            hooks.show_help(Parser(parser))
            return original(parser, *arguments, **keywords)

        hooks.wrap(module.OptionParser, "_process_args", process_args)
        hooks.wrap(module.OptionParser, "format_help", format_help)
        hooks.track(module.OptionParser, "__init__")
        hooks.track(module.Option, "__init__")

    def start(self, target: object) -> None:
        if isinstance(target, optparse.OptionParser) and not callable(target):
            target.parse_args()

    def describe(self, parser: Parser) -> Command:
        real = parser.target
        options = [option for option in real._get_all_options() if _spellings(option)]
        helps = [option for option in options if option.action == "help" or "--help" in option._long_opts]
        return Command(
            flags=[_flag(real, option) for option in options if option not in helps],
            settings={
                "framework": "optparse",
                "adds_to_default": True,
                "interspersed": bool(real.allow_interspersed_args),
                "abbreviations": True,
                "extra_args": True,
                "help": sorted(word for option in helps for word in _spellings(option)),
            },
            help=real.description,
            render_help=real.format_help,
            name=real.prog or "",
            source=real,
            ask=lambda words, dest: _parse(real, words)[0],
        )

    def replay(self, parser: Parser, words: list[str]) -> Binding:
        real = parser.target
        for option in real._get_all_options():
            if not parser.armed(_dest(option)):
                _disarm(option)
        values, extras = _parse(real, words)
        return Binding([values], extras=extras)


def _parse(parser: Any, words: list[str]) -> tuple[dict[str, Any], list[str]]:
    """The values by destination, and the words that are left."""
    parser.error = _reject
    defaults = vars(parser.get_default_values())
    fresh = {dest: copy.copy(value) if isinstance(value, list) else value for dest, value in defaults.items()}
    values, extras = parser.parse_args(words, optparse.Values(fresh))
    return vars(values), extras


def _dest(option: Any) -> str:
    return "" if option.action == "callback" else option.dest or ""  # A callback may store anywhere.


def _spellings(option: Any) -> list[str]:
    return [*option._long_opts, *option._short_opts]


def _flag(parser: Any, option: Any) -> Flag:
    hidden = option.help == optparse.SUPPRESS_HELP
    has_callback = option.action == "callback"
    flag = Flag(
        spellings=_spellings(option),
        type=Domain(_TYPES[option.type]) if option.type in _TYPES else Domain(converter=option.type),
        choices=option.choices if option.type == "choice" else None,
        default=parser.defaults.get(option.dest),
        arity=option.nargs if option.takes_value() else 0,
        const=option.const if option.action.endswith("_const") else option.action != "store_false",
        dest=_dest(option),
        validated=has_callback,
        custom=(option.callback, None if option.type in _TYPES else option.TYPE_CHECKER.get(option.type)),
        hidden=hidden,
        help=None if hidden else option.help,
        source=option,
    )
    if option.action == "count":
        flag.repeat = "count"
    elif option.action.startswith("append"):
        flag.repeat = "append"
    return flag


def _disarm(option: Any) -> None:
    """Make the option store its words, in place of calling the program's code."""
    if option.action == "callback":
        option.action = "store" if option.takes_value() else "store_true"
        option.dest = option.dest or option.get_opt_string()
    if option.type not in _TYPES:
        option.type = "string"


def _reject(*_: object, **__: object) -> None:
    raise Rejected
