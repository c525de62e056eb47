"""Users' text stays text: no terminal escape, workflow command or markup gets through."""

import re
import shlex
from functools import lru_cache

from interface_snapshot.compare.findings import Witness

# Runners also obey this older form of workflow command, wherever it stands in a line.
_LOG_COMMAND = re.compile(r"##(?=\w*\[)")


def plain(text: str) -> str:
    """One line, with whatever does not print spelled out."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return _LOG_COMMAND.sub(r"#\\x23", re.sub(r"^(\s*):(?=:)", r"\1\\x3a", text))


def plain_lines(text: str) -> str:
    return "\n".join(map(plain, text.splitlines()))


def markdown(text: str) -> str:
    """Prose in which nothing is markup, a link or a mention."""
    escaped = re.sub(r"([\\`*_\[\]<>|&~#!$])", r"\\\1", plain(text))
    return re.sub(r"(@|:(?=//)|(?<=www)\.)", "\\1\N{WORD JOINER}", escaped)


def code(text: str) -> str:
    text = plain(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


@lru_cache(maxsize=4096)  # The lines of one command share most of their words.
def shell_word(word: str) -> str:
    if plain(word) == word:
        return shlex.quote(word)
    return f"$'{''.join(map(_in_dollar_quotes, word.encode(errors='surrogateescape')))}'"


def _in_dollar_quotes(byte: int) -> str:
    character = chr(byte)
    if character == "\n":
        return r"\n"
    if character.isascii() and character.isprintable() and character not in "\\'#!":
        return character
    return f"\\x{byte:02x}"


def shell_line(root: str, witness: Witness) -> str:
    settings = [f"{name}={shell_word(value)}" for name, value in witness.env.items()]
    if not all(name.isascii() and name.isidentifier() for name in witness.env):
        settings = ["env", *(shell_word(f"{name}={value}") for name, value in witness.env.items())]
    return " ".join([*settings, *map(shell_word, (root, *witness.argv))])
