"""One command's share of a command line: what was given to it, and what it objects to."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from interface_snapshot.surface.binding.values import Refusal, Values, default_values, domains
from interface_snapshot.surface.binding.words import normalize
from interface_snapshot.surface.model import Command, Facet, Flag, Group, Parameter

FROM_ENV = -1
_LONGEST_COUNT = 20  # Digits. A longer default is no count that a flag could add to.
_SHARED_INTEGERS = frozenset(map(str, range(-5, 257)))  # CPython keeps one object for each.


class Word(NamedTuple):
    position: int  # In argv.
    text: str


class Use(NamedTuple):
    """One appearance of a parameter on the line, or in the environment."""

    parameter: Parameter
    values: tuple[str, ...]  # Empty for a flag given bare.
    position: int  # In argv, or FROM_ENV.
    spelling: str = ""


class Problem(NamedTuple):
    """A reason for which the parser refuses the line."""

    code: str
    token: str = ""


class Level:
    """Collects what a scanner finds for one command. All levels of a line share one list of problems."""

    def __init__(self, command: Command, position: int, problems: list[Problem], unknown: frozenset[Facet]) -> None:
        self.command = command
        self.unknown = unknown  # What the source cannot say of the command.
        self.position = position  # Of the word that named it; -1 where no word did.
        self.settings = command.settings
        self.uses: list[Use] = []
        self.extras: list[str] = []
        self.problems = problems
        self.help = Flag("help", "bool", arity="0", spellings=self.settings.help)
        self.options = self._flags_by_spelling()
        self._invalid: dict[str, list[Problem]] = {}  # By slot: what a later value may still replace.

    def _flags_by_spelling(self) -> dict[str, Flag]:
        options = {}
        for flag in (self.help, *self.command.flags):
            for spelling in flag.spellings + flag.negations:
                options[spelling] = flag
        if self.settings.normalizes or self.settings.any_dashes:
            return {normalize(spelling, self.settings): flag for spelling, flag in options.items()}
        return options

    @cached_property
    def _sorted_spellings(self) -> list[str]:
        return sorted(self.options)

    def completions(self, prefix: str) -> list[str]:
        """The spellings that begin with the prefix. At most two, which are enough to show that it is ambiguous."""
        start = bisect_left(self._sorted_spellings, prefix)
        return [spelling for spelling in self._sorted_spellings[start : start + 2] if spelling.startswith(prefix)]

    @property
    def wants_help(self) -> bool:
        return any(use.parameter is self.help for use in self.uses)

    @property
    def ends_the_run(self) -> bool:
        """Whether the help, or a flag such as `--version`, is given. Nothing else is required of such a line."""
        flags = (use.parameter for use in self.uses if isinstance(use.parameter, Flag))
        return any(flag is self.help or flag.exits for flag in flags)

    @property
    def takes_extras(self) -> bool:
        """Whether a word that no known positional takes may pass."""
        return self.settings.extra_args or "positionals" in self.unknown

    @property
    def _parameters(self) -> tuple[Parameter, ...]:
        return (*self.command.flags, *self.command.positionals)

    def refuse(self, code: str, token: str = "") -> None:
        self.problems.append(Problem(code, token))

    def give(self, parameter: Parameter, words: Sequence[str], position: int, spelling: str = "") -> None:
        """Record one use of a parameter, and refuse the words that it does not accept."""
        if self.settings.checks_last_value_only and isinstance(parameter, Flag) and parameter.repeat == "last":
            for problem in self._invalid.pop(parameter.slot, ()):
                self.problems.remove(problem)
        kinds = domains(parameter)
        values: list[str] = []
        for index, word in enumerate(words):
            value = kinds[index % len(kinds)].convert(word)
            # Where it is unknown whether a flag takes a value, its type is only a guess.
            if isinstance(value, Refusal) and "arity" not in parameter.unknown:
                self.refuse("invalid_value", word)
                self._invalid.setdefault(parameter.slot, []).append(self.problems[-1])
            values.append(word if isinstance(value, Refusal) else value)
        self.uses.append(Use(parameter, tuple(values), position, spelling))

    def values(self) -> dict[str, Values]:
        """What each slot ends up with, as flat text."""
        values = {parameter.slot: default_values(parameter) for parameter in self._parameters}
        started = set(values) if self.settings.adds_to_default else set()
        for use in self.uses:
            slot = use.parameter.slot
            held = values[slot] if slot in started else ()
            values[slot] = self._value_after(use, held)
            started.add(slot)
        return values

    def _value_after(self, use: Use, held: Values) -> Values:
        flag = use.parameter
        if not isinstance(flag, Flag) or use.position == FROM_ENV:
            return use.values
        if flag.repeat == "count" and not use.values:
            return _counted(flag, held)
        given = use.values or self._bare_value(flag, use.spelling)
        return held + given if flag.repeat == "append" else given

    def _bare_value(self, flag: Flag, spelling: str) -> Values:
        if any(normalize(negation, self.settings) == spelling for negation in flag.negations):
            return ("false",)
        return () if flag.no_opt in ("", "none") else (flag.no_opt,)

    def finish(self, env: Mapping[str, str]) -> None:
        """Read the environment, then check what can be checked only once every word is read."""
        if env:
            self._read_environment(env)
        self._check_required(self._parameters)
        self._check_counts()
        if self.command.groups:
            self._check_groups()

    def check_required_flags(self) -> None:
        """Ask for the required flags and groups now, although there are words left to read."""
        self._check_required(self.command.flags)
        self._check_groups()

    def _read_environment(self, env: Mapping[str, str]) -> None:
        filled = {use.parameter.slot for use in self.uses}
        for parameter in self._parameters:
            value = next((env[name] for name in parameter.env if env.get(name)), None)
            if value and parameter.slot not in filled:
                self.give(parameter, self._variable_words(parameter, value), FROM_ENV)
                filled.add(parameter.slot)

    def _variable_words(self, parameter: Parameter, value: str) -> list[str]:
        collects = isinstance(parameter, Flag) and parameter.repeat == "append"
        if parameter.arity in ("0", "1", "?") and not collects:
            return [value]
        words = value.split()
        if parameter.arity.isdigit() and len(words) % max(int(parameter.arity), 1):
            self.refuse("invalid_value", value)
        return words

    def _check_required(self, parameters: Sequence[Parameter]) -> None:
        given = {use.parameter.key for use in self.uses}
        given |= {use.parameter.alias_of for use in self.uses if isinstance(use.parameter, Flag)}
        filled = set() if self.settings.requires_exact_flag else {use.parameter.slot for use in self.uses}
        for parameter in parameters:
            needed = parameter.required or (isinstance(parameter, Flag) and parameter.prompts)
            if needed and parameter.key not in given and parameter.slot not in filled:
                self.refuse("missing_required", label(parameter))

    def _check_counts(self) -> None:
        counters = {use.parameter.key: use.parameter for use in self.uses if use.parameter.type == "count"}
        for flag in counters.values():
            if flag.accepts.maximum is None:
                continue
            if Refusal.RANGE in map(domains(flag)[0].convert, self.values()[flag.slot]):
                self.refuse("invalid_value", label(flag))

    def _check_groups(self) -> None:
        labels = {parameter.key: label(parameter) for parameter in self._parameters}
        typed = {use.parameter.key for use in self.uses if self._counts_for_groups(use)}
        for group in self.command.groups:
            given = [labels[member] for member in group.members if member in typed]
            missing = [labels[member] for member in group.members if member not in typed]
            if group.kind == "exclusive" and len(given) > 1:
                self.refuse("conflicting_flags", " ".join(given))
            elif group.kind == "one_of" and not given:
                self.refuse("missing_one_of", " ".join(missing))
            elif missing and _needs_all(group, typed):
                self.refuse("missing_together", " ".join(missing))

    def _counts_for_groups(self, use: Use) -> bool:
        if use.position == FROM_ENV:
            return False
        if self.settings.two_pass and "groups-count-defaults" not in self.settings.refinements:
            return not _is_the_default_object(use)
        return True


def _needs_all(group: Group, typed: set[str]) -> bool:
    """Whether what is typed makes the group ask for all its members."""
    if group.kind == "requires":
        return group.members[0] in typed
    return group.kind == "together" and not typed.isdisjoint(group.members)


def _is_the_default_object(use: Use) -> bool:
    """Whether the given value is the very object that is the default. That is sure only of a small integer."""
    parameter = use.parameter
    if parameter.type != "int" or parameter.arity not in ("1", "?") or not use.values:
        return False
    return use.values[0] in _SHARED_INTEGERS and use.values == default_values(parameter)


def _counted(flag: Flag, held: Values) -> Values:
    """A counter's value after one more use."""
    count = 0
    if held and held[0].isdecimal() and len(held[0]) < _LONGEST_COUNT:
        count = int(held[0])
    limit = flag.accepts.maximum if flag.accepts.clamp else None
    if limit is None or count < limit:
        count += 1
    return (str(count),)


def label(parameter: Parameter) -> str:
    """How a message names the parameter."""
    return parameter.spelling if isinstance(parameter, Flag) else parameter.key
