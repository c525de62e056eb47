"""Documented lines across revisions: the faults that are new, and the lines that a change breaks."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from interface_snapshot.compare.findings import Effect, Finding, Location, Witness
from interface_snapshot.surface.binding.binder import Binding, bind
from interface_snapshot.surface.binding.level import Problem, Use
from interface_snapshot.surface.model import Flag
from interface_snapshot.usage.documents.command_lines import DocumentedLine
from interface_snapshot.usage.lines.reading import Reading
from interface_snapshot.usage.lines.refusals import refusals
from interface_snapshot.usage.rules import LINE_BROKEN
from interface_snapshot.usage.scanning import Scanner

# The problems that one word has by itself. The others concern the line as a whole.
_WORD_PROBLEMS = ("unknown_command", "unknown_flag", "ambiguous_flag", "invalid_value", "unexpected_value")
# These findings concern a command, but not how it reads a line.
UNRELATED_KINDS = ("help_broken", "module_entry_removed", "command_became_hidden", "flag_became_hidden")


class _Fault(NamedTuple):
    line: DocumentedLine
    finding: Finding


class _Break(NamedTuple):
    effect: Effect
    cause: str
    paths: set[str]  # The commands on the line, before and after.
    keys: set[str] | None  # The flags and positionals that are involved; None if any may be.


def new_faults(
    candidate: Scanner, lines: Iterable[DocumentedLine], base: Scanner | None, base_lines: Iterable[DocumentedLine]
) -> list[Finding]:
    """The faults in the candidate's documents, less those that the base's had, wherever they have moved since."""
    new = _faults(candidate, lines)
    if not new or base is None:
        return [fault.finding for fault in new]
    old = _faults(base, base_lines)
    # Where a fault occurs more often than before, the occurrence that is least like an old one is the new one.
    new, old = _unmatched(new, old, same_line=True), _unmatched(old, new, same_line=True)
    return [fault.finding for fault in _unmatched(new, old, same_line=False)]


def _faults(scanner: Scanner, lines: Iterable[DocumentedLine]) -> list[_Fault]:
    faults = []
    for line in lines:
        result = scanner.judge([line])
        faults += [_Fault(line, finding) for finding in (*result.invalid, *result.doubtful)]
    return faults


def _unmatched(faults: Sequence[_Fault], others: Sequence[_Fault], *, same_line: bool) -> list[_Fault]:
    def key(fault: _Fault) -> object:
        return (fault.finding.identity, fault.line.file, fault.line.argv) if same_line else fault.finding.identity

    available = Counter(map(key, others))
    unmatched = []
    for fault in faults:
        if available[key(fault)]:
            available[key(fault)] -= 1
        else:
            unmatched.append(fault)
    return unmatched


def broken_lines(
    reference: Scanner, lines: Iterable[DocumentedLine], candidate: Scanner, covering: Sequence[Finding]
) -> Iterator[Finding]:
    """A finding for each line that a reference documents and accepts, and that the candidate does not keep.

    `covering` are the blocking and authorized findings of the interface. A break that one of them explains is no news.
    """
    seen = set()
    for line in lines:
        if line.argv in seen or (reading := reference.read(line)) is None:
            continue
        seen.add(line.argv)
        broken = _break_of(reference, reading, candidate)
        if broken is None or any(_covers(finding, broken) for finding in covering):
            continue
        yield Finding(
            LINE_BROKEN.kind,
            reading.binding.command.path,
            before=_as_typed(reference.surface.root.path, line),
            after="refused" if broken.effect == "rejected" else "read differently",
            witness=Witness(tuple(reading.argv), {}, broken.effect),
            detail=broken.cause,
            location=Location(line.file, line.program.line),
        )


def _as_typed(root: str, line: DocumentedLine) -> str:
    return " ".join([root, *(shlex.quote(word.text) if word.literal else word.text for word in line.words)])


def _break_of(reference: Scanner, reading: Reading, candidate: Scanner) -> _Break | None:
    old, new = reading.binding, bind(candidate.surface, reading.argv)
    if [level.command for level in old.levels] == [level.command for level in new.levels] and not new.problems:
        return None
    if any("flags" in level.unknown for level in (*old.levels, *new.levels)):
        return None
    if any("arity" in use.parameter.unknown for use in (*_uses(old), *_uses(new))):
        return None  # Which of the words are its values would be a guess.
    old_problems = _problems(reference, reading, old)
    if any(problem.code in _WORD_PROBLEMS for problem in old_problems):
        return None
    problems = [problem for problem in _problems(candidate, reading, new) if problem not in old_problems]
    if old_problems:  # It is only a part of a line, so nothing but its own words can break.
        problems = [problem for problem in problems if problem.code in _WORD_PROBLEMS]
    paths = {level.command.path for level in (*old.levels, *new.levels)}
    old_uses, new_uses = _uses(old), _uses(new)
    changed = [use for use in old_uses if not any(_is_same_use(use, other) for other in new_uses)]
    changed += [use for use in new_uses if not any(_is_same_use(other, use) for other in old_uses)]
    keys = {use.parameter.key for use in changed}
    if problems:
        tokens = {problem.token for problem in problems}
        keys |= {use.parameter.key for use in new_uses if tokens & {use.spelling, *use.values}}
        cause = f"The parser objects: {problems[0].code.replace('_', ' ')} {problems[0].token}".strip() + "."
        concerns_words = all(problem.code in _WORD_PROBLEMS for problem in problems)
        return _Break("rejected", cause, paths, keys if concerns_words else None)
    if not _names_same_commands(old, new, candidate):
        return _Break("reparsed", f"It runs `{new.command.path}` now.", paths, None)
    # A placeholder may stand for any number of words, so which positional it fills says nothing.
    if changed and (all(word.literal for word in reading.words) or any(use.spelling for use in changed)):
        word = reading.argv[min(use.position for use in changed)]
        return _Break("reparsed", f"`{word}` has another meaning now.", paths, keys)
    return None


def _problems(scanner: Scanner, reading: Reading, binding: Binding) -> list[Problem]:
    """What a parser refuses, apart from the words that can be anything."""
    unknown = [text for word, text in zip(reading.words, reading.argv, strict=True) if not word.literal]
    values = {*unknown, *(text.partition("=")[2] for text in unknown if "=" in text)}
    found = refusals(scanner.surface, reading.argv, binding, lambda _: False)
    return [problem for problem in found if problem.token not in values]


def _uses(binding: Binding) -> list[Use]:
    return [use for level in binding.levels for use in level.uses]


def _is_same_use(old: Use, new: Use) -> bool:
    """Whether the same words go to the same flag, or both times to a positional."""
    if old.position != new.position or len(old.values) != len(new.values):
        return False
    if not isinstance(old.parameter, Flag) or not isinstance(new.parameter, Flag):
        return type(old.parameter) is type(new.parameter)
    spellings = (new.spelling, *new.parameter.spellings, *new.parameter.negations)
    return old.spelling in spellings or old.parameter.slot == new.parameter.slot


def _names_same_commands(old: Binding, new: Binding, candidate: Scanner) -> bool:
    """Whether the same words name commands, and each still names the one that it did."""
    was = {level.position: level.command for level in old.levels if level.position >= 0}
    now = {level.position: level.command for level in new.levels if level.position >= 0}
    if was.keys() != now.keys():
        return False
    return all(candidate.surface.resolve(was[position].path) in (now[position], None) for position in was)


def _covers(finding: Finding, broken: _Break) -> bool:
    if finding.path not in broken.paths or finding.kind in UNRELATED_KINDS:
        return False
    return not finding.flag or broken.keys is None or finding.flag in broken.keys
