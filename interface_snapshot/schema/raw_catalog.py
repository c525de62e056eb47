"""Normalise the tools of a raw catalog. Unknown keys are skipped without being decoded."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Raw, Struct, field

from interface_snapshot.documents import convert, decode_part
from interface_snapshot.errors import InputError
from interface_snapshot.schema.json_schema.document import Document
from interface_snapshot.schema.model import SAFETY_FIELDS, GroupKind, Parameter, Positional, Tool, Usage, tidy_groups
from interface_snapshot.schema.pagination import read_block
from interface_snapshot.schema.values import canonical, stated

NonBlank = Annotated[str, Meta(pattern=r"\S")]
Outcome = Literal["success", "pending", "partial_failure", "failure"]

_GROUP_KINDS: tuple[GroupKind, ...] = get_args(GroupKind)


class _AnyObject(Struct, gc=False):
    pass


class _RawParameter(Struct, gc=False):
    type: bool | int | float | str | list[Any] | dict[str, Any]
    required: bool
    field_provenance: _AnyObject
    cli_required: bool | None = None
    required_when: str | None = None
    interface_type: str | None = None
    property: str | None = None
    format: str | None = None
    default: Any = None
    interface_default: Any = None
    enum: list[str] | None = None
    description: Any = None
    usage: Usage | None = field(default=None, name="x-cli")

    def normalised(self, listed_as_required: bool) -> Parameter:
        return Parameter(
            type=canonical(self.type),
            property=trimmed(self.property),
            interface_type=trimmed(self.interface_type),
            default=stated(self.default),
            interface_default=stated(self.interface_default),
            format=trimmed(self.format),
            enum=tuple(sorted(set(self.enum or ()))),
            required_when=trimmed(self.required_when),
            required=self.required or listed_as_required,
            cli_required=bool(self.cli_required),
            description=trimmed(self.description),
            usage=self.usage,
        )


class _RawPositional(Struct, gc=False):
    name: NonBlank
    type: NonBlank
    index: Annotated[int, Meta(ge=0)] = 0
    required: bool | None = None
    variadic: bool | None = None
    title: Any = None
    description: Any = None

    def normalised(self) -> Positional:
        return Positional(
            name=self.name.strip(),
            index=self.index,
            type=self.type.strip(),
            required=bool(self.required),
            variadic=bool(self.variadic),
            title=trimmed(self.title),
            description=trimmed(self.description),
        )


class _RawResult(Struct, gc=False):
    outcomes: list[Outcome] | None = None
    data_schema: dict[str, Any] | None = None


class RawTool(Struct, gc=False):
    canonical_path: NonBlank
    primary_cli_path: str
    interface_mode: str
    availability: str
    effect: str
    risk: str
    confirmation: str
    idempotency: str
    parameters: dict[str, Raw]
    field_provenance: _AnyObject
    description: Any = None
    interface_ref: Any = None
    dry_run: Any = None
    required: list[str] | None = None
    constraints: dict[str, Any] | None = None
    positionals: list[_RawPositional] | None = None
    pagination: Any = None
    result: _RawResult | None = None
    input_schema: dict[str, Any] | None = field(default=None, name="inputSchema")
    output_schema: dict[str, Any] | None = field(default=None, name="outputSchema")
    is_root: bool = field(default=False, name="x-cli-root")

    def normalised(self, product: str, source: str, at: str) -> Tool:
        required = {name.strip() for name in self.required or ()}
        if problem := next(self._problems(required), None):
            raise InputError(f"{source}: at {at}.{problem}.")
        constraints = {kind: value for kind, value in (self.constraints or {}).items() if value not in (None, [])}
        groups = []
        for kind in _GROUP_KINDS:
            listed = convert(constraints.pop(kind, []), list[list[str]], source, f"{at}.constraints.{kind}")
            groups += [(kind, map(str.strip, members)) for members in listed]
        positionals = [raw.normalised() for raw in self.positionals or ()]
        result = self.result or _RawResult()
        output = read_schema(self.output_schema, source, f"{at}.outputSchema")
        parameters = {
            name: decode_part(raw, _RawParameter, source, f"{at}.parameters.{name}").normalised(name in required)
            for name, raw in self.parameters.items()
        }
        return Tool(
            id=self.canonical_path.strip(),
            cli_path=self.primary_cli_path.strip(),
            product=product,
            description=trimmed(self.description),
            fields={"interface_mode": self.interface_mode.strip(), "interface_ref": stated(self.interface_ref)}
            | {name: getattr(self, name).strip() for name in SAFETY_FIELDS},
            dry_run=stated(self.dry_run),
            parameters=parameters,
            positionals=tuple(sorted(positionals, key=lambda positional: positional.index)),
            groups=tidy_groups(groups),
            unknown_constraints={kind: canonical(value) for kind, value in constraints.items()},
            input=read_schema(self.input_schema, source, f"{at}.inputSchema"),
            output=read_schema(result.data_schema, source, f"{at}.result.data_schema") or output,
            outcomes=tuple(sorted(set(result.outcomes or ()))),
            pagination=read_block(self.pagination, source, f"{at}.pagination"),
        )

    def _problems(self, required: set[str]) -> Iterator[str]:
        if not self.primary_cli_path.strip() and not self.is_root:
            yield "primary_cli_path: the path is empty. Write the command's words, without the root"
        for name in sorted(required - self.parameters.keys()):
            yield f"required: {name!r} is not a parameter. Add it to `parameters`, or remove it here"
        indexes = [positional.index for positional in self.positionals or ()]
        if len(set(indexes)) < len(indexes):
            yield "positionals: two share an index. Give each its own"
        if self.output_schema is not None and self.result and self.result.data_schema not in (None, self.output_schema):
            yield "outputSchema: it differs from `result.data_schema`. Keep only one of them"


def read_schema(schema: dict[str, Any] | None, source: str, at: str) -> Document | None:
    return None if schema is None else Document(schema, source, at)


def trimmed(text: object) -> str:
    return text.strip() if isinstance(text, str) else ""
