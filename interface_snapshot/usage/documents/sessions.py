"""Tell what was typed from prompts, output and help, in code that a document shows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PROMPT = re.compile(
    r"""
    [ \t]*
    (?:\([\w .:-]+\)[ ]?)?                        # A virtual environment's name.
    (?:
        \[?[\w.-]+@[\w.-]+(?:[:\s][^\n$#%]{0,80})?\]?[$#%]  # user@host:~/folder$
      | \[[^\]\n]{0,80}\][ ]?[$%]                 # [folder]$
      | (?:[~/][\w./-]*[ ]?|[\w.-]+)?\$           # $, ~/folder $, bash-5.2$
      | [%❯➜λ›»]
      | PS(?:[ ][^\n>]{0,80})?>
      | [A-Z]:\\[^\n>]{0,80}>[ ]?(?=\S)           # C:\folder>, which needs no space after it.
    )
    (?:(?<=[> ])|[ \t]+|$)
    """,  # noqa: RUF001
    re.VERBOSE | re.MULTILINE,
)
# A prompt only in a block that has no other. Elsewhere it marks output or a continued line.
_ANGLE_PROMPT = re.compile(r"[ \t]*(?:\([\w .:-]+\) ?)?>[ \t]+")
_HELP_HEADING = re.compile(r"[ \t]*usage:", re.IGNORECASE)
# What decides where a command ends. A quote mark between letters is an apostrophe.
_TOKEN = re.compile(
    r"""
    (?P<continued>\\{1,2}[ \t]*\n | [ ][`^]\n | (?:\||&&)[ \t]*\n(?![ \t]*\|))
    | \\.
    | (?<![^\s;])\#[^\n]*
    | (?!(?<=[A-Za-z])'[A-Za-z]{1,2}\b)'[^']*'
    | "(?:\\.|[^"\\])*"
    | (?<!<)<<-?[ ]?['"]?(?P<delimiter>\w+)['"]?
    | (?P<end>\n)
    """,
    re.VERBOSE | re.DOTALL,
)


class Entry(NamedTuple):
    """One command as it was typed, which may span several lines."""

    start: int
    end: int
    prompted: bool


def entries(text: str) -> Iterator[Entry]:
    """Where a block has prompts, what follows each. Else each of its commands, up to any dump of help."""
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    prompts = _prompts(_PROMPT, text, line_starts) or _prompts(_ANGLE_PROMPT, text, line_starts)
    first_prompt = prompts[0].start() if prompts else len(text)
    for statement in statements(text[:first_prompt]):
        if _HELP_HEADING.match(text, statement.start):
            break
        yield statement
    for index, prompt in enumerate(prompts, start=1):
        next_prompt = prompts[index].start() if index < len(prompts) else len(text)
        yield Entry(prompt.end(), _end_of_command(text, prompt.end(), next_prompt), prompted=True)


def statements(text: str) -> Iterator[Entry]:
    """Each command of code that has no prompts."""
    start = 0
    while start < len(text):
        end = _end_of_command(text, start, len(text))
        yield Entry(start, end, prompted=False)
        start = end + 1


def _prompts(pattern: re.Pattern[str], text: str, line_starts: list[int]) -> list[re.Match[str]]:
    prompts = []
    for start in line_starts:
        is_continued = text.endswith("\\\n", 0, start)
        if not is_continued and (prompt := pattern.match(text, start)):
            prompts.append(prompt)
    return prompts


def _end_of_command(text: str, start: int, limit: int) -> int:
    """The offset of the line break that ends a command, with its quoted lines and its here-document."""
    delimiter = ""
    for token in _TOKEN.finditer(text, start, limit):
        delimiter = token["delimiter"] or delimiter
        if not token["end"]:
            continue
        if delimiter and (last_line := re.compile(rf"\n[ \t>]*{delimiter}[ \t]*(?=\n|$)").search(text, start, limit)):
            return max(last_line.end(), token.start())
        return token.start()
    return limit
