"""Project flag renames and requiredness changes, also on a command that has moved since."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.requiredness_change import RequirednessChange
from interface_snapshot.schema.adapter.binding import AFTER_RELEASE, AMEND_RECORD, Projection, cli_path
from interface_snapshot.schema.model import Tool


def project_renames(
    projection: Projection, renames: Sequence[FlagRename], move: CommandMove | None, merged: Sequence[FlagRename]
) -> None:
    """All the renames of one command go together, since one constraint may name several."""
    old = projection.tool_at(renames[0], projection.tools, renames[0].command)
    projection.require_one_candidate(renames[0], renames[0].command)
    renames = [rename for rename in renames if old and rename.legacy.name in old.parameters]
    if old is None or not renames or old.key not in projection.candidate:
        return
    projected = old.renamed({rename.legacy.name: rename.canonical.name for rename in renames})
    hop = projection.candidate[old.key]  # The first catalog that shows the rename.
    names: Mapping[str, str] = {}
    if move:
        # The rename is verified in the merge-base, and the move then carries it on to the candidate.
        _check_lineage(projection, old, renames, move, merged)
        hop = projection.base[old.key]
        names = move.schema.names if hop.cli_path == cli_path(move.replacement.command) else {}
    for rename in renames:
        legacy, canonical = rename.legacy.name, rename.canonical.name
        projection.require_gone(rename, hop, legacy)
        for name in {legacy, canonical} & old.parameters.keys():
            projection.require_unchanged(rename, old.parameters[name], hop, names.get(canonical, canonical))
    if (projected.renamed(names).groups, old.unknown_constraints) != (hop.groups, hop.unknown_constraints):
        problem = f"the constraints of {old.id} change in more than that name"
        raise projection.refusal(renames[0], problem, f"Only rename treplacement members, {AFTER_RELEASE}")
    projection.tools[old.key] = projected


def project_requiredness(projection: Projection, change: RequirednessChange, move: CommandMove | None) -> None:
    old, name = projection.tool_at(change, projection.tools, change.command), change.flag.name
    projection.require_one_candidate(change, change.command)
    if old is None or name not in old.parameters or old.key not in projection.candidate:
        return
    final_name = move.schema.names.get(name, name) if move else name
    new = projection.candidate[old.key].parameters.get(final_name)
    if new and not (new.required and new.cli_required):
        raise projection.refusal(
            change, f"`{name}` of {old.id} is not fully required", "Set `required` and `cli_required`"
        )
    raised = replace(old.parameters[name], required=True, cli_required=True)
    projection.tools[old.key] = replace(old, parameters=old.parameters | {name: raised})


def undo_renames(projection: Projection, renames: Sequence[FlagRename]) -> None:
    tool = projection.tool_at(renames[0], projection.tools, renames[0].command)
    if tool is None:
        return
    restored, names = {}, {}
    for rename in renames:
        legacy, canonical = rename.legacy.name, rename.canonical
        if canonical.name in tool.parameters and legacy not in tool.parameters:
            restored[legacy] = tool.parameters[canonical.name]
            if not canonical.before.present or canonical.before.hidden:
                names[canonical.name] = legacy
    tool = tool.renamed(names)
    projection.tools[tool.key] = replace(tool, parameters=tool.parameters | restored)


def _check_lineage(
    projection: Projection, old: Tool, renames: Sequence[FlagRename], move: CommandMove, merged: Sequence[FlagRename]
) -> None:
    sources = Counter(rename.canonical.name for rename in renames)
    for rename in renames:
        first, middle = rename.legacy.name, rename.canonical.name
        if rename not in merged or old.key not in projection.base:
            problem = f"the merge-base's {old.id} does not show the rename, and the command also moves"
            raise projection.refusal(rename, problem, "Merge the rename first, and move the command in a later change")
        if first in move.schema.names.values():
            raise projection.refusal(move, f"it turns a name back into `{first}`", "Release the rename before the move")
        if first in move.schema.names:
            raise projection.refusal(move, f"it maps `{first}`, which is already renamed to `{middle}`", AMEND_RECORD)
        if middle in move.schema.names and (middle in old.parameters or sources[middle] > 1):
            problem = f"`{middle}` of {old.id} stands for more than one of its parameters"
            raise projection.refusal(move, problem, "Release the rename before the move")
        projection.require_gone(rename, projection.candidate[old.key], first)
