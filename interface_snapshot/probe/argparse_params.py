"""The flags and positionals of one argparse parser."""

from __future__ import annotations

import argparse
import enum
import inspect
import types
from typing import Any

from . import domains, places, text
from .custom_code import arguments_of
from .describing import Json, settle, spelled, switch_type
from .domains import Domain

_ARITIES = {None: "1", argparse.PARSER: "...", argparse.SUPPRESS: "0"}


def flags_of(parser: Any) -> list[Json]:
    flags = [
        describe_flag(parser, action) for action in parser._actions if action.option_strings and not is_help(action)
    ]
    settle(flags)
    return flags


def is_custom(action: argparse.Action) -> bool:
    return getattr(type(action).__call__, "__module__", "") != "argparse"


def is_help(action: argparse.Action) -> bool:
    return isinstance(action, argparse._HelpAction) or ("--help" in action.option_strings and action.nargs == 0)


def converter_of(parser: Any, action: Any) -> Any:
    return parser._registry_get("type", action.type, action.type) if action.type else None


def describe_flag(parser: Any, action: Any) -> Json:
    words, negations = action.option_strings, []
    domain = _domain(parser, action)
    fields: Json = {"arity": _arity(action), "no_opt": "", "repeat": "last"}
    if isinstance(action, argparse.BooleanOptionalAction) or (is_custom(action) and action.nargs == 0):
        negations = [word for word in words if word.replace("no-", "", 1) in words and "-no-" in word[:5]]
    if isinstance(action, argparse._CountAction):
        fields.update(type="count", accepts={}, no_opt="+1", repeat="count")
    elif fields["arity"] == "0":
        stores_constant = isinstance(action, (argparse._StoreConstAction, argparse._AppendConstAction))
        value = action.const if stores_constant or action.const is not None else True
        fields.update(type=switch_type(value), accepts={}, no_opt=text.constant(value, text.plain))
    elif fields["arity"] == "?":
        fields.update(no_opt=text.constant(action.const, domain.word))
    if isinstance(action, (argparse._AppendAction, argparse._AppendConstAction)):
        fields.update(repeat="append", flattens=isinstance(action, argparse._ExtendAction))
    return {
        **spelled([word for word in words if word not in negations], negations),
        **_common(parser, action, domain),
        **fields,
        "required": bool(action.required),
        "hidden": action.help is argparse.SUPPRESS,
        "deprecated": "deprecated" * (getattr(action, "deprecated", False) is True),
    }


def describe_positional(parser: Any, action: Any) -> Json:
    arity = _arity(action)
    return {
        "name": text.scrub(str(action.dest)),
        **_common(parser, action, _domain(parser, action)),
        "arity": {"?": "1", "+": "*"}.get(arity, arity),
        "required": action.nargs not in ("?", "*", argparse.REMAINDER),  # `required` itself differs by version.
    }


def _arity(action: Any) -> str:
    return _ARITIES.get(action.nargs, str(action.nargs))


def _common(parser: Any, action: Any, domain: Domain) -> Json:
    stores = action.dest is not argparse.SUPPRESS and not isinstance(action, argparse._VersionAction)
    stated = (a.default for a in parser._actions if a.dest == action.dest and a.default is not argparse.SUPPRESS)
    default = next(stated, parser._defaults.get(action.dest)) if stores else None
    fields = text.default_fields(default.__name__ if inspect.isbuiltin(default) else default, domain.word)
    blanks = {"default": fields.get("default") or "none", "choices": ", ".join(domain.accepts.get("choices", ()))}
    return {
        **domain.fields(),
        **fields,
        "env": _variables(parser, action),
        "dest": action.dest if stores else "",
        "validated": is_custom(action),
        "custom_arguments": arguments_of(action.type, action),
        "summary": "" if action.help is argparse.SUPPRESS else text.filled(text.summary(action.help), blanks),
        "place": places.of(action),
    }


def _variables(parser: Any, action: Any) -> list[str]:
    """As ConfigArgParse declares them."""
    stated, prefix = getattr(action, "env_var", None), getattr(parser, "_auto_env_var_prefix", None)
    longs = [word for word in action.option_strings if word.startswith("--")]
    automatic = prefix is not None and longs and (prefix + longs[0][2:].replace("-", "_")).upper()
    return [name for name in (stated or automatic,) if isinstance(name, str)]


def _domain(parser: Any, action: Any) -> Domain:
    convert = converter_of(parser, action)
    is_file = type(convert).__name__ == "FileType"
    domain = domains.file(getattr(convert, "_mode", "r")) if is_file else domains.of_function(convert)
    choices = action.choices
    if choices is None:
        return domain
    if isinstance(choices, range) and choices.step == 1 and choices and domain.type == "int":
        return domains.number("int", types.SimpleNamespace(min=choices[0], max=choices[-1]))
    if not hasattr(choices, "__iter__"):
        return domains.custom(choices)
    if domain.members:
        return domain.with_choices(choices, text.plain)
    if "converter" in domain.accepts:
        return domain.with_choices(choices, _likely_word)
    # The converted word is compared with each choice, so text never matches a number.
    matching = (int, float) if domain.type in ("int", "float") else (str,) if convert in (None, str) else (object,)
    return domain.with_choices((choice for choice in choices if isinstance(choice, matching)), text.plain)


def _likely_word(choice: object) -> str:
    """A converter finds an enum's member by the word that the help shows, by its text value, or else by its name."""
    if not isinstance(choice, enum.Enum):
        return text.plain(choice)
    if getattr(type(choice).__str__, "__module__", "enum") != "enum":
        return str(choice)
    return choice.value if isinstance(choice.value, str) else choice.name
