"""The exact shape of the three ledger files, and what all their records have in common."""

from typing import ClassVar, Literal, NamedTuple, Protocol, Self

from msgspec import Struct
from msgspec.structs import replace

from interface_snapshot.compare.findings import Identity

State = Literal["pending", "consumed"]

FLAGS = "ledgers/approved-flag-migrations-v1.json"
COMMANDS = "ledgers/approved-command-migrations-v1.json"
REVIEWED = "ledgers/reviewed-changes-v1.json"
FILES = (FLAGS, COMMANDS, REVIEWED)

# The `before` and `after` of these findings are sample values, which only illustrate them.
SAMPLED_KINDS = ("converter_refuses_value", "converter_changes_value", "combination_refused")


def record_key(identity: Identity) -> Identity:
    """The part of a finding's identity that a reviewed change must match."""
    kind, path, flag, tool, _, _ = identity
    return (kind, path, flag, tool, "", "") if kind in SAMPLED_KINDS else identity


class Defect(NamedTuple):
    at: str  # A JSON path within the record.
    fix: str


class Record(Protocol):
    """One entry of a ledger."""

    file: ClassVar[str]

    @property
    def kind(self) -> str: ...

    @property
    def state(self) -> State: ...

    @property
    def reason(self) -> str: ...

    @property
    def key(self) -> tuple[str, ...]:
        """What makes two copies the same record, whatever their state."""

    @property
    def root(self) -> str:
        """The root word of its CLI."""

    def with_state(self, state: State) -> Self: ...


class Strict(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Entry(Strict, frozen=True):
    def with_state(self, state: State) -> Self:
        return replace(self, state=state)


class FlagState(Strict, frozen=True):
    present: bool
    type: str = ""
    required: bool = False
    hidden: bool = False
    shorthand: str = ""
    no_opt: str = ""
    scope: Literal["", "local", "inherited"] = ""
    alias_of: str = ""


class CommandState(Strict, frozen=True):
    present: bool
    runnable: bool = False
    hidden: bool = False


# Equal to an absent flag, but told apart by identity: a state that a record needs may not be left out.
OMITTED = FlagState(present=False)


class FlagChange(Strict, frozen=True):
    name: str = ""
    before: FlagState = OMITTED
    after: FlagState = OMITTED


NO_FLAG = FlagChange()


class CommandChange(Strict, frozen=True):
    command: str
    before: CommandState
    after: CommandState


class Constant(Strict, frozen=True):
    property: str
    value: bool


NO_CONSTANT = Constant("", value=False)


class ParameterMapping(Strict, frozen=True, rename={"source": "from", "target": "to"}):
    source: str
    target: str = ""
    replacement_constant: Constant = NO_CONSTANT


class SchemaMapping(Strict, frozen=True):
    product_id: str
    source_tool_id: str
    replacement_tool_id: str
    parameters: tuple[ParameterMapping, ...]

    @property
    def names(self) -> dict[str, str]:
        """Each parameter that is carried over, with its new name."""
        return {mapping.source: mapping.target for mapping in self.parameters if mapping.target}


class FlagEntry(Entry, frozen=True, kw_only=True):
    file: ClassVar[str] = FLAGS

    kind: Literal["", "flag_rename", "requiredness_change"] = ""
    command: str
    legacy: FlagChange = NO_FLAG
    canonical: FlagChange = NO_FLAG
    flag: FlagChange = NO_FLAG
    state: State
    reason: str

    @property
    def root(self) -> str:
        return self.command.partition(" ")[0]

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.command,)


class CommandEntry(Entry, frozen=True, kw_only=True):
    file: ClassVar[str] = COMMANDS

    kind: Literal["command_move", "flag_extraction"]
    legacy: CommandChange
    replacement: CommandChange
    legacy_flag: FlagChange = NO_FLAG
    schema: SchemaMapping
    state: State
    reason: str

    @property
    def root(self) -> str:
        return self.legacy.command.partition(" ")[0]

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.legacy.command, self.replacement.command)


class ReviewedChange(Entry, frozen=True, kw_only=True):
    file: ClassVar[str] = REVIEWED

    kind: str
    path: str
    flag: str = ""
    tool: str = ""
    before: str = ""
    after: str = ""
    state: State
    reason: str

    @property
    def key(self) -> Identity:
        return (self.kind, self.path, self.flag, self.tool, self.before, self.after)

    @property
    def match(self) -> Identity:
        """The `record_key` of the findings that it names."""
        return record_key(self.key)

    @property
    def root(self) -> str:
        return self.path.partition(" ")[0]


class FlagLedger(Strict, frozen=True):
    """Approved flag renames and requiredness changes."""

    version: Literal[1]
    migrations: tuple[FlagEntry, ...]


class CommandLedger(Strict, frozen=True):
    """Approved command moves and flag extractions."""

    version: Literal[1]
    migrations: tuple[CommandEntry, ...]


class ReviewedLedger(Strict, frozen=True):
    """Intended breaks, each of which names one finding."""

    version: Literal[1]
    changes: tuple[ReviewedChange, ...]
