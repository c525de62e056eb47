"""Choose examples from documented lines, by trying them."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from interface_snapshot.compare.outcomes.changes import Outcomes
from interface_snapshot.compare.outcomes.output import is_structured, output_changes
from interface_snapshot.compare.outcomes.text import ProgramVersion
from interface_snapshot.lines.model import Line, Outcome
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.level import Use
from interface_snapshot.surface.model import Flag
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.automatic.documented import runnable_line
from interface_snapshot.usage.documents.command_lines import DocumentedLine
from interface_snapshot.usage.lines.legacy import flag_uses

EXAMPLES_PER_COMMAND = 3  # Each costs time in every check.
_LINES_TRIED = 8  # For each command.
_SETUPS_TRIED = 2  # For each line.
_LONGEST_EXAMPLE = 5

Run = list[Outcome]


class RunnableLine(NamedTuple):
    """A documented line that is complete and literal."""

    text: str
    stdin: str
    command: str
    flags: frozenset[str]  # Each with its choice, since another format prints something else.
    documented: DocumentedLine


class Draft(NamedTuple):
    """An example in the making: lines to run one after the other in one folder."""

    lines: tuple[RunnableLine, ...]

    @property
    def stdin(self) -> str:
        return next((line.stdin for line in self.lines if line.stdin), "")

    @property
    def session(self) -> list[Line]:
        documented = [line.documented for line in self.lines]
        return [Line(each.argv, "documents", tuple(each.env.items()), self.stdin.encode()) for each in documented]


class _Success(NamedTuple):
    draft: Draft
    run: Run


TryAll = Callable[[Sequence[Draft], bool], list[Run]]  # With True, as an example runs: each line in a fresh process.


def runnable_lines(surface: Surface, lines: Iterable[DocumentedLine]) -> list[RunnableLine]:
    """Each once, in their order. Help is left out, since its wording promises nothing."""
    runnable: dict[tuple[str, str], RunnableLine] = {}
    for line in lines:
        if line.stdin is None or not runnable_line(surface, line):
            continue
        binding = bind(surface, line.argv, line.env)
        assignments = [f"{name}={_quoted(value)}" for name, value in line.env.items()]
        text = " ".join([*assignments, *map(_quoted, (surface.root.path, *line.argv))])
        if not "".join((text + line.stdin).split()).isprintable():
            continue
        flags = frozenset(_with_choice(use, flag) for level in binding.levels for use, flag in flag_uses(level))
        runnable.setdefault((text, line.stdin), RunnableLine(text, line.stdin, binding.command.path, flags, line))
    return list(runnable.values())


def _with_choice(use: Use, flag: Flag) -> str:
    return " ".join((flag.name, *use.values)) if flag.accepts.choices else flag.name


def _quoted(word: str) -> str:
    """A word as people would quote it."""
    if "'" in word and not any(mark in word for mark in '"$`\\!'):
        return f'"{word}"'
    return shlex.quote(word)


def choose(lines: Sequence[RunnableLine], try_all: TryAll) -> list[Draft]:
    """The drafts that succeed and repeat. A line that works on files comes after a documented one that makes them."""
    drafts = [Draft((line,)) for line in _worth_trying(lines)]
    runs = try_all(drafts, False)
    setups = [
        _Success(draft, run) for draft, run in zip(drafts, runs, strict=True) if _succeeded(run) and run[-1].files
    ]
    chosen: dict[tuple[str, frozenset[str]], _Success] = {}
    counts = Counter[str]()
    for draft, run in zip(drafts, runs, strict=True):
        [line] = draft.lines
        if (line.command, line.flags) in chosen or counts[line.command] >= EXAMPLES_PER_COMMAND:
            continue
        success = _best_of(_Success(draft, run), setups, try_all)
        if success is None:
            continue
        chosen[line.command, line.flags] = success
        counts[line.command] += 1
        if len(success.run) > 1 and success.run[-1].files:
            setups.append(success)
    successes = list(chosen.values())
    again = try_all([success.draft for success in successes], True)
    repeating = [success.draft for success, run in zip(successes, again, strict=True) if _repeats(success, run)]
    return [draft for draft in repeating if not any(_begins(draft, other) for other in repeating)]


def _worth_trying(lines: Sequence[RunnableLine]) -> list[RunnableLine]:
    """The first few lines of each command, and all that bring their own input, since others may build on those."""
    counts = Counter[str]()
    kept = []
    for line in lines:
        counts[line.command] += 1
        if counts[line.command] <= _LINES_TRIED or line.stdin:
            kept.append(line)
    return kept


def _best_of(alone: _Success, setups: Sequence[_Success], try_all: TryAll) -> _Success | None:
    """A line after a setup, where that lets it succeed or changes what it prints; else alone, if that succeeds."""
    [line] = alone.draft.lines
    works_alone = _succeeded(alone.run)
    if works_alone and line.stdin and not alone.run[-1].stdout:
        return alone
    for setup in _setups_for(line, setups)[:_SETUPS_TRIED]:
        draft = Draft((*setup.draft.lines, line))
        [run] = try_all([draft], False)
        if not _succeeded(run):
            continue
        builds_on_setup = not set(run[-1].files).isdisjoint(run[-2].files) and _keeps_state(setup)
        if not works_alone or builds_on_setup or run[-1].stdout != alone.run[-1].stdout:
            return _Success(draft, run)
        break
    return alone if works_alone else None


def _setups_for(line: RunnableLine, setups: Sequence[_Success]) -> list[_Success]:
    """Those that may prepare the folder for a line, the most promising first."""
    words = set(line.documented.argv)
    usable = [setup for setup in setups if _can_precede(setup.draft, line)]

    def promise(setup: _Success) -> tuple[bool, int, int]:
        """Input of its own, words in common such as a table's name, and brevity."""
        first = setup.draft.lines[0]
        shared = [word for word in first.documented.argv if word in words and not word.startswith("-")]
        return bool(first.stdin), len(shared), -len(setup.run)

    if naming := [setup for setup in usable if not words.isdisjoint(setup.run[-1].files)]:
        return sorted(naming, key=promise, reverse=True)
    # A program may keep its state in files that no line names. Then the nearest earlier line counts.
    earlier = [setup for setup in usable if _keeps_state(setup) and _stands_before(setup.draft.lines[-1], line)]
    earlier.sort(key=lambda setup: (setup.draft.lines[-1].documented.program.offset, len(setup.run)))
    return earlier[-1:]


