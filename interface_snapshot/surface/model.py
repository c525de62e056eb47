"""What a CLI's parser does, as frozen structs that compare in C. docs/snapshots.md describes each field."""

from typing import Annotated, Final, Literal

from msgspec import Meta

from interface_snapshot.surface.bound_values import Binds
from interface_snapshot.surface.part import Part
from interface_snapshot.surface.settings import COBRA_SETTINGS, Settings

FORMAT: Final = "interface-snapshot/2"

# How many words follow: a number, "?" (at most one), "*" (any), "+" (at least one) or "..." (all that are left).
Arity = Annotated[str, Meta(pattern=r"\A(0|[1-9][0-9]{0,2}|[?*+]|\.\.\.)\Z")]
Repeat = Literal["last", "append", "count"]
PathCheck = Literal["exists", "not-file", "not-directory", "dash", "executable", "resolve"]
# What a source may be unable to express. It is unknown for a snapshot, a command or one parameter.
Facet = Literal[
    "spellings",
    "arity",
    "types",
    "values",
    "env",
    "positionals",
    "groups",
    "settings",
    "evidence",
    "defaults",  # A stated default is known, but a missing one says nothing.
    "required",
    "hidden",  # Only what is visible is described.
    "flags",  # Nothing is known of a command but its path.
]

# Defaults that all mean "nothing was given". Only the first is no default at all.
EMPTY_DEFAULTS = frozenset({"", '""', "false", "[]", "{}"})


class Accepts(Part, frozen=True):
    """Which values of its type a parameter takes."""

    choices: tuple[str, ...] | None = None
    case: Literal["", "ignore", "lower", "upper"] = ""
    minimum: int | float | None = None
    maximum: int | float | None = None
    minimum_open: bool = False
    maximum_open: bool = False
    clamp: bool = False
    formats: tuple[str, ...] = ()
    path: tuple[PathCheck, ...] = ()
    mode: str = ""  # In which the file is opened, without the "b" or "t". "" where it is no file, or that is unknown.
    converter: str = ""
    items: tuple["Accepts", ...] = ()  # One per comma-separated type of a tuple.


ANYTHING = Accepts()


class Parameter(Part, frozen=True):
    """What flags and positionals have in common."""

    name: str
    type: str
    default: str = ""  # As it is declared, in the text that users would type. `binds` has the value.
    computed_default: bool = False
    required: bool = False
    arity: Arity = "1"
    accepts: Accepts = ANYTHING
    validated: bool = False
    custom_arguments: str = ""  # What its converter, callback or own class was made with.
    code: str = ""  # A hash of its converter, callback or own class. "" where it has none, or that is unknown.
    env: tuple[str, ...] = ()
    binds: Binds | None = None  # None where no real parser was asked.
    dest: str = ""
    summary: str = ""
    help_default: str = ""  # What the help says of the default, where the parser has none.
    unknown: tuple[Facet, ...] = ()
    from_help: bool = False  # Only the help declares it, although its command's parser was read.

    @property
    def key(self) -> str:
        """How findings and groups name it."""
        return self.name

    @property
    def label(self) -> str:
        """How notes name it."""
        return self.key

    @property
    def slot(self) -> str:
        """Where its value lands."""
        return self.dest or self.key

    @property
    def has_custom_code(self) -> bool:
        """Whether the program's own code has a say in which words it takes, or in what they mean."""
        if self.validated or self.accepts.converter:
            return True
        return bool(self.accepts.items) and any(item.converter for item in self.accepts.items)


class Flag(Parameter, frozen=True):
    spellings: tuple[str, ...] = ()
    negations: tuple[str, ...] = ()
    shorthand: str = ""
    no_opt: str = ""  # The value when it is given bare, as text. "" where it cannot be given so.
    repeat: Repeat = "last"
    flattens: bool = False  # The values of all its uses are joined in one list, and not kept use by use.
    prompts: bool = False
    hidden: bool = False
    deprecated: str = ""
    experimental: bool = False
    alias_of: str = ""

    @property
    def slot(self) -> str:
        return self.dest or self.alias_of or self.name

    @property
    def label(self) -> str:
        return self.spelling

    @property
    def exits(self) -> bool:
        """Whether it ends the run at once and with success, so that nothing else is required of the line."""
        return self.binds is not None and self.binds.exits

    @property
    def spelling(self) -> str:
        """The spelling that gave the flag its name."""
        named = [word for word in self.spellings if word.lstrip("-+/") == self.name]
        return max(named or self.spellings or self.negations, key=len)


class Positional(Parameter, frozen=True):
    @property
    def key(self) -> str:
        return f"<{self.name}>"

    @property
    def variadic(self) -> bool:
        return not self.arity.isdigit()


class Group(Part, frozen=True):
    kind: Literal["exclusive", "one_of", "together", "requires"]  # With "requires", the first member needs the others.
    members: tuple[str, ...]


class Command(Part, frozen=True):
    path: str
    runnable: bool = False
    hidden: bool = False
    deprecated: str = ""
    aliases: tuple[str, ...] = ()
    summary: str = ""
    settings: Settings = COBRA_SETTINGS
    local_flags: tuple[Flag, ...] = ()
    inherited_flags: tuple[Flag, ...] = ()
    positionals: tuple[Positional, ...] = ()
    groups: tuple[Group, ...] = ()
    resets: tuple[str, ...] = ()  # Ancestors' flags whose value this command overwrites with its own default.
    reset_values: dict[str, str] | None = None  # What it gives those of them that it has no flag for.
    bool_const_params: dict[str, bool] | None = None
    injected: dict[str, Binds] | None = None  # The other values that it hands to the program and no parameter owns.
    keeps_name: bool | None = None  # Whether its name, which its parent stores for the program, is left there.
    experimental: bool = False
    unknown: tuple[Facet, ...] = ()
    from_help: bool = False  # No parser was in reach, so its help is the only source.
    implied: bool = False  # It is only the first words of names that have several, as `volume` in `volume create`.
    help_page: Literal["", "works", "crashes"] = ""  # "" where it was not rendered.
    unread: tuple[str, ...] = ()  # Lines of its help that seem to declare something, or to point to more.

    @property
    def name(self) -> str:
        return self.path.rpartition(" ")[2]

    @property
    def parent(self) -> str:
        return self.path.rpartition(" ")[0]

    @property
    def flags(self) -> tuple[Flag, ...]:
        return self.local_flags + self.inherited_flags

    def flag(self, name: str) -> Flag | None:
        return next((flag for flag in self.flags if flag.name == name), None)


class Rules(Part, frozen=True):
    excluded_command_subtrees: tuple[str, ...] = ()
    excluded_flags: tuple[str, ...] = ()


class Snapshot(Part, frozen=True, kw_only=True):
    format: Literal["interface-snapshot/2"]
    unknown: tuple[Facet, ...] = ()
    rules: Rules = Rules()
    module_entries: tuple[str, ...] | None = None  # The packages that `python -m` runs as this CLI. None if not tried.
    commands: tuple[Command, ...]
