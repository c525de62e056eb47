"""The commands that a page lists."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interface_snapshot.surface.formats.help import annotations, synopsis
from interface_snapshot.surface.formats.help.plain_text import indent_of, unwrapped
from interface_snapshot.surface.formats.help.sections import Section

_NAME = r"[A-Za-z0-9](?:[\w:.+-]*\w)?"
_NAMES = re.compile(
    rf"(?:\(default\) |[*-] )?(?P<names>{_NAME}(?:(?:, ?| ?\| ?){_NAME})*)[*:]?"
    rf"(?: \((?:alias(?:es)?: )?(?P<aliases>{_NAME}(?:, ?{_NAME})*)\))?(?P<rest> .*)?"
)
_GAP = re.compile(r"  +| (?:--?|:|\u2013|\u2014) |: | \.{3,} ")
_WORD_LIST = re.compile(rf"{_NAME}(?:, {_NAME})*[,.]?")
_STATED_ALIASES = re.compile(r"[\[(]alias(?:es)?: ([^\])]+)[\])]")
_PLAIN_HEADING = re.compile(r"(?:(?:available|all|the|main|other|common|supported) )?(?:sub-?)?commands(?: are)?")
_TAKES_COMMAND = re.compile(r"command|cmd|action|verb|\} \.\.\.", re.IGNORECASE)


class Listed(NamedTuple):
    """A word that may follow a page's command."""

    name: str
    aliases: tuple[str, ...] = ()
    summary: str = ""
    certain: bool = False  # It stands in a list of commands. Any other word needs a page of its own to count.
    then: tuple[str, ...] = ()  # Further words of its row, which may name a command below it.


class _Row(NamedTuple):
    cell: str
    description: list[str]


def listed_commands(sections: Sequence[Section], patterns: Sequence[str], words: Sequence[str]) -> list[Listed]:
    """`patterns` are the page's usage lines, and `words` the path of its command. A name may come more than once."""
    takes_command = not patterns or any(_TAKES_COMMAND.search(pattern) for pattern in patterns)
    prefixes = [words, *(pattern.split()[:1] + list(words[1:]) for pattern in patterns[:1])]
    found: list[Listed] = []
    for section in sections:
        if section.kind == "commands":
            certain = takes_command or _PLAIN_HEADING.fullmatch(section.heading) is not None
            found += _in_section(section, prefixes, certain)
        elif section.kind == "other" and takes_command:
            found += [listed for listed in _in_section(section, prefixes, certain=False) if listed.summary]
    for pattern in patterns:
        found += _in_pattern(pattern, tuple(words[1:]))
    return found


def _in_section(section: Section, prefixes: Sequence[Sequence[str]], certain: bool) -> Iterator[Listed]:
    rows = _rows(section.lines)
    is_word_list = any("," in row.cell for row in rows) and not any(row.description for row in rows)
    for row in rows:
        if is_word_list and _WORD_LIST.fullmatch(row.cell):
            yield from (Listed(name, certain=certain) for name in re.findall(_NAME, row.cell))
        elif listed := _listed(row, prefixes):
            # Where the other rows have descriptions, a capitalised word without one is the title of a group.
            is_title = not row.description and listed.name[0].isupper()
            is_sentence = bool(listed.then) and not row.description
            yield listed._replace(certain=certain and not is_title and not is_sentence)


def _rows(lines: Sequence[str]) -> list[_Row]:
    rows: list[_Row] = []
    row_indent: int | None = None
    for line in lines:
        indent, text = indent_of(line), line.strip()
        if not text:
            row_indent = None
            continue
        cell, *description = _GAP.split(text, maxsplit=1)
        if row_indent is not None and indent > row_indent:
            above = rows[-1]
            opens_group = not above.description and (above.cell[0] in "[{" or "  " in text or above.cell[0].isupper())
            if not opens_group:
                above.description.append(text)
                continue
        rows.append(_Row(cell, description))
        row_indent = indent
    return rows


def _listed(row: _Row, prefixes: Sequence[Sequence[str]]) -> Listed | None:
    found = _NAMES.fullmatch(_without_prefix(row.cell, prefixes))
    if found is None:
        return None
    rest = (found["rest"] or "").split()
    then = synopsis.leading_words(" ".join(["_", *rest]))
    if len(then) > 3 or (rest and rest[-1].endswith((".", ",")) and not rest[-1].endswith("..")):
        return None
    name, *aliases = re.findall(_NAME, found["names"])
    text = unwrapped(row.description)
    aliases += re.findall(_NAME, found["aliases"] or "")
    for stated in _STATED_ALIASES.findall(text):
        aliases += [alias for alias in re.split(r", ?", stated) if re.fullmatch(_NAME, alias)]
    return Listed(name, tuple(aliases), annotations.summary(row.description), then=then)


def _without_prefix(cell: str, prefixes: Sequence[Sequence[str]]) -> str:
    """Some lists repeat the path of the page's command, with or without the program's name, in each row."""
    for prefix in prefixes:
        for start in (0, 1):
            lead = " ".join(prefix[start:]) + " "
            if cell.startswith(lead) and (start == 0 or cell[len(lead) :][:1].islower()):
                return cell[len(lead) :]
    return cell


def _in_pattern(pattern: str, own: tuple[str, ...]) -> list[Listed]:
    leading = synopsis.leading_words(pattern)
    if leading[: len(own)] != own:
        return []
    if further := leading[len(own) :]:
        return [Listed(further[0], then=further[1:])]
    return [Listed(word) for word in synopsis.alternatives(pattern)]
