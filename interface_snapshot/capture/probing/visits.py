"""What a program made of one request for help, and which parser, if any, is that page's own.

A run of `shop remote --help` reports the last parser that the program met. `read_visit` tells these cases apart:

    a parser with flags that the parent's lacks    `remote` has a parser of its own: `commands` holds it
    the parent's, with `remote` as a subcommand    nothing new: `declared_by_parent`
    the parent's, with `remote` as a value         no command: `reached_parents_parser`
    none, or only a helper                         what the program printed is all that there is
"""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from interface_snapshot.capture.help import scrubbing
from interface_snapshot.capture.help.crawler import Page
from interface_snapshot.capture.help.visits import NO_COMMAND
from interface_snapshot.capture.probing import merging
from interface_snapshot.capture.probing.runs import HELP, Outcome, Report, Task, Words
from interface_snapshot.surface.binding.values import VERSION
from interface_snapshot.surface.formats.help.labels import labelled, with_labels
from interface_snapshot.surface.formats.help.page import read_page
from interface_snapshot.surface.model import Command, Flag

Commands = tuple[Command, ...]

# How many more side effects than the first run a repeated one may have. A switch or a variable may set off an action.
# A choice, such as that of a backend, selects what is set up.
_SPARE_SIDE_EFFECTS = 2
_SPARE_SIDE_EFFECTS_OF_A_CHOICE = 100


@dataclass(frozen=True)
class Visit:
    path: str
    task: Task
    outcome: Outcome
    commands: Commands = ()  # As the page's own parser has them, the command at `path` first.
    parent_again: Command | None = None  # Its parent, if that parser reads the whole line again.
    declared_by_parent: bool = False  # Its parent's parser holds all that this run showed.
    control: Outcome | None = None  # What the program made of a further word that is no command.
    searched_above: frozenset[str] = frozenset()  # The names that were looked for in the lines of its ancestors.

    @property
    def report(self) -> Report:
        return self.outcome.report

    @property
    def paths(self) -> set[str]:
        return {command.path for command in self.commands}

    @property
    def text(self) -> str:
        """The page as users see it, or else as its parser renders it."""
        printed = printed_page(self.outcome).text
        if self.commands and (not printed or self.report.help_withheld or self.outcome.status):
            return self.report.pages.get(self.path, "")
        return printed

    @property
    def may_dispatch(self) -> bool:
        """Whether a further word may lead to a parser that this one does not hold."""
        return not self.commands or self.report.dispatches or self.reads_a_command

    @property
    def reads_a_command(self) -> bool:
        return self.report.line_use.reads_a_command or bool(self._newly_searched)

    @property
    def _newly_searched(self) -> set[str]:
        """A name that counts anywhere in the line is a command only at the first level that looks for it."""
        return set(self.report.line_use.searched_names) - self.searched_above - {"help"}

    @property
    def reached_parents_parser(self) -> bool:
        return self.declared_by_parent or (self.report.has_parser and not self.report.ended and not self.commands)

    @property
    def needs_control(self) -> bool:
        """Whether an unknown word would show more of the commands that the program knows."""
        if self.reached_parents_parser or self.report.choices:
            return False
        return self.reads_a_command or (self.report.dispatches and bool(self.commands))

    def repeated(self, *flags: str, gives_a_choice: bool = False) -> Task:
        """This run again, with flags or variables that may set off an action. That must not get far."""
        *words, last = self.task.argv
        spare = _SPARE_SIDE_EFFECTS_OF_A_CHOICE if gives_a_choice else _SPARE_SIDE_EFFECTS
        allowed = self.report.side_effects + spare
        return replace(self.task, argv=(*words, *flags, last), render=False, most_side_effects=allowed)

    def restrained(self, task: Task) -> Task:
        """Another line that may set off an action."""
        return replace(task, most_side_effects=self.report.side_effects + _SPARE_SIDE_EFFECTS)

    def page(self) -> Page:
        """The visit as the crawler takes it. The commands that may get a fuller parser are left for it to ask."""
        if self.reached_parents_parser:
            return Page("", self.outcome.status, taken_by_parent=True)
        words = tuple(sorted(self.suggested()))
        if not self.commands:
            return printed_page(self.outcome)._replace(words=words)
        if not self.may_dispatch:
            return Page("", described=self.commands)
        stubs = tuple(f"{stub.path} " for stub in self.stubs())
        others = tuple(command for command in self.commands if not f"{command.path} ".startswith(stubs))
        return Page(self.text, described=others, words=words)

    def compared(self) -> set[str]:
        """The names that the program compares its next word with."""
        in_control = self.control.report.line_use.compared_with if self.control else ()
        return {*self.report.line_use.compared_with, *in_control, *self._newly_searched}

    def suggested(self) -> set[str]:
        """All the words that the program's code suggests as commands."""
        keys = set(self.report.line_use.table_keys)
        if self.control:
            keys.update(self.control.report.line_use.table_keys)
        aliases = {alias for command in self.commands if command.parent == self.path for alias in command.aliases}
        return {*self.report.choices, *self.compared(), *keys} - aliases

    def stubs(self) -> list[Command]:
        """The parser's own subcommands that the program may give a fuller parser, once they are named."""
        words = self.suggested()
        return [command for command in self.commands if command.parent == self.path and command.name in words]


