"""Pick one program's calls from a run of the suite, and give each the words that a user would type.

A call that came through the script's entry point is the program's. Any other is known by its parser, which must have
the flags of one command in the snapshot. So `invoke(add, ["milk"])`, which skips the root, becomes `acme add milk`,
and the parsers of other programs match nothing.
"""

from collections.abc import Iterable, Sequence

import msgspec

from interface_snapshot import limits
from interface_snapshot.capture.recording.log import Call, Parser, SuiteRun
from interface_snapshot.capture.recording.moving import as_recorded
from interface_snapshot.lines.model import Line, RecordedCall
from interface_snapshot.projects.sources import Cli
from interface_snapshot.surface.model import Command, Flag, Snapshot

MOST_BYTES = 128 * limits.MIB
_SHARED_FLAGS = 0.8


class _Ambiguous(Exception):
    """Several commands have this parser's flags."""


def calls_of(cli: Cli, snapshot: bytes, run: SuiteRun) -> tuple[list[RecordedCall], list[str]]:
    """The distinct calls of this CLI, and sentences on those that were left out."""
    program = _Program(cli, msgspec.json.decode(snapshot, type=Snapshot).commands, run.scripts)
    kept: dict[Line, RecordedCall] = {}
    too_large = ambiguous = 0
    room = MOST_BYTES
    for call in run.calls:
        too_large += call.too_large
        try:
            words = program.words_of(call)
        except _Ambiguous:
            ambiguous += 1
            continue
        if words is None or "\0" in "".join(words):
            continue
        recorded = as_recorded(call, words, run.scratch)
        key = msgspec.structs.replace(recorded.line, origin="")
        size = len(key.stdin) + sum(len(file.content) for file in key.files)
        if key in kept:
            kept[key] = _merged(kept[key], recorded)
        elif size > room:
            too_large += 1
        else:
            kept[key] = recorded
            room -= size
    reasons = {
        "their files or input are too large": too_large,
        "they skip the root, and several commands have their flags": ambiguous,
        "they hold text that is no Unicode, or a mock kept them from being recorded": run.unreadable,
    }
    gaps = [f"{count} of the tests' calls were left out, since {why}." for why, count in reasons.items() if count]
    if not kept and run.scratch:
        gaps.append(f"The tests made no call of {cli.name} that could be recorded.")
    return list(kept.values()), gaps


def _merged(first: RecordedCall, second: RecordedCall) -> RecordedCall:
    """Where two tests saw one line end differently, one had a mock, and it is unknown which."""
    if first.status is None:
        return second
    if second.status is None:
        return first
    status = first.status if first.status == second.status else None
    return RecordedCall(first.line, status, first.stdout if first.stdout == second.stdout else None)


class _Program:
    def __init__(self, cli: Cli, commands: Sequence[Command], scripts: dict[str, str]) -> None:
        own = scripts.get(cli.script_name or cli.name)
        self._names = {name for name, target in scripts.items() if target == own}  # It may have several.
        self._commands = commands
        self._root = min(commands, key=lambda command: len(command.path))
        self._parents = {command.parent for command in commands}
        self._spellings = {command.path: _spellings(command.local_flags) for command in commands}

    def words_of(self, call: Call) -> list[str] | None:
        """The line of a call, or None if it is another program's."""
        if call.script:
            return self._given_words(call) if call.script in self._names else None
        outlined = [parser for parser in call.parsers if parser.spellings is not None]
        if len(outlined) > 1:  # They may be the stages of one command.
            spellings = frozenset().union(*(parser.spellings or () for parser in outlined))
            outlined.append(msgspec.structs.replace(outlined[-1], words=outlined[0].words, spellings=spellings))
        for parser in outlined:
            if command := self._command_of(parser):
                return [*command.path.split()[1:], *parser.words]
        return None

    def _given_words(self, call: Call) -> list[str] | None:
        """The entry point's words are the truest: a program may add to them, or use one up, before it parses."""
        parsed = call.parsers[0].words if call.parsers else None
        if not call.given:
            return parsed if call.given is None else []
        names_a_command = f"{self._root.path} {call.given[0]}" in self._spellings
        if call.given[1:] == parsed and not names_a_command and not call.given[0].startswith("-"):
            return parsed  # The entry point takes a whole `sys.argv`.
        return call.given

    def _command_of(self, parser: Parser) -> Command | None:
        alike = [command for command in self._commands if self._is_alike(command, parser)]
        distances = {
            command.path: len(self._spellings[command.path] ^ (parser.spellings or set())) for command in alike
        }
        alike = [command for command in alike if distances[command.path] == min(distances.values())]
        if len(alike) <= 1:
            return next(iter(alike), None)
        named = [command for command in alike if command.name == parser.name.rpartition(" ")[2]]
        text = " ".join(parser.help.split())
        described = [command for command in alike if command.summary and text.startswith(command.summary)]
        for candidates in (named, described):
            if len(candidates) == 1:
                return candidates[0]
        if self._root in alike:
            return self._root
        raise _Ambiguous

    def _is_alike(self, command: Command, parser: Parser) -> bool:
        """One may have a few flags more: those that the program reads by hand, or that a plugin of the tests adds."""
        fewer, more = sorted([parser.spellings or frozenset(), self._spellings[command.path]], key=len)
        if not fewer <= more or len(fewer) < _SHARED_FLAGS * len(more):
            return False
        if command.path in self._parents:
            return parser.has_subcommands or parser.positionals > len(command.positionals)
        return parser.positionals == len(command.positionals)


def _spellings(flags: Iterable[Flag]) -> frozenset[str]:
    found: set[str] = set()
    for flag in flags:
        if not flag.from_help:
            found.update(flag.spellings, flag.negations)
    return frozenset(found)
