"""The code in a Markdown document, with the extensions of GitHub, MkDocs, MyST and MDX."""

import html
import re
import sys
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from interface_snapshot.errors import InputError
from interface_snapshot.usage.documents.source import SHELL_LANGUAGES, Snippet, Source

# Inline markup costs the most, so it is parsed only in the paragraphs that name the program.
# Below `maxNesting`, the parser would skip blocks in silence.
_BLOCK_PARSER = MarkdownIt("commonmark", {"maxNesting": sys.maxsize}).enable("table").disable(["inline", "text_join"])
_INLINE_PARSER = MarkdownIt("commonmark")

# Tabs and admonitions in MkDocs, and definitions, indent their content as a list item does.
_INDENTING_MARKER = re.compile(r"^([ \t]*)(?:===[!+]* +(?=\")|!!! *(?=\w)|\?\?\?\+? +|: {3}(?=\S))", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*(```|~~~)", re.MULTILINE)
_MYST_DIRECTIVE = re.compile(r"\{([\w:-]+)\}\s*(\S*)")
_MYST_CODE = ("code", "code-block", "sourcecode", "code-cell", "code-tab", "prompt")
_LANGUAGE = re.compile(r"[{.\s]*([\w+#-]*)(?![\w+#=-])")  # A label may start with an attribute: title="x".
_ROLE = re.compile(r"(?:\{[\w:-]+\}|:[\w-]+:)(?<!\{code\})(?<!:code:)$")
_HTML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_HTML_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_TAG_LINE = re.compile(rf"^[ \t]*{_HTML_TAG.pattern}.*$", re.MULTILINE)
_HTML_CODE = re.compile(r"<(pre|code)\b[^<>]*>((?:(?!<\1\b).)*?)</\1>", re.DOTALL)
_HTML_LANGUAGE = re.compile(r"(?:lang=\"|language-)([\w+#-]+)")


def snippets(source: Source) -> Iterator[Snippet]:
    text = _INDENTING_MARKER.sub(r"\1-   ", source.normalized)
    try:
        yield from _Reader(source).read(text, 0, ())
    except RecursionError:
        raise InputError(f"{source.path} nests its blocks too deeply to be read. Flatten it.") from None


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._cursor = 0  # The end of the last inline code. The cells of a table's row share a line.

    def read(self, text: str, first_line: int, outer: Sequence[int]) -> Iterator[Snippet]:
        """The snippets of Markdown that starts on the given line, inside blocks that open on the `outer` lines."""
        openings = list(outer)
        line = first_line
        for token in _BLOCK_PARSER.parse(text):
            if token.map:
                line = first_line + token.map[0]
            if token.nesting > 0:
                openings.append(line)
            elif token.nesting < 0:
                openings.pop()
            elif self._source.mentions_program(token.content):
                yield from self._leaf(token, line, (*openings, line))

    def _leaf(self, token: Token, line: int, openings: Sequence[int]) -> Iterator[Snippet]:
        if token.type == "inline":
            yield from self._inline_code(token.content, line, openings)
        elif token.type == "fence":
            yield from self._fence(token, line + 1, openings)
        elif token.type == "html_block":
            yield from self._html(token.content, line, openings)
        elif _FENCE.search(token.content):  # Indented under an extension that the parser does not know.
            yield from self.read(token.content, line, openings)
        else:
            yield self._source.block(token.content, line, openings)

    def _fence(self, token: Token, line: int, openings: Sequence[int]) -> Iterator[Snippet]:
        label = token.info.strip().lower()
        directive = _MYST_DIRECTIVE.match(label)
        if directive and directive[1] in _MYST_CODE:
            label = directive[2]
        elif directive and directive[1] not in SHELL_LANGUAGES:  # Such as {note}, which holds Markdown.
            yield from self.read(token.content, line, openings)
            return
        language = _LANGUAGE.match(label)
        if not language or language[1] in SHELL_LANGUAGES:
            yield self._source.block(token.content, line, openings)

    def _html(self, text: str, line: int, openings: Sequence[int]) -> Iterator[Snippet]:
        """A block of HTML may hold code elements, and Markdown between its tags."""
        text = _HTML_COMMENT.sub(_line_breaks, text)
        yield from self._code_elements(text, line, openings)
        between_tags = _TAG_LINE.sub(_line_breaks, _HTML_CODE.sub(_line_breaks, text))
        if between_tags != text and ("`" in between_tags or _FENCE.search(between_tags)):
            yield from self.read(between_tags, line, openings)

    def _code_elements(self, text: str, first_line: int, openings: Sequence[int]) -> Iterator[Snippet]:
        for element in _HTML_CODE.finditer(text):
            language = _HTML_LANGUAGE.search(element[0])
            if language and language[1].lower() not in SHELL_LANGUAGES:
                continue
            code = html.unescape(_HTML_TAG.sub("", element[2]))
            line = first_line + text.count("\n", 0, element.start(2))
            snippet = self._source.block(code, line, openings)
            yield snippet if element[1] == "pre" else snippet._replace(kind="inline")

    def _inline_code(self, text: str, line: int, openings: Sequence[int]) -> Iterator[Snippet]:
        source = self._source
        if "<code" in text:
            yield from self._code_elements(text, line, openings)
        if "`" not in text:
            return
        cursor = max(self._cursor, source.start_of(line))
        end = source.start_of(line + text.count("\n") + 1)
        preceding = ""
        for token in _INLINE_PARSER.parseInline(text)[0].children or ():
            if token.type == "code_inline":
                start = max(source.text.find(token.markup, cursor, end), cursor) + len(token.markup)
                snippet = source.snippet("inline", token.content, start, end, openings)
                closing = source.text.find(token.markup, snippet.anchors[-1][1], end)
                cursor = self._cursor = max(closing + len(token.markup), start)
                if source.mentions_program(token.content) and not _ROLE.search(preceding[-40:]):
                    yield snippet
            preceding = token.content


def _line_breaks(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
