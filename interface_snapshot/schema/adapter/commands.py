"""Project command moves and flag extractions."""

from collections.abc import Collection

from msgspec.structs import replace

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.schema.adapter.binding import AFTER_RELEASE, AMEND_RECORD, Projection, cli_path
from interface_snapshot.schema.model import TOOL_FIELDS, Parameter, Tool, tidy_groups

_OFF = ("", "false", '"false"')  # Cobra catalogs write a default as text.


def project_move(projection: Projection, move: CommandMove) -> None:
    old = _source(projection, move)
    names = move.schema.names
    if stayed := projection.tool_at(move, projection.candidate, move.legacy.command):
        fix = f"Set its primary_cli_path to `{cli_path(move.replacement.command)}`"
        raise projection.refusal(move, f"{stayed.id} stays at the hidden path", fix)
    projection.require_one_candidate(move, move.replacement.command)
    if old is None or old.key not in projection.candidate:
        return
    new = projection.candidate[old.key]
    _require_known_sources(projection, move, old)
    for source, target in names.items():
        if target in old.parameters:
            raise projection.refusal(move, f"{old.id} already had `{target}`", "Map the parameter to a new name")
        projection.require_gone(move, new, source)
        if target not in new.parameters:
            raise projection.refusal(move, f"{new.id} does not publish `{target}`", "Add that parameter to the tool")
    moved = replace(old.renamed(names), cli_path=cli_path(move.replacement.command))
    for name, parameter in new.parameters.items():
        if name in moved.parameters:
            projection.require_unchanged(move, moved.parameters[name], new, name)
        elif not parameter.is_optional and name not in names.values():
            raise projection.refusal(move, f"{new.id} gains the required parameter `{name}`", "Make it optional")
    projection.tools[old.key] = moved


def project_extractions(projection: Projection, extractions: Collection[FlagExtraction]) -> None:
    """All are verified before any is applied, since several may share a source."""
    sources = [(extraction, old) for extraction in extractions if (old := _source(projection, extraction))]
    for extraction, old in sources:
        extracted = {other.legacy_flag.name for other, source in sources if source is old}
        _check_extraction(projection, extraction, old, extracted - extraction.schema.names.keys())
    for extraction, old in sources:
        projection.tools[old.key] = _without(projection.tools[old.key], {extraction.legacy_flag.name})


def undo_move(projection: Projection, move: CommandMove) -> None:
    tool = projection.tool_at(move, projection.tools, move.replacement.command)
    if tool and tool.key == (move.schema.product_id, move.schema.source_tool_id):
        names = {target: source for source, target in move.schema.names.items()}
        projection.tools[tool.key] = replace(tool.renamed(names), cli_path=cli_path(move.legacy.command))


def undo_extraction(projection: Projection, extraction: FlagExtraction) -> None:
    """The replacement goes. Only the candidate still knows the flag, so the source takes it from there."""
    ids, flag = extraction.schema, extraction.legacy_flag.name
    tool = projection.tool_at(extraction, projection.tools, extraction.replacement.command)
    if tool and tool.key == (ids.product_id, ids.replacement_tool_id):
        del projection.tools[tool.key]
    old = projection.tools.get((ids.product_id, ids.source_tool_id))
    new = projection.candidate.get((ids.product_id, ids.source_tool_id))
    if old and new and flag in new.parameters and new.parameters[flag].is_optional:
        groups = new.groups if _without(new, {flag}).groups == old.groups else old.groups
        projection.tools[old.key] = replace(
            old, parameters={flag: new.parameters[flag]} | old.parameters, groups=groups
        )


def _source(projection: Projection, migration: CommandMove | FlagExtraction) -> Tool | None:
    """The reference's tool, or None where the command was first published later."""
    key = (migration.schema.product_id, migration.schema.source_tool_id)
    old = projection.tool_at(migration, projection.tools, migration.legacy.command)
    if old and old.key == key:
        return old
    if old or key in projection.tools or not (key in projection.base or key in projection.candidate):
        actual = f"; that is {old.id} of the product {old.product}" if old else ""
        problem = f"the product {key[0]} has no tool {key[1]} at `{cli_path(migration.legacy.command)}`{actual}"
        raise projection.refusal(migration, problem, AMEND_RECORD)
    return None


def _require_known_sources(projection: Projection, migration: CommandMove | FlagExtraction, old: Tool) -> None:
    """Refuse a record that maps a parameter which the tool does not have."""
    if projection.reference == "base":
        unknown = [each.source for each in migration.schema.parameters if each.source not in old.parameters]
    else:
        unknown = _unknown_to_stable_and_base(projection, migration, old)
    if unknown:
        raise projection.refusal(migration, f"it maps `{unknown[0]}`, which {old.id} does not have", AMEND_RECORD)


