"""Judge the lines of documents against one CLI, and rewrite their legacy spellings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.documents.command_lines import DocumentedLine, DocumentedWord, command_lines
from interface_snapshot.usage.documents.runners import program_names
from interface_snapshot.usage.documents.selection import format_of, printable
from interface_snapshot.usage.lines.faults import faults, legacy_findings
from interface_snapshot.usage.lines.reading import Reading, read_line
from interface_snapshot.usage.lines.replacements import Replacements
from interface_snapshot.usage.lines.rewriting import Unrewritable, rewrite


class ScanResult(NamedTuple):
    checked: int  # How many lines.
    invalid: list[Finding]
    doubtful: list[Finding]  # Invalid by all that the snapshot knows, which is only what the help lists.
    legacy: list[Finding]


class Fixed(NamedTuple):
    data: bytes
    lines: int  # How many were rewritten.


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class Scanner:
    """One CLI at one revision, as a judge of documents."""

    def __init__(self, surface: Surface, ledger: Ledger, script: str = "", excluded: Sequence[str] = ()) -> None:
        self.surface = surface
        self.names = program_names(surface.snapshot, script)
        self._replacements = Replacements(surface, ledger.of(surface.root.path))
        self._excluded = excluded

    def lines_in(self, path: str, data: bytes) -> list[DocumentedLine]:
        """The CLI's lines in a file. A file in no known format has none."""
        file_format = format_of(path, data)
        return command_lines(printable(path), data, file_format, self.names) if file_format else []

    def read(self, line: DocumentedLine) -> Reading | None:
        return read_line(self.surface, line, self._excluded)

    def judge(self, lines: Iterable[DocumentedLine]) -> ScanResult:
        checked = 0
        invalid: list[Finding] = []
        doubtful: list[Finding] = []
        legacy: list[Finding] = []
        for line in lines:
            reading = self.read(line)
            if reading is None:
                continue
            checked += 1
            for fault in faults(self.surface, self._replacements, line.file, reading):
                (invalid if fault.certain else doubtful).append(fault.finding)
            legacy += legacy_findings(self._replacements, line.file, reading)
        return ScanResult(checked, invalid, doubtful, legacy)

    def fix(self, path: str, data: bytes) -> Fixed:
        """The file with today's spellings in each line where the binder proves that they mean the same."""
        text = data.decode("utf-8", "surrogateescape")
        edits_by_line = [self._edits(text, line) for line in self.lines_in(path, data)]
        pieces = []
        copied_up_to = 0
        for edit in sorted(edit for edits in edits_by_line for edit in edits):
            pieces += [text[copied_up_to : edit.start], edit.text]
            copied_up_to = edit.end
        pieces.append(text[copied_up_to:])
        return Fixed("".join(pieces).encode("utf-8", "surrogateescape"), sum(map(bool, edits_by_line)))

    def _edits(self, text: str, line: DocumentedLine) -> list[_Edit]:
        """All the edits that one line needs, or none."""
        reading = self.read(line)
        if reading is None or not any(legacy_findings(self._replacements, line.file, reading)):
            return []
        try:
            rewritten = rewrite(self.surface, self._replacements, reading.argv)
        except Unrewritable:
            return []
        words = (line.program, *reading.words)
        old_texts = (line.program.text, *reading.argv)
        new_texts: list[list[str]] = [[line.program.text], *([] for _ in reading.words)]
        for position, new_word in rewritten:
            new_texts[position + 1].append(new_word)
        edits = []
        for word, old, new in zip(words, old_texts, new_texts, strict=True):
            if new == [old]:
                continue
            edit = _edit(text, word, " ".join(new))
            if edit is None:
                return []
            edits.append(edit)
        return edits


def _edit(text: str, word: DocumentedWord, new: str) -> _Edit | None:
    """Replace a word's spelling and keep its value as it is quoted. None if it is not written plainly there."""
    old = word.text
    value = old.partition("=")[2] if old.startswith("--") else old[2:]
    if old.startswith("-") and value and new.endswith(value):
        old, new = old.removesuffix(value), new.removesuffix(value)
    start = word.offset
    if text.startswith(("'", '"'), start) and new and " " not in new:
        start += 1
    if not text.startswith(old, start):
        return None
    end = start + len(old)
    if not new and text[start - 1] == " ":  # A word that is dropped takes its space along.
        start -= 1
    return _Edit(start, end, new)
