"""The code in a reStructuredText document, with any directives and roles of Sphinx and its extensions."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers import rst
from docutils.parsers.rst import directives, states

from interface_snapshot.errors import InputError
from interface_snapshot.usage.documents.source import SHELL_LANGUAGES, Snippet, Source

_DIRECTIVE_NAME = re.compile(r"(?:\.\.|\|)[ \t]+(\w[\w.:+-]*) ?::")
_CODE = ("code", "code-block", "sourcecode", "code-tab", "prompt", "parsed-literal", "console", "runblock")
_COMMAND = ("command-output", "program-output")  # Their argument is a command line.
_SILENT = 5  # A level above that of every message.


def snippets(source: Source) -> Iterator[Snippet]:
    for name in set(_DIRECTIVE_NAME.findall(source.normalized)):
        directives.register_directive(name.lower(), _AnyDirective)
    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = _SILENT
    settings.line_length_limit = len(source.normalized) * 8 + 1  # Past it, docutils would silently read nothing.
    settings.syntax_highlight = "none"
    settings.file_insertion_enabled = settings.raw_enabled = False
    document = utils.new_document(source.path, settings)
    inliner: Any = _InlineCode(source)
    try:
        rst.Parser(inliner=inliner).parse(source.normalized, document)
    except RecursionError:
        raise InputError(f"{source.path} nests its blocks too deeply to be read. Flatten it.") from None
    return _snippets_in(document, source, ())


def _snippets_in(element: nodes.Element, source: Source, outer: Sequence[int]) -> Iterator[Snippet]:
    introduction: list[int] = []  # The line of the paragraph that may end in `::`.
    for child in element.children:
        if not isinstance(child, nodes.Element) or isinstance(child, nodes.system_message):
            continue
        own = [child.line - 1] if child.line and not isinstance(child, nodes.section) else []
        openings = (*outer, *own)
        if isinstance(child, nodes.literal):
            yield child["snippet"]._replace(openings=openings)
        elif not isinstance(child, nodes.literal_block):
            yield from _snippets_in(child, source, openings)
        elif own and source.mentions_program(child.astext()):
            yield source.block(child.astext(), own[0], (*openings, *introduction))
        introduction = own if child.rawsource.endswith("::") else []


class _AnyDirective(rst.Directive):
    """Stands in for every directive, so that none is unknown and none reads a file."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        container = nodes.container()
        container.line = self.lineno
        name = self.name.lower()
        if name in _COMMAND:
            container += _literal_block(self.content[:1], self.content_offset)
        elif name in _CODE:
            container += self._code()
        else:
            self.state.nested_parse(self.content, self.content_offset, container)
        return [container]

    def _code(self) -> list[nodes.Node]:
        """The content, if it is in a shell's language. The directive's argument is its first line."""
        lines = list(self.content)
        has_argument = bool(lines) and self.content_offset == self.lineno - 1
        language = lines[0].split()[0].lower() if has_argument else ""
        if language not in SHELL_LANGUAGES:
            return []
        if has_argument:
            return _literal_block(lines[1:], self.content_offset + 1)
        return _literal_block(lines, self.content_offset)


def _literal_block(lines: Any, first_line: int) -> list[nodes.Node]:
    block = nodes.literal_block("", "\n".join(lines))
    block.line = first_line + 1
    return [block]


class _InlineCode:
    """Stands in for the inline parser, which costs the most: only text that names the program reaches the real one."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._inliner = states.Inliner()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inliner, name)

    def parse(self, text: str, lineno: int, memo: Any, parent: Any) -> tuple[list[nodes.Node], list[nodes.Node]]:
        source = self._source
        found: list[nodes.Node] = [nodes.Text(text)]
        if "`" not in text or not source.mentions_program(text):
            return found, []
        # Titles and table cells come with a line number that may be one too high.
        end = source.start_of(lineno + text.count("\n") + 1)
        cursor = source.text.find(text.partition("\n")[0], source.start_of(lineno - 1), end)
        if cursor < 0:
            cursor = source.start_of(lineno - 2)
        for node in self._inliner.parse(text, lineno, memo, parent)[0]:
            if not isinstance(node, nodes.literal) or not source.mentions_program(node.astext()):
                continue
            code = node.astext()
            start = max(source.text.find(f"`{code.split()[0]}", cursor, end), cursor)
            snippet = source.snippet("inline", code.replace("\n", " "), start, end)
            cursor = snippet.anchors[-1][1]
            found.append(nodes.literal(snippet=snippet))
        return found, []
