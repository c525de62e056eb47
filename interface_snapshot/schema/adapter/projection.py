"""Build copies of the historical catalogs with the authorized migrations applied. No finding is ever deleted."""

from collections.abc import Iterable, Mapping, Sequence

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.migrations import Grant, Migration
from interface_snapshot.ledger.requiredness_change import RequirednessChange
from interface_snapshot.schema.adapter import commands, flags
from interface_snapshot.schema.adapter.binding import Projection, Tools


def project(references: Mapping[str, Tools], candidate: Tools, grants: Sequence[Grant]) -> dict[str, Tools]:
    projected = {name: dict(tools) for name, tools in references.items()}
    if not any(product for product, _ in candidate):
        return projected  # MCP tools have no command for a record to bind to.
    base = dict(references.get("base", {}))
    _undo(Projection("base", base, base, candidate), [grant.migration for grant in grants if grant.undone])
    if "base" in projected:
        projected["base"] = dict(base)
    merged = [grant.migration for grant in grants if grant.merged and isinstance(grant.migration, FlagRename)]
    for name, tools in projected.items():
        due = [grant.migration for grant in grants if grant.phases.get(name) == "before" and not grant.undone]
        _apply(Projection(name, tools, base, candidate), due, merged)
    return projected


def _apply(projection: Projection, migrations: list[Migration], merged: list[FlagRename]) -> None:
    """Flags come first: treplacement records name a command by the path that it had before any move."""
    moves = {move.legacy.command: move for move in migrations if isinstance(move, CommandMove)}
    for command, renames in _renames_by_command(migrations).items():
        flags.project_renames(projection, renames, moves.get(command), merged)
    for change in migrations:
        if isinstance(change, RequirednessChange):
            flags.project_requiredness(projection, change, moves.get(change.command))
    commands.project_extractions(projection, [each for each in migrations if isinstance(each, FlagExtraction)])
    for move in moves.values():
        commands.project_move(projection, move)


def _undo(projection: Projection, migrations: list[Migration]) -> None:
    for migration in migrations:
        if isinstance(migration, CommandMove):
            commands.undo_move(projection, migration)
        elif isinstance(migration, FlagExtraction):
            commands.undo_extraction(projection, migration)
    for renames in _renames_by_command(migrations).values():
        flags.undo_renames(projection, renames)


def _renames_by_command(migrations: Iterable[Migration]) -> dict[str, list[FlagRename]]:
    renames: dict[str, list[FlagRename]] = {}
    for migration in migrations:
        if isinstance(migration, FlagRename):
            renames.setdefault(migration.command, []).append(migration)
    return renames
