"""Which words a click or typer parameter accepts, and what converts them."""

from __future__ import annotations

import copy
import functools
import inspect
from typing import Any

from ...adapter import Domain
from ...runtime import places
from ...runtime.errors import ProbeError
from ...values import domains
from ..internals import require_settings
from .typer_annotations import OPTIONAL_CHECKS, annotation_of, skip_validation

_PLAIN_TYPES = {
    "IntParamType": "int",
    "FloatParamType": "float",
    "BoolParamType": "bool",
    "UUIDParameterType": "uuid",
    "StringParamType": "string",
    "UnprocessedParamType": "string",
}


def is_framework(subject: object) -> bool:
    """Whether click or typer defines it, under any vendored name."""
    return places.in_framework(getattr(subject, "__module__", ""))


def is_usage_error(error: BaseException) -> bool:
    """Whether it is one with which any copy of click refuses a line."""
    return not _lineage(error).isdisjoint(("ClickException", "UsageError", "Abort"))


def awaited(result: Any) -> Any:
    """asyncclick looks commands up in coroutines that wait for nothing."""
    if inspect.iscoroutine(result):
        try:
            result.send(None)
        except StopIteration as done:
            return done.value
        raise ProbeError("it looks a command up asynchronously")
    return result


def is_group(command: Any) -> bool:
    return hasattr(command, "resolve_command")


def core_module(param: Any) -> str:
    """The name of `click.core` in the copy of click that the parameter belongs to."""
    return next(base for base in type(param).__mro__ if base.__name__ == "Parameter").__module__


def domain_of(param: Any, ctx: Any) -> Domain:
    annotation = annotation_of(param)
    domain = annotation.domain() if annotation else _of_type(param.type, ctx)
    normalize = ctx.token_normalize_func
    if "choices" in domain.accepts and normalize and normalize("A") == normalize("a"):
        domain.accepts["case"] = "ignore"
    return domain


def converters_of(param: Any) -> list[object]:
    if annotation := annotation_of(param):
        return annotation.converters()
    return [getattr(kind, "func", kind) for kind in getattr(param.type, "types", [param.type])]


def opens_a_file(param: Any) -> bool:
    """Whether the framework's own type opens the word as a file."""
    if annotation := annotation_of(param):
        return annotation.opens_a_file()
    return "File" in _lineage(param.type) and is_framework(type(param.type).convert)


def runs_foreign_code(param: Any) -> bool:
    """Whether converting a word would open a file or call the program's own code."""
    if annotation := annotation_of(param):
        return annotation.opens_a_file() or annotation.domain().has_converter()
    kinds = getattr(param.type, "types", [param.type])
    return any(not is_framework(type(kind).convert) or {"File", "FuncParamType"} & _lineage(kind) for kind in kinds)


def read_as_text(param: Any) -> None:
    """Make the parameter keep its words as they are."""
    if annotation_of(param):
        skip_validation(param)
    else:
        param.type = copy.copy(param.type)  # Other parameters may share it.
        param.type.convert = lambda value, *_, **__: value


def _lineage(kind: object) -> frozenset[str]:
    return _names_of(type(kind).__mro__)


@functools.cache
def _names_of(classes: tuple[type, ...]) -> frozenset[str]:
    return frozenset(each.__name__ for each in classes)


def _of_type(kind: Any, ctx: Any) -> Domain:
    plain = _PLAIN_TYPES.get(type(kind).__name__)
    if plain and is_framework(type(kind)):  # Most are.
        return Domain(plain)
    lineage = _lineage(kind)
    if "Tuple" in lineage:
        return domains.of_items([_of_type(item, ctx) for item in kind.types])
    if "FuncParamType" in lineage:
        return domains.of_function(kind.func)
    domain = _builtin(kind, lineage)
    if not is_framework(type(kind).convert):
        if "choices" in domain.accepts and _accepts_anything(kind, ctx):
            return domains.custom(kind)
        domain.accepts["converter"] = type(kind).__name__
    return domain


def _builtin(kind: Any, lineage: frozenset[str]) -> Domain:
    if hasattr(kind, "choices") and hasattr(kind, "case_sensitive"):
        exact = copy.copy(kind)
        exact.case_sensitive = True
        spell = getattr(exact, "normalize_choice", lambda choice, _: domains.value_word(choice))

        def word(choice: object) -> str:
            """Where any case will do, an enum's value is closer than its name to what the program gets."""
            name, value = str(spell(choice, None)), domains.value_word(choice)
            return value if not kind.case_sensitive and value.casefold() == name.casefold() else name

        return Domain().with_choices(kind.choices, word, ignore_case=not kind.case_sensitive)
    require_settings(kind, OPTIONAL_CHECKS)
    if lineage & {"IntParamType", "FloatParamType"}:
        return domains.number("int" if "IntParamType" in lineage else "float", kind)
    if "DateTime" in lineage:
        return Domain("datetime", formats=list(kind.formats))
    if "File" in lineage:
        return domains.file(kind.mode)
    if hasattr(kind, "dir_okay"):
        return domains.path(kind)
    for base, type_name in _PLAIN_TYPES.items():
        if base in lineage:
            return Domain(type_name)
    converting = next(base for base in type(kind).__mro__ if "convert" in vars(base))
    if is_framework(converting) and converting.__name__ != "ParamType":
        raise TypeError(f"the type {converting.__name__} is new")
    return Domain()


def _accepts_anything(kind: Any, ctx: Any) -> bool:
    """Some programs list choices only as suggestions."""
    try:
        kind.convert("no-such-choice", None, ctx)
    except Exception:
        return False
    return True
