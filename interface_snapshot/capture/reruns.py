"""What one capture cannot show about defaults, a second one under other conditions does."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from interface_snapshot.surface.model import Command, Flag, Parameter


def without_the_volatile(commands: Sequence[Command], elsewhere: Sequence[Command]) -> list[Command]:
    """Whatever differs at another time, on another host or by chance has no place in a snapshot."""

    def steady(parameter: Parameter, twin: Parameter) -> Parameter:
        if parameter.default != twin.default:
            parameter = replace(parameter, default="", computed_default=True)
        if isinstance(parameter, Flag) and isinstance(twin, Flag) and parameter.no_opt != twin.no_opt:
            parameter = replace(parameter, no_opt="computed")
        if parameter.custom_arguments != twin.custom_arguments:
            parameter = replace(parameter, custom_arguments="")
        return parameter if parameter.summary == twin.summary else replace(parameter, summary="")

    summaries = {command.path: command.summary for command in elsewhere}
    steadied = _combine(commands, elsewhere, steady)
    return [c if summaries.get(c.path, c.summary) == c.summary else replace(c, summary="") for c in steadied]


def with_variables(commands: Sequence[Command], marked: Sequence[Command], marks: Mapping[str, str]) -> list[Command]:
    """A default that shows a variable's mark is read from that variable."""

    def with_env(parameter: Parameter, twin: Parameter) -> Parameter:
        names = [name for name, mark in marks.items() if mark in twin.default and mark not in parameter.default]
        return replace(parameter, env=tuple(dict.fromkeys((*parameter.env, *names))))

    return _combine(commands, marked, with_env)


def _combine(
    commands: Sequence[Command], others: Sequence[Command], combine: Callable[[Any, Any], Any]
) -> list[Command]:
    twins = {(other.path, each.key): each for other in others for each in (*other.flags, *other.positionals)}

    def combined(command: Command) -> Command:
        fields = {
            field: tuple(combine(each, twins.get((command.path, each.key), each)) for each in getattr(command, field))
            for field in ("local_flags", "inherited_flags", "positionals")
        }
        return replace(command, **fields)

    return list(map(combined, commands))
