"""The findings of a scan: the words of a documented line that a CLI refuses, and those that are legacy."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from interface_snapshot.compare.findings import Finding, Location
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.level import Problem
from interface_snapshot.surface.binding.values import NEGATIVE_NUMBER, Refusal
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.lines import hints
from interface_snapshot.usage.lines.legacy import legacy_spellings
from interface_snapshot.usage.lines.reading import Reading, has_literal_flag
from interface_snapshot.usage.lines.refusals import refusals
from interface_snapshot.usage.lines.replacements import Replacements
from interface_snapshot.usage.rules import LINE_INVALID, LINE_LEGACY

# The binder's problems that are findings. A document may well leave out what is required.
_DESCRIPTIONS = {
    "unknown_command": "the unknown command",
    "unknown_flag": "the unknown flag",
    "ambiguous_flag": "the ambiguous flag",
    "invalid_value": "the unknown choice",
}
_ONLY_HELP = "Only the help of this command was read, and it does not list this. A hidden one would not show there."


class Fault(NamedTuple):
    finding: Finding
    certain: bool  # False where the program may accept the word without listing it.


def faults(surface: Surface, replacements: Replacements, file: str, reading: Reading) -> Iterator[Fault]:
    """A `documented_line_invalid` for each word that the CLI refuses."""
    problems = refusals(surface, reading.argv, reading.binding, lambda path: bool(replacements.command(path)))
    wanted = [problem for problem in problems if problem.code in _DESCRIPTIONS]
    placed = sorted((_position_of(surface, reading, problem), problem) for problem in wanted)
    unknown_flags: list[int] = []
    for position, problem in placed:
        if not _is_at_fault(reading, problem, position, unknown_flags):
            continue
        if problem.code == "unknown_flag":
            unknown_flags.append(position)
        command = _command_at(reading, position)
        knowledge = _knowledge_of(surface, command)
        if knowledge == "none":
            return
        certain = knowledge == "all" or problem.code == "invalid_value"
        advice = _advice(surface, replacements, reading, command, problem)
        finding = Finding(
            LINE_INVALID.kind,
            command.path,
            before=problem.token,
            after=_DESCRIPTIONS[problem.code],
            detail=advice if certain else f"{advice} {_ONLY_HELP}".strip(),
            location=Location(file, reading.words[position].line),
        )
        yield Fault(finding, certain)


def legacy_findings(replacements: Replacements, file: str, reading: Reading) -> Iterator[Finding]:
    """A `documented_line_legacy` for each hidden or deprecated spelling."""
    for legacy in legacy_spellings(replacements, reading.argv, reading.binding):
        if legacy.position < 0:  # No word names the root or a default command.
            continue
        subject = legacy.flag or legacy.command
        new = legacy.replacement.path if isinstance(legacy.replacement, Command) else legacy.replacement
        yield Finding(
            LINE_LEGACY.kind,
            legacy.command.path,
            before=legacy.token,
            after="hidden" if subject.hidden else "deprecated",
            detail=f"Use `{new}`." if new else "",
            location=Location(file, reading.words[legacy.position].line),
        )


def _position_of(surface: Surface, reading: Reading, problem: Problem) -> int:
    """The word with which the problem arises."""
    argv = reading.argv
    if argv.count(problem.token) == 1 and problem.token.startswith("--"):
        return argv.index(problem.token)
    candidates = [index for index, word in enumerate(argv) if problem.token.lstrip("-") in word]
    if len(candidates) > 1:
        for index in candidates:
            if problem in bind(surface, argv[: index + 1]).problems:
                return index
    return candidates[-1] if candidates else len(argv) - 1


def _is_at_fault(reading: Reading, problem: Problem, position: int, unknown_flags: list[int]) -> bool:
    """False if the word can be anything, or if an earlier word may have put it out of place."""
    word = reading.words[position]
    if problem.code in ("unknown_flag", "ambiguous_flag"):
        may_be_value = position - 1 in unknown_flags and NEGATIVE_NUMBER.fullmatch(word.text)
        return has_literal_flag(word) and not may_be_value
    if not word.literal:
        return False
    if problem.code == "unknown_command":
        return not unknown_flags
    refusal = hints.refusing_parameter(reading.binding, problem.token)
    if refusal is None:
        return False
    parameter, domain = refusal
    if domain.convert(problem.token) is not Refusal.CHOICE:
        return False
    if isinstance(parameter, Flag):
        return True
    return not unknown_flags and all(each.literal for each in reading.words[:position])


def _command_at(reading: Reading, position: int) -> Command:
    """The command that reads the word at a position."""
    levels = [level for level in reading.binding.levels if level.position < position]
    return levels[-1].command


def _knowledge_of(surface: Surface, command: Command) -> Literal["all", "visible", "none"]:
    """Which of a command's flags and subcommands the snapshot knows."""
    unknown = surface.unknown(command)
    if "flags" in unknown:
        return "none"
    return "visible" if command.from_help or "hidden" in unknown else "all"


def _advice(surface: Surface, replacements: Replacements, reading: Reading, command: Command, problem: Problem) -> str:
    if problem.code == "invalid_value":
        return hints.value_hint(reading.binding, problem.token)
    if problem.code == "unknown_command":
        moved = replacements.command(f"{command.path} {problem.token}")
        if moved:
            return f"Use `{moved.path}`."
        plugin = f"If a plugin adds it, put `{command.path} {problem.token}` in the policy's `exclude`."
        return hints.nearest_command_hint(surface, command.path, problem.token) or plugin
    new = replacements.flag(command.path, problem.token.removeprefix("--"))
    if new:
        return f"Use `{new.path if isinstance(new, Command) else new.spelling}`."
    return hints.flag_hint(reading.binding, problem.token)
