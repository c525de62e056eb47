"""Read the code that a running program has yet to execute, to tell setting up from acting."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping
from types import CodeType, FrameType, ModuleType
from typing import Any

from . import places
from .bytecode import ahead
from .places import frames_of

_PARSER_WORK = {"add_argument", "add_option", "add_parser", "add_subparsers", "parse_args", "parse_known_args"}
_CALL_DEPTH = 5


def parser_ahead(frame: FrameType | None) -> bool:
    """Whether any caller, or a function of the program's own that it names, goes on to build or run a parser."""
    return any(leads_to_parser(ahead(each).names, each) for each in frames_of(frame))


def leads_to_parser(names: set[str], frame: FrameType) -> bool:
    return _reaches(names, {**frame.f_globals, **frame.f_locals}, set(), _CALL_DEPTH)


def commands_ahead(frame: FrameType | None) -> list[str]:
    """The words for which a caller can look up something that builds a parser, in a dict or by `getattr`."""
    words: list[str] = []
    for each in frames_of(frame):
        scope, names = {**each.f_globals, **each.f_locals}, _names_in(each.f_code)
        tables = [scope[name] for name in {*names, *each.f_locals} if type(scope.get(name)) is dict]
        tables += [_command_methods(scope["self"], each.f_code)] if "getattr" in names and "self" in scope else []
        for word, target in (entry for table in tables for entry in table.items()):
            methods = [name for base in getattr(target, "__mro__", ()) if _is_own(base) for name in vars(base)]
            words += [word] * _reaches({"it", *methods}, {"it": target}, {each.f_code}, _CALL_DEPTH)
    return words


def _command_methods(owner: object, dispatcher: CodeType) -> dict[str, object]:
    """By their words. A method that another one calls by name is a helper."""
    methods = {name: member for name, member in vars(type(owner)).items() if inspect.isfunction(member)}
    prefixes = [each for each in dispatcher.co_consts if isinstance(each, str) and each.endswith("_") and each != "_"]
    prefix = next((each for each in prefixes if any(name.startswith(each) for name in methods)), "")
    helpers = {helper for name, method in methods.items() for helper in _names_in(method.__code__) - {name}}
    chosen = (name for name in methods if name.startswith(prefix) and name not in helpers)
    return {name[len(prefix) :]: getattr(owner, name) for name in chosen if name[len(prefix) :][:1] != "_"}


def is_starting_up(frame: FrameType | None) -> bool:
    """Also true during an import, and before one of the program's own, since either may bring the parser."""
    if any(each.f_code.co_name == "_call_with_frames_removed" for each in frames_of(frame, plumbing=True)):
        return True
    imported = (name for each in frames_of(frame) for name in ahead(each).imports)
    return not {"", *places.own_packages}.isdisjoint(imported) or parser_ahead(frame)


def _reaches(names: set[str], scope: Mapping[str, Any], seen: set[CodeType], depth: int) -> bool:
    if names & _PARSER_WORK:
        return True
    for owner, value in _referents(names, scope) if depth else ():
        if any(_attribute(value, mark) for mark in ("make_context", "registered_commands")):  # click or typer.
            return True
        if inspect.ismethod(value):
            owner, value = value.__self__, value.__func__
        function = inspect.unwrap(value) if inspect.isfunction(value) else None
        if inspect.isfunction(function) and function.__code__ not in seen and _is_own(function):
            seen.add(function.__code__)
            if _reaches(
                {"self", *_names_in(function.__code__)}, {**function.__globals__, "self": owner}, seen, depth - 1
            ):
                return True
    return False


def _referents(names: set[str], scope: Mapping[str, Any]) -> Iterator[tuple[object, object]]:
    """What the names stand for, by themselves or as attributes of each other, with the object that holds it."""
    for value in [scope[name] for name in names if name in scope]:
        yield None, value
        if type(value) is dict:
            yield from ((None, item) for item in list(value.values())[:200])
        elif _is_own(value):
            members = (_attribute(value, name) for name in (*names, "__init__", "__call__"))
            yield from ((value, member) for member in members if member is not None)


def _attribute(value: object, name: str) -> object:
    member = inspect.getattr_static(value, name, None)
    return member.__func__ if isinstance(member, (classmethod, staticmethod)) else member


def _is_own(value: Any) -> bool:
    holder = value if inspect.isfunction(value) or issubclass(type(value), type) else type(value)
    module = _attribute(value, "__name__") if issubclass(type(value), ModuleType) else holder.__module__
    return str(module).partition(".")[0] in places.own_packages


def _names_in(code: CodeType) -> set[str]:
    inner = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names_in(constant))
    return {*code.co_names, *inner}
