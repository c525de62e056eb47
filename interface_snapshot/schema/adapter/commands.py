"""Project command moves and flag extractions."""

from collections.abc import Collection

from msgspec.structs import replace

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.schema.adapter.binding import AFTER_RELEASE, AMEND_RECORD, Scene, cli_path
from interface_snapshot.schema.model import TOOL_FIELDS, Parameter, Tool, tidy_groups

_OFF = ("", "false", '"false"')  # Cobra catalogs write a default as text.


def project_move(scene: Scene, move: CommandMove) -> None:
    old, names = _source(scene, move), move.schema.names
    if stayed := scene.bound(move, scene.candidate, move.legacy.command):
        fix = f"Set its primary_cli_path to `{cli_path(move.replacement.command)}`"
        raise scene.refusal(move, f"{stayed.id} stays at the hidden path", fix)
    scene.bound(move, scene.candidate, move.replacement.command)
    if old is None or old.key not in scene.candidate:
        return
    new = scene.candidate[old.key]
    _require_known_sources(scene, move, old)
    for source, target in names.items():
        if target in old.parameters:
            raise scene.refusal(move, f"{old.id} already had `{target}`", "Map the parameter to a new name")
        scene.require_gone(move, new, source)
        if target not in new.parameters:
            raise scene.refusal(move, f"{new.id} does not publish `{target}`", "Add that parameter to the tool")
    moved = replace(old.renamed(names), cli_path=cli_path(move.replacement.command))
    for name, parameter in new.parameters.items():
        if name in moved.parameters:
            scene.require_carried(move, moved.parameters[name], new, name)
        elif not parameter.is_optional and name not in names.values():
            raise scene.refusal(move, f"{new.id} gains the required parameter `{name}`", "Make it optional")
    scene.tools[old.key] = moved


def project_extractions(scene: Scene, extractions: Collection[FlagExtraction]) -> None:
    """All are verified before any is applied, since several may share a source."""
    sources = [(extraction, old) for extraction in extractions if (old := _source(scene, extraction))]
    for extraction, old in sources:
        extracted = {other.legacy_flag.name for other, source in sources if source is old}
        _check_extraction(scene, extraction, old, extracted - extraction.schema.names.keys())
    for extraction, old in sources:
        scene.tools[old.key] = _without(scene.tools[old.key], {extraction.legacy_flag.name})


def undo_move(scene: Scene, move: CommandMove) -> None:
    tool = scene.bound(move, scene.tools, move.replacement.command)
    if tool and tool.key == (move.schema.product_id, move.schema.source_tool_id):
        names = {target: source for source, target in move.schema.names.items()}
        scene.tools[tool.key] = replace(tool.renamed(names), cli_path=cli_path(move.legacy.command))


def undo_extraction(scene: Scene, extraction: FlagExtraction) -> None:
    """The replacement goes. Only the candidate still knows the flag, so the source takes it from there."""
    ids, flag = extraction.schema, extraction.legacy_flag.name
    tool = scene.bound(extraction, scene.tools, extraction.replacement.command)
    if tool and tool.key == (ids.product_id, ids.replacement_tool_id):
        del scene.tools[tool.key]
    old, new = (tools.get((ids.product_id, ids.source_tool_id)) for tools in (scene.tools, scene.candidate))
    if old and new and flag in new.parameters and new.parameters[flag].is_optional:
        groups = new.groups if _without(new, {flag}).groups == old.groups else old.groups
        scene.tools[old.key] = replace(old, parameters={flag: new.parameters[flag]} | old.parameters, groups=groups)


def _source(scene: Scene, migration: CommandMove | FlagExtraction) -> Tool | None:
    """The reference's tool, or None where the command was first published later."""
    key = (migration.schema.product_id, migration.schema.source_tool_id)
    old = scene.bound(migration, scene.tools, migration.legacy.command)
    if old and old.key == key:
        return old
    if old or key in scene.tools or not (key in scene.base or key in scene.candidate):
        actual = f"; that is {old.id} of the product {old.product}" if old else ""
        problem = f"the product {key[0]} has no tool {key[1]} at `{cli_path(migration.legacy.command)}`{actual}"
        raise scene.refusal(migration, problem, AMEND_RECORD)
    return None


