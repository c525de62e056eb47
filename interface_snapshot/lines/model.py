"""A line is a question to a program, and an outcome is its answer. Both are plain values."""

import re
from typing import Literal

from msgspec import Struct

Source = Literal["policy", "documents", "generated", "tests"]

# Stands for the folder that a line runs in, within its words, variables, input and files, and within its outcome.
# That folder holds `work` (the usual working folder), `home` and `tmp`.
SCRATCH = "<scratch>"
HANG = "a hang"

Tables = dict[str, dict[str, str]]  # The tables of a database, each with the type of each column.

# How Python, Go, Rust and Node report an error that the program did not handle.
_CRASH = re.compile(r"Traceback \(most recent|^panic: |^thread '.*panicked at |^ +at .*:\d+:\d+\)?$", re.MULTILINE)


class File(Struct, frozen=True, array_like=True):
    """Something that a line finds in its folder."""

    path: str  # From the scratch folder, such as `work/notes.txt`.
    content: bytes = b""  # For a link, its target.
    kind: Literal["file", "executable", "folder", "link"] = "file"


class Line(Struct, frozen=True, omit_defaults=True):
    """One call of the program."""

    words: tuple[str, ...]  # Without the root word.
    source: Source = "generated"
    env: tuple[tuple[str, str], ...] = ()
    stdin: bytes = b""
    files: tuple[File, ...] = ()
    cwd: str = "work"  # From the scratch folder.
    program: str = ""  # Another program than the gated one, as in an example's `git init`.
    origin: str = ""  # The document or the test that it came from, such as `README.md:12`.
    # For a line that is only parsed: the destinations whose converters, callbacks and callable defaults run.
    armed: tuple[str, ...] | None = None  # None for all of them.


Session = tuple[Line, ...]  # Lines that run one after the other in one folder. The first brings its files.


class Outcome(Struct, frozen=True, omit_defaults=True):
    """What a line did until its exit. The paths of this machine are replaced by fixed names."""

    code: int | None  # The exit status, or None if the line did not end by itself.
    stdout: str = ""
    stderr: str = ""
    files: dict[str, str] = {}  # Those that it wrote, each with its text, or a digest if it is long or no text.
    tables: dict[str, Tables] = {}  # For each of those that is an SQLite file.
    failure: str = ""  # Without a code: what happened in its place, such as a hang.
    advice: str = ""  # What the user can do about that, or about something that confinement refused.

    @property
    def status(self) -> str:
        if self.code is None:
            return self.failure
        return f"status {self.code}" if self.code >= 0 else f"signal {-self.code}"

    @property
    def succeeded(self) -> bool:
        return self.code == 0

    @property
    def crashed(self) -> bool:
        if not self.code:
            return False
        return self.code < 0 or _CRASH.search(self.stderr) is not None


class RecordedCall(Struct, frozen=True):
    """A call that a test suite made, with what the test saw of its end."""

    line: Line
    status: int | None  # None where that is unknown.
    stdout: str | None = None  # Likewise.