def read_visit(name: str, task: Task, outcome: Outcome, parent: Visit | None) -> Visit:
    path = path_of(name, task.route)
    if not _describes_a_final_parser(task, outcome):
        return Visit(path, task, outcome)
    only_formats_help = not outcome.report.got_help
    if parent and only_formats_help and _outline(outcome.report.commands) == _outline(parent.report.commands):
        return Visit(path, task, outcome, declared_by_parent=True)
    described = [_with_labels(command, outcome.report) for command in outcome.report.commands]
    own = tuple(command for command in described if is_at_or_below(command.path, path))
    above = [command for command in described if path.startswith(f"{command.path} ")]
    # A parser of its own that has nothing may still lead on by hand.
    is_the_end = above or len(own) > 1 or any(command.local_flags or command.positionals for command in own)
    if own and parent and is_the_end and _declares_all(parent.commands, own):
        return Visit(path, task, outcome, declared_by_parent=True)
    if own or not above:
        return Visit(path, task, outcome, own, above[-1] if above else None)
    if parent and parent.commands and _keys(above[-1]) <= _keys(parent.commands[0]):
        return Visit(path, task, outcome)
    return Visit(path, task, outcome, (replace(merging.without_command_word(above[-1]), path=path),))


def _outline(commands: Commands) -> dict[str, set[str]]:
    """The commands of one parser and their own parameters, whatever path they were found at."""
    return {
        command.path.removeprefix(commands[0].path): {each.key for each in (*command.local_flags, *command.positionals)}
        for command in commands
    }


def _declares_all(parents: Commands, own: Commands) -> bool:
    declared = {command.path: _keys(command) for command in parents}
    return all(command.path in declared and _keys(command) <= declared[command.path] for command in own)


def path_of(name: str, route: Words) -> str:
    return " ".join((name, *(word.replace(" ", "%20") for word in route)))


def is_at_or_below(path: str, ancestor: str) -> bool:
    return path == ancestor or path.startswith(f"{ancestor} ")


def printed_page(outcome: Outcome, unknown_word: str = NO_COMMAND) -> Page:
    """What users see. `unknown_word` takes the place of the word that is no command."""
    text = outcome.out + outcome.err
    if outcome.report.crash:
        text += f"\nTraceback (most recent call last):\n{outcome.report.crash}"
    text = scrubbing.scrubbed(text, dict.fromkeys(outcome.report.versions, VERSION))
    return Page(text.replace(NO_COMMAND, unknown_word), outcome.status)


def _describes_a_final_parser(task: Task, outcome: Outcome) -> bool:
    """False if the last parser that a program met before it ended may have been a helper to something else."""
    report = outcome.report
    if not report.commands or not report.ended or report.help_withheld:
        return bool(report.commands)
    if report.started_a_program or HELP not in task.argv:
        return False
    if not report.got_help:
        return not outcome.status and not outcome.out
    if outcome.status:
        # A program that refuses `--help` as an unknown word has asked all of its parsers.
        return HELP in outcome.out + outcome.err or _is_a_commands_own(task, report)
    return HELP in report.commands[0].settings.help or not read_page(outcome.out).usable


def _is_a_commands_own(task: Task, report: Report) -> bool:
    """Whether the parser came after the command's name. It may fail for want of arguments, which the line lacks."""
    return bool(task.route) and report.commands[0].path.count(" ") == len(task.route)


def _with_labels(command: Command, report: Report) -> Command:
    """The command with the marks in its help and in that of its flags."""
    helps = report.labelled.get(command.path, {})
    if command.inherited_flags or report.stages:  # The flags of an early stage only bring their summaries.
        command = with_labels(command)
    if not helps:
        return command

    def marked(flags: Sequence[Flag]) -> tuple[Flag, ...]:
        return tuple(labelled(flag, helps.get(flag.name, "")) for flag in flags)

    return replace(
        labelled(command, helps.get("", "")),
        local_flags=marked(command.local_flags),
        inherited_flags=marked(command.inherited_flags),
    )


def _keys(command: Command) -> set[str]:
    return {parameter.key for parameter in (*command.flags, *command.positionals)}
