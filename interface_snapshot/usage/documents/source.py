"""A document's text, and the pieces of code that a reader finds in it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from interface_snapshot.errors import InputError

# Inline code and blocks may hold prompts, output and placeholders. A script holds only what a shell runs.
SnippetKind = Literal["inline", "block", "script"]

# The labels of blocks that may hold command lines.
SHELL_LANGUAGES = frozenset(
    {
        *("", "text", "txt", "plain", "plaintext", "none", "default", "nohighlight", "cli", "commandline"),
        *("sh", "bash", "zsh", "ksh", "fish", "shell", "shellscript", "shell-script"),
        *("console", "terminal", "shell-session", "shell_session", "shellsession", "sh-session", "bash-session"),
        *("powershell", "pwsh", "posh", "ps1", "ps1con", "pwsh-session", "bat", "batch", "cmd", "doscon"),
    }
)

_LINE_BREAK = re.compile(r"\r\n?|\n")
_CHUNK = re.compile(r"\S+")
# Some parsers break lines at these, and no editor does.
_OTHER_SEPARATORS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")
# A no-break space and its like. A reader sees a space, and types one.
_OTHER_SPACES = re.compile(r"[^\S\x00-\x7f]")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class Snippet(NamedTuple):
    """A piece of code, without the markup and indentation around it."""

    kind: SnippetKind
    text: str
    anchors: list[tuple[int, int]]  # Pairs of an offset in `text` and the same character's offset in the document.
    openings: Sequence[int]  # The first lines of the blocks that hold it. A comment before one of them may exempt it.

    def origin(self, offset: int) -> int:
        """The offset in the document of a character of `text`."""
        index = bisect_right(self.anchors, offset, key=lambda anchor: anchor[0]) - 1
        in_text, in_document = self.anchors[index]
        return in_document + offset - in_text


class Source:
    """A document, and the names of the program whose lines are sought in it. Lines count from 0."""

    def __init__(self, path: str, data: bytes, names: Sequence[str]) -> None:
        if b"\0" in data:
            raise InputError(f"{path} holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8, or leave it out.")
        self.path = path
        self.text = data.decode("utf-8", "surrogateescape")  # Every byte survives, so that a fix changes no other.
        self._names = names

    def mentions_program(self, text: str) -> bool:
        return any(name in text for name in self._names)

    @cached_property
    def normalized(self) -> str:
        """The same lines as a parser expects them: no BOM, one kind of line break, and valid characters."""
        text = _LINE_BREAK.sub("\n", self.text.removeprefix("\N{BYTE ORDER MARK}"))
        return _UNDECODED_BYTE.sub("?", _OTHER_SEPARATORS.sub(" ", text))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_BREAK.finditer(self.text))]

    def start_of(self, line: int) -> int:
        """The offset at which a line starts; past the last line, the end of the text."""
        return self._line_starts[max(line, 0)] if line < len(self._line_starts) else len(self.text)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def snippet(self, kind: SnippetKind, text: str, start: int, end: int, openings: Sequence[int] = ()) -> Snippet:
        """Locate code that a parser took from between two offsets.

        Parsers drop indentation and quote marks, expand tabs and fold lines. The rest keeps its order, so each run of
        visible characters is looked for after the one before it.
        """
        anchors = [(0, start)]
        cursor = start
        for chunk in _CHUNK.finditer(text):
            found = self.text.find(chunk[0], cursor, end)
            if found >= 0:
                anchors.append((chunk.start(), found))
                cursor = found + len(chunk[0])
        return Snippet(kind, _OTHER_SPACES.sub(" ", text), anchors, openings)

    def block(self, text: str, first_line: int, openings: Sequence[int]) -> Snippet:
        """Locate a block of code that starts on the given line."""
        end = self.start_of(first_line + text.count("\n") + 1)
        return self.snippet("block", text, self.start_of(first_line), end, openings)
