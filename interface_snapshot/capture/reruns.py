"""What one capture cannot show about defaults, a second one under other conditions does."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from interface_snapshot.capture.launching import Launch
from interface_snapshot.surface.model import Command, Flag, Parameter

_FIRST_MARK = 7301
_MARKING_ATTEMPTS = 4


class Rerun(NamedTuple):
    """What one pass over a program's parsers showed."""

    commands: tuple[Command, ...]
    env_reads: list[str]  # The variables that it read, the most recent last.
    failed: bool = False


def refined(
    first: Rerun, launch: Launch, rerun: Callable[[Launch], Rerun], *, set_variables: Collection[str], may_vary: bool
) -> tuple[Command, ...]:
    """The commands, with the variables behind their defaults, and without what differs from run to run."""
    unset = sorted(set(first.env_reads).difference(set_variables))
    commands = _with_env_defaults(first.commands, unset, launch, rerun)
    if may_vary and not (other := rerun(launch._replace(elsewhere=True))).failed:
        commands = without_the_volatile(commands, other.commands)
    return tuple(commands)


def _with_env_defaults(
    commands: Sequence[Command], unset: Sequence[str], launch: Launch, rerun: Callable[[Launch], Rerun]
) -> Sequence[Command]:
    """`default=os.environ.get(...)` leaves no trace in a parser, so run again with a mark in each variable read."""
    marks = {name: str(_FIRST_MARK + index) for index, name in enumerate(unset)}
    for _ in range(_MARKING_ATTEMPTS):
        if not marks:
            break
        marked = rerun(launch._replace(env={**launch.env, **marks}))
        if not marked.failed:
            return with_variables(commands, marked.commands, marks)
        culprit = next((name for name in reversed(marked.env_reads) if name in marks), min(marks))
        del marks[culprit]
    return commands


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
