"""Spell an example for two revisions, so that it goes on guarding when one of them lacks one of its flags.

`acme list --archived` runs as `acme list --all` at a revision that only has that older name. A flag that a revision
lacks under any name is left out at both, so that both are asked the same. A missing command ends the example there.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.lines.model import Line
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.level import Level, Use
from interface_snapshot.surface.model import Flag
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.lines.legacy import flag_uses
from interface_snapshot.usage.lines.refusals import refusals


class Spelled(NamedTuple):
    old: list[Line]
    new: list[Line]
    left_out: list[str]  # The flags that run at neither revision.
    lacking: str = ""  # "old" or "new", where that revision lacks the command of the next line.


def spelled_for(old: Surface, new: Surface, lines: Sequence[Line]) -> Spelled:
    spelled = Spelled([], [], [])
    for line in lines:
        for name, own, other in (("old", old, new), ("new", new, old)):
            if _lacks_the_command(own, other, line):
                return spelled._replace(lacking=name)
        lacking = {side: _lacking_flags(*surfaces, line) for side, surfaces in enumerate(((old, new), (new, old)))}
        lost = [use for uses in lacking.values() for use, spelling in uses.items() if not spelling]
        spelled.left_out.extend(use.spelling for use in lost)
        for side, lines_of_side in enumerate((spelled.old, spelled.new)):
            lines_of_side.append(_respelled(line, lacking[side] | dict.fromkeys(lost, "")))
    return spelled


def parser_refuses(surface: Surface, line: Line) -> bool:
    if line.program:
        return False
    return bool(refusals(surface, line.words, bind(surface, line.words, dict(line.env)), lambda _: False))


def outgoing_spelling(surface: Surface, lines: Sequence[Line]) -> str:
    """A deprecated command or flag that the example uses, or ""."""
    for line in lines:
        for level in [] if line.program else bind(surface, line.words).levels:
            if level.command.deprecated:
                return f"`{level.command.path}`"
            for _, flag in flag_uses(level):
                if flag.deprecated:
                    return flag.spelling
    return ""


def _lacks_the_command(own: Surface, other: Surface, line: Line) -> bool:
    if line.program or parser_refuses(other, line):
        return False
    return own.resolve(bind(other, line.words).command.path) is None and parser_refuses(own, line)


def _lacking_flags(own: Surface, other: Surface, line: Line) -> dict[Use, str]:
    """Each use of a flag that only the other revision knows, with this one's spelling for it, or ""."""
    if line.program:
        return {}
    unknown = {
        problem.token.partition("=")[0] for problem in bind(own, line.words).problems if problem.code == "unknown_flag"
    }
    lacking = {}
    for level in bind(other, line.words).levels:
        for use, flag in flag_uses(level):
            if use.spelling in unknown and line.words[use.position].partition("=")[0] == use.spelling:
                lacking[use] = _other_spelling(flag, level, own)
    return lacking


def _other_spelling(flag: Flag, level: Level, own: Surface) -> str:
    command = own.resolve(level.command.path)
    known = {spelling for each in command.flags for spelling in each.spellings} if command else set()
    family = [each for each in level.command.flags if (each.alias_of or each.name) == (flag.alias_of or flag.name)]
    return next((spelling for each in family for spelling in each.spellings if spelling in known), "")


def _respelled(line: Line, spellings: dict[Use, str]) -> Line:
    words = list(line.words)
    for use in sorted(spellings, key=lambda use: -use.position):
        _, equals, value = words[use.position].partition("=")
        if spellings[use]:
            words[use.position] = spellings[use] + equals + value
        else:
            del words[use.position : use.position + 1 + (0 if equals else len(use.values))]
    return replace(line, words=tuple(words))
