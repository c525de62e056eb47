"""Cobra snapshots (`schema_version` 3)."""

from typing import Literal

from msgspec import Raw

from interface_snapshot.surface.model import Command, Facet, Flag, Repeat, Rules
from interface_snapshot.surface.part import Part

UNKNOWN: tuple[Facet, ...] = ("spellings", "arity", "values", "env", "positionals", "groups", "settings")
NO_FLAGS = Raw(b"[]")


class CobraFlag(Part, frozen=True):
    name: str = ""
    shorthand: str = ""
    type: str = ""
    default: str = ""
    no_opt: str = ""
    required: bool = False
    hidden: bool = False
    deprecated: str = ""
    alias_of: str = ""

    def as_flag(self) -> Flag:
        long = f"--{self.name}"
        return Flag(
            self.name,
            self.type,
            self.default,
            required=self.required,
            arity=implied_arity(self.no_opt),
            spellings=(long, f"-{self.shorthand}") if self.shorthand else (long,),
            shorthand=self.shorthand,
            no_opt=self.no_opt,
            repeat=implied_repeat(self.type),
            hidden=self.hidden,
            deprecated=self.deprecated,
            alias_of=self.alias_of,
        )


class CobraCommand(Part, frozen=True):
    path: str = ""
    runnable: bool = False
    hidden: bool = False
    deprecated: str = ""
    aliases: tuple[str, ...] | None = ()  # Go writes an empty slice as null.
    local_flags: Raw = NO_FLAGS
    inherited_flags: Raw = NO_FLAGS
    bool_const_params: dict[str, bool] | None = None

    def as_command(self, local: tuple[Flag, ...], inherited: tuple[Flag, ...]) -> Command:
        return Command(
            self.path,
            self.runnable,
            self.hidden,
            self.deprecated,
            self.aliases or (),
            local_flags=local,
            inherited_flags=inherited,
            bool_const_params=self.bool_const_params,
        )


class CobraSnapshot(Part, frozen=True):
    schema_version: Literal[3]
    rules: Rules = Rules()
    commands: tuple[Raw, ...] = ()  # Each is a `CobraCommand`.


def implied_arity(no_opt: str) -> str:
    """pflag never takes the next word for a flag that has a bare value."""
    return "0" if no_opt else "1"


def implied_repeat(type_name: str) -> Repeat:
    if type_name == "count":
        return "count"
    return "append" if type_name.endswith(("Slice", "Array")) or type_name.startswith("stringTo") else "last"
