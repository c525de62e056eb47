"""The commands that a page lists."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interface_snapshot.surface.formats.help import annotations, synopsis
from interface_snapshot.surface.formats.help.plain_text import indent_of, unwrapped
from interface_snapshot.surface.formats.help.sections import Section
from interface_snapshot.surface.formats.help.signatures import masked

_NAME = r"[0-9]*[A-Za-z](?:[\w:.+-]*\w)?"
_NAMES = re.compile(
    rf"(?:\(default\) |[*-] )?(?P<names>{_NAME}(?:(?:, ?| ?\| ?){_NAME})*)[*:]?"
    rf"(?: \((?:alias(?:es)?: )?(?P<aliases>{_NAME}(?:, ?{_NAME})*)\))?(?P<rest> .*)?"
)
_GAP = re.compile(r"  +| (?:--?|:|\u2013|\u2014) |: | \.{3,} ")
_WIDE_GAP = re.compile(r"(?<=\S)  +(?=\S)")
_BEFORE_ONE_SPACE = re.compile(rf"({_NAME}(?:, {_NAME})*) (\S.*)")
_SENTENCE = re.compile(r"[A-Z][a-z]|[a-z]+ [a-z]+ \w")
_PUNCTUATION = re.compile(r"[,;(]|(?<!\.)\.(?: |$)")
_GRID_ROW = re.compile(rf"{_NAME}(?:  +{_NAME})*")
_REMARKS = {"alpha", "beta", "default", "deprecated", "experimental", "legacy", "new", "preview"}  # No aliases.
_FURTHER_WORDS = 4
_SHORT_ALIAS = 2
_TITLE_WORDS = 5
_GROUP_INDENT = 4  # The rows of a titled group may stand this much deeper than the others.
_WORD_LIST = re.compile(rf"{_NAME}(?:(?:, | \| ){_NAME})*[,.]?")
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
    heading: str = ""  # That of its section, if it has a row there which is not certain.
    hidden: bool = False  # No list and no usage line has it.


class _Row(NamedTuple):
    indent: int
    cell: str
    description: list[str]
    may_be_prose: bool = False  # Nothing sets its first word apart from the rest.


def listed_commands(sections: Sequence[Section], patterns: Sequence[str], words: Sequence[str]) -> list[Listed]:
    """`patterns` are the page's usage lines, and `words` the path of its command. A name may come more than once."""
    takes_command = not patterns or any(_TAKES_COMMAND.search(pattern) for pattern in patterns)
    prefixes = [words, *(pattern.split()[:1] + list(words[1:]) for pattern in patterns[:1])]
    is_manual = any(section.heading == "synopsis" for section in sections)  # Its justified prose looks like rows.
    found: list[Listed] = []
    for section in sections:
        if section.kind == "commands":
            certain = (takes_command and not is_manual) or _PLAIN_HEADING.fullmatch(section.heading) is not None
            found += _in_section(section, prefixes, certain)
        elif section.kind == "other" and not is_manual and (takes_command or "arguments" not in section.heading):
            rows = _in_section(section, prefixes, certain=False)
            found += [listed._replace(heading=section.heading) for listed in rows if listed.summary]
    for pattern in patterns:
        found += _in_pattern(pattern, tuple(words[1:]))
    return [listed for listed in found if (listed.certain and not is_manual) or listed.name[0].islower()]


def _in_section(section: Section, prefixes: Sequence[Sequence[str]], certain: bool) -> Iterator[Listed]:
    lines = [line.strip() for line in section.lines if line]
    if names := _bare_names(lines):
        yield from (Listed(name, certain=certain) for name in names)
        return
    rows = _rows(section)
    parsed = [(row, listed) for row in rows if (listed := _listed(row, prefixes))]
    # Titles of groups and closing remarks stand further left than the rows, or read as sentences.
    plausible = [row for row, listed in parsed if row.description or _is_bare_name(listed)]
    indents = Counter(row.indent for row in plausible)
    margin = max(indents, key=lambda indent: (indents[indent], indent), default=0)
    if len(plausible) * 2 < sum(row.indent >= margin for row in rows):  # It is prose.
        return
    # A whole sentence as the heading, such as "Then run these commands:", may introduce examples.
    under_title = len(section.heading.split()) <= _TITLE_WORDS
    for row, listed in parsed:
        if listed.name == prefixes[0][0] and not (row.description and under_title):
            continue
        is_row = bool(row.description) or (under_title and _is_bare_name(listed))
        if row.may_be_prose and section.heading != "available commands":  # Cobra puts no prose under that heading.
            is_row = False
        name_column = row.indent + row.cell.find(listed.name)
        in_line = name_column == margin or margin <= row.indent <= margin + _GROUP_INDENT
        yield listed._replace(certain=certain and is_row and in_line)
        if certain and under_title and not row.description:  # "push pull" may be two commands.
            yield from map(Listed, listed.then)


