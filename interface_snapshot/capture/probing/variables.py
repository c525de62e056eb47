"""Find the variables behind defaults, such as `default=os.environ.get(...)`, which leave no trace in a parser.

The probe says which variables the program reads. Each run sets many of them at once, and looks at which defaults
change. With A, B, C and D read, and a default `--fast` that is on if C is "1":

    A=45212 B=17730 C=28841 D=39007     each has a mark, and a default that shows a mark follows that variable
    A=1 B=1 C=1 D=1                     the texts that the code expects: `--fast` changes, and shows no mark
    A=1 B=1    C=1 D=1                  halves by each bit of their numbers: `--fast` changes only where C is set,
    A=1 C=1    B=1 D=1                  so n variables need 2 log n runs
    C=0    C=                           what the other usual texts mean, for the variables that were found
"""

import os
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from interface_snapshot.capture.probing.reruns import Key, Paths, Rerun, each_parameter, parameters
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.surface.bound_values import VARIES, Binds, Value, identical, show
from interface_snapshot.surface.listing import listing
from interface_snapshot.surface.model import Command, Parameter

_NUMBER_TEXTS = ("1", "0")  # For a variable whose mark stops the program.
_USUAL_TEXTS = (*_NUMBER_TEXTS, "")
_WORTH_A_PROBE = 8  # Fewer runs are not worth another import of the program.
_SEPARATED = ",1:2 3;4"  # After a mark, it shows where a list is split.

Env = dict[str, str]
# Runs the program with these variables. With some paths, only those commands need be described.
RunWith = Callable[[Env, Paths], Rerun]


class _Effect(NamedTuple):
    """What one run with variables showed."""

    env: Env  # Without those that stopped the program.
    found: dict[Key, Parameter]
    changed: dict[Key, Parameter]  # Those with another default than usual.


def with_variables(
    commands: tuple[Command, ...], first: Rerun, run_with: RunWith, *, already_set: Collection[str], may_vary: bool
) -> tuple[tuple[Command, ...], list[str]]:
    """The commands with the variables behind their defaults, and sentences on what could not be found out."""
    expected = {name: texts for name, texts in sorted(first.env_reads.items()) if name not in already_set}
    if not expected:
        return commands, []
    random = {key for key, parameter in parameters(commands).items() if _omitted(parameter) == VARIES}
    search = _Search(parameters(first.commands), random, run_with, may_vary=may_vary)
    search.run(expected)
    commands = each_parameter(commands, lambda key, parameter: _with_readings(parameter, search.readings.get(key)))
    return commands, search.gaps(commands[0].path)


