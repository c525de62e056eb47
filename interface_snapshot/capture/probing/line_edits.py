"""Find what a program does with its command line before its parser gets it.

It may act on a flag that it finds in `sys.argv`, take it out or respell it, or put a default command in front. Each
flag that it searches the line for is given, and the words that reach the parser show what became of it:

    shop --debug --help --help     the parser gets `--help --help`: `--debug` is a switch that the program takes out
    shop --config --help --help    it gets `--help`: `--config` takes a value
    shop -V --help --help          it gets `--version --help --help`: `-V` is a spelling of `--version`
    shop no-such-command --help    it gets `run no-such-command --help`: `run` is the default command
"""

from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.capture.help.visits import NO_COMMAND
from interface_snapshot.capture.probing.runs import HELP, Outcome, Report, perform
from interface_snapshot.capture.probing.visits import Commands, Visit
from interface_snapshot.runner.launching import Launch
from interface_snapshot.runner.probes import Probes
from interface_snapshot.surface.bound_values import Binds
from interface_snapshot.surface.model import Command, Facet, Flag

_NO_FLAG = "--no-such-flag"
_UNKNOWN: tuple[Facet, ...] = ("defaults", "env", "evidence", "required", "types")  # No parser binds such a flag.


def with_line_edits(commands: Commands, root: Visit, launch: Launch, probes: Probes) -> Commands:
    """The commands, whose first is the root, with the flags and the default command that no parser declares."""
    if not root.commands or not root.report.got_help:
        return commands

    def try_lines(lines: Sequence[Sequence[str]]) -> list[Outcome]:
        return perform(launch, probes, [replace(root.repeated(*words), only=(root.path,)) for words in lines])

    command, *below = commands
    declared = {word for flag in command.flags for word in (*flag.spellings, *flag.negations)}
    searched = set(root.report.line_use.searched_flags) - declared - set(command.settings.help)
    spellings = sorted(searched, key=lambda word: (len(word) == 2, word))  # Short ones last.
    # A flag that takes a value uses up the first request for help.
    for spelling, outcome in zip(spellings, try_lines([(each, HELP) for each in spellings]), strict=True):
        if respelled := _respelled_flag(command, outcome.report):
            command = _with_spelling(command, respelled, spelling)
        elif flag := _handled_flag(spelling, outcome):
            longer = _long_form(command, flag)
            command = _with_spelling(command, longer, spelling) if longer else _with_flag(command, flag)
    children = {child.name for child in below if child.parent == command.path}
    if children and root.reads_a_command and not command.settings.default_command:
        command = _with_default_command(command, children, *try_lines([(NO_COMMAND,), (_NO_FLAG,)]))
    return (command, *below)


def _respelled_flag(command: Command, report: Report) -> Flag | None:
    """The declared flag that reached the parser in place of the one that was tried."""
    others = [word for word in report.first_words if word != HELP]
    return next((flag for flag in command.local_flags if len(others) == 1 and others[0] in flag.spellings), None)


def _handled_flag(spelling: str, outcome: Outcome) -> Flag | None:
    """None unless the program acts on the flag in place of parsing, or keeps it from the parser."""
    report = outcome.report
    switch = Flag(spelling.lstrip("-"), "bool", arity="0", spellings=(spelling,), no_opt="true", unknown=_UNKNOWN)
    if report.error or report.crash:
        return None
    if not report.has_parser:
        return replace(switch, binds=Binds(exits=True)) if outcome.status == 0 or report.cut_short else None
    if spelling in report.first_words or not report.got_help:
        return None
    if report.first_words.count(HELP) == 1:
        return replace(switch, type="string", arity="1", no_opt="", unknown=(*_UNKNOWN, "values"))
    return switch


def _long_form(command: Command, short: Flag) -> Flag | None:
    """As `--version` for `-V`: a flag with that initial, which the program handles in the same way."""
    for flag in command.local_flags:
        is_alike = (flag.arity, flag.binds, flag.unknown) == (short.arity, short.binds, short.unknown)
        if is_alike and not flag.shorthand and flag.name[0].lower() == short.name.lower():
            return flag
    return None


def _with_spelling(command: Command, flag: Flag, spelling: str) -> Command:
    shorthand = flag.shorthand or (spelling[1] if len(spelling) == 2 else "")
    spelled = replace(flag, spellings=tuple(sorted((*flag.spellings, spelling))), shorthand=shorthand)
    return replace(command, local_flags=tuple(spelled if each is flag else each for each in command.local_flags))


def _with_flag(command: Command, flag: Flag) -> Command:
    if command.flag(flag.name):
        flag = replace(flag, name=flag.spellings[0])
    return replace(command, local_flags=tuple(sorted((*command.local_flags, flag), key=lambda each: each.name)))


def _with_default_command(command: Command, children: set[str], with_word: Outcome, with_flag: Outcome) -> Command:
    inserted = with_word.report.first_words[:1]
    if not children.intersection(inserted) or NO_COMMAND not in with_word.report.first_words:
        return command
    takes_flags = with_flag.report.first_words[:2] == (*inserted, _NO_FLAG)
    unknown_options = command.settings.unknown_options or takes_flags
    settings = replace(command.settings, default_command=inserted[0], unknown_options=unknown_options)
    return replace(command, settings=settings)
