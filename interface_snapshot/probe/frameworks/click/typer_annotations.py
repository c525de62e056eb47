"""The annotations that take the place of click's types from typer 0.29 on.

typer keeps them in a private descriptor, whose properties change from one release to the next. So only what the
program itself declared is read: the annotation, and the settings of its `Option` or `Argument`.
"""

from __future__ import annotations

import enum
import pathlib
import sys
import types
import typing
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...adapter import Domain
from ...values import domains
from ..declared import pydantic_checks
from ..declared.hints import made_of
from ..internals import either, override, require_settings, setting

# What `domains` reads of a range or a path, if it is there.
OPTIONAL_CHECKS = frozenset(
    ("min", "max", "min_open", "max_open", "ge", "gt", "le", "lt", "clamp", "executable", "resolve_path")
)

_COLLECTIONS = (list, set, frozenset, tuple)
_PLAIN_TYPES = {"str": "string", "bool": "bool", "UUID": "uuid"}


class _Item(NamedTuple):
    """The type of one word, and the pydantic checks that the word must pass."""

    type: Any
    checks: list[object]


class Annotation:
    """What one parameter declares about its words."""

    def __init__(self, descriptor: Any) -> None:
        self._settings = descriptor.parameter_info
        require_settings(self._settings, OPTIONAL_CHECKS)
        if sys.modules["typer"].__version__.startswith(("0.29.", "0.30.")):
            with_checks = either(descriptor, "validation_annotation", "annotation")
        else:
            with_checks = descriptor.validation_annotation
        self._items = list(_items(with_checks, []))

    def domain(self) -> Domain:
        return domains.of_items([self._domain_of(item) for item in self._items])

    def converters(self) -> list[object]:
        if self._settings.parser is None:
            classes = [made_of(item.type) for item in self._items if self._without_checks(item).has_converter()]
            checks = [check for item in self._items for check in _unread_checks(item)]
            return [*classes, *map(pydantic_checks.as_code, checks)]
        # Bounds then apply to what the parser returns, so they are no range of words either.
        checks = [check for item in self._items for check in item.checks]
        bounds = pydantic_checks.tightest_range([self._settings])
        if bounds.min is not None or bounds.max is not None:
            checks.append(bounds)
        return [self._settings.parser, *map(pydantic_checks.as_code, checks)]

    def opens_a_file(self) -> bool:
        return any(_is_file(item.type) for item in self._items)

    def _domain_of(self, item: _Item) -> Domain:
        domain = self._without_checks(item)
        for check in _unread_checks(item):
            domain.accepts["converter"] = type(check).__name__
        return domain

    def _without_checks(self, item: _Item) -> Domain:
        kind, settings = item.type, self._settings
        name = getattr(kind, "__name__", "")
        if _is_file(kind):
            return domains.file(settings.mode or ("w" if "Write" in name else "r"))
        if settings.parser is not None:
            return domains.of_function(settings.parser)
        if isinstance(kind, enum.EnumMeta) or typing.get_origin(kind) is typing.Literal:
            choices: Any = typing.get_args(kind) or kind
            return Domain().with_choices(choices, domains.value_word, ignore_case=not settings.case_sensitive)
        if kind in (int, float):
            return domains.number(name, pydantic_checks.tightest_range([settings, *item.checks]))
        if name == "datetime":
            return Domain("datetime", formats=list(settings.formats or domains.DATETIME_FORMATS))
        if isinstance(kind, type) and issubclass(kind, pathlib.PurePath):
            return domains.path(settings)
        return Domain(_PLAIN_TYPES[name]) if name in _PLAIN_TYPES else domains.custom(kind)


def annotation_of(param: Any) -> Annotation | None:
    """None for a parameter that has one of click's types."""
    descriptor = setting(param, "type_descriptor", None)
    return None if descriptor is None else Annotation(descriptor)


def skip_validation(param: Any) -> None:
    override(param, "_runtime_param", types.SimpleNamespace(coerce=lambda value, **_: value))


def _items(annotation: Any, checks: list[object]) -> Iterator[_Item]:
    """The words of one occurrence. A check on a collection counts for each word in it."""
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        yield from _items(inner[0], [*checks, *pydantic_checks.checks_in(inner[1:])])
    elif origin in _COLLECTIONS and inner:
        for each in inner:
            if each is not Ellipsis:
                yield from _items(each, checks)
    else:
        yield _Item(annotation, checks)


def _unread_checks(item: _Item) -> list[object]:
    """The checks that a range does not express, and that only a replay can judge."""
    is_number = item.type in (int, float)
    return [check for check in item.checks if not (is_number and pydantic_checks.is_bound(check))]


def _is_file(kind: Any) -> bool:
    bases = getattr(kind, "__mro__", ())
    return any(base.__name__.startswith("File") and base.__module__.startswith("typer.") for base in bases)
