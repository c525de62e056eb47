"""Run a program again under other conditions, to learn what its values depend on."""

import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from interface_snapshot.runner.launching import Launch
from interface_snapshot.surface.bound_values import VARIES, Binds, Value, identical, pinned, show
from interface_snapshot.surface.model import VARYING_CODE, Command, Flag, Parameter

_MOST_RUNS = 24  # With variables set.
_MOST_CRASHES = 4  # For one set of variables.
_NUMBER_TEXTS = ("1", "0")  # For a variable whose mark stops the program.
_SEPARATED = ",1:2 3;4"  # After a mark, it shows where a list is split.

Paths = tuple[str, ...]
Key = tuple[str, str]  # A command's path and a parameter's key.
Readings = dict[Key, dict[str, dict[str, Value]]]  # What each variable gives a parameter, by its text.


class Rerun(NamedTuple):
    """What one pass over a program's parsers showed."""

    commands: tuple[Command, ...]
    env_reads: Mapping[str, Sequence[str]]  # The variables that it read, the most recent last, with texts to try.
    failed: bool = False


# Runs the program again. With some paths, only those commands need be described.
Rerunner = Callable[[Launch, Paths], Rerun]


def refined(
    first: Rerun, launch: Launch, rerun: Rerunner, *, set_variables: Collection[str], may_vary: bool
) -> tuple[Command, ...]:
    """The commands, with the variables behind their defaults, and without what differs from run to run."""
    commands = first.commands
    if may_vary:
        commands = _steadied(commands, lambda conditions, only: rerun(launch._replace(conditions=conditions), only))
    unset = {name: texts for name, texts in sorted(first.env_reads.items()) if name not in set_variables}
    if not unset:
        return commands
    random = {key for key, parameter in _parameters(commands).items() if _omitted(parameter) == VARIES}

    def run_with(env: Mapping[str, str], only: Paths) -> Rerun:
        return rerun(launch._replace(env={**launch.env, **env}), only)

    search = _VariableSearch(_parameters(first.commands), random, run_with, may_vary=may_vary)
    readings = search.readings(unset)
    return _each_parameter(commands, lambda key, parameter: _with_variables(parameter, readings.get(key)))


def _steadied(commands: tuple[Command, ...], run_under: Callable[[str, Paths], Rerun]) -> tuple[Command, ...]:
    """The commands with what depends on the clock or the host marked as pinned, and what depends on chance left out."""
    elsewhere = run_under("elsewhere", ())
    others = {command.path: command for command in elsewhere.commands}
    unsteady = [each.path for each in commands if not has_same_values(each, others.get(each.path, each))]
    if elsewhere.failed or not unsteady:
        return commands
    reseeded = run_under("reseeded", tuple(unsteady))
    agains = {command.path: command for command in reseeded.commands}
    other_parameters, again_parameters = _parameters(elsewhere.commands), _parameters(reseeded.commands)

    def steady(key: Key, parameter: Parameter) -> Parameter:
        other = other_parameters.get(key, parameter)
        return _steady_parameter(parameter, other, again_parameters.get(key, other))

    steadied = []
    for command in _each_parameter(commands, steady):
        other = others.get(command.path, command)
        steadied.append(_steady_command(command, other, agains.get(command.path, other)))
    return tuple(steadied)


def has_same_values(command: Command, other: Command) -> bool:
    others = _parameters([other])
    same_parameters = all(others.get(key, each) == each for key, each in _parameters([command]).items())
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
        parameter = replace(parameter, code=VARYING_CODE)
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