class _Search:
    def __init__(self, usual: Mapping[Key, Parameter], random: set[Key], run_with: RunWith, *, may_vary: bool) -> None:
        self.readings: dict[Key, dict[str, dict[str, Value]]] = {}  # What each variable gives it, by its text.
        self._usual = usual
        self._random = random  # These differ anyway, so only a mark says anything of them.
        self._run_with = run_with
        self._may_vary = may_vary
        self._crashing: set[str] = set()
        self._stopped_by_a_mark: list[str] = []
        self._survived: set[str] = set()
        self._unexplained: set[Key] = set()

    def run(self, expected: Mapping[str, Sequence[str]]) -> None:
        """`expected` has the texts to try for each variable."""
        self._discover({name: _mark(name) for name in expected}, marked=True)
        self._stopped_by_a_mark = sorted(self._crashing)
        self._read({name: [_mark(name) + _SEPARATED] for name in self._read_as_lists()})
        takes_any_text = self._found()
        texts = {name: _NUMBER_TEXTS if name in self._crashing else expected[name] for name in expected}
        for attempt in range(max(map(len, texts.values()))):
            missing = sorted(texts.keys() - self._found())
            self._discover({name: texts[name][attempt] for name in missing if attempt < len(texts[name])})
        further: dict[str, Sequence[str]] = {}
        for name in sorted(self._found()):
            further[name] = _USUAL_TEXTS if name in takes_any_text else (*texts[name], *_USUAL_TEXTS)
        self._read(further)

    def gaps(self, root: str) -> list[str]:
        sentences = []
        if fatal := sorted(self._crashing - self._survived):
            sentences.append(f"{root} does not start with any text tried in {listing(fatal)}, so its use is unknown.")
        if keys := sorted(self._unexplained - self.readings.keys()):
            named = listing(f"`{path} {self._usual[path, key].label}`" for path, key in keys)
            sentences.append(f"The default of {named} follows several variables together, which is not compared.")
        return sentences

    def _discover(self, env: Env, *, marked: bool = False) -> None:
        """Find out which of these variables changes which default."""
        effect = self._try(env, ())
        unexplained = []
        for key, twin in effect.changed.items():
            shown = twin.default + ("" if _omitted(twin) is UNSET else show(_omitted(twin)))
            names = [name for name in effect.env if marked and _mark(name) in shown]
            if not names and key not in self._random:
                unexplained.append(key)
            for name in names:
                self._record(key, name, effect)
        if len(effect.env) == 1:
            [name] = effect.env
            for key in unexplained:
                self._record(key, name, effect)
        self._leave_out_chance(effect)
        if unexplained and len(effect.env) > 1:
            self._tell_apart(effect.env, unexplained)

    def _tell_apart(self, env: Env, keys: Sequence[Key]) -> None:
        """A variable is cleared by each run in which it is set and the default stays as it is."""
        paths = _paths(keys)
        effects = self._try_each([(half, paths) for half in _halves(env)])
        undecided: dict[Key, list[str]] = {}
        for key in keys:
            cleared = {name for effect in effects if key not in effect.changed for name in effect.env}
            suspects = [name for name in env if name not in cleared]
            showing = [effect for effect in effects if key in effect.changed]
            is_steady = len({_omitted_text(effect.changed[key]) for effect in showing}) == 1
            if len(suspects) == 1 and is_steady and len(showing) > 1 and suspects[0] in showing[0].env:
                self._record(key, suspects[0], showing[0])
            else:
                undecided[key] = suspects
        self._unexplained.update(undecided)

        alone = {next(iter(effect.env)): effect for effect in effects if len(effect.env) == 1}
        untried = sorted(set().union(*undecided.values()) - alone.keys())
        runs = [({name: env[name]}, _paths([key for key in undecided if name in undecided[key]])) for name in untried]
        alone.update(zip(untried, self._try_each(runs), strict=True))
        for key, suspects in undecided.items():
            for name in suspects:
                if key in alone[name].changed:
                    self._record(key, name, alone[name])
        for effect in alone.values():
            self._leave_out_chance(effect)

    def _read(self, texts: Mapping[str, Sequence[str]]) -> None:
        """Give variables that were found more texts. A run sets all that it can without two meeting in one default."""
        runs: list[tuple[Env, set[Key]]] = []
        for name, wanted in texts.items():
            keys = self._followers(name)
            for text in dict.fromkeys(wanted):
                if all(text in self.readings[key][name] for key in keys):
                    continue
                run = next((run for run in runs if run[1].isdisjoint(keys)), None)
                if run is None:
                    run = ({}, set())
                    runs.append(run)
                run[0][name] = text
                run[1].update(keys)
        for effect in self._try_each([(env, _paths(keys)) for env, keys in runs]):
            for name in effect.env:
                for key in self._followers(name) & effect.found.keys():
                    self._record(key, name, effect)
            self._leave_out_chance(effect)

    def _record(self, key: Key, name: str, effect: _Effect) -> None:
        value = VARIES if key in self._random else _omitted(effect.found[key])
        self.readings.setdefault(key, {}).setdefault(name, {})[effect.env[name]] = value

    def _leave_out_chance(self, effect: _Effect) -> None:
        """Repeat a run in which a variable may have given a new value each time, such as a temporary folder."""
        doubtful: dict[Key, str] = {}
        for key, twin in effect.changed.items():
            for name, texts in self.readings.get(key, {}).items():
                text = effect.env.get(name)
                is_plain = isinstance(_omitted(twin), bool | None) or _omitted_text(twin).strip('"') == text
                if text in texts and not is_plain and key not in self._random:
                    doubtful[key] = name
        if not doubtful or not self._may_vary:
            return
        again = parameters(self._run_with(effect.env, _paths(doubtful)).commands)
        for key, name in doubtful.items():
            if _has_other_default(effect.changed[key], again.get(key, effect.changed[key])):
                self.readings[key][name][effect.env[name]] = VARIES

    def _try_each(self, runs: Sequence[tuple[Env, Paths]]) -> list[_Effect]:
        workers = min(os.cpu_count() or 1, 1 + len(runs) // _WORTH_A_PROBE)
        return in_parallel([partial(self._try, env, only) for env, only in runs], workers)

    def _try(self, env: Env, only: Paths) -> _Effect:
        """A variable that stops the program is dropped, and the run repeated. It is the one that was read last."""
        while env:
            run = self._run_with(env, only)
            if not run.failed:
                self._survived.update(env)
                found = parameters(run.commands)
                changed = {}
                for key, twin in found.items():
                    if _has_other_default(self._usual.get(key, twin), twin):
                        changed[key] = twin
                return _Effect(env, found, changed)
            suspects = (*reversed(list(run.env_reads)), *self._stopped_by_a_mark)
            culprit = next((name for name in suspects if name in env), "") or self._culprit_by_halving(env, only)
            self._crashing.add(culprit)
            env = {name: text for name, text in env.items() if name != culprit}
        return _Effect({}, {}, {})

    def _culprit_by_halving(self, env: Env, only: Paths) -> str:
        """For a program that ended its process by force, so that it could not say what it had read."""
        names = list(env)
        while len(names) > 1:
            half, rest = names[: len(names) // 2], names[len(names) // 2 :]
            names = half if self._run_with({name: env[name] for name in half}, only).failed else rest
        return names[0]

    def _found(self) -> set[str]:
        return {name for by_name in self.readings.values() for name in by_name}

    def _followers(self, name: str) -> set[Key]:
        return {key for key, by_name in self.readings.items() if name in by_name}

    def _read_as_lists(self) -> list[str]:
        names: set[str] = set()
        for by_name in self.readings.values():
            names.update(name for name, texts in by_name.items() if isinstance(texts.get(_mark(name)), list))
        return sorted(names)


def _halves(env: Env) -> list[Env]:
    """For each bit of the variables' numbers, those that have it and those that lack it. A few go one by one."""
    bits = (len(env) - 1).bit_length()
    if len(env) <= 2 * bits:
        return [{name: text} for name, text in env.items()]
    halves: list[Env] = [{} for _ in range(2 * bits)]
    for number, (name, text) in enumerate(env.items()):
        for bit in range(bits):
            halves[2 * bit + (number >> bit & 1)][name] = text
    return halves


def _mark(name: str) -> str:
    """A text to know a variable's value by. It is a number that most programs take, even for a port."""
    number = str(10_000 + zlib.crc32(name.encode()) % 50_000)
    return f"/{number}" if name.startswith("XDG_") else number  # Their standard has relative paths ignored.


def _paths(keys: Collection[Key]) -> Paths:
    return tuple(sorted({path for path, _ in keys}))


def _has_other_default(parameter: Parameter, twin: Parameter) -> bool:
    return parameter.default != twin.default or not identical(_omitted(parameter), _omitted(twin))


def _with_readings(parameter: Parameter, readings: dict[str, dict[str, Value]] | None) -> Parameter:
    found = {name: texts for name, texts in (readings or {}).items() if name not in parameter.env}
    if not found:
        return parameter
    binds = parameter.binds or Binds()
    variables = dict(binds.variables)
    for name, texts in found.items():
        if known := {text: value for text, value in texts.items() if value is not UNSET}:
            variables[name] = known
    return replace(parameter, env=(*parameter.env, *found), binds=replace(binds, variables=variables))


def _omitted(parameter: Parameter) -> Value:
    return parameter.binds.omitted if parameter.binds else UNSET


def _omitted_text(parameter: Parameter) -> str:
    return parameter.default if _omitted(parameter) is UNSET else show(_omitted(parameter))
