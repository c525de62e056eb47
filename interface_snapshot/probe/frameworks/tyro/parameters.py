"""The flag or positional that stands for one of tyro's arguments."""

from __future__ import annotations

import enum
import importlib
from collections.abc import Mapping
from typing import Any

from ...adapter import Domain, Flag, Parameter, Positional, Rejected
from ...values import domains
from ...values.custom_code import is_foreign
from ..declared import as_default
from ..declared.hints import HintReader, name_of
from ..internals import either


class _Hints(HintReader):
    none_word = "None"

    def __init__(self, *, enums_by_value: bool) -> None:
        self._enums_by_value = enums_by_value

    def spell(self, choice: object) -> str:
        if isinstance(choice, enum.Enum):
            return str(choice.value) if self._enums_by_value else choice.name
        return str(choice)

    def samples(self, hint: Any) -> list[object]:
        return ["True"] if "bool" in name_of(hint) else []


def has_marker(argument: Any, name: str) -> bool:
    marker = getattr(importlib.import_module("tyro.conf"), name, None)
    return marker is not None and marker in argument.field.markers


def dest_of(argument: Any) -> str:
    """Its path among the fields, without the class in which tyro wraps a type that has none."""
    return ".".join(name for name in _key_of(argument).split(".") if not name.startswith("__tyro")) or "value"


def _key_of(argument: Any) -> str:
    """Its key among the parsed words. That of a positional is its name."""
    lowered = argument.lowered
    return str(lowered.dest or _names(lowered)[0])


def describe_argument(argument: Any, source: object) -> Parameter:
    lowered, field = argument.lowered, argument.field
    parameter = _positional(argument) if _is_positional(argument) else _flag(argument)
    parameter.default = None if _is_missing(field.default) else as_default(field.default)
    parameter.dest = dest_of(argument)
    parameter.help = field.helptext() if callable(field.helptext) else field.helptext
    parameter.source = source
    if parameter.arity == 0:
        return parameter
    if is_foreign(lowered.instance_from_str):
        parameter.type = domains.custom(lowered.instance_from_str)
        parameter.custom = [lowered.instance_from_str]
    else:
        hint = either(field, "type_stripped", "type_or_callable")
        _Hints(enums_by_value=has_marker(argument, "EnumChoicesFromValues")).apply(parameter, hint)
    if lowered.choices is not None:
        members = parameter.type.members
        parameter.type = Domain().with_choices(lowered.choices, str)
        parameter.type.members = members
        if isinstance(parameter.default, bool):
            parameter.default = str(parameter.default)
    return parameter


def bound_value(argument: Any, parsed: Mapping[str, Any]) -> object:
    """What the argument's own converter makes of its parsed words."""
    lowered, default = argument.lowered, argument.field.default
    words = parsed.get(_key_of(argument))
    if words is None or _is_missing(words):
        return None if _is_missing(default) else default
    try:
        return lowered.instance_from_str([words] if lowered.nargs == "?" else words)
    except (ValueError, TypeError):
        raise Rejected from None


def _flag(argument: Any) -> Flag:
    lowered = argument.lowered
    names = _names(lowered)
    flag = Flag(spellings=names, required=bool(lowered.required), arity=lowered.nargs or 1)
    if lowered.action == "append":
        flag.repeat = "append"
    elif lowered.action == "count":
        flag.repeat = "count"
        flag.arity = 0
    elif lowered.action in ("store_true", "store_false"):
        flag.const = lowered.action == "store_true"
        flag.arity = 0
    elif lowered.action is not None:
        flag.negations = [_negation(name) for name in names if name.startswith("--")]
        flag.arity = 0
    return flag


def _positional(argument: Any) -> Positional:
    lowered = argument.lowered
    return Positional(
        name=dest_of(argument),
        arity=lowered.nargs or 1,
        required=_is_missing(argument.field.default) and lowered.nargs not in ("?", "*"),
    )


def _negation(spelling: str) -> str:
    """`--model.no-bias` for `--model.bias`."""
    strings = importlib.import_module("tyro._strings")
    get_delimiter = either(strings, "get_delimiter", "get_delimeter")
    parents, dot, name = spelling[2:].rpartition(".")
    return f"--{parents}{dot}no{get_delimiter()}{name}"


def _names(lowered: Any) -> list[str]:
    """Its spellings, the main one first. tyro puts the aliases before that."""
    if hasattr(lowered, "name_or_flags"):
        return list(reversed(lowered.name_or_flags))
    return [lowered.name_or_flag]


def _is_positional(argument: Any) -> bool:
    return not _names(argument.lowered)[0].startswith("-")


def _is_missing(value: object) -> bool:
    """Whether it is one of tyro's markers for no value."""
    return type(value).__module__.startswith("tyro.")
