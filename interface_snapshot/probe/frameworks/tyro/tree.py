"""Describe tyro's specification. Each field whose type is a union of classes is a choice between subcommands."""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...adapter import Command, Flag, Group, Parameter, Positional
from ..declared import exits_on, pydantic_checks
from .calls import Call, is_version_1
from .parameters import describe_argument, has_marker

_SETTINGS = {
    "framework": "tyro",
    "normalizes": ["underscore"],
    "short_equals": True,
    "dash_values": False,
    "negative_numbers": "plain",
    "adds_to_default": True,
}


class _Place(NamedTuple):
    """Where a specification stands in the tree of commands."""

    names: tuple[str, ...] = ()
    later_choices: tuple[Any, ...] = ()  # Those of its ancestors that are still to be made.
    cascading: tuple[Any, ...] = ()  # The arguments of its ancestors that may follow it.


def describe_call(call: Call) -> Command:
    command = _describe(call, call.specification(), _Place())
    command.name = call.keywords.get("prog") or ""
    return command


def arguments_of(specification: Any) -> list[Any]:
    """The arguments that a line can set, with those of its nested classes."""
    own = [each for each in specification.args if not each.lowered.is_fixed() and not has_marker(each, "Suppress")]
    nested = [each for child in specification.child_from_prefix.values() for each in arguments_of(child)]
    return own + nested


def choices_of(specification: Any) -> list[Any]:
    """Its choices between subcommands, in the order in which a line makes them."""
    return list(specification.subparsers_from_intern_prefix.values())


def default_of(choice: Any) -> str | None:
    """The subcommand that is taken if the line names none. Early in version 0.9, none has a name."""
    name: str | None = choice.default_name if is_version_1() else getattr(choice, "default_name", None)
    return name


def specification_of(choice: Any, name: str) -> Any:
    found = choice.parser_from_name[name]
    return found.evaluate() if hasattr(found, "evaluate") else found


def _describe(call: Call, specification: Any, place: _Place) -> Command:
    choices = [*choices_of(specification), *place.later_choices]
    with call.context():
        arguments = arguments_of(specification)
        cascading = [each for each in arguments if choices and _cascades(each, specification)]
        if call.uses_argparse:  # It takes a cascading argument only after the last subcommand.
            inherited = () if choices else place.cascading
            arguments = [each for each in arguments if not any(each is other for other in cascading)]
        else:
            inherited = place.cascading
        own = [(each, describe_argument(each, specification.f)) for each in arguments]
        _apply_checks_of_models(specification, {id(each): parameter for each, parameter in own})
        above = [(each, describe_argument(each, specification.f)) for each in inherited]
    for argument, parameter in (*own, *above):
        if choices and any(argument is other for other in (*cascading, *inherited)):
            parameter.required = False  # It may still follow.

    command = Command(
        flags=[parameter for _, parameter in own if isinstance(parameter, Flag)],
        inherited_flags=[parameter for _, parameter in above if isinstance(parameter, Flag)],
        positionals=[parameter for _, parameter in (*above, *own) if isinstance(parameter, Positional)],
        groups=list(_groups([*own, *above])),
        settings=_settings(call, choices),
        runnable=not any(choice.required for choice in choices),
        help=specification.description,
        render_help=functools.partial(call.parse, [*place.names, "--help"]) if call.adds_help else None,
        source=specification.f,
        ask=exits_on(()),
    )
    below = place._replace(cascading=(*place.cascading, *cascading))
    for index, choice in enumerate(choices):
        for name in choice.parser_from_name:
            there = below._replace(names=(*place.names, name), later_choices=tuple(choices[index + 1 :]))
            command.subcommands.setdefault(name, functools.partial(_subcommand, call, choice, name, there))
        if choice.required or call.uses_argparse:  # Otherwise a line may leave this choice out.
            break
    return command


def _apply_checks_of_models(specification: Any, parameters: dict[int, Parameter]) -> None:
    """A pydantic model checks its fields when tyro builds it. `parameters` is keyed by the arguments' ids."""
    fields = getattr(specification.f, "model_fields", {})
    for argument in specification.args:
        field, parameter = fields.get(argument.field.intern_name), parameters.get(id(argument))
        if field and parameter and parameter.arity != 0:
            pydantic_checks.apply(parameter, list(pydantic_checks.checks_in(field.metadata)))
    for child in specification.child_from_prefix.values():
        _apply_checks_of_models(child, parameters)


def _subcommand(call: Call, choice: Any, name: str, place: _Place) -> Command:
    with call.context():
        specification = specification_of(choice, name)
    command = _describe(call, specification, place)
    if "aliases" in inspect.signature(importlib.import_module("tyro.conf").subcommand).parameters:
        command.aliases = choice.aliases_from_name.get(name, ())
    return command


def _cascades(argument: Any, specification: Any) -> bool:
    if is_version_1():
        return has_marker(argument, "CascadeSubcommandArgs")
    return bool(specification.consolidate_subcommand_args)


def _settings(call: Call, choices: Sequence[Any]) -> dict[str, object]:
    helps = ["--help", "-h"] if call.adds_help else []
    if helps and call.keywords.get("compact_help"):
        helps += ["--help-verbose", "-H"]
    default = default_of(choices[0]) if choices and not choices[0].required else None
    return {
        **_SETTINGS,
        "interspersed": not choices,
        "unknown_options": call.is_lenient,
        "extra_args": call.is_lenient,
        "default_command": default or "",
        "help": sorted(helps),
    }


def _groups(described: Sequence[tuple[Any, Parameter]]) -> Iterator[Group]:
    if not hasattr(importlib.import_module("tyro.conf"), "create_mutex_group"):
        return
    members: dict[Any, list[Parameter]] = {}
    for argument, parameter in described:
        if group := argument.field.mutex_group:
            members.setdefault(group, []).append(parameter)
    for group, parameters in members.items():
        yield Group("exclusive", parameters)
        if group.required:
            yield Group("one_of", parameters)
