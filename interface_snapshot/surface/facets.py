"""What a format cannot express is unknown. Before two formats are compared, each forgets what the other cannot say."""

from collections.abc import Collection

from msgspec.structs import replace

from interface_snapshot.surface.formats.cobra import implied_arity, implied_repeat
from interface_snapshot.surface.model import ANYTHING, Command, Facet, Flag, Snapshot
from interface_snapshot.surface.settings import COBRA_SETTINGS


def forget(snapshot: Snapshot, facets: Collection[Facet]) -> Snapshot:
    commands = tuple(_command(command, facets) for command in snapshot.commands)
    return replace(snapshot, commands=commands, unknown=tuple(sorted(facets)))


def _command(command: Command, facets: Collection[Facet]) -> Command:
    blanks: dict[Facet, dict[str, object]] = {
        "positionals": {"positionals": (), "groups": ()},
        "groups": {"groups": ()},
        "settings": {"settings": COBRA_SETTINGS, "resets": (), "reset_values": None},
        "evidence": {"bool_const_params": None},
    }
    return replace(
        command,
        local_flags=tuple(_flag(flag, facets) for flag in command.local_flags),
        inherited_flags=tuple(_flag(flag, facets) for flag in command.inherited_flags),
        **{field: blank for facet in facets for field, blank in blanks.get(facet, {}).items()},
    )


def _flag(flag: Flag, facets: Collection[Facet]) -> Flag:
    short = (f"-{flag.shorthand}",) if flag.shorthand else ()
    blanks: dict[Facet, dict[str, object]] = {
        "spellings": {"spellings": (f"--{flag.name}", *short), "negations": (), "dest": ""},
        "arity": {
            "arity": implied_arity(flag.no_opt),
            "repeat": implied_repeat(flag.type),
            "flattens": False,
            "prompts": False,
        },
        "types": {"type": "bool" if flag.arity == "0" else "string"},
        "values": {"accepts": ANYTHING, "validated": False, "custom_arguments": ""},
        "env": {"env": ()},
        "evidence": {"alias_of": "", "dest": ""},
    }
    return replace(flag, **{field: blank for facet in facets for field, blank in blanks.get(facet, {}).items()})
