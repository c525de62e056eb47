"""The documented lines that can be run as they stand."""

import posixpath
import re
from collections.abc import Iterable

from msgspec.structs import replace

from interface_snapshot.lines.model import Line
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.automatic.cases import Case, Tried, files_of
from interface_snapshot.usage.automatic.generator import uses_of
from interface_snapshot.usage.automatic.values import is_free, small_file
from interface_snapshot.usage.documents.command_lines import DocumentedLine
from interface_snapshot.usage.lines.refusals import refusals

_FILE_NAME = re.compile(r"(?:\w[\w.-]*/)*\w[\w.-]*\.[A-Za-z]\w{0,6}")


def runnable_line(surface: Surface, documented: DocumentedLine) -> Line | None:
    """None unless it is complete and literal. Help is left out, since its wording promises nothing."""
    if documented.stdin is None or not all(word.literal for word in documented.words):
        return None
    binding = bind(surface, documented.argv, documented.env)
    if refusals(surface, documented.argv, binding, lambda _: False):
        return None
    if any(level.wants_help for level in binding.levels) or "\0" in "".join(documented.argv):
        return None
    origin = f"{documented.file}:{documented.program.line}"
    stdin = documented.stdin.encode(errors="surrogateescape")
    return Line(documented.argv, "documents", tuple(documented.env.items()), stdin, origin=origin)


def documented_cases(surface: Surface, lines: Iterable[DocumentedLine]) -> list[Case]:
    """One for each block, whose lines share a folder."""
    blocks: dict[object, list[Line]] = {}
    for documented in lines:
        if line := runnable_line(surface, documented):
            blocks.setdefault((documented.file, documented.block), []).append(line)
    cases: dict[object, Case] = {}
    for block in blocks.values():
        case = Case(tuple(block), bind(surface, block[-1].words).command.path)
        cases.setdefault(tuple(replace(line, origin="") for line in block), case)
    return list(cases.values())


def with_missing_files(surface: Surface, tried: Tried) -> Case | None:
    """The block with a small file for each that its failing lines name. A manual seldom says where those come from."""
    names = []
    written: set[str] = set()
    for line, outcome in zip(tried.case.plain, tried.outcomes, strict=False):
        written.update(outcome.files)
        if outcome.code:
            uses = [use for use in uses_of(bind(surface, line.words)) if is_free(use.parameter)]
            words = [posixpath.normpath(word) for use in uses for word in use.values]
            names += [word for word in words if _FILE_NAME.fullmatch(word) and word not in written]
    if not names:
        return None
    made = tuple(map(small_file, dict.fromkeys(names)))
    first, *others = tried.case.plain
    return replace(tried.case, plain=(replace(first, files=files_of(made)), *others), values=made)
