"""What a parameter's help says of its values."""

from __future__ import annotations

import re

from . import text

_CLAUSE_END = re.compile(r"[()\[\];]|\.(?:\s|$)")
_OF_THE_DEFAULT = re.compile(
    r"(?i)\bdefault|\bunless\b|\botherwise\b|\bfalls? back\b|\b(if|when) (not|omitted|unset)\b"
)
_MARKED_DEFAULT = re.compile(r"(?i)(\S+) [(\[](?:the )?default[)\]]")
_BRACKETED_VALUE = re.compile(r"(?i)(\bdefaults?(?::|=| is| to) ?)[(\[]")
_QUOTED = re.compile(r"""(?<!\w)(["'`])(.+?)\1(?!\w)""")
_PUNCTUATION = "\"'`.,;:()[]{}<>"


def default_statement(help_text: str) -> str:
    """The clauses of the help that speak of the default, such as `default: 30`."""
    flowing = " ".join(help_text.split())
    flowing = _MARKED_DEFAULT.sub(r"(\1 by default)", flowing)
    flowing = _BRACKETED_VALUE.sub(r"\1", flowing)
    clauses = (clause.strip() for clause in _CLAUSE_END.split(flowing))
    return text.summary("; ".join(filter(_OF_THE_DEFAULT.search, clauses)))


def possible_values(help_text: str) -> list[str]:
    """The help's quotations and words, with those first that look least like prose."""
    quoted = [match[2] for match in _QUOTED.finditer(help_text)]
    words = [word.strip(_PUNCTUATION) for word in re.split(r"[\s|]+", help_text)]
    return list(dict.fromkeys([*quoted, *sorted(filter(None, words), key=str.isalpha)]))
