"""One command's share of a command line: what was given to it, and what it objects to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from interface_snapshot.surface.binding.values import Refusal, Values, default_values, domains
from interface_snapshot.surface.model import Command, Flag, Parameter
from interface_snapshot.surface.settings import Settings

FROM_ENV = -1
# These add a repeatable flag's values to its default. The others let its first use replace the default.
ADDS_TO_DEFAULTS = ("argparse", "optparse")


class Word(NamedTuple):
    position: int
    text: str


class Use(NamedTuple):
    parameter: Parameter
    values: tuple[str, ...]  # Empty for a flag given bare.
    position: int  # In argv, or FROM_ENV.
    spelling: str = ""


class Problem(NamedTuple):
    code: str
    token: str = ""


class Level:
    def __init__(self, command: Command, position: int, problems: list[Problem]) -> None:
        self.command = command
        self.position = position  # Of the word that named it; -1 where no word did.
        self.settings = settings = command.settings
        self.uses: list[Use] = []
        self.extras: list[str] = []
        self.problems = problems
        self._invalid: dict[str, list[Problem]] = {}  # By slot: what a later value may still replace.
        self.help = Flag("help", "bool", arity="0", spellings=settings.help)
        self.options = {word: flag for flag in (self.help, *command.flags) for word in flag.spellings + flag.negations}
        if settings.normalizes:
            self.options = {normalize(word, settings): flag for word, flag in self.options.items()}

    @property
    def wants_help(self) -> bool:
        return any(use.parameter is self.help for use in self.uses)

    def refuse(self, code: str, token: str = "") -> None:
        self.problems.append(Problem(code, token))

    def give(self, parameter: Parameter, words: Sequence[str], position: int, spelling: str = "") -> None:
        kinds = domains(parameter)
        values: list[str] = []
        # click converts only the value that wins.
        replaces = self.settings.checks_last_value_only and isinstance(parameter, Flag) and parameter.repeat == "last"
        for problem in self._invalid.pop(parameter.slot, ()) if replaces else ():
            self.problems.remove(problem)
        for index, word in enumerate(words):
            value = kinds[index % len(kinds)].convert(word)
            if isinstance(value, Refusal):
                self.refuse("invalid_value", word)
                self._invalid.setdefault(parameter.slot, []).append(self.problems[-1])
            values.append(word if isinstance(value, Refusal) else value)
        self.uses.append(Use(parameter, tuple(values), position, spelling))

    def values(self) -> dict[str, Values]:
        """What each slot ends up with, as flat text."""
        values = {p.slot: default_values(p) for p in (*self.command.flags, *self.command.positionals)}
        started = set(values) if self.settings.adds_to_default else set()
        for use in self.uses:
            slot = use.parameter.slot
            values[slot] = _after(use, values.get(slot, ()) if slot in started else ())
            started.add(slot)
        return values

    def finish(self, env: Mapping[str, str]) -> None:
        """Read the environment, then check what is required and the groups."""
        typed = {use.parameter.key for use in self.uses}
        parameters: tuple[Parameter, ...] = (*self.command.flags, *self.command.positionals)
        filled = {use.parameter.slot for use in self.uses}
        for parameter in parameters if env else ():
            value = next(filter(None, map(env.get, parameter.env)), None)
            if value and parameter.slot not in filled:
                collects = isinstance(parameter, Flag) and parameter.repeat == "append"
                whole = parameter.arity in ("0", "1", "?") and not collects
                words = [value] if whole else value.split()
                if not whole and parameter.arity.isdigit() and len(words) % max(int(parameter.arity), 1):
                    self.refuse("invalid_value", value)
                self.give(parameter, words, FROM_ENV)
                filled.add(parameter.slot)
                typed.add(parameter.key)
        typed |= {use.parameter.alias_of for use in self.uses if isinstance(use.parameter, Flag)}
        by_slot = not self.settings.requires_exact_flag  # argparse wants the very option, not just its destination.
        for parameter in parameters:
            needed = parameter.required or (isinstance(parameter, Flag) and parameter.prompts)
            if needed and parameter.key not in typed and not (by_slot and parameter.slot in filled):
                self.refuse("missing_required", label(parameter))
        counters = (use.parameter for use in self.uses if use.parameter.type == "count")
        for flag in dict.fromkeys(each for each in counters if each.accepts.maximum is not None):
            if Refusal.RANGE in map(domains(flag)[0].convert, self.values()[flag.slot]):
                self.refuse("invalid_value", label(flag))
        if self.command.groups:
            self._check_groups({parameter.key: label(parameter) for parameter in parameters})

    def _check_groups(self, labels: Mapping[str, str]) -> None:
        typed = {use.parameter.key for use in self.uses if use.position != FROM_ENV}
        for group in self.command.groups:
            given = [member for member in group.members if member in typed]
            if group.kind == "exclusive" and len(given) > 1:
                self.refuse("conflicting_flags", " ".join(labels[member] for member in given))
            elif group.kind == "one_of" and not given:
                self.refuse("missing_one_of", " ".join(labels[member] for member in group.members))
            elif group.kind == "together" and 0 < len(given) < len(group.members):
                self.refuse("missing_together", " ".join(labels[m] for m in group.members if m not in typed))


def _after(use: Use, held: Values) -> Values:
    flag = use.parameter
    if not isinstance(flag, Flag) or use.position == FROM_ENV:
        return use.values
    if flag.repeat == "count" and not use.values:
        so_far = held[0] if held and held[0].isdecimal() and len(held[0]) < 20 else "0"
        limit = flag.accepts.maximum if flag.accepts.clamp else None
        return (str(int(so_far) + (limit is None or int(so_far) < limit)),)
    bare = "false" if use.spelling in flag.negations else flag.no_opt
    given = use.values or (() if bare in ("", "none") else (bare,))
    return held + given if flag.repeat == "append" else given


def label(parameter: Parameter) -> str:
    return parameter.spelling if isinstance(parameter, Flag) else parameter.key


def normalize(word: str, settings: Settings) -> str:
    return _normalized(word, settings.normalizes)


def normalize_command(word: str, settings: Settings) -> str:
    return _normalized(word, (*settings.normalizes, *settings.command_matching))


def _normalized(word: str, ways: tuple[str, ...]) -> str:
    word = word.lower() if "case" in ways else word
    return word.replace("_", "-") if "underscore" in ways else word