def _can_precede(setup: Draft, line: RunnableLine) -> bool:
    """An example has one `stdin`, and gains nothing by running a command twice."""
    has_room = len(setup.lines) < _LONGEST_EXAMPLE and not (setup.stdin and line.stdin)
    return has_room and all(earlier.command != line.command for earlier in setup.lines)


def _keeps_state(setup: _Success) -> bool:
    """Whether the files that it writes have names of the program's own choosing."""
    named = {word for line in setup.draft.lines for word in line.documented.argv}
    return named.isdisjoint(setup.run[-1].files)


def _stands_before(one: RunnableLine, other: RunnableLine) -> bool:
    first, second = one.documented, other.documented
    return first.file == second.file and first.program.offset < second.program.offset


def _succeeded(run: Run) -> bool:
    return all(step.code == 0 for step in run)


def _repeats(success: _Success, again: Run) -> bool:
    """Whether a second run does the same. In JSON the values may differ, since its shape is what counts."""
    if not _succeeded(again):
        return False
    for line, first, second in zip(success.draft.lines, success.run, again, strict=True):
        version = ProgramVersion(line.command.partition(" ")[0])
        changes = output_changes(line.documented.argv, Outcomes(first, first, second), "shape", version)
        if any(change.breaks or not is_structured(first.stdout) for change in changes):
            return False
    return True


def _begins(draft: Draft, other: Draft) -> bool:
    """Whether a longer draft runs all of this one's lines first."""
    return len(other.lines) > len(draft.lines) and other.lines[: len(draft.lines)] == draft.lines
