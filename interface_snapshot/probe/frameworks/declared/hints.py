"""Which words a type hint accepts, for the frameworks that build their parsers from hints."""

from __future__ import annotations

import collections.abc
import enum
import functools
import inspect
import types
import typing
from collections.abc import Iterable, Iterator
from typing import Any

from ...adapter import Domain, Parameter
from ...values import domains, text

_NONE = type(None)
_UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))
_QUALIFIERS = ("Final", "Required", "NotRequired", "ReadOnly")
_PLAIN_TYPES = {bool: "bool", int: "int", float: "float"}


class HintReader:
    """Reads hints as one framework does. A subclass states what differs."""

    none_word = ""  # The word that gives None, if one does.
    spreads_collections = True  # Each item of a list or tuple is a word of its own.

    def spell(self, choice: object) -> str:
        """The word for a member of an enum or a `Literal`."""
        return choice.name if isinstance(choice, enum.Enum) else text.plain(choice)

    def of_class(self, kind: Any) -> Domain:
        """The words for a hint that is no union, collection or set of choices."""
        if kind is Any or kind is inspect.Parameter.empty:
            return Domain()
        return Domain("bool") if kind is bool else domains.of_function(kind)

    def samples(self, hint: Any) -> list[object]:
        """Words that a hint may accept and that no ordinary sample resembles."""
        return []

    def apply(self, parameter: Parameter, hint: Any) -> None:
        """Give the parameter its type. Its default must be set already."""
        # Where None is the default, no line needs the word for it.
        needs_none = parameter.required or parameter.default is not None
        parameter.type = domain = self._domain(hint, needs_none=needs_none)
        if domain.has_converter():
            parts = [*_parts(hint), *self.samples(hint)]
            words = [self.none_word if part is _NONE else part for part in parts]
            parameter.custom = [*parameter.custom, made_of(*words)]

    def _domain(self, hint: Any, *, needs_none: bool = True) -> Domain:
        options = members(hint)
        present = [option for option in options if option is not _NONE]
        spells_none = bool(self.none_word) and len(present) < len(options)
        if present and all(map(_is_finite, present)):
            return self._of_choices(present, spells_none=spells_none)
        if not present or (spells_none and needs_none):
            return Domain(converter=name_of(hint))
        if len(present) == 1:
            return self._of_one(present[0])
        if str in present or Any in present:
            return Domain()
        return Domain("float") if set(present) == {int, float} else Domain(converter=name_of(hint))

    def _of_choices(self, options: list[Any], *, spells_none: bool) -> Domain:
        choices = [choice for option in options for choice in _choices(option)]
        words = [self.none_word if choice is None else choice for choice in choices]
        if spells_none:
            words.append(self.none_word)
        kinds = {type(word) for word in words}
        type_name = _PLAIN_TYPES.get(kinds.pop(), "string") if len(kinds) == 1 else "string"
        return Domain(type_name).with_choices([word for word in words if word != "" or "" in choices], self.spell)

    def _of_one(self, hint: Any) -> Domain:
        kind = typing.get_origin(hint) or hint
        if not is_collection(kind):
            return self.of_class(hint)
        if not self.spreads_collections or issubclass(kind, collections.abc.Mapping):
            return Domain(converter=name_of(hint))
        items = [self._domain(item) for item in typing.get_args(hint) if item is not Ellipsis]
        if any("items" in item.accepts for item in items[1:]):
            return Domain(converter=name_of(hint))
        return domains.of_items(items) if items else Domain()


def made_of(*parts: object) -> object:
    """Custom code that consists of these classes and values. When they change, samples are replayed."""
    return functools.partial(_parts_of_a_type, *parts)


def _parts_of_a_type(*parts: object) -> None:
    """Only lends its name to `made_of`. It is never called."""


def members(hint: Any) -> list[Any]:
    """The alternatives of a union, without annotations and aliases. Any other hint is its own only member."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated or getattr(origin, "_name", "") in _QUALIFIERS:
        return members(arguments[0])
    if origin in _UNIONS:
        return [member for argument in arguments for member in members(argument)]
    if type(hint).__name__ == "TypeAliasType":
        return members(hint.__value__)
    if hasattr(hint, "__supertype__"):
        return members(hint.__supertype__)
    return [_NONE if hint is None else hint]


def is_collection(kind: Any) -> bool:
    """Whether it is one of Python's own lists, sets, tuples or mappings."""
    if not inspect.isclass(kind) or kind.__module__ not in ("builtins", "collections", "collections.abc"):
        return False
    return issubclass(kind, collections.abc.Iterable) and not issubclass(kind, (str, bytes, bytearray))


def name_of(hint: Any) -> str:
    """The hint as text, the same whichever way it is written."""
    return "|".join(sorted(map(_member_name, members(hint))))


def _member_name(hint: Any) -> str:
    if hint is _NONE or hint is Ellipsis:
        return "None" if hint is _NONE else "..."
    if _is_literal(hint):
        return "|".join(sorted(map(text.plain, typing.get_args(hint))))
    origin = typing.get_origin(hint)
    if is_collection(origin):
        return f"{text.name_of(origin)}[{','.join(map(name_of, typing.get_args(hint)))}]"
    return text.name_of(origin or hint)


def _parts(hint: Any) -> Iterator[object]:
    """The classes and literal values in a hint."""
    for member in sorted(members(hint), key=_member_name):
        origin = typing.get_origin(member)
        if _is_literal(member):
            yield from sorted(map(text.plain, typing.get_args(member)))
        elif is_collection(origin):
            yield origin
            for argument in typing.get_args(member):
                yield from _parts(argument)
        else:
            yield origin or member


def _is_literal(hint: Any) -> bool:
    return getattr(typing.get_origin(hint), "_name", "") == "Literal"


def _is_finite(hint: Any) -> bool:
    return _is_literal(hint) or isinstance(hint, enum.EnumMeta)


def _choices(hint: Any) -> Iterable[object]:
    """The values of a `Literal`, or the members of an enum followed by the names of its aliases."""
    if _is_literal(hint):
        return typing.get_args(hint)
    names = [name for name, member in hint.__members__.items() if member.name != name]
    make_enum: Any = enum.Enum
    return [*hint, *make_enum("aliases", names)]
