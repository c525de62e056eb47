"""Rewrite a valid command line to today's spellings. The binder must read the result as meaning the same."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.replacements import Replacements
from interface_snapshot.surface.binding.binder import Binding, bind
from interface_snapshot.surface.binding.level import Level, Use, normalize
from interface_snapshot.surface.model import Command, Flag

_STEPS = 64


class Unrewritable(Exception):
    """Says why."""


class _Plan(NamedTuple):
    level: Level
    target: Command
    flags: dict[str, Flag | None]  # For each flag given: the one to give instead, or None to drop it.


def flag_uses(level: Level) -> Iterator[tuple[Use, Flag]]:
    return ((use, use.parameter) for use in level.uses if isinstance(use.parameter, Flag))


def is_negated(level: Level, use: Use) -> bool:
    negations = use.parameter.negations if isinstance(use.parameter, Flag) else ()
    return any(normalize(word, level.settings) == use.spelling for word in negations)


def respelling(level: Level, use: Use, new: Flag) -> str:
    """How to say the same with another flag; "" if that one cannot."""
    if is_negated(level, use):
        return use.spelling if use.spelling in new.negations else max(new.negations, key=len, default="")
    return use.spelling if use.spelling in new.spellings else new.spelling


def extractions(replacements: Replacements, level: Level) -> dict[str, FlagExtraction]:
    """By flag name: the extracted switches that this line leaves on."""
    last = {flag.alias_of or flag.name: use for use, flag in flag_uses(level)}
    return {
        name: extraction
        for name, use in last.items()
        if (extraction := replacements.extractions.get((level.command.path, name)))
        and use.values in ((), ("true",))
        and not is_negated(level, use)
    }


def rewrite(edition: Edition, argv: list[str], binding: Binding) -> list[str]:
    for _ in range(_STEPS):
        plan = next(filter(None, (_plan(edition.replacements, level) for level in binding.levels)), None)
        if plan is None:
            return argv
        argv = _apply(plan, argv, binding)
        before, binding = binding, bind(edition.surface, argv)
        if binding.problems:
            raise Unrewritable(f"`{plan.target.path}` would refuse it ({' '.join(binding.problems[0]).strip()})")
        arrived = any(level.command is plan.target for level in binding.levels)
        if not arrived or _meaning(binding) != _meaning(before, plan):
            raise Unrewritable(f"`{plan.target.path}` would read its words differently")
    raise Unrewritable("it needs too many replacements")


def _plan(replacements: Replacements, level: Level) -> _Plan | None:
    path = level.command.path
    extracted, extraction = next(iter(extractions(replacements, level).items()), ("", None))
    target = replacements.destination(extraction.replacement.command if extraction else path) or level.command
    flags: dict[str, Flag | None] = {}
    given: dict[str, tuple[str, tuple[str, ...]]] = {}
    for use, flag in flag_uses(level):
        if flag is level.help or (flag.alias_of or flag.name) == extracted:
            flags[flag.name] = flag if flag is level.help else None
            continue
        new = flags[flag.name] = replacements.carried(path, flag.name, extraction)
        if new is None or not respelling(level, use, new):
            raise Unrewritable(f"`{target.path}` has nothing that stands for {use.spelling}")
        name, values = given.setdefault(new.name, (flag.name, use.values))
        if name != flag.name and values != use.values:  # Which spelling wins is the program's own business.
            raise Unrewritable(f"it gives {new.spelling} different values under two names")
    unchanged = target is level.command and all(new and new.name == name for name, new in flags.items())
    return None if unchanged else _Plan(level, target, flags)


def _apply(plan: _Plan, argv: Sequence[str], binding: Binding) -> list[str]:
    words = [[word] for word in argv]
    for position, uses in groupby((use for use, _ in flag_uses(plan.level)), attrgetter("position")):
        words[position] = _respell(plan, argv[position], list(uses))
    old, new = plan.level.command.path.split(" "), plan.target.path.split(" ")
    shared = next(
        (depth for depth, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
    )
    up_to = binding.levels[: binding.levels.index(plan.level) + 1]
    places = {level.command.path: level.position for level in up_to}
    named = [places[" ".join(old[: depth + 1])] for depth in range(len(old))]
    leaving = [position for position in named[shared:] if position >= 0]
    # Each new word takes an old one's place, so that a group's flags stay behind the group's name.
    arriving = new[shared:]
    for index, position in enumerate(leaving):
        words[position] = arriving[index : index + 1 if index + 1 < len(leaving) else None]
    if not leaving:
        words.insert(max(named) + 1, arriving)
    return [word for group in words for word in group]


def _respell(plan: _Plan, word: str, uses: Sequence[Use]) -> list[str]:
    """One word's flags: `--name`, `--name=value`, or a cluster such as `-vo` or `-ovalue`."""
    news = [plan.flags[use.parameter.name] for use in uses]
    spellings = [respelling(plan.level, use, new) if new else "" for use, new in zip(uses, news, strict=True)]
    if spellings == [use.spelling for use in uses]:
        return [word]
    last, parser = uses[-1], plan.level.settings.parser
    if len(last.spelling) > 2:
        attached = word.partition("=")[2] if "=" in word else None
    else:
        attached = word[1 + len(uses) :] or None
        if attached and (parser == "cobra" or (parser == "argparse" and len(uses) == 1)):
            attached = attached.removeprefix("=")
    *first, final = spellings
    ending = [final]
    if final and attached is not None:
        ending = [f"{final}={attached}"] if len(final) > 2 or parser == "cobra" else [final, attached]
    return [*filter(None, first), *(ending if final else ())]


def _meaning(binding: Binding, plan: _Plan | None = None) -> object:
    """What a line says, or would say after the plan: its last command, and each flag's and positional's values."""
    flags, operands, paths = [], list[str](), []
    for level in binding.levels:
        planned = plan if plan and plan.level is level else None
        paths.append((planned.target if planned else level.command).path)
        for use in level.uses:
            if not isinstance(use.parameter, Flag):
                operands += use.values
            elif flag := planned.flags[use.parameter.name] if planned else use.parameter:
                flags.append((flag.name, is_negated(level, use), use.values))
        operands += level.extras
    return paths[-1], sorted(flags, key=itemgetter(0)), operands
