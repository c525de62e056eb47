"""The words that stand for something else: `<file>`, `[OPTIONS]`, `FILE`, `...` and `{{ x }}`."""

import re

_QUOTED_OR_COMMENT = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)\#[^\n]*"""
_TEMPLATE = r"\$?\{\{[^\n]{0,200}?\}\}|\{%[^\n]{0,200}?%\}|<<\s[\w.-]+\s>>"
_NOTATION = r"""
      (?<!<)<(?![\s<(&])[^<>\n]{1,100}(?<=\S)>                       # <queue name>, which is no redirection
    | \[(?![\s\[])(?:[^\[\]]|\[[^\[\]]{0,100}\]){1,200}\]            # [--limit N], with one level inside it
    | (?<![$\w])\{(?![\s"])[^{}\n]{1,200}\}                          # {json|csv}
    | (?<=[\w"'.>\]][ ])\([^()\n]{0,200}\)                           # (start | stop), or a remark
"""
_IN_SCRIPTS = re.compile(rf"(?P<placeholder>{_TEMPLATE})|{_QUOTED_OR_COMMENT}", re.DOTALL)
_IN_DOCUMENTS = re.compile(rf"(?P<placeholder>{_TEMPLATE}|{_NOTATION})|{_QUOTED_OR_COMMENT}", re.DOTALL | re.VERBOSE)

_PLACEHOLDER_WORD = re.compile(
    r"""
      ^(?:--?[\w.-]+=)?[A-Z][A-Z0-9_|,-]*$   # FILE, --format=FORMAT
    | <[^<>]+> | \{\{ | \{[\w|,-]+\} | ^\[[\w -]+\]$ | %\w+% | %\(\w+\) | %s
    | \.\.\. | …
    | ^-[\w-]+/-                             # -l/--list
    | ^--(?![\w.-]*\w(?:=|$)|$)              # --force, with its comma
    """,
    re.VERBOSE,
)


def masked(text: str, *, is_script: bool) -> str:
    """The text with a shell variable of the same length in place of each placeholder that would confuse a shell."""
    return (_IN_SCRIPTS if is_script else _IN_DOCUMENTS).sub(_mask, text)


def _mask(match: re.Match[str]) -> str:
    if match["placeholder"] is None:
        return match[0]
    return "$".ljust(len(match[0]), "v")


def is_placeholder(word: str) -> bool:
    """Whether a word, without its quotes, stands for something else in whole or in part."""
    return _PLACEHOLDER_WORD.search(word) is not None
