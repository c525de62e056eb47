"""Constraints between options, as click-option-group and cloup declare them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ...adapter import Flag, Group

_KINDS = {
    "MutuallyExclusiveOptionGroup": ("exclusive",),
    "RequiredMutuallyExclusiveOptionGroup": ("exclusive", "one_of"),
    "RequiredAnyOptionGroup": ("one_of",),
    "AllOptionGroup": ("together",),
    "RequiredAllOptionGroup": ("together", "one_of"),
}


def groups(command: Any, ctx: Any, flags: dict[Any, Flag]) -> list[Group]:
    """The command's constraints. `flags` has the description of each option."""
    by_group: dict[Any, list[Any]] = {}
    for option in flags:
        if type(getattr(option, "group", None)).__name__ in _KINDS:
            by_group.setdefault(option.group, []).append(option)
    found = [(kind, options) for group, options in by_group.items() for kind in _KINDS[type(group).__name__]]
    for bound in getattr(command, "all_constraints", ()):
        if all(param in flags for param in bound.params):
            found += [(kind, bound.params) for kind in _kinds_of(bound.constraint, bound.params, ctx)]
    return [Group(kind, [flags[option] for option in options]) for kind, options in found]


def _kinds_of(constraint: Any, params: Sequence[Any], ctx: Any) -> Iterator[str]:
    """cloup's constraints compose freely, so ask how many of the options each one allows."""
    allowed = []
    for count in range(len(params) + 1):
        trial = type(ctx)(ctx.command)
        trial.params = {param.name: (True,) if index < count else None for index, param in enumerate(params)}
        try:
            constraint.check_values(params, trial)
            allowed.append(count)
        except Exception as error:
            if type(error).__name__ != "ConstraintViolated":
                return  # It depends on other options.
    if max(allowed, default=0) == 1 < len(params):
        yield "exclusive"
    if 0 not in allowed:
        yield "one_of"
    if len(params) > 1 and {*allowed} - {0} == {len(params)}:
        yield "together"
