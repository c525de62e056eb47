"""Build copies of the historical catalogs with the authorized migrations applied. No finding is ever deleted."""

from collections.abc import Iterable, Mapping, Sequence

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.migrations import Grant, Migration
from interface_snapshot.ledger.requiredness_change import RequirednessChange
from interface_snapshot.schema.adapter import commands, flags
from interface_snapshot.schema.adapter.binding import Scene, Tools


def project(references: Mapping[str, Tools], candidate: Tools, grants: Sequence[Grant]) -> dict[str, Tools]:
    projected = {name: dict(tools) for name, tools in references.items()}
    if not any(product for product, _ in candidate):
        return projected  # MCP tools have no command for a record to bind to.
    base = dict(references.get("base", {}))
    _undo(Scene("base", base, base, candidate), [grant.migration for grant in grants if grant.undone])
    if "base" in projected:
        projected["base"] = dict(base)
    merged = [grant.migration for grant in grants if grant.merged and isinstance(grant.migration, FlagRename)]
    for name, tools in projected.items():
        due = [grant.migration for grant in grants if grant.phases.get(name) == "before" and not grant.undone]
        _apply(Scene(name, tools, base, candidate), due, merged)
    return projected


def _apply(scene: Scene, migrations: list[Migration], merged: list[FlagRename]) -> None:
    """Flags come first: their records name a command by the path that it had before any move."""
    moves = {move.legacy.command: move for move in migrations if isinstance(move, CommandMove)}
    for command, renames in _renames_by_command(migrations).items():
        flags.project_renames(scene, renames, moves.get(command), merged)
    for change in migrations:
        if isinstance(change, RequirednessChange):
            flags.project_requiredness(scene, change, moves.get(change.command))
    commands.project_extractions(scene, [each for each in migrations if isinstance(each, FlagExtraction)])
    for move in moves.values():
        commands.project_move(scene, move)


def _undo(scene: Scene, migrations: list[Migration]) -> None:
    for migration in migrations:
        if isinstance(migration, CommandMove):
            commands.undo_move(scene, migration)
        elif isinstance(migration, FlagExtraction):
            commands.undo_extraction(scene, migration)
    for renames in _renames_by_command(migrations).values():
        flags.undo_renames(scene, renames)


def _renames_by_command(migrations: Iterable[Migration]) -> dict[str, list[FlagRename]]:
    renames: dict[str, list[FlagRename]] = {}
    for migration in migrations:
        if isinstance(migration, FlagRename):
            renames.setdefault(migration.command, []).append(migration)
    return renames
