"""Whether the name of a written file follows a word of its line: another word must give another file."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from interface_snapshot.lines.model import Line
from interface_snapshot.usage.automatic.cases import Case
from interface_snapshot.usage.automatic.departures import words_of

_PART = re.compile(r"[A-Za-z0-9]+")


def renamings(case: Case, step: int, file: str) -> Iterator[tuple[Case, str]]:
    """The session up to a line, with another word for one that the file's name holds; and what the file should become.

    For `build intro.story`, which wrote `intro.bin`, that is `build introx.story` and `introx.bin`.
    """
    session = case.session[: step + 1]
    given = [part for word in words_of(session[-1]) if not _is_flag(word) for part in _PART.findall(word)]
    commands = case.path.split(" ")
    for part in dict.fromkeys(_PART.findall(file.rpartition("/")[2])):
        if part in given and part not in commands:
            other = part + ("1" if part.isdigit() else "x")
            yield Case(tuple(_renamed(line, part, other) for line in session), case.path), _swap(file, part, other)


def _is_flag(word: str) -> bool:
    return word.startswith("-") and "=" not in word


def _renamed(line: Line, part: str, other: str) -> Line:
    return replace(
        line,
        words=tuple(word if _is_flag(word) else _swap(word, part, other) for word in line.words),
        env=tuple((name, _swap(value, part, other)) for name, value in line.env),
        files=tuple(replace(file, path=_swap(file.path, part, other)) for file in line.files),
    )


def _swap(text: str, part: str, other: str) -> str:
    return _PART.sub(lambda match: other if match[0] == part else match[0], text)
