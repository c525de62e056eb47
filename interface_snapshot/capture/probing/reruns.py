"""Run a program again under other conditions, to learn which of its values follow the clock, the host or chance."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from interface_snapshot.surface.bound_values import VARIES, Binds, Value, identical, pinned
from interface_snapshot.surface.model import Command, Flag, Parameter

Paths = tuple[str, ...]
Key = tuple[str, str]  # A command's path and a parameter's key.


class Rerun(NamedTuple):
    """What one pass over a program's parsers showed."""

    commands: tuple[Command, ...]
    env_reads: Mapping[str, Sequence[str]]  # The variables that it read, the most recent last, with texts to try.
    failed: bool = False


def without_noise(commands: tuple[Command, ...], run_under: Callable[[str, Paths], Rerun]) -> tuple[Command, ...]:
    """The commands with what depends on the clock or the host marked as pinned, and what depends on chance left out.

    `run_under` takes the name of the conditions. With some paths, only those commands need be described.
    """
    elsewhere = run_under("elsewhere", ())
    others = {command.path: command for command in elsewhere.commands}
    unsteady = [each.path for each in commands if not has_same_values(each, others.get(each.path, each))]
    if elsewhere.failed or not unsteady:
        return commands
    reseeded = run_under("reseeded", tuple(unsteady))
    agains = {command.path: command for command in reseeded.commands}
    other_parameters, again_parameters = parameters(elsewhere.commands), parameters(reseeded.commands)

    def steady(key: Key, parameter: Parameter) -> Parameter:
        other = other_parameters.get(key, parameter)
        return _steady_parameter(parameter, other, again_parameters.get(key, other))

    steadied = []
    for command in each_parameter(commands, steady):
        other = others.get(command.path, command)
        steadied.append(_steady_command(command, other, agains.get(command.path, other)))
    return tuple(steadied)


def has_same_values(command: Command, other: Command) -> bool:
    others = parameters([other])
    same_parameters = all(others.get(key, each) == each for key, each in parameters([command]).items())
    return same_parameters and _own_values(command) == _own_values(other)


def _own_values(command: Command) -> object:
    return command.summary, command.injected, command.reset_values


def _steady_command(command: Command, other: Command, again: Command) -> Command:
    if command.summary != other.summary:
        command = replace(command, summary="")
    if command.reset_values and command.reset_values != other.reset_values:
        same = command.reset_values.items() & (other.reset_values or {}).items()
        values = {name: text if (name, text) in same else "computed" for name, text in command.reset_values.items()}
        command = replace(command, reset_values=values)
    if command.injected and other.injected and again.injected:
        injected = {
            name: _steady_binds(binds, other.injected.get(name, binds), again.injected.get(name, binds))
            for name, binds in command.injected.items()
        }
        command = replace(command, injected=injected)
    return command


def _steady_parameter(parameter: Parameter, other: Parameter, again: Parameter) -> Parameter:
    """`other` is the parameter under the other conditions, and `again` under the same ones with another seed."""
    if parameter.default != other.default:
        parameter = replace(parameter, default="", computed_default=True)
    if isinstance(parameter, Flag) and isinstance(other, Flag) and parameter.no_opt != other.no_opt:
        parameter = replace(parameter, no_opt="computed")
    for field in ("custom_arguments", "summary", "help_default"):
        if getattr(parameter, field) != getattr(other, field):
            parameter = replace(parameter, **{field: ""})
    if parameter.code != again.code:
        parameter = replace(parameter, code="")
    if parameter.binds and other.binds and again.binds:
        parameter = replace(parameter, binds=_steady_binds(parameter.binds, other.binds, again.binds))
    return parameter


def _steady_binds(binds: Binds, other: Binds, again: Binds) -> Binds:
    values = {
        field: _steady_value(getattr(binds, field), getattr(other, field), getattr(again, field))
        for field in ("omitted", "bare", "negated")
    }
    variables = binds.variables if identical(binds.variables, again.variables) else {}
    return replace(binds, **values, variables=variables)


def _steady_value(value: Value, other: Value, again: Value) -> Value:
    if value is UNSET:
        return value
    if not identical(value, again):
        return VARIES
    return value if other is UNSET or identical(value, other) else pinned(value, other)


def parameters(commands: Iterable[Command]) -> dict[Key, Parameter]:
    return {(command.path, each.key): each for command in commands for each in (*command.flags, *command.positionals)}


def each_parameter(commands: Iterable[Command], change: Callable[[Key, Any], Any]) -> tuple[Command, ...]:
    """The commands with each of their parameters put through `change`."""
    changed = []
    for command in commands:
        fields = {}
        for field in ("local_flags", "inherited_flags", "positionals"):
            fields[field] = tuple(change((command.path, each.key), each) for each in getattr(command, field))
        changed.append(replace(command, **fields))
    return tuple(changed)
