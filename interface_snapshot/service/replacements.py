"""What takes the place of a legacy command or flag, according to the ledgers and to `alias_of`."""

from collections.abc import Iterator

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.migrations import phase
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.ledger.replacement import Replacement
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface


class Replacements:
    """A record counts once the surface has retired what it names, and while its replacement exists."""

    def __init__(self, surface: Surface, ledger: Ledger) -> None:
        self._commands = surface.commands
        self._renames: dict[tuple[str, str], str] = {}
        self.moves: dict[str, CommandMove] = {}
        self.extractions: dict[tuple[str, str], FlagExtraction] = {}
        for record in ledger.migrations:
            if record.state == "pending" and phase(record, surface) != "after":
                continue
            if isinstance(record, FlagRename) and self._is_retired(record.command, record.legacy.name):
                self._renames[record.command, record.legacy.name] = record.canonical.name
            elif isinstance(record, CommandMove) and self._is_retired(record.legacy.command):
                self.moves[record.legacy.command] = record
            elif isinstance(record, FlagExtraction) and self._is_retired(record.paths[0], record.legacy_flag.name):
                self.extractions[record.legacy.command, record.legacy_flag.name] = record
        self.moves = {path: move for path, move in self.moves.items() if self.command(path)}
        self.extractions = {key: each for key, each in self.extractions.items() if self.destination(each.paths[1])}

    def command(self, path: str) -> Command | None:
        """Where a moved command ends up, after every later move."""
        last = [*self._moves_from(path)][-1:]
        return self._commands.get(last[0].paths[1]) if last and last[0].paths[1] not in self.moves else None

    def destination(self, path: str) -> Command | None:
        return self.command(path) or self._commands.get(path)

    def flag(self, path: str, name: str) -> Command | Flag | None:
        """The command that was extracted from the flag, or its new name on the command's destination."""
        if extraction := self.extractions.get((path, self._canonical(path, name))):
            return self.destination(extraction.replacement.command)
        carried = self.carried(path, name)
        return carried if carried and carried.name != name else None

    def carried(self, path: str, name: str, extraction: FlagExtraction | None = None) -> Flag | None:
        """The flag that does this one's job after every rename and move, and first that extraction."""
        steps: list[Replacement] = [extraction] if extraction else []
        for step in [*steps, *self._moves_from(extraction.replacement.command if extraction else path)]:
            names, canonical = step.schema.names, self._canonical(path, name)
            path, name = step.replacement.command, names.get(name) or names.get(canonical, canonical)
        command = self._commands.get(path)
        return command.flag(self._canonical(path, name)) if command else None

    def adopted(self, command: Command, name: str) -> Flag | None:
        """What a replacement command calls a flag of the command that it took over from."""
        sources = [(path, None) for path in self.moves if self.command(path) is command]
        extracted = [(e.paths[0], e) for e in self.extractions.values() if self.destination(e.paths[1]) is command]
        return next(filter(None, (self.carried(path, name, step) for path, step in (*sources, *extracted))), None)

    def _canonical(self, path: str, name: str) -> str:
        command, seen = self._commands.get(path), set()
        while name not in seen:
            seen.add(name)
            flag = command and command.flag(name)
            name = (flag and flag.alias_of) or self._renames.get((path, name), name)
        return name

    def _moves_from(self, path: str) -> Iterator[CommandMove]:
        seen = set()
        while (move := self.moves.get(path)) and path not in seen:
            seen.add(path)
            yield move
            path = move.replacement.command

    def _is_retired(self, path: str, flag: str = "") -> bool:
        command = self._commands.get(path)
        subject = command.flag(flag) if command and flag else command
        return subject is None or subject.hidden
