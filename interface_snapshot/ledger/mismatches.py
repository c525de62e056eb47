"""Say in words how a surface differs from what a migration records."""

from interface_snapshot.ledger.entries import CommandState, FlagState
from interface_snapshot.ledger.migrations import Migration
from interface_snapshot.ledger.states import Side
from interface_snapshot.surface.tree import Surface

# Each yes-or-no field, as it reads when false and when true.
_ADJECTIVES = {
    "required": ("optional", "required"),
    "hidden": ("visible", "hidden"),
    "runnable": ("a group that cannot run by itself", "runnable"),
}
_NOUNS = {"type": "type", "shorthand": "short form", "no_opt": "value when given bare", "scope": "scope"}


def describe_mismatch(migration: Migration, side: Side, surface: Surface | None, revision: str) -> str:
    """One sentence on why the revision's surface is not at this side of the migration."""
    if surface is None or not any(path in surface.commands for path in migration.paths):
        return f"the {revision} has no command `{migration.paths[0]}`; a record names it by its canonical path."
    observed = migration.observed(surface)
    details = []
    for name, recorded in migration.expected(side).items():
        if observed[name] != recorded:
            details += _differences(name, recorded, observed[name])
    return f"in the {revision}, unlike in the record, {'; '.join(details)}."


def _differences(name: str, recorded: object, observed: object) -> list[str]:
    if not isinstance(recorded, FlagState | CommandState):
        return [f"the new command passes {_constants(observed)}, not {_constants(recorded)}"]
    if not isinstance(observed, FlagState | CommandState) or not observed.present:
        return [f"{name} is missing"]
    if not recorded.present:
        return [f"{name} already exists"]
    differences = []
    for field in recorded.__struct_fields__:
        wanted, found = getattr(recorded, field), getattr(observed, field)
        if wanted != found:
            differences.append(_field_difference(name, field, wanted, found))
    return differences


def _field_difference(name: str, field: str, wanted: str | bool, found: str | bool) -> str:
    if field in _ADJECTIVES:
        return f"{name} is {_ADJECTIVES[field][bool(found)]}, not {_ADJECTIVES[field][bool(wanted)]}"
    if field in _NOUNS:
        return f"the {_NOUNS[field]} of {name} is {found or 'none'}, not {wanted or 'none'}"
    if not wanted:
        return f"{name} is already an alias of --{found}"
    return f"{name} must set the same value as --{wanted} (the record's alias_of)"


def _constants(constants: object) -> str:
    if not isinstance(constants, dict):
        return "no constant"
    return ", ".join(f"{name}={value}" for name, value in constants.items())
