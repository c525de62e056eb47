"""Read a snapshot in any known format."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal, TypeVar

from msgspec import Raw
from msgspec.structs import asdict, replace

from interface_snapshot.documents import check_depth, decode_part
from interface_snapshot.errors import InputError
from interface_snapshot.surface.formats import cobra
from interface_snapshot.surface.model import FORMAT, Command, Facet, Flag, Rules, Snapshot
from interface_snapshot.surface.part import Part
from interface_snapshot.surface.tree import with_root
from interface_snapshot.surface.validation import check_count, checked_tree

Flags = tuple[Flag, ...]

# Both writers put their version first, which saves a pass over a large file.
_FIRST_KEY = re.compile(rb'\s*\{\s*"(format|schema_version)"')
_as_flag = lru_cache(maxsize=8192)(cobra.CobraFlag.as_flag)  # The same flag recurs on many commands.


class _StoredCommand(Command, frozen=True):
    local_flags: Raw = cobra.NO_FLAGS  # type: ignore[assignment]
    inherited_flags: Raw = cobra.NO_FLAGS  # type: ignore[assignment]

    def as_command(self, local: Flags, inherited: Flags) -> Command:
        fields = asdict(self)
        fields["local_flags"], fields["inherited_flags"] = local, inherited
        return Command(**fields)


class _StoredSnapshot(Part, frozen=True):
    format: Literal["interface-snapshot/1"]
    unknown: tuple[Facet, ...] = ()
    rules: Rules = Rules()
    module_entry: str | None = None
    commands: tuple[_StoredCommand, ...] = ()


Stored = TypeVar("Stored", _StoredCommand, cobra.CobraCommand)


class SnapshotReader:
    """Decodes each distinct list of flags once, so the revisions of one CLI share most of their memory."""

    def __init__(self) -> None:
        self._own_flags: dict[bytes, Flags] = {}
        self._cobra_flags: dict[bytes, Flags] = {}
        self._sound: set[tuple[int, int]] = set()

    def read(self, data: bytes, source: str, root: str = "") -> Snapshot:
        """`root` names the program where the format does not."""
        try:
            return self._read(data.removeprefix(BOM_UTF8), source, root)
        except InputError:
            # A snapshot that fits its shape cannot be too deep, so only now is it worth a look.
            check_depth(data, source)
            raise

    def _read(self, data: bytes, source: str, root: str) -> Snapshot:
        first = _FIRST_KEY.match(data)
        keys = [first[1].decode()] if first else list(decode_part(data, dict[str, Raw], source))
        if "schema_version" in keys:
            theirs = decode_part(data, cobra.CobraSnapshot, source)
            commands = _with_flags(theirs.commands, self._cobra_flags, _cobra_flags, source)
            return self._snapshot(commands, cobra.UNKNOWN, theirs.rules, source, self._sound)
        if "format" in keys:
            ours = decode_part(data, _StoredSnapshot, source)
            commands = _with_flags(ours.commands, self._own_flags, _own_flags, source)
            snapshot = self._snapshot(commands, ours.unknown, ours.rules, source, self._sound)
            return replace(snapshot, module_entry=ours.module_entry)
        check_depth(data, source)
        return self._snapshot(*_foreign(data, keys, source, root), Rules(), source, set())

    @staticmethod
    def _snapshot(
        commands: Sequence[Command], unknown: tuple[Facet, ...], rules: Rules, source: str, sound: set[tuple[int, int]]
    ) -> Snapshot:
        return Snapshot(format=FORMAT, unknown=unknown, rules=rules, commands=checked_tree(commands, source, sound))


def _foreign(data: bytes, keys: list[str], source: str, root: str) -> tuple[list[Command], tuple[Facet, ...]]:
    from interface_snapshot.surface.formats import oclif, usage_spec

    if "cmd" in keys:
        return usage_spec.read(data, source), usage_spec.UNKNOWN
    if "commands" in keys and "version" in keys:
        return list(with_root(oclif.read(data, source), root or oclif.ROOT)), oclif.UNKNOWN
    raise InputError(
        f'{source} is in none of the known formats: an interface snapshot ("format": "{FORMAT}"), a Cobra snapshot '
        '("schema_version": 3), usage-spec JSON ("cmd") or an oclif manifest ("commands" and "version"). '
        "Write one with `interface-snapshot generate`."
    )


def _own_flags(data: bytes, source: str, at: str) -> Flags:
    return decode_part(data, Flags, source, at)


def _cobra_flags(data: bytes, source: str, at: str) -> Flags:
    shape: Any = tuple[cobra.CobraFlag, ...] | None
    return tuple(map(_as_flag, decode_part(data, shape, source, at) or ()))


def _with_flags(
    stored: Sequence[Stored], known: dict[bytes, Flags], decode: Callable[[bytes, str, str], Flags], source: str
) -> list[Command]:
    def flags(raw: Raw, field: str) -> Flags:
        data = bytes(raw)
        found = known.get(data)
        if found is None:
            found = known[data] = decode(data, source, f"$.commands[{len(commands)}].{field}")
        return found

    check_count(len(stored), source)
    commands: list[Command] = []
    for command in stored:
        local, inherited = flags(command.local_flags, "local_flags"), flags(command.inherited_flags, "inherited_flags")
        commands.append(command.as_command(local, inherited))
    return commands
