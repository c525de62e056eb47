"""The one place that says what a command line means. It runs nothing."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from interface_snapshot import limits
from interface_snapshot.surface.binding import one_pass, two_pass
from interface_snapshot.surface.binding.level import Level, Problem, Word
from interface_snapshot.surface.binding.values import COMPUTED, Values
from interface_snapshot.surface.binding.words import normalize_command
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface

_UNNAMED = -1  # The position of a command that no word names.


class Binding(NamedTuple):
    levels: list[Level]  # One for each command on the line, in order.
    problems: list[Problem]

    @property
    def valid(self) -> bool:
        return not self.problems

    @property
    def command(self) -> Command:
        return self.levels[-1].command

    def values(self) -> list[dict[str, Values]]:
        """For each level, what its slots hold once the subcommands have overwritten what they overwrite."""
        values = [level.values() for level in self.levels]
        for depth, level in enumerate(self.levels):
            if level.command.resets:
                for above in range(depth):
                    values[above] |= _overwritten(self.levels[above].command, level.command, values[depth])
        return values


def _overwritten(ancestor: Command, command: Command, own: Mapping[str, Values]) -> dict[str, Values]:
    """The ancestor's slots that the command resets, with what it puts there."""
    stated = command.reset_values or {}
    slots = {}
    for flag in ancestor.flags:
        if flag.name in command.resets:
            slots[flag.slot] = own.get(flag.slot, (stated.get(flag.name, COMPUTED),))
    return slots


def bind(surface: Surface, argv: Sequence[str], env: Mapping[str, str] | None = None, start: str = "") -> Binding:
    """Read the words that follow the root word, or the command at the path `start`."""
    binder = _Binder(surface, env or {})
    command = surface.commands[start or surface.root.path]
    parent = surface.commands.get(command.parent)
    words = [Word(position, text) for position, text in enumerate(argv)]
    rest = binder.enter(command, _UNNAMED, words, chained=bool(parent and parent.settings.chain))
    if parent:
        binder.subcommands(parent, rest)
    return binder.binding


def subcommand(surface: Surface, group: Command, word: str) -> Command | None:
    """The command that a word names in full."""
    return surface.child(group.path, word) or surface.child(group.path, normalize_command(word, group.settings))


class _Binder:
    def __init__(self, surface: Surface, env: Mapping[str, str]) -> None:
        self.surface = surface
        self.env = env
        self.binding = Binding([], [])

    def enter(self, command: Command, position: int, words: list[Word], *, chained: bool = False) -> list[Word]:
        """Bind a command and those below it. A chained command hands back the words that it does not need."""
        level = Level(command, position, self.binding.problems, self.surface.unknown(command))
        self.binding.levels.append(level)
        settings = command.settings
        is_group = bool(self.surface.words(command.path))
        if "topics" in settings.command_matching:
            words = self._with_topics_joined(command, words)
        if "flags" in level.unknown:
            self._pass_through(level, words)
            return []
        if settings.finds_command_first and is_group and self._descend_first(level, words):
            return []
        if self._skips_to_the_default(level, words):
            rest = words
        elif settings.two_pass:
            rest = two_pass.scan(level, words, has_subcommands=is_group)
        else:
            rest = one_pass.scan(level, words)
        if level.ends_the_run:
            return []
        level.finish(self.env)
        if settings.needs_args and not words:
            level.refuse("missing_required")
        if rest and self._names_subcommand(level, rest[0].text):
            self.subcommands(command, rest)
            return []
        if not command.runnable:
            level.refuse("not_runnable", command.name)
        elif not words and (default := self.surface.child(command.path, settings.default_command)):
            return self.enter(default, _UNNAMED, [])
        if chained:
            return rest
        level.extras += [word.text for word in rest]
        if rest and not level.takes_extras:
            level.refuse("unexpected_argument", rest[0].text)
        return []

    def subcommands(self, group: Command, words: list[Word]) -> None:
        """Bind the subcommand that the first word names and, in a chain, those after it."""
        while words:
            position, text = words[0]
            if child := self._child(group, text):
                words = self.enter(child, position, words[1:], chained=group.settings.chain)
            elif default := self.surface.child(group.path, group.settings.default_command):
                words = self.enter(default, _UNNAMED, words)
            else:
                self.binding.problems.append(Problem("unknown_command", text))
                return

    def _skips_to_the_default(self, level: Level, words: list[Word]) -> bool:
        """A two-pass parser has no default command of its own: the program puts that before an unknown first flag."""
        settings = level.settings
        if not (words and settings.two_pass and settings.default_command and settings.unknown_options):
            return False
        return words[0].text.partition("=")[0] not in level.options

    def _names_subcommand(self, level: Level, word: str) -> bool:
        """Whether the first word that the command leaves over must be a subcommand, and cannot be data."""
        command = level.command
        if not command.runnable or command.settings.default_command:
            return True
        if command.settings.finds_command_first or not self.surface.words(command.path):
            return False
        return "positionals" not in level.unknown or self._child(command, word) is not None

    def _child(self, group: Command, word: str) -> Command | None:
        """The subcommand that a word names, in full or by a unique prefix."""
        child = subcommand(self.surface, group, word)
        if child or "prefix" not in group.settings.command_matching:
            return child
        prefix = normalize_command(word, group.settings)
        found = [child for child in self.surface.children(group.path) if child.name.startswith(prefix)]
        return found[0] if len(found) == 1 else None

    def _with_topics_joined(self, root: Command, words: list[Word]) -> list[Word]:
        """The words with `org list` as the one word `org:list`. The longest run that names a command wins."""
        leading = [word.text for word in words[: limits.COMMAND_LEVELS]]
        topics = list(takewhile(lambda text: not text.startswith("-"), leading))
        for count in range(len(topics), 1, -1):
            joined = ":".join(topics[:count])
            if self.surface.child(root.path, joined):
                return [Word(words[count - 1].position, joined), *words[count:]]
        return words

    def _pass_through(self, level: Level, words: list[Word]) -> None:
        """Accept any words for a command of which only the path is known."""
        if words and (child := self._child(level.command, words[0].text)):
            self.enter(child, words[0].position, words[1:])
        else:
            level.extras += [word.text for word in words]

    def _descend_first(self, level: Level, words: list[Word]) -> bool:
        """Hand every other word to the subcommand that the first operand names. False if it names none."""
        is_value = False
        for index, (position, text) in enumerate(words):
            if text == "--":
                break
            if is_value:
                is_value = False
            elif text.startswith("-"):
                is_value = self._takes_next_word(level, text)
            elif child := self._child(level.command, text):
                self.enter(child, position, words[:index] + words[index + 1 :])
                return True
            else:
                break
        return False

    def _takes_next_word(self, level: Level, text: str) -> bool:
        """Whether a flag before the subcommand has a value after it. A lone flag that is unknown is assumed to."""
        flag = level.options.get(text)
        if flag is None and level.settings.sees_flags_below:
            below = (flag for command in self.surface.descendants(level.command.path) for flag in command.flags)
            flag = next((flag for flag in below if text in flag.spellings + flag.negations), None)
        if flag:
            return flag.arity != "0"
        return "=" not in text and (text.startswith("--") or len(text) == 2)
