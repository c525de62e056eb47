"""One command's share of a command line: what was given to it, and what it objects to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from interface_snapshot.surface.model import Command, Flag, Parameter, Settings
from interface_snapshot.surface.values import Refusal, domains

FROM_ENV = -1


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
        values = []
        for index, word in enumerate(words):
            value = kinds[index % len(kinds)].convert(word)
            if isinstance(value, Refusal):
                self.refuse("invalid_value", word)
            values.append(word if isinstance(value, Refusal) else value)
        self.uses.append(Use(parameter, tuple(values), position, spelling))

    def finish(self, env: Mapping[str, str]) -> None:
        """Read the environment, then check what is required and the groups."""
        typed = {use.parameter.key for use in self.uses}
        parameters: tuple[Parameter, ...] = (*self.command.flags, *self.command.positionals)
        filled = {use.parameter.slot for use in self.uses}
        for parameter in parameters if env else ():
            value = next(filter(None, map(env.get, parameter.env)), None)
            if value and parameter.slot not in filled:
                self.give(parameter, [value] if parameter.arity in ("0", "1", "?") else value.split(), FROM_ENV)
                filled.add(parameter.slot)
                typed.add(parameter.key)
        typed |= {use.parameter.alias_of for use in self.uses if isinstance(use.parameter, Flag)}
        by_slot = self.settings.parser != "argparse"  # argparse wants the very option, not just its destination.
        for parameter in parameters:
            needed = parameter.required or (isinstance(parameter, Flag) and parameter.prompts)
            if needed and parameter.key not in typed and not (by_slot and parameter.slot in filled):
                self.refuse("missing_required", label(parameter))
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


def label(parameter: Parameter) -> str:
    return parameter.spelling if isinstance(parameter, Flag) else parameter.key


def normalize(word: str, settings: Settings) -> str:
    if "case" in settings.normalizes:
        word = word.lower()
    return word.replace("_", "-") if "underscore" in settings.normalizes else word
