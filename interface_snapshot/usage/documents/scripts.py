"""The code in a shell script or a Makefile."""

import re
from collections.abc import Iterator

from interface_snapshot.usage.documents.source import Snippet, Source

# A recipe's line starts with a tab, and goes on after a backslash. Make takes `@`, `-` and `+` off its front.
_RECIPE = re.compile(r"^\t[ \t@+-]*((?:.*\\\n)*.*)", re.MULTILINE)
_ASSIGNED_OUTPUT = re.compile(r"^[^\t#\n].*?\$\(shell (.*)\)", re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"\$\$|\$\((?!shell )[^()\n]*\)|\$\{[^{}\n]*\}|\$[<^@*+?]")


def shell_snippets(source: Source) -> Iterator[Snippet]:
    yield source.snippet("script", source.normalized, 0, len(source.text))


def makefile_snippets(source: Source) -> Iterator[Snippet]:
    text = source.normalized
    for pattern in (_RECIPE, _ASSIGNED_OUTPUT):
        line = counted_up_to = 0
        for match in pattern.finditer(text):
            if not source.mentions_program(match[1]):
                continue
            line += text.count("\n", counted_up_to, match.start())
            counted_up_to = match.start()
            start = source.start_of(line) + match.start(1) - match.start()
            end = source.start_of(line + match[1].count("\n") + 1)
            snippet = source.snippet("script", match[1], start, end)
            yield snippet._replace(text=_MAKE_VARIABLE.sub(_as_shell, snippet.text))


def _as_shell(variable: re.Match[str]) -> str:
    """What the shell sees in place of one of Make's own `$` forms, in as many characters."""
    if variable[0] == "$$":
        return "_$"
    return "$".ljust(len(variable[0]), "v")
