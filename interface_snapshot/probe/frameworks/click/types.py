"""The domains of click's types, and of the annotations that replace them in new typer."""

from __future__ import annotations

import copy
import dataclasses
import enum
import functools
import pathlib
import sys
import types
import typing
from typing import Any

from ...adapter import Domain
from ...values import domains

_PLAIN_TYPES = {"BoolParamType": "bool", "UUIDParameterType": "uuid"}
_BOUNDS = {"ge", "gt", "le", "lt"}
_PLAIN_ANNOTATIONS = {"str": "string", "bool": "bool", "UUID": "uuid"}


def is_framework(subject: object) -> bool:
    """Whether click or typer defines it, under any vendored name."""
    module = str(getattr(subject, "__module__", ""))
    return module.startswith(("typer.", "rich_click.")) or module.rpartition(".")[0].endswith("click")


def is_group(command: Any) -> bool:
    return hasattr(command, "resolve_command")


def core_module(param: Any) -> str:
    """The name of `click.core` in the copy of click that the parameter belongs to."""
    return next(base for base in type(param).__mro__ if base.__name__ == "Parameter").__module__


def domain_of(param: Any, ctx: Any) -> Domain:
    descriptor = getattr(param, "type_descriptor", None)
    domain = _of_type(param.type, ctx) if descriptor is None else _of_descriptor(descriptor)
    normalize = ctx.token_normalize_func
    if "choices" in domain.accepts and normalize and normalize("A") == normalize("a"):
        domain.accepts["case"] = "ignore"
    return domain


def converters_of(param: Any) -> list[object]:
    descriptor = getattr(param, "type_descriptor", None)
    if descriptor is None:
        return [getattr(kind, "func", kind) for kind in getattr(param.type, "types", [param.type])]
    metadata = getattr(descriptor.validation_annotation, "__metadata__", ())
    checks = (check for item in metadata for check in getattr(item, "metadata", [item]))
    return [descriptor.parameter_info.parser, *(check for check in checks if not _BOUNDS & set(dir(check)))]


def opens_a_file(param: Any) -> bool:
    """Whether the framework's own type opens the word as a file."""
    descriptor = getattr(param, "type_descriptor", None)
    if descriptor is not None:
        return bool(descriptor.is_file)
    return "File" in _lineage(param.type) and is_framework(type(param.type).convert)


def runs_foreign_code(param: Any) -> bool:
    """Whether converting a word would open a file or call the program's own code."""
    descriptor = getattr(param, "type_descriptor", None)
    if descriptor is not None:
        domain = _of_descriptor(descriptor)
        parts = [domain.accepts, *domain.accepts.get("items", ())]
        return bool(descriptor.is_file) or any("converter" in accepts for accepts in parts)
    kinds = getattr(param.type, "types", [param.type])
    return any(not is_framework(type(kind).convert) or {"File", "FuncParamType"} & _lineage(kind) for kind in kinds)


def _lineage(kind: object) -> frozenset[str]:
    return _names_of(type(kind).__mro__)


@functools.cache
def _names_of(classes: tuple[type, ...]) -> frozenset[str]:
    return frozenset(each.__name__ for each in classes)


def _of_type(kind: Any, ctx: Any) -> Domain:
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
        spell = getattr(exact, "normalize_choice", lambda choice, _: _value_word(choice))

        def word(choice: object) -> str:
            """Where any case will do, an enum's value is closer than its name to what the program gets."""
            name, value = str(spell(choice, None)), _value_word(choice)
            return value if not kind.case_sensitive and value.casefold() == name.casefold() else name

        return Domain().with_choices(kind.choices, word, ignore_case=not kind.case_sensitive)
    if lineage & {"IntParamType", "FloatParamType"}:
        return domains.number("int" if "IntParamType" in lineage else "float", kind)
    if "DateTime" in lineage:
        return Domain("datetime", formats=list(kind.formats))
    if "File" in lineage:
        return domains.file(kind.mode)
    if hasattr(kind, "dir_okay"):
        return domains.path(kind)
    return Domain(next((name for base, name in _PLAIN_TYPES.items() if base in lineage), "string"))


def _accepts_anything(kind: Any, ctx: Any) -> bool:
    """Some programs list choices only as suggestions."""
    try:
        kind.convert("no-such-choice", None, ctx)
    except Exception:
        return False
    return True


def _value_word(choice: object) -> str:
    return str(choice.value if isinstance(choice, enum.Enum) else choice)


def _of_descriptor(descriptor: Any) -> Domain:
    is_tuple = descriptor.is_tuple and not descriptor.is_variadic
    annotations = typing.get_args(descriptor.annotation) if is_tuple else [descriptor.item_type]
    domain = domains.of_items([_of_annotation(annotation, descriptor.parameter_info) for annotation in annotations])
    _apply_constraints(domain, getattr(descriptor.validation_annotation, "__metadata__", ()))
    return domain


def _apply_constraints(domain: Domain, metadata: typing.Iterable[object]) -> None:
    """Read pydantic's numeric bounds. Anything else that validates counts as a converter."""
    for item in metadata:
        _apply_constraints(domain, getattr(item, "metadata", ()))
        bounds = {name: getattr(item, name, None) for name in _BOUNDS}
        if domain.type in ("int", "float") and any(bound is not None for bound in bounds.values()):
            limits = {
                "min": bounds["ge"] if bounds["gt"] is None else bounds["gt"],
                "max": bounds["le"] if bounds["lt"] is None else bounds["lt"],
                "min_open": bounds["gt"] is not None,
                "max_open": bounds["lt"] is not None,
            }
            domain.accepts.update(domains.number(domain.type, types.SimpleNamespace(**limits)).accepts)
        elif not isinstance(item, str) and not hasattr(item, "metadata"):
            domain.accepts["converter"] = type(item).__name__


def _of_annotation(annotation: Any, info: Any) -> Domain:
    name = getattr(annotation, "__name__", "")
    if name.startswith("File") and is_framework(annotation):
        return domains.file(info.mode or ("w" if "Write" in name else "r"))
    if info.parser is not None:
        return domains.of_function(info.parser)
    if isinstance(annotation, enum.EnumMeta) or typing.get_origin(annotation) is typing.Literal:
        choices: Any = typing.get_args(annotation) or annotation
        return Domain().with_choices(choices, _value_word, ignore_case=not info.case_sensitive)
    if annotation is int or annotation is float:
        return domains.number(name, info)
    if name == "datetime":
        return Domain("datetime", formats=list(info.formats or domains.DATETIME_FORMATS))
    if isinstance(annotation, type) and issubclass(annotation, pathlib.PurePath):
        return domains.path(info)
    return Domain(_PLAIN_ANNOTATIONS[name]) if name in _PLAIN_ANNOTATIONS else domains.custom(annotation)


def read_as_text(param: Any) -> None:
    """Make the parameter keep its words as they are."""
    descriptor = getattr(param, "type_descriptor", None)
    if descriptor is None:
        param.type = sys.modules[core_module(param).rpartition(".")[0] + ".types"].UNPROCESSED
        return
    info = type(descriptor.parameter_info)()
    param.type_descriptor = dataclasses.replace(
        descriptor, annotation=Any, validation_annotation=Any, parameter_info=info
    )
    param._runtime_param = None
