"""The lines of a change's diff, each with the place in the candidate at which a reviewer sees it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from interface_snapshot.git.trees import CommitTree

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,(\d+))? @@")
_OPTIONS = ("--patch", "--find-renames", "--unified=3", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
_CHANGES: dict[str, Literal["removed", "added", "kept"]] = {"-": "removed", "+": "added", " ": "kept"}


class DiffLine(NamedTuple):
    change: Literal["removed", "added", "kept"]
    text: str
    old: tuple[str, int]  # The file and the line in the reference.
    new: tuple[str, int]  # In the candidate. For a removed line, that is the line that took its place.


def diff_lines(reference: CommitTree, candidate: CommitTree) -> Iterator[DiffLine]:
    """Only of the files that the candidate still has."""
    if not reference.commit:
        return
    if candidate.immutable:
        command = ["diff-tree", "-r", *_OPTIONS, reference.commit, candidate.commit]
    else:
        command = ["diff-index", *_OPTIONS, reference.commit]
    patch = candidate.git.text("-c", "core.quotePath=false", *command, "--")
    for section in patch.split("\ndiff --git "):
        header, _, hunks = section.partition("\n@@ ")
        old_file, new_file = _file(header, "--- a/"), _file(header, "+++ b/")
        if new_file in candidate.files():
            yield from _lines_of(f"@@ {hunks}", old_file, new_file)


def _file(header: str, prefix: str) -> str:
    return header.partition(f"\n{prefix}")[2].partition("\n")[0].removesuffix("\t")


def _lines_of(hunks: str, old_file: str, new_file: str) -> Iterator[DiffLine]:
    old = new = last = 0
    for line in hunks.split("\n"):
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            last = new + int(hunk[3] or 1) - 1
        elif change := _CHANGES.get(line[:1]):
            shown_at = max(min(new, last), 1)  # Nothing takes the place of a file's last lines.
            yield DiffLine(change, line[1:], (old_file, old), (new_file, shown_at))
            if change != "added":
                old += 1
            if change != "removed":
                new += 1
