"""What takes the place of a legacy command or flag, according to the ledgers and to `alias_of`."""

from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.migrations import phase
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.ledger.replacement import Replacement
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface


class Replacements:
    """The migrations that hold for one surface.

    A record counts once the surface has retired what it names, and while its replacement exists.
    """

    def __init__(self, surface: Surface, ledger: Ledger) -> None:
        self._commands = surface.commands
        self._renames: dict[tuple[str, str], str] = {}  # By command path and legacy flag name.
        self.moves: dict[str, CommandMove] = {}  # By legacy path.
        self.extractions: dict[tuple[str, str], FlagExtraction] = {}  # By command path and legacy flag name.
        for record in ledger.migrations:
            if record.state == "pending" and phase(record, surface) != "after":
                continue
            if isinstance(record, FlagRename) and self._is_retired(record.command, record.legacy.name):
                self._renames[record.command, record.legacy.name] = record.canonical.name
            elif isinstance(record, CommandMove) and self._is_retired(record.legacy.command):
                self.moves[record.legacy.command] = record
            elif isinstance(record, FlagExtraction):
                path, name = record.legacy.command, record.legacy_flag.name
                if self._is_retired(path, name):
                    self.extractions[path, name] = record
        self.moves = {path: move for path, move in self.moves.items() if self.command(path)}
        self.extractions = {
            key: record for key, record in self.extractions.items() if self.destination(record.replacement.command)
        }

    def command(self, path: str) -> Command | None:
        """Where a moved command ends up, after every later move. None if it did not move."""
        moves = self._moves_from(path)
        if not moves:
            return None
        end = moves[-1].replacement.command
        if end in self.moves:  # The moves form a cycle.
            return None
        return self._commands.get(end)

    def destination(self, path: str) -> Command | None:
        """The command that does this one's job today, which may be itself."""
        return self.command(path) or self._commands.get(path)

    def flag(self, path: str, name: str) -> Command | Flag | None:
        """The command that was extracted from the flag, or the flag of another name that replaces it."""
        extraction = self.extractions.get((path, self._canonical(path, name)))
        if extraction:
            return self.destination(extraction.replacement.command)
        carried = self.carried(path, name)
        return carried if carried and carried.name != name else None

    def carried(self, path: str, name: str, extraction: FlagExtraction | None = None) -> Flag | None:
        """The flag that does this one's job after that extraction, and after every rename and move."""
        steps: list[Replacement]
        if extraction:
            steps = [extraction, *self._moves_from(extraction.replacement.command)]
        else:
            steps = [*self._moves_from(path)]
        for step in steps:
            new_names = step.schema.names
            canonical = self._canonical(path, name)
            name = new_names.get(name) or new_names.get(canonical, canonical)
            path = step.replacement.command
        command = self._commands.get(path)
        return command.flag(self._canonical(path, name)) if command else None

    def adopted(self, command: Command, name: str) -> Flag | None:
        """What a replacement command calls a flag of the command that it took over from."""
        for path in self.moves:
            if self.command(path) is command and (flag := self.carried(path, name)):
                return flag
        for extraction in self.extractions.values():
            leads_here = self.destination(extraction.replacement.command) is command
            if leads_here and (flag := self.carried(extraction.legacy.command, name, extraction)):
                return flag
        return None

    def _canonical(self, path: str, name: str) -> str:
        """The name at the end of a flag's chain of aliases and renames."""
        command = self._commands.get(path)
        seen = set()
        while name not in seen:
            seen.add(name)
            flag = command.flag(name) if command else None
            name = flag.alias_of if flag and flag.alias_of else self._renames.get((path, name), name)
        return name

    def _moves_from(self, path: str) -> list[CommandMove]:
        """The chain of moves that starts at a path."""
        chain: dict[str, CommandMove] = {}
        while path in self.moves and path not in chain:
            chain[path] = self.moves[path]
            path = self.moves[path].replacement.command
        return list(chain.values())

    def _is_retired(self, path: str, flag: str = "") -> bool:
        """Whether a command, or its flag of this name, is hidden or gone."""
        command = self._commands.get(path)
        subject = command.flag(flag) if command and flag else command
        return subject is None or subject.hidden
