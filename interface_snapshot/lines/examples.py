"""The words of an example's line."""

import re
import shlex
from typing import NamedTuple

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_SHELL_OPERATOR = re.compile(r"(?<!\S)(?:\d?[<>]\S*|[|&;]+)(?!\S)|\$\(")


class ExampleLine(NamedTuple):
    program: str
    argv: list[str]
    env: dict[str, str]  # From any `NAME=value` in front of the program.


def split_line(line: str) -> ExampleLine:
    """A line's words, as a shell would split them. A ValueError says what is wrong with the line."""
    if "\0" in line:
        raise ValueError("it holds a NUL character")
    try:
        words = shlex.split(line.replace("\\\n", ""))
    except ValueError as error:
        raise ValueError(str(error).lower()) from None
    if operator := _SHELL_OPERATOR.search(_QUOTED.sub("_", line)):
        raise ValueError(f"no shell runs, so `{operator[0]}` would be an argument; use `stdin`, or several lines")
    env = {}
    while words and _ASSIGNMENT.match(words[0]):
        name, _, value = words.pop(0).partition("=")
        env[name] = value
    if not words:
        raise ValueError("it names no program")
    return ExampleLine(words[0], words[1:], env)
