"""The checks that pydantic applies to a value beyond its type, as in `Annotated[int, Field(ge=1)]`."""

from __future__ import annotations

import dataclasses
import types
import typing
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...adapter import Parameter
from ...values import domains
from .hints import made_of

_BOUNDS = ("ge", "gt", "le", "lt")
_PACKAGES = ("pydantic", "annotated_types")


def checks_in(metadata: Iterable[Any]) -> Iterator[object]:
    """The checks among the metadata of an `Annotated` or of a model's field."""
    for entry in metadata:
        if not any(kind.__module__.partition(".")[0] in _PACKAGES for kind in type(entry).__mro__):
            continue
        if hasattr(entry, "metadata"):  # A `Field` bundles several.
            yield from checks_in(entry.metadata)
        else:
            yield entry


def checks_of(hint: Any) -> list[object]:
    """The checks on a hint, or on the items of a collection or the members of a union."""
    inner = typing.get_args(hint)
    if typing.get_origin(hint) is typing.Annotated:
        return [*checks_of(inner[0]), *checks_in(inner[1:])]
    return [check for each in inner for check in checks_of(each)]


def apply(parameter: Parameter, checks: Sequence[object]) -> None:
    """Bounds become part of the parameter's `Domain`. Any other check is custom code, which a replay judges."""
    domain = parameter.type
    is_plain_number = domain.type in ("int", "float") and not domain.accepts
    if is_plain_number and any(map(is_bound, checks)):
        parameter.type = domains.number(domain.type, tightest_range(checks))
    others = [check for check in checks if not (is_plain_number and is_bound(check))]
    if others:
        parameter.validated = True
        parameter.custom = [*parameter.custom, *map(as_code, others)]


def is_bound(check: object) -> bool:
    return any(hasattr(check, name) for name in _BOUNDS)


def as_code(check: Any) -> object:
    """Custom code that changes when the check's settings do."""
    if dataclasses.is_dataclass(check):
        settings = [getattr(check, field.name) for field in dataclasses.fields(check)]
    else:
        settings = list(getattr(check, "__dict__", {}).values())
    return made_of(type(check).__name__, *settings)


def tightest_range(sources: Sequence[object]) -> types.SimpleNamespace:
    """The bounds for `domains.number` that all of these allow. Each may state `min`, `max` or any of pydantic's."""

    def stated(name: str) -> list[Any]:
        values = (getattr(source, name, None) for source in sources)
        return [value for value in values if value is not None]

    lowest = max([*stated("min"), *stated("ge"), *stated("gt")], default=None)
    highest = min([*stated("max"), *stated("le"), *stated("lt")], default=None)
    return types.SimpleNamespace(
        min=lowest,
        min_open=lowest in stated("gt"),
        max=highest,
        max_open=highest in stated("lt"),
        clamp=any(stated("clamp")),
    )
