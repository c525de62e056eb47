"""Read a snapshot in any known format."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Raw

from interface_snapshot import limits
from interface_snapshot.documents import check_depth, decode_part
from interface_snapshot.errors import InputError
from interface_snapshot.surface.formats import cobra, stored
from interface_snapshot.surface.model import FORMAT, Command, Flag, Snapshot
from interface_snapshot.surface.tree import with_root
from interface_snapshot.surface.validation import CommandValidator, as_tree, check_count

Flags = tuple[Flag, ...]
UnreadCommand = stored.StoredCommand | cobra.CobraCommand  # Its lists of flags are still JSON.
_COBRA_FLAGS: Any = tuple[cobra.CobraFlag, ...] | None

# Both writers put their version first, which saves a pass over a large file.
_FIRST_KEY = re.compile(rb'\s*\{\s*"(format|schema_version)"')
_as_flag = lru_cache(maxsize=8192)(cobra.CobraFlag.as_flag)  # The same flag recurs on many commands.


class SnapshotReader:
    """Decodes an unchanged command and each inherited list once, so revisions of a CLI share most of their memory."""

    def __init__(self) -> None:
        self._cobra = _Commands(cobra.CobraCommand, _decode_cobra_flags)
        self._own = {shape: _Commands(shape, _decode_own_flags) for shape in stored.COMMAND_SHAPES.values()}

    def read(self, data: bytes, source: str, root: str = "") -> Snapshot:
        """The snapshot in today's model. `root` names the program where the format does not."""
        try:
            return self._read(data.removeprefix(BOM_UTF8), source, root)
        except InputError:
            # A snapshot that fits its shape is not too deep, so only now is the whole of it worth a look.
            check_depth(data, source)
            raise

    def _read(self, data: bytes, source: str, root: str) -> Snapshot:
        keys = _telling_keys(data, source)
        if "schema_version" in keys:
            return self._read_cobra(data, source)
        if "format" in keys:
            return self._read_own(data, source)
        return _read_foreign(data, keys, source, root)

    def _read_cobra(self, data: bytes, source: str) -> Snapshot:
        document = decode_part(data, cobra.CobraSnapshot, source)
        commands = self._cobra.read(document.commands, source)
        return Snapshot(format=FORMAT, unknown=cobra.UNKNOWN, rules=document.rules, commands=commands)

    def _read_own(self, data: bytes, source: str) -> Snapshot:
        document = decode_part(data, stored.StoredSnapshot, source)
        return document.as_snapshot(self._own[stored.COMMAND_SHAPES[document.format]].read(document.commands, source))


class _Commands:
    """Decodes the commands of one format, and takes those that are unchanged from the snapshot that it read last.

    Revisions of a CLI list their commands in the same order. So each command's JSON is compared, without a copy, with
    just one: that which followed the same command last time. Where they differ, it is decoded.
    """

    def __init__(self, shape: type[UnreadCommand], decode_flags: Callable[[Raw, str, str], Flags]) -> None:
        self._shape = shape
        self._decode_flags = decode_flags
        self._last: tuple[Sequence[Raw], Sequence[Command]] = ((), ())
        self._flag_lists: dict[bytes, Flags] = {}
        self._validator = CommandValidator()

    def read(self, unread: Sequence[Raw], source: str) -> tuple[Command, ...]:
        check_count(len(unread), source)
        last_unread, last_commands = self._last
        places = {command.path: place for place, command in enumerate(last_commands)}
        expected = 0
        commands = []
        for index, data in enumerate(unread):
            if expected < len(last_unread) and data == last_unread[expected]:
                command = last_commands[expected]
            else:
                command = self._command(data, source, f"$.commands[{index}]")
            expected = places.get(command.path, expected - 1) + 1
            commands.append(command)
        self._last = (unread, commands)
        return as_tree(commands, source)

    def _command(self, data: Raw, source: str, at: str) -> Command:
        unread = decode_part(data, self._shape, source, at)
        local = self._decode_flags(unread.local_flags, source, f"{at}.local_flags")
        inherited = self._shared_flags(unread.inherited_flags, source, f"{at}.inherited_flags")
        command = unread.as_command(local, inherited)
        if command.injected:
            _check_depth_of_values(data, source, levels_above=2)
        self._validator.check(command, source)
        return command

    def _shared_flags(self, raw: Raw, source: str, at: str) -> Flags:
        data = bytes(raw)
        flags = self._flag_lists.get(data)
        if flags is None:
            flags = self._flag_lists[data] = self._decode_flags(raw, source, at)
        return flags


def _check_depth_of_values(raw: Raw, source: str, levels_above: int) -> None:
    """No shape bounds the depth of a bound value. A part with few brackets cannot be too deep."""
    part = bytes(raw)
    if part.count(b"[") + part.count(b"{") + levels_above > limits.JSON_LEVELS:
        check_depth(b"[" * levels_above + part + b"]" * levels_above, source)


def _telling_keys(data: bytes, source: str) -> list[str]:
    """Enough of the document's top level to tell its format."""
    if first := _FIRST_KEY.match(data):
        return [first[1].decode()]
    return list(decode_part(data, dict[str, Raw], source))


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
    check_count(len(commands), source)
    validator = CommandValidator()
    for command in commands:
        validator.check(command, source)
    return Snapshot(format=FORMAT, unknown=unknown, commands=as_tree(commands, source))


def _decode_own_flags(data: Raw, source: str, at: str) -> Flags:
    _check_depth_of_values(data, source, levels_above=3)
    return decode_part(data, Flags, source, at)


def _decode_cobra_flags(data: Raw, source: str, at: str) -> Flags:
    return tuple(map(_as_flag, decode_part(data, _COBRA_FLAGS, source, at) or ()))
