"""Constraints between options, as click-option-group and cloup declare them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ...adapter import Flag, Group
from ..declared.hints import made_of
from ..internals import setting

# By the class whose `handle_parse_result` checks the group.
_KINDS: dict[str, tuple[str, ...]] = {
    "OptionGroup": (),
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
        if hasattr(setting(option, "group", None), "handle_parse_result"):
            by_group.setdefault(option.group, []).append(option)
    found = []
    for group, options in by_group.items():
        checker = next(base for base in type(group).__mro__ if "handle_parse_result" in vars(base))
        if checker.__name__ in _KINDS:
            found += [(kind, options) for kind in _KINDS[checker.__name__]]
        else:
            _mark_as_checked([flags[option] for option in options], checker)
    for bound in setting(command, "all_constraints", (), keyword="constraints"):
        allowed = _allowed_counts(bound.constraint, bound.params, ctx)
        kinds = list(_kinds_for(allowed, len(bound.params))) if allowed else []
        all_are_options = all(param in flags for param in bound.params)
        if all_are_options:
            found += [(kind, bound.params) for kind in kinds]
        if not all_are_options or allowed != _counts_under(kinds, len(bound.params)):
            _mark_as_checked([flags[param] for param in bound.params if param in flags], bound.constraint.help(ctx))
    return [Group(kind, [flags[option] for option in options]) for kind, options in found]


def _mark_as_checked(members: Sequence[Flag], constraint: object) -> None:
    """No group expresses this constraint, so it counts as custom code, which a replay judges."""
    for flag in members:
        flag.validated = True
        flag.custom = [*flag.custom, made_of(constraint)]


def _allowed_counts(constraint: Any, params: Sequence[Any], ctx: Any) -> set[int]:
    """cloup's constraints compose freely, so ask how many of the options each allows. Empty if that depends on more."""
    allowed = set()
    for count in range(len(params) + 1):
        fresh = type(ctx)(ctx.command)
        fresh.params = {param.name: (True,) if index < count else None for index, param in enumerate(params)}
        try:
            constraint.check_values(params, fresh)
            allowed.add(count)
        except Exception as error:
            if type(error).__name__ != "ConstraintViolated":
                return set()
    return allowed


def _kinds_for(allowed: set[int], size: int) -> Iterator[str]:
    if max(allowed) == 1 < size:
        yield "exclusive"
    if 0 not in allowed:
        yield "one_of"
    if size > 1 and allowed - {0} == {size}:
        yield "together"


def _counts_under(kinds: Sequence[str], size: int) -> set[int]:
    """How many of the options may be given under groups of these kinds."""
    every = set(range(size + 1))
    by_kind = {"exclusive": {0, 1}, "one_of": every - {0}, "together": {0, size}}
    return every.intersection(*(by_kind[kind] for kind in kinds))
