"""What a run of the suite leaves. probe/recording/calls.py writes the log."""

from collections import defaultdict
from typing import Literal

import msgspec
from msgspec import Struct


class Parser(Struct):
    """A parser that a call entered. It is outlined only if the call's script is unknown."""

    words: list[str]
    name: str = ""
    help: str = ""
    spellings: frozenset[str] | None = None
    positionals: int = 0
    has_subcommands: bool = False


class Call(Struct):
    """A call as the suite made it, with absolute paths. A number is a place in `contents`."""

    too_large: bool = False  # Then nothing else is known.
    test: str = ""
    script: str = ""
    given: list[str] | None = None  # The words that the script's entry point got.
    parsers: list[Parser] = []
    cwd: str = ""
    env: dict[str, str] = {}  # The variables that the test changed.
    stdin: int = 0
    files: list[tuple[str, Literal["file", "executable", "folder", "link"], int]] = []
    test_folders: list[str] = []
    status: int | None = None
    stdout: int | None = None
    contents: list[bytes] = []


class SuiteRun(Struct):
    """One run of a project's tests, with the calls of all its scripts."""

    gaps: list[str] = []
    calls: list[Call] = []
    unreadable: int = 0  # How many calls the log does not hold in full.
    scratch: str = ""  # The folder that it ran in.
    scripts: dict[str, str] = {}  # The `module:attribute` of each.
    failed_by_accident: bool = False


class _Entry(Struct):
    writer: str
    contents: list[bytes]  # Those that this writer has not sent before.
    call: str


def read_log(data: bytes) -> tuple[list[Call], int]:
    """The calls, and how many are unreadable: lost, cut short, or with text that is no Unicode."""
    contents: dict[str, list[bytes]] = defaultdict(list)
    calls = []
    lines = data.splitlines()
    for line in lines:
        try:
            entry = msgspec.json.decode(line, type=_Entry)
            contents[entry.writer] += entry.contents
            call = msgspec.json.decode(entry.call, type=Call)
        except msgspec.DecodeError:
            continue
        call.contents = contents[entry.writer]
        numbers = [call.stdin, call.stdout or 0, *(number for _, _, number in call.files)]
        if call.too_large or all(0 <= number < len(call.contents) for number in numbers):
            calls.append(call)
    return calls, len(lines) - len(calls)
