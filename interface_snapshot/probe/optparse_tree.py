"""Describe an optparse parser. It has no subcommands, and leaves positionals to the program."""

from __future__ import annotations

import optparse
from typing import Any

from . import places, text
from .describing import Description, Json, settle, spelled, switch_type
from .domains import Domain
from .intercept import Found

_TYPES = {None: "string", "string": "string", "choice": "string", "int": "int", "long": "int", "float": "float"}


def describe(found: Found, name: str, description: Description) -> None:
    parser = found.parser
    options = [option for option in parser._get_all_options() if _words(option)]
    helps = [option for option in options if option.action == "help" or "--help" in option._long_opts]
    flags = [_flag(parser, option) for option in options if option not in helps]
    settle(flags)
    settings = {
        "parser": "optparse",
        "interspersed": bool(parser.allow_interspersed_args),
        "abbreviations": True,
        "extra_args": True,
        "help": sorted(word for option in helps for word in _words(option)),
    }
    command = {"path": name, "runnable": True, "summary": text.summary(parser.description), "settings": settings}
    description.add(command, flags, [], places.of(parser))


def _words(option: Any) -> list[str]:
    return [*option._long_opts, *option._short_opts]


def _flag(parser: Any, option: Any) -> Json:
    domain = Domain(_TYPES[option.type]) if option.type in _TYPES else Domain(converter=option.type)
    if option.type == "choice":
        domain.with_choices(option.choices, text.plain)
    fields: Json = {**domain.fields(), "arity": str(option.nargs), "no_opt": ""}
    fields["repeat"] = "append" if option.action.startswith("append") else "last"
    if option.action == "count":
        fields.update(type="count", arity="0", no_opt="+1", repeat="count")
    elif not option.takes_value():
        value = option.const if option.action.endswith("_const") else option.action != "store_false"
        fields.update(type=switch_type(value), arity="0", no_opt=text.constant(value, text.plain))
    hidden = option.help == optparse.SUPPRESS_HELP
    return {
        **spelled(_words(option)),
        **fields,
        **text.default_fields(parser.defaults.get(option.dest), domain.word),
        "dest": "" if option.action == "callback" else option.dest or "",  # A callback may store anywhere.
        "validated": option.action == "callback",
        "hidden": hidden,
        "summary": "" if hidden else text.summary(option.help),
        "place": places.of(option),
    }
