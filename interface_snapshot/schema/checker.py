"""The ordinary checker: what changed between two revisions of one tool."""

from collections.abc import Iterator

from interface_snapshot.schema import rules
from interface_snapshot.schema.changes import Change
from interface_snapshot.schema.constraints import constraint_changes
from interface_snapshot.schema.json_changes import input_changes, output_changes
from interface_snapshot.schema.model import SAFETY_FIELDS, TOOL_FIELDS, Parameter, Tool
from interface_snapshot.schema.values import canonical, stated

SAFE_HINTS = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True, "openWorldHint": False}
_IMPLIED_BY_READ_ONLY = ("destructiveHint", "idempotentHint")


def tool_changes(old: Tool, new: Tool | None) -> Iterator[Change]:
    if new is None:
        yield Change(rules.TOOL_REMOVED)
    elif old != new:
        old = old.renamed(_respelled(old, new))
        yield from _field_changes(old, new)
        yield from _hint_changes(old, new)
        yield from _parameter_changes(old, new)
        yield from _positional_changes(old, new)
        yield from constraint_changes(old, new)
        yield from _pagination_changes(old, new)
        yield from input_changes(old.input, new.input)
        yield from output_changes(old.output, new.output)
        if old.outcomes:
            yield from (Change(rules.OUTPUT_OUTCOME_ADDED, after=name) for name in {*new.outcomes} - {*old.outcomes})


def is_demanded(parameter: Parameter) -> bool:
    return parameter.required or parameter.cli_required or bool(parameter.required_when)


def _respelled(old: Tool, new: Tool) -> dict[str, str]:
    """A derived parameter is published under each spelling of its flag, so their order does not matter."""
    names: dict[str, str] = {}
    for name, parameter in new.parameters.items():
        others = parameter.usage.other_names if parameter.usage and name not in old.parameters else ()
        former = [other for other in others if other in old.parameters and other not in new.parameters]
        names |= dict.fromkeys(former[:1], name)
    return names


def _field_changes(old: Tool, new: Tool) -> Iterator[Change]:
    if old.cli_path != new.cli_path:
        yield Change(rules.TOOL_PATH_CHANGED, before=old.cli_path or "the root", after=new.cli_path or "the root")
    for field in TOOL_FIELDS:
        before, after = old.fields.get(field, ""), new.fields.get(field, "")
        if before != after:
            rule = rules.TOOL_SAFETY_CHANGED if field in SAFETY_FIELDS else rules.TOOL_INTERFACE_CHANGED
            yield Change(rule, "", *_field_texts(field, before, after))
    if old.dry_run and old.dry_run != new.dry_run:
        yield Change(rules.TOOL_DRY_RUN_CHANGED, "", *_field_texts("dry_run", old.dry_run, new.dry_run))


def _hint_changes(old: Tool, new: Tool) -> Iterator[Change]:
    for hint, safe in SAFE_HINTS.items():
        implied = safe if hint in _IMPLIED_BY_READ_ONLY and new.hints.get("readOnlyHint") else None
        if old.hints.get(hint) is safe and new.hints.get(hint, implied) is not safe:
            yield Change(rules.TOOL_HINT_WEAKENED, "", *_field_texts(hint, stated(safe), stated(new.hints.get(hint))))


def _parameter_changes(old: Tool, new: Tool) -> Iterator[Change]:
    for name, before in old.parameters.items():
        if name not in new.parameters:
            yield Change(rules.PARAMETER_REMOVED, name)
        elif before != new.parameters[name]:
            yield from _changes_of_parameter(name, before, new.parameters[name])
    for name in new.parameters.keys() - old.parameters.keys():
        added = new.parameters[name]
        if is_demanded(added):
            yield Change(rules.PARAMETER_REQUIRED_ADDED, name, after=_demand(added))
        else:
            yield Change(rules.PARAMETER_ADDED, name)


def _changes_of_parameter(name: str, old: Parameter, new: Parameter) -> Iterator[Change]:
    for field, rule in (
        ("type", rules.PARAMETER_TYPE_CHANGED),
        ("interface_type", rules.PARAMETER_TYPE_CHANGED),
        ("format", rules.PARAMETER_TYPE_CHANGED),
        ("property", rules.PARAMETER_PROPERTY_CHANGED),
        ("default", rules.PARAMETER_DEFAULT_CHANGED),
        ("interface_default", rules.PARAMETER_DEFAULT_CHANGED),
    ):
        before, after = getattr(old, field), getattr(new, field)
        if before != after and (after or field != "interface_type"):
            yield Change(rule, name, *_field_texts(field, before, after))
    new_condition = new.required_when not in ("", old.required_when)
    if new.required > old.required or new.cli_required > old.cli_required or new_condition:
        yield Change(rules.PARAMETER_BECAME_REQUIRED, name, _demand(old), _demand(new))
    if new.enum and not old.enum:
        yield Change(rules.PARAMETER_ENUM_NARROWED, name, f"any value but {canonical(new.enum)}")
    elif new.enum and (lost := sorted({*old.enum} - {*new.enum})):
        yield Change(rules.PARAMETER_ENUM_NARROWED, name, canonical(lost))


def _positional_changes(old: Tool, new: Tool) -> Iterator[Change]:
    for before, after in zip(old.positionals, new.positionals, strict=False):
        is_same = (before.name, before.index, before.type) == (after.name, after.index, after.type)
        keeps_count = before.variadic == after.variadic or (after.variadic and after is new.positionals[-1])
        if not is_same or not keeps_count or after.required > before.required:
            yield Change(rules.POSITIONAL_CHANGED, f"<{before.name}>", str(before), str(after))
    for lost in old.positionals[len(new.positionals) :]:
        yield Change(rules.POSITIONAL_REMOVED, f"<{lost.name}>", str(lost))
    for number in range(len(old.positionals), len(new.positionals)):
        added = new.positionals[number]
        blocks = added.required or any(earlier.variadic for earlier in new.positionals[:number])
        yield Change(
            rules.POSITIONAL_INSERTED if blocks else rules.POSITIONAL_ADDED, f"<{added.name}>", after=str(added)
        )


def _pagination_changes(old: Tool, new: Tool) -> Iterator[Change]:
    before, after = stated(old.pagination), stated(new.pagination)
    if before != after:
        rule = rules.PAGINATION_CHANGED if after else rules.PAGINATION_REMOVED
        yield Change(rule if before else rules.PAGINATION_ADDED, "", before, after)


def _field_texts(field: str, before: str, after: str) -> tuple[str, str]:
    return f"{field} {before}" if before else f"no {field}", f"{field} {after}" if after else f"no {field}"


def _demand(parameter: Parameter) -> str:
    demands = [field for field in ("required", "cli_required") if getattr(parameter, field)]
    if parameter.required_when:
        demands.append(f"required_when {canonical(parameter.required_when)}")
    return ", ".join(demands) or "optional"
