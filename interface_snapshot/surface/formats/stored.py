"""Our own snapshots as files hold them, in today's format and in `interface-snapshot/1`.

Format 1 names a parser where format 2 states its traits. Everything else that format 2 added is a field whose
absence means "unknown", so a file in format 1 needs no other migration.
"""

from typing import Literal

from msgspec import Raw
from msgspec.structs import asdict

from interface_snapshot.surface.formats.cobra import NO_FLAGS
from interface_snapshot.surface.formats.settings_v1 import COBRA_SETTINGS_V1, SettingsV1, upgrade_settings
from interface_snapshot.surface.model import FORMAT, Command, Flag, Snapshot


class StoredCommand(Command, frozen=True):
    """A command whose flags are not decoded yet."""

    local_flags: Raw = NO_FLAGS  # type: ignore[assignment]
    inherited_flags: Raw = NO_FLAGS  # type: ignore[assignment]

    def as_command(self, local: tuple[Flag, ...], inherited: tuple[Flag, ...]) -> Command:
        fields = asdict(self)
        fields.update(local_flags=local, inherited_flags=inherited)
        if isinstance(fields["settings"], SettingsV1):
            fields["settings"] = upgrade_settings(fields["settings"])
        return Command(**fields)


class StoredSnapshot(Snapshot, frozen=True, kw_only=True):
    """A snapshot whose commands are not decoded yet."""

    format: Literal["interface-snapshot/1", "interface-snapshot/2"]  # type: ignore[assignment]
    commands: tuple[Raw, ...] = ()  # type: ignore[assignment]

    def as_snapshot(self, commands: tuple[Command, ...]) -> Snapshot:
        fields = asdict(self)
        fields.update(format=FORMAT, commands=commands)
        return Snapshot(**fields)


class _StoredCommandV1(StoredCommand, frozen=True):
    settings: SettingsV1 = COBRA_SETTINGS_V1  # type: ignore[assignment]


COMMAND_SHAPES: dict[str, type[StoredCommand]] = {"interface-snapshot/1": _StoredCommandV1, FORMAT: StoredCommand}
