"""What a page hints at and does not declare. Each lead is only a proposal: the program says whether it holds.

Use "acme options" for a list of global options.     a pointer to more help
This can be turned off with --no-follow.              a flag that only prose names
See `acme doctor` if that fails.                      a command that only prose names
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interface_snapshot.surface.formats.help.page import HelpPage
from interface_snapshot.surface.formats.help.plain_text import indent_of, plain_lines, unwrapped

_QUOTED = re.compile(r"(?<!\w)([\"'`])(?:\$ )?([-\w][-\w= .]*)\1")
_UNQUOTED = re.compile(
    r"(?<![\w\"'`-])(--help[ =](?:all|full)|--[\w-]*help(?!er)[\w-]*)(?![\w=-])"
    r"|\b(?:with|use|run|try) (--(?!help)[\w-]+)",
    re.IGNORECASE,
)
_MORE = r"(?:all|full|complete|expand|long|advanced|hidden|global)"
_SUBJECT = r"(?:options|flags|commands|subcommands)"
_PROMISES_MORE = re.compile(rf"\b(?:{_MORE}\w*(?: \S+){{0,3}}|more) (?:{_SUBJECT}|help|usage)\b", re.IGNORECASE)
_PROMISES_LIST = re.compile(rf"\b(?:list|see|show|display)s?(?: \S+){{0,4}} {_SUBJECT}\b", re.IGNORECASE)
_ASKS_FOR_MORE = re.compile(rf"{_MORE}|{_SUBJECT}")
_ASKS_FOR_HELP = re.compile(r"help|-h|--[\w-]*help[\w=-]*")
_PLAIN_REQUESTS = ("help", "-h", "--help")
_COMMAND_NAME = re.compile(r"[a-z][a-z0-9:-]*")
_LONG_SPELLING = re.compile(r"(?<![\w/=.-])--[a-z][A-Za-z0-9]+(?:-[A-Za-z0-9]+)*(?![\w*<{-])")
_DECLARATION = re.compile(r" *((?:--?|\+)[A-Za-z][\w-]*)\S*(?: \S+)*  +\S")


class Pointer(NamedTuple):
    words: tuple[str, ...]  # Without the program's name.
    is_own: bool  # It asks about the page's command. Otherwise about one above it, whose flags this one shares.


def pointers(text: str, page: HelpPage, path: str) -> list[Pointer]:
    """The lines that the page recommends for more options or commands."""
    program, *own = path.split(" ")
    listed = {listed.name for listed in page.commands if listed.certain}
    if any(section.heading == "synopsis" for section in page.sections):  # A manual is the longest page there is.
        return []
    found = []
    for words, sentence in _quoted_lines(plain_lines(text), program, own):
        is_own = list(words[: len(own)]) == own
        further = [word for word in words if word not in own and word not in _PLAIN_REQUESTS]
        if not further or (further[0] in listed and len(words) > len(own) + 1):
            continue  # It is the usual way to ask for a command's page.
        promises_list = _PROMISES_LIST.search(sentence)
        if any(map(_ASKS_FOR_HELP.fullmatch, words)):
            is_pointer = promises_list or _ASKS_FOR_MORE.search(" ".join(further)) or _PROMISES_MORE.search(sentence)
        else:  # Such a line might act, so the page must say that it lists.
            is_pointer = promises_list if len(further) == 1 and further[0] not in listed else None
        if is_pointer:
            found.append(Pointer(words, is_own))
    return list(dict.fromkeys(found))


def _quoted_lines(lines: Sequence[str], program: str, own: Sequence[str]) -> Iterator[tuple[tuple[str, ...], str]]:
    """The words of each command line on the page, with the text that explains it."""
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        cell, _, description = line.strip().removeprefix("$ ").partition("  ")
        if cell.startswith(f"{program} ") and re.fullmatch(r"[-\w= ]+", cell):
            words = tuple(cell.split()[1:])
            if any(map(_ASKS_FOR_HELP.fullmatch, words)):  # Any other is an example.
                yield words, description or below
            continue
        if re.fullmatch(r"--help( -[-\w]+)+", cell):
            yield (*own, *cell.split()), description
        for _, quoted in _QUOTED.findall(line):
            first, *rest = quoted.split()
            if first == program and not any(word.isupper() and word[0] != "-" for word in rest):
                yield tuple(rest), line
            elif _ASKS_FOR_HELP.fullmatch(first) and first != "help":
                yield (*own, first, *rest), line
        for request, flag in _UNQUOTED.findall(line):
            yield (*own, *(request or flag).split()), line


def mentioned_flags(page: HelpPage) -> list[str]:
    """The long spellings in the page's descriptions and prose. Examples are left out: they use other programs too."""
    texts = []
    for section in page.sections:
        if section.kind in ("options", "other"):
            texts.append(unwrapped(section.lines))
        texts += [unwrapped(entry.description) for entry in section.entries]
    return sorted(set(_LONG_SPELLING.findall(" ".join(texts))) - page.spellings - {"--help"})


def mentioned_commands(text: str, path: str) -> list[str]:
    """The words that follow the page's command within quotes."""
    words = re.findall(rf"[\"'`]{re.escape(path)} ({_COMMAND_NAME.pattern})[ \"'`]", text)
    return sorted(set(words) - {"help"})


def unread_flags(page: HelpPage) -> dict[str, str]:
    """By its first spelling, each line among the options that has the look of an entry and gave no flag."""
    lines = {}
    for section in page.sections:
        if section.kind == "options" or section.entries:
            for line in section.lines:
                found = _DECLARATION.match(line)
                if found and found[1] not in page.spellings:
                    lines[found[1]] = line
    return lines


def unread_commands(page: HelpPage, path: str) -> list[str]:
    """The rows that stand in line with those of listed commands, and gave no command."""
    names = {word for listed in page.commands for word in (listed.name, *listed.aliases)}
    unread = []
    for section in page.sections:
        rows = [line for line in section.lines if "  " in line.strip()] if section.kind == "commands" else []
        read = [row for row in rows if not names.isdisjoint(re.split(r"[\s,|*:]+", row.strip().partition("  ")[0]))]
        for margin, _ in Counter(map(indent_of, read)).most_common(1):
            unread += [row for row in rows if indent_of(row) == margin and row not in read]
    # A row that has only placeholders, as in `acme [root]`, is about the page's own command.
    return [row for row in unread if row.strip().removeprefix(path).strip()[:1].isalnum()]
