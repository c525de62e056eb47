"""The hidden, deprecated and replaced spellings on a command line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interface_snapshot.ledger.flag_extraction import FlagExtraction
from interface_snapshot.surface.binding.binder import Binding
from interface_snapshot.surface.binding.level import Level, Use
from interface_snapshot.surface.binding.words import normalize
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.usage.lines.replacements import Replacements


class LegacySpelling(NamedTuple):
    token: str  # As it was typed; "" for a command that no word named.
    position: int  # In argv; -1 for a command that no word named.
    command: Command
    flag: Flag | None  # None where the command itself is legacy.
    # The command or the flag's spelling to use instead; "" if the replacement cannot say the same; None if it has none.
    replacement: Command | str | None


def legacy_spellings(replacements: Replacements, argv: Sequence[str], binding: Binding) -> Iterator[LegacySpelling]:
    for level in binding.levels:
        command = level.command
        moved = replacements.command(command.path)
        if moved or command.hidden or command.deprecated:
            token = argv[level.position] if level.position >= 0 else ""
            yield LegacySpelling(token, level.position, command, None, moved)
        for use, flag in flag_uses(level):
            replacement = _flag_replacement(replacements, level, use, flag)
            if replacement == use.spelling:
                continue
            if replacement is not None or flag.hidden or flag.deprecated:
                yield LegacySpelling(use.spelling, use.position, command, flag, replacement)


def _flag_replacement(replacements: Replacements, level: Level, use: Use, flag: Flag) -> Command | str | None:
    new = replacements.flag(level.command.path, flag.name)
    if isinstance(new, Flag):
        return respelling(level, use, new)
    if new and canonical_name(flag) in active_extractions(replacements, level):
        return new
    return None


def flag_uses(level: Level) -> list[tuple[Use, Flag]]:
    return [(use, use.parameter) for use in level.uses if isinstance(use.parameter, Flag)]


def canonical_name(flag: Flag) -> str:
    return flag.alias_of or flag.name


def is_negated(level: Level, use: Use) -> bool:
    """Whether a flag was given in a spelling such as `--no-color`."""
    if not isinstance(use.parameter, Flag):
        return False
    return any(normalize(word, level.settings) == use.spelling for word in use.parameter.negations)


def respelling(level: Level, use: Use, new: Flag) -> str:
    """How to say the same with another flag; "" if that one cannot."""
    if not is_negated(level, use):
        return use.spelling if use.spelling in new.spellings else new.spelling
    if use.spelling in new.negations:
        return use.spelling
    return max(new.negations, key=len, default="")


def active_extractions(replacements: Replacements, level: Level) -> dict[str, FlagExtraction]:
    """By flag name: the switches that became commands, and that this line leaves on."""
    last_uses = {canonical_name(flag): use for use, flag in flag_uses(level)}
    active = {}
    for name, use in last_uses.items():
        extraction = replacements.extractions.get((level.command.path, name))
        if extraction and use.values in ((), ("true",)) and not is_negated(level, use):
            active[name] = extraction
    return active
