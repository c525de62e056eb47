"""The flags and positionals of one argparse parser."""

from __future__ import annotations

import argparse
import enum
import inspect
import re
import sys
import types
from typing import Any

from ...adapter import Domain, Flag, Positional
from ...values import domains, text

HAS_DEPRECATION = sys.version_info >= (3, 13)

_ARITIES = {None: "1", argparse.PARSER: "...", argparse.SUPPRESS: "0"}
_BLANK = re.compile(r"%%|%\((\w+)\)[a-z]")
# Before Python 3.11, BooleanOptionalAction adds this to its help.
_ADDED_DEFAULT = " (default: %(default)s)"


def is_custom(action: argparse.Action) -> bool:
    return getattr(type(action).__call__, "__module__", "") != "argparse"


def is_help(action: argparse.Action) -> bool:
    return isinstance(action, argparse._HelpAction) or ("--help" in action.option_strings and action.nargs == 0)


def is_file_type(convert: object) -> bool:
    return type(convert) is argparse.FileType


def converter_of(parser: Any, action: Any) -> Any:
    return parser._registry_get("type", action.type, action.type) if action.type else None


def describe_flag(parser: Any, action: Any) -> Flag:
    negations = _negations(action)
    flag = Flag(
        **_common(parser, action),
        spellings=[word for word in action.option_strings if word not in negations],
        negations=negations,
        arity=_arity(action),
        const=action.const,
        required=bool(action.required),
        hidden=action.help is argparse.SUPPRESS,
        deprecated=HAS_DEPRECATION and action.deprecated is True,
    )
    stores_constant = isinstance(action, (argparse._StoreConstAction, argparse._AppendConstAction))
    if flag.arity == "0" and action.const is None and not stores_constant:
        flag.const = True
    if isinstance(action, argparse._CountAction):
        flag.repeat = "count"
    elif isinstance(action, (argparse._AppendAction, argparse._AppendConstAction)):
        flag.repeat = "append"
        flag.flattens = isinstance(action, argparse._ExtendAction)
    return flag


def describe_positional(parser: Any, action: Any) -> Positional:
    return Positional(
        **_common(parser, action),
        name=str(action.dest),
        arity=_arity(action),
        required=action.nargs not in ("?", "*", argparse.REMAINDER),  # `required` itself differs by version.
    )


def _arity(action: Any) -> str:
    return _ARITIES.get(action.nargs, str(action.nargs))


def _negations(action: Any) -> list[str]:
    if action.nargs != 0 or not (isinstance(action, argparse.BooleanOptionalAction) or is_custom(action)):
        return []
    words = action.option_strings
    return [word for word in words if "-no-" in word[:5] and word.replace("no-", "", 1) in words]


def _common(parser: Any, action: Any) -> dict[str, Any]:
    stores = action.dest is not argparse.SUPPRESS and not isinstance(action, argparse._VersionAction)
    domain = _domain(parser, action)
    default = _default(parser, action.dest) if stores else None
    return {
        "type": domain,
        "default": default,
        "env": _variables(parser, action),
        "dest": action.dest if stores else "",
        "validated": is_custom(action),
        "custom": (action.type, action),
        "help": _help(action, default, domain),
        "source": action,
    }


def _default(parser: Any, dest: str) -> object:
    """The default of a destination is that of its first action that has one."""
    default = parser._defaults.get(dest)
    for action in parser._actions:
        if action.dest == dest and action.default is not argparse.SUPPRESS:
            default = action.default
            break
    return default.__name__ if inspect.isbuiltin(default) else default


def _help(action: Any, default: object, domain: Domain) -> str | None:
    """The help text, with its `%(name)s` blanks filled in."""
    if action.help is argparse.SUPPRESS or not isinstance(action.help, str):
        return None
    if "%" not in action.help:
        return action.help
    blanks = {
        "default": text.default_fields(default, domain.word).get("default") or "none",
        "choices": ", ".join(domain.accepts.get("choices", ())),
    }
    template = action.help.rstrip().removesuffix(_ADDED_DEFAULT)
    return _BLANK.sub(lambda blank: str(blanks.get(blank[1], blank[1] or "%")), template)


def _variables(parser: Any, action: Any) -> list[str]:
    """As ConfigArgParse declares them."""
    stated = getattr(action, "env_var", None)
    if stated and isinstance(stated, str):
        return [stated]
    if not hasattr(parser, "get_possible_config_keys") or parser._auto_env_var_prefix is None:
        return []
    longs = [word for word in action.option_strings if word.startswith("--")]
    return [(parser._auto_env_var_prefix + word[2:].replace("-", "_")).upper() for word in longs[:1]]


def _domain(parser: Any, action: Any) -> Domain:
    convert = converter_of(parser, action)
    domain = domains.file(convert._mode) if is_file_type(convert) else domains.of_function(convert)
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