class _VariableSearch:
    """Finds the variables behind defaults, such as `default=os.environ.get(...)`, which leave no trace in a parser.

    All variables are set at once, first each to a mark of its own. Where a default changes and shows no mark, the set
    is halved until one variable is left.
    """

    def __init__(
        self,
        usual: Mapping[Key, Parameter],
        random: set[Key],
        run_with: Callable[[Mapping[str, str], Paths], Rerun],
        *,
        may_vary: bool,
    ) -> None:
        self._may_vary = may_vary
        self._usual = usual
        self._random = random  # These differ anyway, so only a mark says anything of them.
        self._run_with = run_with
        self._runs = 0
        self._readings: Readings = {}
        self._crashing: set[str] = set()

    def readings(self, expected: Mapping[str, Sequence[str]]) -> Readings:
        """What each variable gives each parameter. `expected` has the texts to try after the marks."""
        self._try({name: _mark(name) for name in expected}, marked=True)
        paths = tuple(sorted({path for path, _ in self._readings}))
        self._try({name: _mark(name) + _SEPARATED for name in self._read_as_lists()}, paths, marked=True)
        texts = {name: _NUMBER_TEXTS if name in self._crashing else expected[name] for name in expected}
        takes_any_text = self._found()
        for attempt in range(max(map(len, texts.values()))):
            found = self._found()
            self._try({name: each[attempt] for name, each in texts.items() if name not in found and each[attempt:]})
        # Last, since the runs are limited: the other words of each variable that only knows a few.
        for name in sorted(self._found() - takes_any_text - self._crashing):
            paths = tuple(sorted({path for (path, _), by_name in self._readings.items() if name in by_name}))
            for text in texts[name][1:]:
                self._try({name: text}, paths)
        return self._readings

    def _found(self) -> set[str]:
        return {name for by_name in self._readings.values() for name in by_name}

    def _read_as_lists(self) -> list[str]:
        names: set[str] = set()
        for by_name in self._readings.values():
            names.update(name for name, texts in by_name.items() if isinstance(texts.get(_mark(name)), list))
        return sorted(names)

    def _try(self, env: dict[str, str], only: Paths = (), *, marked: bool = False) -> None:
        env, changed = self._changes(env, only)
        explained: set[str] = set()
        unexplained: set[str] = set()  # By command path.
        by_chance = self._random | self._unrepeatable(env, changed)
        for key, twin in changed.items():
            shown = twin.default + ("" if _omitted(twin) is UNSET else show(_omitted(twin)))
            names = [name for name in env if marked and _mark(name) in shown]
            if not names and key in self._random:
                continue
            if len(env) == 1:
                names = list(env)
            value = VARIES if key in by_chance else _omitted(twin)
            for name in names:
                self._readings.setdefault(key, {}).setdefault(name, {})[env[name]] = value
            explained.update(names)
            if not names:
                unexplained.add(key[0])
        if unexplained:
            rest = [name for name in env if name not in explained]
            middle = len(rest) // 2
            for half in (rest[:middle], rest[middle:]):
                self._try({name: env[name] for name in half}, tuple(sorted(unexplained)), marked=marked)

    def _unrepeatable(self, env: dict[str, str], changed: Mapping[Key, Parameter]) -> set[Key]:
        """The parameters to which one variable gives another value on every run, such as a temporary folder."""
        if len(env) != 1 or not changed or not self._may_vary:
            return set()
        again = _parameters(self._run_with(env, tuple({path for path, _ in changed})).commands)
        return {key for key, twin in changed.items() if _has_other_default(twin, again.get(key, twin))}

    def _changes(self, env: dict[str, str], only: Paths) -> tuple[dict[str, str], dict[Key, Parameter]]:
        """The variables that the program starts with, and the parameters whose default they change."""
        for _ in range(_MOST_CRASHES):
            if not env or self._runs >= _MOST_RUNS:
                break
            self._runs += 1
            run = self._run_with(env, only)
            if not run.failed:
                twins = _parameters(run.commands).items()
                return env, {key: twin for key, twin in twins if _has_other_default(self._usual.get(key, twin), twin)}
            culprit = next((name for name in reversed(list(run.env_reads)) if name in env), min(env))
            self._crashing.add(culprit)
            env = {name: text for name, text in env.items() if name != culprit}
        return {}, {}


def _mark(name: str) -> str:
    """A text to know a variable's value by. It is a number that most programs take, even for a port."""
    return str(10_000 + zlib.crc32(name.encode()) % 50_000)


def _has_other_default(parameter: Parameter, twin: Parameter) -> bool:
    return parameter.default != twin.default or not identical(_omitted(parameter), _omitted(twin))


def _with_variables(parameter: Parameter, readings: dict[str, dict[str, Value]] | None) -> Parameter:
    found = {name: texts for name, texts in (readings or {}).items() if name not in parameter.env}
    if not found:
        return parameter
    binds = parameter.binds or Binds()
    known = {name: texts for name, texts in found.items() if UNSET not in texts.values()}
    return replace(parameter, env=(*parameter.env, *found), binds=replace(binds, variables=binds.variables | known))


def _omitted(parameter: Parameter) -> Value:
    return parameter.binds.omitted if parameter.binds else UNSET


def _parameters(commands: Iterable[Command]) -> dict[Key, Parameter]:
    return {(command.path, each.key): each for command in commands for each in (*command.flags, *command.positionals)}


def _each_parameter(commands: Iterable[Command], change: Callable[[Key, Any], Any]) -> tuple[Command, ...]:
    """The commands with each of their parameters put through `change`."""
    changed = []
    for command in commands:
        fields = {}
        for field in ("local_flags", "inherited_flags", "positionals"):
            fields[field] = tuple(change((command.path, each.key), each) for each in getattr(command, field))
        changed.append(replace(command, **fields))
    return tuple(changed)
