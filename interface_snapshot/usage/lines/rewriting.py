"""Rewrite a command line to today's spellings. The binder must read the result as meaning the same."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from interface_snapshot.surface.binding.binder import Binding, bind
from interface_snapshot.surface.binding.level import Level, Use, Word
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.lines.legacy import (
    active_extractions,
    canonical_name,
    flag_uses,
    is_negated,
    respelling,
)
from interface_snapshot.usage.lines.replacements import Replacements

_MOST_STEPS = 64


class Unrewritable(Exception):
    """The line cannot be rewritten. The message is a clause that says why."""


class _Step(NamedTuple):
    """The rewriting of one command's share of a line."""

    level: Level
    target: Command
    flags: dict[str, Flag | None]  # For each flag given: the one to give instead, or None to drop it.


class _Meaning(NamedTuple):
    path: str
    flags: list[tuple[str, bool, tuple[str, ...]]]  # Each use's name, whether it is negated, and its values.
    operands: list[str]


def rewrite(surface: Surface, replacements: Replacements, argv: Sequence[str]) -> list[Word]:
    """The new words, each with the position of the old word whose place it takes. The root word's position is -1.

    A line that was incomplete may stay so, but it gets no further problem.
    """
    words = [Word(position, text) for position, text in enumerate(argv)]
    binding = bind(surface, argv)
    for _ in range(_MOST_STEPS):
        step = _next_step(replacements, binding)
        if step is None:
            return words
        words = _apply(step, words, binding)
        rebound = bind(surface, [word.text for word in words])
        _verify(step, binding, rebound)
        binding = rebound
    raise Unrewritable("it needs too many replacements")


def _verify(step: _Step, before: Binding, after: Binding) -> None:
    new_problems = [problem for problem in after.problems if problem not in before.problems]
    if new_problems:
        cause = f"{new_problems[0].code} {new_problems[0].token}".strip()
        raise Unrewritable(f"`{step.target.path}` would refuse it ({cause})")
    arrived = any(level.command is step.target for level in after.levels)
    if not arrived or _meaning(after) != _meaning(before, step):
        raise Unrewritable(f"`{step.target.path}` would read its words differently")


def _next_step(replacements: Replacements, binding: Binding) -> _Step | None:
    for level in binding.levels:
        step = _step_for(replacements, level)
        keeps_flags = all(new and new.name == name for name, new in step.flags.items())
        if step.target is not level.command or not keeps_flags:
            return step
    return None


def _step_for(replacements: Replacements, level: Level) -> _Step:
    path = level.command.path
    extracted_name, extraction = next(iter(active_extractions(replacements, level).items()), ("", None))
    target = replacements.destination(extraction.replacement.command if extraction else path) or level.command
    flags: dict[str, Flag | None] = {}
    first_uses: dict[str, Use] = {}  # By the new flag's name.
    for use, flag in flag_uses(level):
        if flag is level.help:
            flags[flag.name] = flag
            continue
        if canonical_name(flag) == extracted_name:
            flags[flag.name] = None
            continue
        new = replacements.carried(path, flag.name, extraction)
        if new is None or not respelling(level, use, new):
            raise Unrewritable(f"`{target.path}` has nothing that stands for {use.spelling}")
        first = first_uses.setdefault(new.name, use)
        if first.parameter.name != flag.name and first.values != use.values:
            # Which spelling wins is the program's own business.
            raise Unrewritable(f"it gives {new.spelling} different values under two names")
        flags[flag.name] = new
    return _Step(level, target, flags)


def _apply(step: _Step, words: Sequence[Word], binding: Binding) -> list[Word]:
    texts = {-1: list[str]()}  # What stands at each position afterwards.
    for position, word in enumerate(words):
        texts[position] = [word.text]
    uses = [use for use, _ in flag_uses(step.level)]
    for position, uses_in_word in groupby(uses, lambda use: use.position):
        texts[position] = _respell_flags(step, words[position].text, list(uses_in_word))
    texts |= _respell_command(step, words, binding)
    rewritten = []
    for position, replacement in texts.items():
        origin = words[position].position if position >= 0 else -1
        rewritten += [Word(origin, text) for text in replacement]
    return rewritten


def _respell_command(step: _Step, words: Sequence[Word], binding: Binding) -> dict[int, list[str]]:
    """By position: the words that lead to the target in place of those that led to the old command."""
    old_path = step.level.command.path.split(" ")
    new_path = step.target.path.split(" ")
    shared = 0
    while shared < min(len(old_path), len(new_path)) and old_path[shared] == new_path[shared]:
        shared += 1
    levels = binding.levels[: binding.levels.index(step.level) + 1]
    position_of = {level.command.path: level.position for level in levels}
    positions = [position_of[" ".join(old_path[: depth + 1])] for depth in range(len(old_path))]
    leaving = [position for position in positions[shared:] if position >= 0]
    arriving = new_path[shared:]
    if not leaving:
        last = max(positions)
        return {last: [words[last].text, *arriving] if last >= 0 else arriving}
    # Each new word takes an old one's place, so that a group's flags stay behind the group's name.
    texts = {position: arriving[index : index + 1] for index, position in enumerate(leaving)}
    texts[leaving[-1]] += arriving[len(leaving) :]
    return texts


def _respell_flags(step: _Step, word: str, uses: Sequence[Use]) -> list[str]:
    """The words that replace one: `--name`, `--name=value`, or a cluster such as `-vo` or `-ovalue`."""
    spellings = []
    for use in uses:
        new = step.flags[use.parameter.name]
        spellings.append(respelling(step.level, use, new) if new else "")
    if spellings == [use.spelling for use in uses]:
        return [word]
    *switches, last = spellings
    words = [spelling for spelling in switches if spelling]
    if not last:
        return words
    value = _attached_value(step.level, word, uses)
    if value is None:
        return [*words, last]
    if len(last) > 2 or step.level.settings.switch_values:  # A switch takes its value only after `=`.
        return [*words, f"{last}={value}"]
    return [*words, last, value]


def _attached_value(level: Level, word: str, uses: Sequence[Use]) -> str | None:
    """The value that a word gives to its last flag, if it holds one."""
    if len(uses[-1].spelling) > 2:
        _, equals, value = word.partition("=")
        return value if equals else None
    value = word[1 + len(uses) :]
    if not value:
        return None
    settings = level.settings
    keeps_equals_in_clusters = settings.two_pass and len(uses) > 1
    if settings.short_equals and not keeps_equals_in_clusters:
        return value.removeprefix("=")
    return value


def _meaning(binding: Binding, step: _Step | None = None) -> _Meaning:
    """What a line says, or would say after the step."""
    path = ""
    flags = []
    operands: list[str] = []
    for level in binding.levels:
        own_step = step if step and step.level is level else None
        path = own_step.target.path if own_step else level.command.path
        for use in level.uses:
            if not isinstance(use.parameter, Flag):
                operands += use.values
                continue
            flag = own_step.flags[use.parameter.name] if own_step else use.parameter
            if flag:
                flags.append((flag.name, is_negated(level, use), use.values))
        operands += level.extras
    flags.sort(key=lambda use: use[0])  # By name alone: the order of one flag's uses matters.
    return _Meaning(path, flags, operands)
