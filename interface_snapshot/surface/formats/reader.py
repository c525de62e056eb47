"""Read a snapshot in any known format."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Raw

from interface_snapshot.documents import check_depth, decode_part
from interface_snapshot.errors import InputError
from interface_snapshot.surface.formats import cobra, stored
from interface_snapshot.surface.model import FORMAT, Command, Flag, Snapshot
from interface_snapshot.surface.tree import with_root
from interface_snapshot.surface.validation import TreeValidator, check_count

Flags = tuple[Flag, ...]
UnreadCommand = stored.StoredCommand | cobra.CobraCommand  # Its lists of flags are still JSON.

# Both writers put their version first, which saves a pass over a large file.
_FIRST_ENTRY = re.compile(rb'\s*\{\s*"(format|schema_version)"\s*:\s*("[^"]*"|\d+)')
_as_flag = lru_cache(maxsize=8192)(cobra.CobraFlag.as_flag)  # The same flag recurs on many commands.


class SnapshotReader:
    """Decodes each distinct list of flags once, so the revisions of one CLI share most of their memory."""

    def __init__(self) -> None:
        self._own_flags = _FlagLists(_decode_own_flags)
        self._cobra_flags = _FlagLists(_decode_cobra_flags)
        self._validator = TreeValidator()

    def read(self, data: bytes, source: str, root: str = "") -> Snapshot:
        """The snapshot in today's model. `root` names the program where the format does not."""
        try:
            return self._read(data.removeprefix(BOM_UTF8), source, root)
        except InputError:
            # A Cobra snapshot that fits its shape cannot be too deep, so only now is it worth a look.
            check_depth(data, source)
            raise

    def _read(self, data: bytes, source: str, root: str) -> Snapshot:
        entries = _telling_entries(data, source)
        if "schema_version" in entries:
            return self._read_cobra(data, source)
        if "format" in entries:
            return self._read_own(data, source, stored.shape_of(entries["format"]))
        return _read_foreign(data, list(entries), source, root)

    def _read_cobra(self, data: bytes, source: str) -> Snapshot:
        document = decode_part(data, cobra.CobraSnapshot, source)
        commands = self._validator.checked(self._cobra_flags.fill(document.commands, source), source)
        return Snapshot(format=FORMAT, unknown=cobra.UNKNOWN, rules=document.rules, commands=commands)

    def _read_own(self, data: bytes, source: str, shape: type[stored.StoredSnapshot]) -> Snapshot:
        check_depth(data, source)  # Its shape does not bound the depth of a bound value.
        document = decode_part(data, shape, source)
        commands = self._validator.checked(self._own_flags.fill(document.commands, source), source)
        return document.as_snapshot(commands)


class _FlagLists:
    """The lists of flags that have been decoded in one format, by their JSON."""

    def __init__(self, decode: Callable[[bytes, str, str], Flags]) -> None:
        self._decode = decode
        self._known: dict[bytes, Flags] = {}

    def fill(self, unread: Sequence[UnreadCommand], source: str) -> list[Command]:
        """The commands with their flags decoded."""
        check_count(len(unread), source)
        commands = []
        for index, command in enumerate(unread):
            local = self._flags(command.local_flags, source, index, "local_flags")
            inherited = self._flags(command.inherited_flags, source, index, "inherited_flags")
            commands.append(command.as_command(local, inherited))
        return commands

    def _flags(self, raw: Raw, source: str, index: int, field: str) -> Flags:
        data = bytes(raw)
        flags = self._known.get(data)
        if flags is None:
            flags = self._known[data] = self._decode(data, source, f"$.commands[{index}].{field}")
        return flags


def _telling_entries(data: bytes, source: str) -> dict[str, bytes]:
    """Enough of the document's top level to tell its format."""
    if first := _FIRST_ENTRY.match(data):
        return {first[1].decode(): first[2]}
    return {key: bytes(raw) for key, raw in decode_part(data, dict[str, Raw], source).items()}


def _read_foreign(data: bytes, keys: list[str], source: str, root: str) -> Snapshot:
    from interface_snapshot.surface.formats import oclif, usage_spec

    check_depth(data, source)
    commands: Sequence[Command]
    if "cmd" in keys:
        commands, unknown = usage_spec.read(data, source), usage_spec.UNKNOWN
    elif "commands" in keys and "version" in keys:
        commands, unknown = with_root(oclif.read(data, source), root or oclif.ROOT), oclif.UNKNOWN
    else:
        raise InputError(
            f'{source} is in none of the known formats: an interface snapshot ("format": "{FORMAT}"), a Cobra '
            'snapshot ("schema_version": 3), usage-spec JSON ("cmd") or an oclif manifest ("commands" and "version"). '
            "Write one with `interface-snapshot generate`."
        )
    return Snapshot(format=FORMAT, unknown=unknown, commands=TreeValidator().checked(commands, source))


def _decode_own_flags(data: bytes, source: str, at: str) -> Flags:
    return decode_part(data, Flags, source, at)


def _decode_cobra_flags(data: bytes, source: str, at: str) -> Flags:
    shape: Any = tuple[cobra.CobraFlag, ...] | None
    return tuple(map(_as_flag, decode_part(data, shape, source, at) or ()))