def _require_known_sources(scene: Scene, migration: CommandMove | FlagExtraction, old: Tool) -> None:
    """Stable may lack a mapped parameter that the merge-base has gained since."""
    if scene.reference == "base":
        unknown = [m.source for m in migration.schema.parameters if m.source not in old.parameters]
    else:
        heir = scene.base.get((old.product, migration.schema.replacement_tool_id))
        known = {name for tool in (old, scene.base.get(old.key)) if tool for name in tool.parameters}
        landed = heir.parameters if heir and heir.cli_path == cli_path(migration.replacement.command) else ()
        unknown = [
            name for name, target in migration.schema.names.items() if name not in known and target not in landed
        ]
    if unknown:
        raise scene.refusal(migration, f"it maps `{unknown[0]}`, which {old.id} does not have", AMEND_RECORD)


def _check_extraction(scene: Scene, extraction: FlagExtraction, old: Tool, extracted: set[str]) -> None:
    flag, constant = extraction.legacy_flag.name, extraction.constant.property
    new = scene.bound(extraction, scene.candidate, extraction.replacement.command)
    if new is None or new.key != (old.product, extraction.schema.replacement_tool_id):
        problem = f"{extraction.schema.replacement_tool_id} is not at `{cli_path(extraction.replacement.command)}`"
        raise scene.refusal(extraction, problem, f"Publish it there, in the product {old.product}")
    _require_known_sources(scene, extraction, old)
    if flag in old.parameters and (oddities := _oddities(old.parameters[flag], constant)):
        problem = f"`{flag}` of {old.id} is no plain optional boolean for `{constant}` (see its {', '.join(oddities)})"
        raise scene.refusal(extraction, problem, "Withdraw the record, and hide the flag with a reviewed change")
    source = scene.candidate.get(old.key)
    if source:
        scene.require_gone(extraction, source, flag)
    for tool in filter(None, (source, new)):
        if any(parameter.property == constant for parameter in tool.parameters.values()):
            problem = f"{tool.id} still publishes the property `{constant}`"
            raise scene.refusal(extraction, problem, "Remove the parameter that sets it")
    # With the flag always given, any choice that it took part in is already made.
    open_groups = tuple(g for g in old.groups if not (g.kind == "require_one_of" and flag in g.members))
    _check_replacement(scene, extraction, _without(replace(old, groups=open_groups), extracted), new)


def _check_replacement(scene: Scene, extraction: FlagExtraction, old: Tool, new: Tool) -> None:
    names = extraction.schema.names
    for name, parameter in old.parameters.items():
        if name not in names and not _is_inherited(parameter):
            raise scene.refusal(extraction, f"the mapping misses `{name}` of {old.id}", AMEND_RECORD)
        scene.require_carried(extraction, parameter, new, names.get(name, name))
    targets = set(names.values())
    published = {name for name, parameter in new.parameters.items() if name in targets or not _is_inherited(parameter)}
    for name in sorted(targets ^ published):
        problem = f"{new.id} {'has the unmapped' if name in new.parameters else 'lacks the mapped'} parameter `{name}`"
        raise scene.refusal(extraction, problem, f"Give it exactly the mapped parameters, {AFTER_RELEASE}")
    kept = {field: old.fields[field] == new.fields[field] for field in TOOL_FIELDS} | {
        "dry_run": old.dry_run in ("", new.dry_run),
        "constraints": (old.renamed(names).groups, old.unknown_constraints) == (new.groups, new.unknown_constraints),
        "positionals": [*map(str, old.positionals)] == [*map(str, new.positionals)],
    }
    if differing := [field for field, is_kept in kept.items() if not is_kept]:
        problem = f"{new.id} differs from {old.id} in {', '.join(differing)}"
        raise scene.refusal(extraction, problem, f"Make them the same, {AFTER_RELEASE}")


def _oddities(flag: Parameter, constant: str) -> list[str]:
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
    """A record maps only a command's own flags. Those of its ancestors keep their names."""
    return bool(parameter.usage and parameter.usage.inherited)


def _without(tool: Tool, names: set[str]) -> Tool:
    groups = [(group.kind, {*group.members} - names) for group in tool.groups]
    return replace(
        tool,
        parameters={name: parameter for name, parameter in tool.parameters.items() if name not in names},
        groups=tidy_groups(group for group in groups if group[1]),
    )
