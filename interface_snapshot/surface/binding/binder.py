"""The one place that says what a command line means. It runs nothing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from interface_snapshot.surface.binding import argparse_syntax, getopt_syntax
from interface_snapshot.surface.binding.level import Level, Problem, Word, normalize_command
from interface_snapshot.surface.binding.values import COMPUTED, Values
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import Surface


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
        """For each level, what its slots hold once the subcommands have had their say."""
        values = [level.values() for level in self.levels]
        for depth, level in enumerate(self.levels):
            for above, theirs in zip(self.levels[:depth], values, strict=False) if level.command.resets else ():
                stated = level.command.reset_values or {}
                for flag in (flag for flag in above.command.flags if flag.name in level.command.resets):
                    theirs[flag.slot] = values[depth].get(flag.slot, (stated.get(flag.name, COMPUTED),))
        return values


def bind(surface: Surface, argv: Sequence[str], env: Mapping[str, str] | None = None, start: str = "") -> Binding:
    """Read the words that follow the root word, or the command at the path `start`."""
    binder = _Binder(surface, env or {})
    command = surface.commands[start or surface.root.path]
    parent = surface.commands.get(command.parent)
    words = [Word(position, text) for position, text in enumerate(argv)]
    rest = binder.enter(command, -1, words, chained=bool(parent and parent.settings.chain))
    if parent:
        binder.subcommands(parent, rest)
    return binder.binding


def subcommand(surface: Surface, group: Command, word: str) -> Command | None:
    """The command that a word names in full."""
    return surface.child(group.path, word) or surface.child(group.path, normalize_command(word, group.settings))


def _abbreviated(surface: Surface, group: Command, word: str) -> Command | None:
    if "prefix" not in group.settings.command_matching:
        return None
    found = [c for c in surface.children(group.path) if c.name.startswith(normalize_command(word, group.settings))]
    return found[0] if len(found) == 1 else None


class _Binder:
    def __init__(self, surface: Surface, env: Mapping[str, str]) -> None:
        self.surface = surface
        self.env = env
        self.binding = Binding([], [])

    def enter(self, command: Command, position: int, words: list[Word], *, chained: bool) -> list[Word]:
        """Bind a command and those below it. A chained command hands back the words that it does not need."""
        level = Level(command, position, self.binding.problems)
        self.binding.levels.append(level)
        is_group, command_first = bool(self.surface.words(command.path)), command.settings.finds_command_first
        if command_first and is_group and self._descend_as_cobra(level, words):
            return []
        if command.settings.two_pass:
            rest = argparse_syntax.scan(level, words, has_subcommands=is_group)
        else:
            rest = getopt_syntax.scan(level, words)
        if level.wants_help:
            return []
        level.finish(self.env)
        if command.settings.needs_args and not words:
            level.refuse("missing_required")
        if rest and (not command.runnable or command.settings.default_command or (is_group and not command_first)):
            self.subcommands(command, rest)
            return []
        if not command.runnable:
            level.refuse("not_runnable", command.name)
        elif not words and (default := self.surface.child(command.path, command.settings.default_command)):
            return self.enter(default, -1, [], chained=False)
        if rest and not chained:
            level.extras += [word.text for word in rest]
            if not command.settings.extra_args:
                level.refuse("unexpected_argument", rest[0].text)
        return rest if chained else []

    def subcommands(self, group: Command, words: list[Word]) -> None:
        while words:
            position, text = words[0]
            if child := subcommand(self.surface, group, text) or _abbreviated(self.surface, group, text):
                words = self.enter(child, position, words[1:], chained=group.settings.chain)
            elif default := self.surface.child(group.path, group.settings.default_command):
                words = self.enter(default, -1, words, chained=False)
            else:
                self.binding.problems.append(Problem("unknown_command", text))
                return

    def _descend_as_cobra(self, level: Level, words: list[Word]) -> bool:
        """Cobra finds the command first and parses every flag there, wherever on the line it stands."""
        is_value = False
        for index, (position, text) in enumerate(words):
            if text == "--":
                break
            if is_value:
                is_value = False
            elif text.startswith("-"):
                flag = level.options.get(text)
                is_value = flag.arity != "0" if flag else "=" not in text and (text[1:2] == "-" or len(text) == 2)
            elif child := self.surface.child(level.command.path, text):
                self.enter(child, position, words[:index] + words[index + 1 :], chained=False)
                return True
            else:
                break
        return False