def _unknown_to_stable_and_base(
    projection: Projection, migration: CommandMove | FlagExtraction, old: Tool
) -> list[str]:
    """The mapped parameters that neither has. The merge-base may have gained one since stable, or already moved it."""
    known = set(old.parameters)
    if in_base := projection.base.get(old.key):
        known.update(in_base.parameters)
    replacement = projection.base.get((old.product, migration.schema.replacement_tool_id))
    if replacement and replacement.cli_path == cli_path(migration.replacement.command):
        known.update(name for name, target in migration.schema.names.items() if target in replacement.parameters)
    return [name for name in migration.schema.names if name not in known]


def _check_extraction(projection: Projection, extraction: FlagExtraction, old: Tool, extracted: set[str]) -> None:
    flag, constant = extraction.legacy_flag.name, extraction.constant.property
    new = projection.tool_at(extraction, projection.candidate, extraction.replacement.command)
    if new is None or new.key != (old.product, extraction.schema.replacement_tool_id):
        problem = f"{extraction.schema.replacement_tool_id} is not at `{cli_path(extraction.replacement.command)}`"
        raise projection.refusal(extraction, problem, f"Publish it there, in the product {old.product}")
    _require_known_sources(projection, extraction, old)
    if flag in old.parameters and (unfit := _unfit_fields(old.parameters[flag], constant)):
        problem = f"`{flag}` of {old.id} is no plain optional boolean for `{constant}` (see its {', '.join(unfit)})"
        raise projection.refusal(extraction, problem, "Withdraw the record, and hide the flag with a reviewed change")
    source = projection.candidate.get(old.key)
    if source:
        projection.require_gone(extraction, source, flag)
    for tool in filter(None, (source, new)):
        if any(parameter.property == constant for parameter in tool.parameters.values()):
            problem = f"{tool.id} still publishes the property `{constant}`"
            raise projection.refusal(extraction, problem, "Remove the parameter that sets it")
    # With the flag always given, any choice that it took part in is already made.
    open_groups = tuple(g for g in old.groups if not (g.kind == "require_one_of" and flag in g.members))
    _check_replacement(projection, extraction, _without(replace(old, groups=open_groups), extracted), new)


def _check_replacement(projection: Projection, extraction: FlagExtraction, old: Tool, new: Tool) -> None:
    names = extraction.schema.names
    for name, parameter in old.parameters.items():
        if name not in names and not _is_inherited(parameter):
            raise projection.refusal(extraction, f"the mapping misses `{name}` of {old.id}", AMEND_RECORD)
        projection.require_unchanged(extraction, parameter, new, names.get(name, name))
    targets = set(names.values())
    published = {name for name, parameter in new.parameters.items() if name in targets or not _is_inherited(parameter)}
    for name in sorted(targets ^ published):
        fault = "has the unmapped" if name in new.parameters else "lacks the mapped"
        problem = f"{new.id} {fault} parameter `{name}`"
        raise projection.refusal(extraction, problem, f"Give it exactly the mapped parameters, {AFTER_RELEASE}")
    kept = {field: old.fields[field] == new.fields[field] for field in TOOL_FIELDS} | {
        "dry_run": old.dry_run in ("", new.dry_run),
        "constraints": (old.renamed(names).groups, old.unknown_constraints) == (new.groups, new.unknown_constraints),
        "positionals": [*map(str, old.positionals)] == [*map(str, new.positionals)],
    }
    if differing := [field for field, is_kept in kept.items() if not is_kept]:
        problem = f"{new.id} differs from {old.id} in {', '.join(differing)}"
        raise projection.refusal(extraction, problem, f"Make them the same, {AFTER_RELEASE}")


def _unfit_fields(flag: Parameter, constant: str) -> list[str]:
    plain = {
        "type": flag.type == '"boolean"',
        "interface_type": flag.interface_type in ("", "boolean"),
        "requiredness": flag.is_optional,
        "default": flag.default in _OFF and flag.interface_default in _OFF,
        "format": not flag.format,
        "enum": not flag.enum or "true" in flag.enum,
        "property": flag.property in ("", constant),
    }
    return [field for field, is_plain in plain.items() if not is_plain]


def _is_inherited(parameter: Parameter) -> bool:
    """A record maps only a command's own flags. Those of its ancestors keep treplacement names."""
    return bool(parameter.usage and parameter.usage.inherited)


def _without(tool: Tool, names: set[str]) -> Tool:
    groups = [(group.kind, {*group.members} - names) for group in tool.groups]
    return replace(
        tool,
        parameters={name: parameter for name, parameter in tool.parameters.items() if name not in names},
        groups=tidy_groups((kind, members) for kind, members in groups if members),
    )
