"""Which members of an object are its commands.

Fire reaches every attribute, down to the methods of a string. Only those that the program offers are its interface:
its own functions and the objects that hold them, but not its data or what it imports from libraries.
"""

from __future__ import annotations

import contextlib
import dis
import functools
import inspect
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from ...runtime import places

UNREADABLE = object()  # In place of a member that could not be had.


class Namespace(dict[str, Any]):
    """The variables of the code that called `Fire()` without a component."""


def members_of(component: Any) -> dict[str, Any]:
    """The commands and groups below it, by name."""
    if isinstance(component, Namespace):
        return _in_namespace(component, package="")
    if inspect.ismodule(component):
        return _in_namespace(vars(component), package=f"{component.__name__}.")
    if isinstance(component, tuple) and hasattr(component, "_asdict"):
        component = component._asdict()
    if isinstance(component, dict):
        return {str(key): value for key, value in component.items() if _is_public(str(key))}
    return dict(_attributes(component))


def instance_of(kind: Any, keywords: Mapping[str, object]) -> tuple[Any, list[str]]:
    """An instance, for the groups that its constructor sets up, and the attributes that it failed to set."""
    with contextlib.suppress(Exception, SystemExit):
        return kind(**keywords), []
    instance = object.__new__(kind)
    with contextlib.suppress(Exception, SystemExit):
        instance.__init__(**keywords)
    present = {*dir(instance), *keywords}
    return instance, sorted(name for name in _stored_attributes(kind) - present if _is_public(name))


def only_acts(kind: Any) -> bool:
    """Whether a class's constructor is a command's action: it keeps nothing, and there is nothing else to call."""
    others = [name for name in dir(kind) if not name.startswith("__") or name == "__call__"]
    return not others and not _stored_attributes(kind) and "setattr" not in _names_in_constructor(kind)


def is_data(value: object) -> bool:
    """Whether Fire prints the value, and the program means nothing to be called on it."""
    if isinstance(value, dict):
        return all(map(is_data, value.values()))
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return all(map(is_data, value))
    return not (callable(value) or inspect.ismodule(value) or not _is_standard(type(value)))


def _in_namespace(variables: Mapping[str, Any], package: str) -> dict[str, Any]:
    """Of the modules in it, only those within `package` are followed, since modules import each other."""
    members = {}
    for name, value in variables.items():
        is_foreign_module = inspect.ismodule(value) and not value.__name__.startswith(package)
        if _is_public(name) and _is_offered(value) and not is_foreign_module:
            members[name] = value
    return members


def _attributes(instance: Any) -> Iterator[tuple[str, Any]]:
    for name in filter(_is_public, dir(instance)):
        owner = next((base for base in type(instance).__mro__ if name in vars(base)), None)
        if owner is not None and _is_standard(owner):
            continue
        is_property = isinstance(inspect.getattr_static(instance, name, None), (property, functools.cached_property))
        try:
            value = getattr(instance, name)  # Fire's help reads every property too.
        except (Exception, SystemExit):
            yield name, UNREADABLE
            continue
        if inspect.isroutine(value) or _is_offered(value):
            yield name, value
        elif is_property:
            yield name, None


def _is_offered(value: Any) -> bool:
    """Whether it is code of the program's own, or holds some."""
    if isinstance(value, functools.partial):
        return _is_offered(value.func)
    if type(value) is dict:
        return any(callable(item) and _is_offered(item) for item in value.values())
    if inspect.ismodule(value):
        return _is_own(value.__name__)
    if inspect.isclass(value) and issubclass(value, BaseException):
        return False
    return _is_own(getattr(value, "__module__", None))


def _is_own(module: object) -> bool:
    if str(module).partition(".")[0] in places.own_packages:
        return True
    file = _file_of(module)
    return bool(file) and not places.is_plumbing(file) and "-packages" not in file


def _is_standard(kind: type) -> bool:
    file = _file_of(kind.__module__)
    return not file or places.is_plumbing(file)


def _file_of(module: object) -> str:
    return getattr(sys.modules.get(str(module)), "__file__", None) or ""


def _is_public(name: str) -> bool:
    return bool(name) and not name.startswith("_")


def _constructor_steps(kind: Any) -> Iterator[dis.Instruction]:
    for base in kind.__mro__:
        constructor = inspect.unwrap(vars(base).get("__init__", object))
        if inspect.isfunction(constructor):
            yield from dis.get_instructions(constructor)


def _stored_attributes(kind: Any) -> set[str]:
    return {step.argval for step in _constructor_steps(kind) if step.opname == "STORE_ATTR"}


def _names_in_constructor(kind: Any) -> set[str]:
    return {step.argval for step in _constructor_steps(kind) if step.opname == "LOAD_GLOBAL"}
