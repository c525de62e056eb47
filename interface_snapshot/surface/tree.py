"""A snapshot indexed for look-up by path and by word."""

from collections import ChainMap, deque
from collections.abc import Iterator, Mapping, Sequence
from copy import copy

from msgspec.structs import replace

from interface_snapshot.surface.model import Command, Facet, Snapshot


class Surface:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.commands: Mapping[str, Command] = {command.path: command for command in snapshot.commands}
        self.collisions: list[str] = []  # The paths whose last word belongs to two commands.
        self._children: dict[str, list[Command]] = {}
        self._words: dict[str, dict[str, str]] = {}
        for command in snapshot.commands:
            parent, _, name = command.path.rpartition(" ")
            if parent not in self._children:
                self._children[parent], self._words[parent] = [], {}
            self._children[parent].append(command)
            self._words[parent][name] = command.path
        # Aliases come second, since a real name beats an alias.
        for command in snapshot.commands:
            for alias in command.aliases:
                if self._words[command.parent].setdefault(alias, command.path) != command.path:
                    self.collisions.append(f"{command.parent} {alias}".lstrip())
        self.root = self._children[""][0]
        self.parents = self._children.keys()  # The paths that have subcommands.

    def children(self, path: str) -> Sequence[Command]:
        return self._children.get(path, ())

    def words(self, path: str) -> Mapping[str, str]:
        """Each word that leads on from a path, with the path that it reaches. The root follows the empty path."""
        return self._words.get(path, {})

    def child(self, path: str, word: str) -> Command | None:
        found = self.words(path).get(word)
        return self.commands[found] if found else None

    def resolve(self, path: str) -> Command | None:
        """The command that these words reach, through any aliases."""
        words = path.split(" ")
        if len(words) > 2 and "topics" in self.root.settings.command_matching:
            words = [words[0], ":".join(words[1:])]
        reached = ""
        for word in words:
            reached = self.words(reached).get(word, "")
            if not reached:
                return None
        return self.commands[reached]

    def ancestors(self, path: str) -> Iterator[Command]:
        """From the root down to the parent."""
        return (self.commands[above] for above in paths_above(path))

    def descendants(self, path: str) -> Iterator[Command]:
        """Every command below a path, the nearest first."""
        waiting = deque(self.children(path))
        while waiting:
            command = waiting.popleft()
            waiting += self.children(command.path)
            yield command

    def unknown(self, command: Command) -> frozenset[Facet]:
        """What the source cannot say of this command."""
        return frozenset(self.snapshot.unknown + command.unknown)

    def with_command(self, command: Command) -> "Surface":
        """A view in which one command is exchanged, to try out a single difference."""
        view = copy(self)
        view.commands = ChainMap({command.path: command}, self.commands)  # type: ignore[arg-type]
        return view


def with_root(commands: Sequence[Command], root: str) -> tuple[Command, ...]:
    """The commands under another root word."""
    return tuple(replace(command, path=" ".join([root, *command.path.split(" ")[1:]])) for command in commands)


def paths_above(path: str) -> list[str]:
    """From the root's down to the parent's."""
    words = path.split(" ")
    return [" ".join(words[:depth]) for depth in range(1, len(words))]
