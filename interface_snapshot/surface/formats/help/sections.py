"""Divide a page into sections, and find the entries that declare flags.

Layout alone tells a declaration from a mention. A line inside another entry's description, in a paragraph of prose or
among examples declares nothing, wherever the text happens to wrap.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from interface_snapshot.surface.formats.help.plain_text import has_boxes, indent_of, plain_lines
from interface_snapshot.surface.formats.help.signatures import Signature, read_signature

Kind = Literal["usage", "options", "commands", "aliases", "aside", "other"]

# The first that matches a heading gives its kind. An aside holds no declarations.
_KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("usage", re.compile(r"^(usage|synopsis|syntax)$")),
    ("aliases", re.compile(r"^alias(es)?$")),
    ("aside", re.compile(r"^(\w+ ){0,3}examples?$|^examples? (of|for|usage|commands?)\b|^e\.g\.$|^see also$")),
    ("options", re.compile(r"\b(options?|flags?|switches|parameters|optional arguments)\b|^usage of ")),
    ("aside", re.compile(r"\bhelp topics?\b|^environment( variables)?$|^(exit|return) (codes?|status|values?)")),
    ("commands", re.compile(r"\b(sub-?)?commands\b|^(available |sub-?)?(command|actions|verbs)$|^topics$")),
)
_INLINE_HEADING = re.compile(
    r" *(usage|synopsis|syntax|alias(?:es)?|(?:available |sub-?)?commands) ?: +(?=\S)", re.IGNORECASE
)
_TAGS = re.compile(r" *\[(?:(?:choices|default): |(?:array|boolean|count|number|string)\])")  # yargs aligns them right.
_UNDERLINE = re.compile(r" *([=~-])\1{2,}")
_USAGE_SYNTAX = re.compile(r"[\[<{|]|^ *\S+(?: \S+){0,2}$")
_SENTENCE = re.compile(r"[A-Z][a-z]+ [a-z]")
_SHORT_SPELLING_WIDTH = len("-x, ")  # A long spelling without a short one is indented by this much more.
_HEADING_WORDS = 5


@dataclass
class Entry:
    """One declared flag."""

    signature: Signature
    indent: int
    description: list[str]
    description_column: int | None
    stands_alone: bool = False  # Its spellings have a line to themselves, after a blank one.


@dataclass
class Section:
    heading: str  # In lower case, without its colon.
    kind: Kind
    indent: int
    body_indent: int | None = None
    entries: list[Entry] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # All that is no entry, with the blank lines.


def read_sections(text: str) -> list[Section]:
    """The first section has no heading."""
    return _Reader(plain_lines(text), has_boxes(text)).read()


class _Reader:
    def __init__(self, lines: Sequence[str], boxed: bool) -> None:
        self.lines = ["", *lines, ""]  # So that every line has two neighbours.
        self.boxed = boxed
        self.sections = [Section("", "other", 0)]
        self.entry: Entry | None = None  # The one whose description may go on.
        self.prose = ""  # The line above, if that is running text.

    @property
    def section(self) -> Section:
        return self.sections[-1]

    def read(self) -> list[Section]:
        for above, line, below in zip(self.lines, self.lines[1:], self.lines[2:], strict=False):
            if not line or _UNDERLINE.fullmatch(line):
                self._add_blank()
            else:
                self._add(line, above, below)
        return self.sections

    def _add_blank(self) -> None:
        self.prose = ""
        self.section.lines.append("")
        if self.entry:
            self.entry.description.append("")

    def _add(self, line: str, above: str, below: str) -> None:
        indent = indent_of(line)
        if self.entry and above and self._finishes_signature(self.entry, line):
            return
        if self.entry and self._continues(self.entry, line, above):
            self.entry.description.append(line)
            if self.entry.description_column is None:
                self.entry.description_column = indent
            return
        signature = read_signature(line[indent:], self.boxed)
        if signature and self._declares(signature, line, below):
            self._add_entry(signature, line, above)
            return
        self.entry = None
        among_commands = self.section.kind == "commands" and indent > self.section.indent
        if among_commands and not line.endswith(":"):  # A command may be called `alias` or `usage`.
            self._add_text(line, above)
        elif inline := _INLINE_HEADING.match(line):
            self._open(inline[1], indent)
            self.section.lines.append(" " * inline.end() + line[inline.end() :])
        elif not signature and self._is_heading(line, above, below):
            self._open(line, indent)
        else:
            self._add_text(line, above)

    def _finishes_signature(self, entry: Entry, line: str) -> bool:
        """Add the line to the entry if it holds the rest of its spellings."""
        indent = indent_of(line)
        if not entry.signature.unfinished or indent >= (entry.description_column or len(line)):
            return False
        rest = read_signature(line[indent:], self.boxed)
        if rest is None:
            return False
        first = entry.signature
        entry.signature = rest._replace(spellings=first.spellings + rest.spellings, value=rest.value or first.value)
        if rest.description:
            entry.description.append(rest.description)
            entry.description_column = len(line) - len(rest.description)
        return True

    def _continues(self, entry: Entry, line: str, above: str) -> bool:
        """Whether the line belongs to the entry's description."""
        indent = indent_of(line)
        if above and _TAGS.match(line):
            return True
        if indent == entry.indent and above and entry.stands_alone and not line.lstrip().startswith("-"):
            return entry.description_column in (None, indent)  # Its description is not indented.
        if indent <= entry.indent:
            return False
        under_long_spelling = indent == entry.indent + _SHORT_SPELLING_WIDTH and len(entry.signature.spellings[0]) == 2
        column = entry.description_column
        if column is None and indent > entry.indent + _SHORT_SPELLING_WIDTH:
            return True
        if column is not None and indent >= column and not under_long_spelling:
            return True
        signature = read_signature(line[indent:], self.boxed)
        if signature is None:
            return bool(above) or column is None or indent >= column
        if signature.set_apart:
            return False
        if column is None:
            return bool(signature.description)
        return indent >= column

    def _declares(self, signature: Signature, line: str, below: str) -> bool:
        section, indent = self.section, indent_of(line)
        if section.kind == "aside" and indent >= (section.body_indent or 0):
            return False
        described_below = indent_of(below) > indent and not below.lstrip().startswith(tuple("-[<{(|"))
        in_list = bool(section.entries) or section.kind == "options"
        if self.prose and section.kind != "usage":
            if self.prose.endswith("\\"):
                return False
            is_row = "   " in self.prose.strip()
            in_paragraph = indent <= indent_of(self.prose) and not self.prose.endswith((".", ":", ")"))
            if in_paragraph and not is_row and len(self.prose.split()) > _HEADING_WORDS:
                return signature.set_apart and bool(section.entries)
            return signature.set_apart or (described_below and not signature.description)
        if signature.set_apart:
            return True
        goes_on_below = bool(below) and indent_of(below) == len(line) - len(signature.description)
        if _SENTENCE.match(signature.description) and (section.kind == "usage" or goes_on_below):
            return True
        if signature.description:
            return in_list and (self.entry is not None or indent > section.indent)
        return in_list or described_below

    def _add_entry(self, signature: Signature, line: str, above: str) -> None:
        indent = indent_of(line)
        if self.section.kind in ("usage", "aside", "aliases"):
            self.sections.append(Section("", "other", 0))
        if self.section.body_indent is None:
            self.section.body_indent = indent
        if signature.description:
            self.entry = Entry(signature, indent, [signature.description], len(line) - len(signature.description))
        else:
            self.entry = Entry(signature, indent, [], None, stands_alone=not above)
        self.section.entries.append(self.entry)
        self.prose = ""

    def _is_heading(self, line: str, above: str, below: str) -> bool:
        text = line.strip()
        if "  " in text or text.startswith(("$", "#", "-")):
            return False
        if text.endswith(":") or _UNDERLINE.fullmatch(below):
            return True
        if indent_of(line) > 2 or len(text.split()) > _HEADING_WORDS or not re.fullmatch(r"\w[\w /&(),-]*", text):
            return False
        if text.isupper():
            return not line.startswith(" ") or not above
        follows_its_like = self.section.heading and self.section.indent == indent_of(line) < indent_of(below)
        is_set_off = not above or (bool(follows_its_like) and indent_of(above) > indent_of(line))
        return is_set_off and _kind_of(text.lower()) != "other"

    def _open(self, heading: str, indent: int) -> None:
        """Start a section. A heading within the body of commands or of an aside only groups that body."""
        title = heading.strip().rstrip(": ").lower()
        kind, outer = _kind_of(title), self.section
        nested = indent > outer.indent and indent >= (outer.body_indent or 0)
        if nested and (outer.kind == "aside" or (outer.kind == "commands" and kind == "other")):
            outer.lines.append("")
        else:
            self.sections.append(Section(title, kind, indent))
        self.prose = ""

    def _add_text(self, line: str, above: str) -> None:
        if self._ends_section(line, above):
            self.sections.append(Section("", "other", 0))
        if self.section.body_indent is None:
            self.section.body_indent = indent_of(line)
        self.section.lines.append(line)
        self.prose = line

    def _ends_section(self, line: str, above: str) -> bool:
        section = self.section
        first = next((text for text in section.lines if text), "")
        if not first:
            return False
        if section.kind == "usage":
            words = line.split()
            program = first.split()[0]
            if words[0] == "or:" or words[:2] == ["or", program]:
                return False
            if words[0] == program and (above or _USAGE_SYNTAX.search(line)):  # A sentence may start so too.
                return False
            return not above or indent_of(line) <= section.indent
        if section.kind == "aliases":
            return not above
        if section.kind == "commands" and " " not in line.strip():  # The name of a group, such as `[django]`.
            return False
        return section.kind != "other" and indent_of(line) <= section.indent < indent_of(first)


def _kind_of(heading: str) -> Kind:
    for kind, pattern in _KINDS:
        if pattern.search(heading):
            return kind
    return "other"
