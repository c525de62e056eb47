"""A line is a question to a program, and an outcome is its answer. Both are plain values."""

from typing import Literal

from msgspec import Struct

Source = Literal["policy", "documents", "generated", "tests"]

# Stands for the folder that a line runs in, within its words, variables, input and files, and within its outcome.
# That folder holds `work` (the usual working folder), `home` and `tmp`.
SCRATCH = "<scratch>"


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


class RecordedCall(Struct, frozen=True):
    """A call that a test suite made, with what the test saw of its end."""

    line: Line
    status: int | None  # None where that is unknown.
    stdout: str | None = None  # Likewise.
