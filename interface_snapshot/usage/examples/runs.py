"""An example's lines, and what a run of them leaves behind."""

import re
import shlex
from typing import NamedTuple

from msgspec import Struct

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_SHELL_OPERATOR = re.compile(r"(?<!\S)(?:\d?[<>]\S*|[|&;]+)(?!\S)|\$\(")


class ExampleLine(NamedTuple):
    program: str
    argv: list[str]
    env: dict[str, str]  # From any `NAME=value` in front of the program.


class Step(Struct, frozen=True):
    """What one line did. The paths of this machine are already replaced by fixed names."""

    code: int | None  # The exit status, or None if the line did not end by itself.
    stdout: str = ""
    stderr: str = ""
    files: dict[str, str] = {}  # Those that it wrote, each with its text, or a digest if it is long or no text.
    failure: str = ""  # Without a code: what happened in its place, such as "a hang".
    advice: str = ""  # What the user can do about that, or about something that confinement refused.

    @property
    def status(self) -> str:
        if self.code is None:
            return self.failure
        return f"status {self.code}" if self.code >= 0 else f"signal {-self.code}"


Run = list[Step]  # One step for each line, up to the first that does not end by itself.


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
