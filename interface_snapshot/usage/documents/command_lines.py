"""The command lines of one program in one document."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from interface_snapshot.usage.documents import scripts, sessions
from interface_snapshot.usage.documents.runners import ProgramNames, assignments, program_index
from interface_snapshot.usage.documents.selection import Format
from interface_snapshot.usage.documents.source import Snippet, Source

if TYPE_CHECKING:
    from interface_snapshot.usage.documents.shell import ShellCommand

# A comment in any of the formats, which ends its line. The match ends where the next visible text starts.
_IGNORE_COMMENT = re.compile(
    r"(?:<!--|#|\.\.|%|/\*)\s*(?P<words>interface-snapshot:[ \t]*ignore)(?:\s*-->|\s*\*/\})?[ \t]*(?:[\r\n]\s*|\Z)"
)


class DocumentedWord(Struct, frozen=True, array_like=True):
    text: str
    literal: bool  # False if it is, or holds, a variable or a placeholder.
    line: int  # From 1.
    offset: int  # Of its first character in the document.


class DocumentedLine(Struct, frozen=True, array_like=True):
    file: str
    program: DocumentedWord
    words: tuple[DocumentedWord, ...]  # Those after the program's name.
    env: dict[str, str]  # The literal variables that are set for it.
    stdin: str | None  # What it is given to read: "" for nothing, None if that is unknown.
    certain: bool  # It follows a prompt or stands in a script, so it is no prose or output.
    block: int  # The same for the lines of one piece of code in a file: a block, inline code, a step or a hook.

    @property
    def argv(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)


class _Found(NamedTuple):
    line: DocumentedLine
    openings: set[int]  # The lines on which it, or a block around it, starts.


def command_lines(path: str, data: bytes, file_format: Format, names: ProgramNames) -> list[DocumentedLine]:
    """In the order of the document, without those that a comment exempts."""
    source = Source(path, data, (*names.commands, *names.modules))
    if not source.mentions_program(source.text):
        return []
    found = [each for snippet in _snippets(source, file_format) for each in _lines_in(source, snippet, names)]
    exempt = _exempt_lines(source, found)
    lines = {each.line.program.offset: each.line for each in found if exempt.isdisjoint(each.openings)}
    return [lines[offset] for offset in sorted(lines)]


def _snippets(source: Source, file_format: Format) -> Iterator[Snippet]:
    """Each parser is imported only when a file needs it."""
    match file_format:
        case "markdown":
            from interface_snapshot.usage.documents import markdown

            return markdown.snippets(source)
        case "restructured_text":
            from interface_snapshot.usage.documents import restructured_text

            return restructured_text.snippets(source)
        case "workflow":
            from interface_snapshot.usage.documents import workflows

            return workflows.snippets(source)
        case "hooks":
            from interface_snapshot.usage.documents import hooks

            return hooks.snippets(source)
        case "makefile":
            return scripts.makefile_snippets(source)
        case "shell":
            return scripts.shell_snippets(source)


def _lines_in(source: Source, snippet: Snippet, names: ProgramNames) -> Iterator[_Found]:
    block = None
    for entry, command in _commands_in(source, snippet):
        index = program_index([word.text for word in command.words], names)
        if index is None:
            continue
        words = []
        for word in command.words:
            offset = snippet.origin(entry.start + word.start)
            words.append(DocumentedWord(word.text, word.literal, source.line_at(offset) + 1, offset))
        arguments = tuple(words[index + 1 :])
        if snippet.kind == "inline" and not arguments:  # Only the program's name.
            continue
        env = assignments([word.text for word in words[:index] if word.literal])
        certain = entry.prompted or snippet.kind == "script"
        if block is None:
            block = words[index].offset
        line = DocumentedLine(source.path, words[index], arguments, env, command.stdin, certain, block)
        first_line = source.line_at(snippet.origin(entry.start)) if entry.start else words[0].line - 1
        yield _Found(line, {*snippet.openings, first_line, words[0].line - 1, line.program.line - 1})


def _commands_in(source: Source, snippet: Snippet) -> Iterator[tuple[sessions.Entry, "ShellCommand"]]:
    """A valid script is parsed whole. Other code is parsed entry by entry, so that one slip hides no other line."""
    from interface_snapshot.usage.documents import shell

    is_script = snippet.kind == "script"
    if is_script and (script := shell.parse(snippet.text, is_script=True)).is_valid:
        whole = sessions.Entry(0, len(snippet.text), prompted=False)
        yield from ((whole, command) for command in script.commands)
        return
    for entry in sessions.statements(snippet.text) if is_script else sessions.entries(snippet.text):
        code = snippet.text[entry.start : entry.end]
        if source.mentions_program(code):
            yield from ((entry, command) for command in shell.parse(code, is_script=is_script).commands)


def _exempt_lines(source: Source, found: list[_Found]) -> set[int]:
    """The line after each `interface-snapshot: ignore` comment, or its own if a command ends there."""
    exempt = set()
    starts_by_last_line = {}
    for line, _ in found:
        last_word = line.words[-1] if line.words else line.program
        starts_by_last_line[last_word.line - 1] = line.program.line - 1
    for comment in _IGNORE_COMMENT.finditer(source.text):
        own_line = source.line_at(comment.start("words"))
        exempt.add(starts_by_last_line.get(own_line, source.line_at(comment.end())))
    return exempt
