"""What the readers of usage-spec JSON and oclif manifests share."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec import json
from msgspec.structs import replace

from interface_snapshot.surface.model import Command, Flag, Group, Parameter

Kind = TypeVar("Kind", bound=Parameter)


def text(value: object) -> str:
    """A JSON value as a snapshot spells it. A list of one is that one, since writers differ on which they give."""
    if isinstance(value, list) and len(value) < 2:
        return text(value[0]) if value else ""
    if value is None or isinstance(value, str):
        return value or ""
    return json.encode(value, order="sorted").decode()


def first_line(help_text: str | None) -> str:
    return (help_text or "").strip().partition("\n")[0]


def value_type(delimiter: str | None) -> str:
    """Neither format has types, but a word that is split binds differently from one that is not."""
    if not delimiter:
        return "string"
    return "stringSlice" if delimiter == "," else f"stringSlice({delimiter})"


def reachable(flags: Iterable[Flag]) -> list[Flag | None]:
    """Each flag, named, with the spellings that no earlier one has; None where none is left."""
    taken: set[str] = set()
    names: set[str] = set()
    found: list[Flag | None] = []
    for flag in flags:
        spellings = tuple(word for word in dict.fromkeys(flag.spellings) if word not in taken)
        negations = tuple(word for word in dict.fromkeys(flag.negations) if word not in taken)
        if not spellings + negations:
            found.append(None)
            continue
        first = (spellings + negations)[0]
        name = first if first.lstrip("-") in names else first.lstrip("-")
        shorthand = next((word[1] for word in spellings if len(word) == 2), "")
        taken.update(spellings, negations)
        names.add(name)
        found.append(replace(flag, name=name, spellings=spellings, negations=negations, shorthand=shorthand))
    return found


class Relations:
    """The rules among one command's parameters: groups where a group can say them, and custom checks otherwise."""

    def __init__(self) -> None:
        self._alternatives: set[tuple[str, ...]] = set()
        self._conflicts: set[tuple[str, ...]] = set()
        self._needs: set[tuple[str, str]] = set()
        self._checks: dict[str, set[str]] = {}

    def at_most_one(self, *members: Parameter) -> None:
        if len(keys := _keys(members)) > 1:
            self._conflicts.add(keys)

    def at_least_one(self, *members: Parameter) -> None:
        if members:
            self._alternatives.add(_keys(members))

    def needs(self, parameter: Parameter, needed: Parameter) -> None:
        if parameter is not needed and not (needed.default or needed.required):
            self._needs.add((parameter.key, needed.key))

    def check(self, parameter: Parameter, rule: str) -> None:
        """A rule that the binder cannot apply. A change to it is a warning, as with any custom check."""
        self._checks.setdefault(parameter.key, set()).add(rule)

    def check_groups_of(self, parameters: Iterable[Parameter]) -> None:
        groups = self._groups()
        for parameter in parameters:
            for group in groups:
                if parameter.key in group.members:
                    self.check(parameter, f"{group.kind}({' '.join(group.members)})")

    def applied_to(self, command: Command) -> Command:
        for key, needed in self._needs:
            if (needed, key) not in self._needs:
                self._checks.setdefault(key, set()).add(f"needs {needed}")
        return replace(
            command,
            local_flags=tuple(sorted(map(self._checked, command.local_flags), key=lambda flag: flag.name)),
            inherited_flags=tuple(sorted(map(self._checked, command.inherited_flags), key=lambda flag: flag.name)),
            positionals=tuple(map(self._checked, command.positionals)),
            groups=self._groups(),
        )

    def _groups(self) -> tuple[Group, ...]:
        mutual = {tuple(sorted(pair)) for pair in self._needs if pair[::-1] in self._needs}
        return (
            *(Group("exclusive", keys) for keys in sorted(self._conflicts)),
            *(Group("one_of", keys) for keys in sorted(self._alternatives)),
            *(Group("together", keys) for keys in sorted(mutual)),
        )

    def _checked(self, parameter: Kind) -> Kind:
        rules = self._checks.get(parameter.key)
        if not rules:
            return parameter
        if parameter.accepts.choices is not None:  # A converter would keep the choices from being compared.
            return replace(parameter, validated=True)
        return replace(parameter, accepts=replace(parameter.accepts, converter="; ".join(sorted(rules))))


def _keys(members: Sequence[Parameter]) -> tuple[str, ...]:
    return tuple(sorted({member.key for member in members}))