def _is_bare_name(listed: Listed) -> bool:
    """Whether a row without a description is a name, as against a title or a sentence."""
    return not listed.then and not listed.name[0].isupper()


def _bare_names(lines: Sequence[str]) -> list[str]:
    """The names, if the lines hold several each: in a list with commas, or in a grid."""
    listing = [line for line in lines if _WORD_LIST.fullmatch(line)]
    wraps = any(line.endswith(",") for line in listing)
    if len(listing) * 2 > len(lines) and (wraps or len(lines) == 1):
        return re.findall(_NAME, " ".join(listing))
    grid = [line for line in lines if _GRID_ROW.fullmatch(line)]
    if sum(len(line.split()) > 2 for line in grid) * 2 >= len(lines):
        return " ".join(grid).split()
    return []


def _rows(section: Section) -> list[_Row]:
    """A deeper line goes on with the description above it, unless that line was the title of a group."""
    columns = {gap.end() for line in section.lines if (gap := _WIDE_GAP.search(line))}
    rows: list[_Row] = []
    above = ""
    for line in section.lines:
        if not line:
            above = ""
        elif above and _continues(above, rows[-1], line):
            rows[-1].description.append(line.strip())
        else:
            rows.append(_row(line, columns, is_indented=indent_of(line) > section.indent))
            above = line
    return rows


def _continues(line: str, row: _Row, below: str) -> bool:
    gap, next_gap = _WIDE_GAP.search(line), _WIDE_GAP.search(below)
    if gap and next_gap and gap.end() == next_gap.end():  # It is a row whose names are aligned to the right.
        return False
    return indent_of(below) > indent_of(line) and not _is_title(line, row, below)


def _is_title(line: str, row: _Row, below: str) -> bool:
    if _WIDE_GAP.search(line) and row.description:
        return False
    return bool(_WIDE_GAP.search(below)) or (not row.description and (row.cell[0] in "[{" or row.cell[0].isupper()))


def _row(line: str, columns: set[int], is_indented: bool) -> _Row:
    """`columns` are where the descriptions of the section's rows start."""
    indent, text = indent_of(line), line.strip()
    if not _WIDE_GAP.search(line) and (found := _BEFORE_ONE_SPACE.fullmatch(text)):
        # The longest name may leave only one space before its description.
        names, rest = found.groups()
        if len(line) - len(rest) in columns:
            return _Row(indent, names, [rest])
        if is_indented and not columns and names.islower() and _SENTENCE.match(rest):
            return _Row(indent, names, [rest], may_be_prose=rest[0].islower())
    cell, *description = _GAP.split(text, maxsplit=1)
    return _Row(indent, cell, description)


def _listed(row: _Row, prefixes: Sequence[Sequence[str]]) -> Listed | None:
    found = _NAMES.fullmatch(_without_prefix(row.cell, prefixes))
    if found is None:
        return None
    rest = found["rest"] or ""
    then = synopsis.leading_words(found["names"].replace(" ", "") + rest)
    if len(then) > _FURTHER_WORDS or _PUNCTUATION.search(masked(rest)):
        return None
    name, *aliases = re.findall(_NAME, found["names"])
    if ", " in found["names"] and len(name) <= _SHORT_ALIAS < len(aliases[-1]):  # As in `i, install`.
        name, aliases = aliases[-1], [name, *aliases[:-1]]
    aliases += [word for word in re.findall(_NAME, found["aliases"] or "") if word.lower() not in _REMARKS]
    for stated in _STATED_ALIASES.findall(unwrapped(row.description)):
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
