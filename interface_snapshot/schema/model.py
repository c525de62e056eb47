"""A normalised catalog. Free-form values are held as canonical text, so that equal tools compare equal in C."""

import builtins
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from interface_snapshot.schema.json_schema.document import Document
from interface_snapshot.schema.pagination import Block, rename_in_block

ToolKey = tuple[str, str]  # The product's id and the tool's.
GroupKind = Literal["mutually_exclusive", "require_one_of", "require_together"]
Style = Literal["value", "switch", "count", "words", "repeated_words"]
TaskSupport = Literal["forbidden", "optional", "required"]

SAFETY_FIELDS = ("availability", "effect", "risk", "confirmation", "idempotency")
INTERFACE_FIELDS = ("interface_mode", "interface_ref")
TOOL_FIELDS = (*INTERFACE_FIELDS, *SAFETY_FIELDS)
PARAMETER_FIELDS = (
    *("type", "property", "interface_type", "default", "interface_default"),
    *("format", "enum", "required_when", "required", "cli_required"),
)


class Usage(Struct, frozen=True, gc=False, omit_defaults=True):
    """How a parameter is written on the command line. A derived catalog publishes it as `x-cli`."""

    spelling: str = ""
    style: Style = "value"
    negation: str = ""
    other_names: tuple[str, ...] = ()
    inherited: bool = False


class Parameter(Struct, frozen=True, gc=False):
    type: str
    property: str
    interface_type: str
    default: str
    interface_default: str
    format: str
    enum: tuple[str, ...]
    required_when: str
    required: bool
    cli_required: bool
    description: str
    usage: Usage | None

    @builtins.property  # The field above hides the plain name.
    def is_optional(self) -> bool:
        return not (self.required or self.cli_required or self.required_when)


class Positional(Struct, frozen=True, gc=False):
    name: str
    index: int
    type: str
    required: bool
    variadic: bool
    title: str
    description: str

    def __str__(self) -> str:
        traits = ["required" if self.required else "optional"]
        if self.variadic:
            traits.append("variadic")
        traits.append(self.type)
        return f"{self.name} at {self.index} ({', '.join(traits)})"


class Group(Struct, frozen=True, gc=False, order=True):
    kind: GroupKind
    members: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.kind}({', '.join(self.members)})"


class Tool(Struct, frozen=True):
    id: str
    cli_path: str = ""
    product: str = ""  # Empty only in an MCP list.
    description: str = ""
    fields: dict[str, str] = {}  # TOOL_FIELDS.
    dry_run: str = ""
    hints: dict[str, bool] = {}  # MCP's safety annotations.
    task_support: TaskSupport = "forbidden"  # Whether an MCP client may, or must, call it as a task.
    parameters: dict[str, Parameter] = {}
    positionals: tuple[Positional, ...] = ()
    groups: tuple[Group, ...] = ()
    unknown_constraints: dict[str, str] = {}
    input: Document | None = None
    output: Document | None = None
    outcomes: tuple[str, ...] = ()
    pagination: Block | None = None

    @property
    def key(self) -> ToolKey:
        return (self.product, self.id)

    @property
    def interface(self) -> dict[str, str]:
        return {field: self.fields.get(field, "") for field in INTERFACE_FIELDS}

    @property
    def safety(self) -> dict[str, str]:
        return {field: self.fields.get(field, "") for field in SAFETY_FIELDS}

    def mentions(self, name: str) -> bool:
        return name in self.parameters or any(name in group.members for group in self.groups)

    def renamed(self, names: Mapping[str, str]) -> "Tool":
        """A copy in which parameters have other names, also in the constraints and the pagination."""

        def renamed_members(group: Group) -> list[str]:
            return [names.get(member, member) for member in group.members]

        return replace(
            self,
            parameters={names.get(name, name): parameter for name, parameter in self.parameters.items()},
            groups=tidy_groups((group.kind, renamed_members(group)) for group in self.groups),
            pagination=self.pagination and rename_in_block(self.pagination, names),
        )


class Catalog(Struct, frozen=True):
    tools: tuple[Tool, ...]
    products: tuple[str, ...] = ()  # Empty only for an MCP list.


def tidy_groups(groups: Iterable[tuple[GroupKind, Iterable[str]]]) -> tuple[Group, ...]:
    """Sorted, without repeats, and without the groups of one member that constrain nothing."""
    unique = {Group(kind, tuple(sorted(set(members)))) for kind, members in groups}
    return tuple(sorted(group for group in unique if len(group.members) > 1 or group.kind == "require_one_of"))


def differing_fields(old: Parameter, new: Parameter) -> list[str]:
    return [field for field in PARAMETER_FIELDS if getattr(old, field) != getattr(new, field)]


def without_empty(document: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if value not in (None, "", (), [], {})}
