"""Project flag renames and requiredness changes, also on a command that has moved since."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.requiredness_change import RequirednessChange
from interface_snapshot.schema.adapter.binding import AFTER_RELEASE, AMEND_RECORD, Scene, cli_path
from interface_snapshot.schema.model import Tool


def project_renames(
    scene: Scene, renames: Sequence[FlagRename], move: CommandMove | None, merged: Sequence[FlagRename]
) -> None:
    """All the renames of one command go together, since one constraint may name several."""
    old = scene.bound(renames[0], scene.tools, renames[0].command)
    scene.bound(renames[0], scene.candidate, renames[0].command)
    renames = [rename for rename in renames if old and rename.legacy.name in old.parameters]
    if old is None or not renames or old.key not in scene.candidate:
        return
    projected = old.renamed({rename.legacy.name: rename.canonical.name for rename in renames})
    hop, names = scene.candidate[old.key], {}
    if move:
        # The rename is verified in the merge-base, and the move then carries it on to the candidate.
        _check_lineage(scene, old, renames, move, merged)
        hop = scene.base[old.key]
        names = move.schema.names if hop.cli_path == cli_path(move.replacement.command) else {}
    for rename in renames:
        legacy, canonical = rename.legacy.name, rename.canonical.name
        scene.require_gone(rename, hop, legacy)
        for name in {legacy, canonical} & old.parameters.keys():
            scene.require_carried(rename, old.parameters[name], hop, names.get(canonical, canonical))
    if (projected.renamed(names).groups, old.unknown_constraints) != (hop.groups, hop.unknown_constraints):
        problem = f"the constraints of {old.id} change in more than that name"
        raise scene.refusal(renames[0], problem, f"Only rename their members, {AFTER_RELEASE}")
    scene.tools[old.key] = projected


def project_requiredness(scene: Scene, change: RequirednessChange, move: CommandMove | None) -> None:
    old, name = scene.bound(change, scene.tools, change.command), change.flag.name
    scene.bound(change, scene.candidate, change.command)
    if old is None or name not in old.parameters or old.key not in scene.candidate:
        return
    new = scene.candidate[old.key].parameters.get(move.schema.names.get(name, name) if move else name)
    if new and not (new.required and new.cli_required):
        raise scene.refusal(change, f"`{name}` of {old.id} is not fully required", "Set `required` and `cli_required`")
    raised = replace(old.parameters[name], required=True, cli_required=True)
    scene.tools[old.key] = replace(old, parameters=old.parameters | {name: raised})


def undo_renames(scene: Scene, renames: Sequence[FlagRename]) -> None:
    tool = scene.bound(renames[0], scene.tools, renames[0].command)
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
    scene.tools[tool.key] = replace(tool, parameters=tool.parameters | restored)


def _check_lineage(
    scene: Scene, old: Tool, renames: Sequence[FlagRename], move: CommandMove, merged: Sequence[FlagRename]
) -> None:
    sources = Counter(rename.canonical.name for rename in renames)
    for rename in renames:
        first, middle = rename.legacy.name, rename.canonical.name
        if rename not in merged or old.key not in scene.base:
            problem = f"the merge-base's {old.id} does not show the rename, and the command also moves"
            raise scene.refusal(rename, problem, "Merge the rename first, and move the command in a later change")
        if first in move.schema.names.values():
            raise scene.refusal(move, f"it turns a name back into `{first}`", "Release the rename before the move")
        if first in move.schema.names:
            raise scene.refusal(move, f"it maps `{first}`, which is already renamed to `{middle}`", AMEND_RECORD)
        if middle in move.schema.names and (middle in old.parameters or sources[middle] > 1):
            problem = f"`{middle}` of {old.id} stands for more than one of its parameters"
            raise scene.refusal(move, problem, "Release the rename before the move")
        scene.require_gone(rename, scene.candidate[old.key], first)
