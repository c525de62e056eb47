"""Turn a call into a line that runs anywhere.

The suite ran in one scratch folder, where each test had a folder with a name of its own. The folder that the call
worked in becomes `work`, and the others are numbered. So two tests that do the same give the same line.

    /s/tmp/pytest-of-me/pytest-0/test_add0 (the working folder)    <scratch>/work
    /s/tmp/tmpk3x_9a                                               <scratch>/tmp/1
    /s/work (the checkout)                                         <scratch>/tmp/checkout
"""

import os
import re

from interface_snapshot.capture.recording.log import Call
from interface_snapshot.confinement.bounds import is_below
from interface_snapshot.lines.model import SCRATCH, File, Line, RecordedCall


def as_recorded(call: Call, words: list[str], scratch: str) -> RecordedCall:
    move = _Move(call, scratch)
    files = []
    for path, kind, number in call.files:
        place = move.place(path)
        if "/" in place:  # Each line has `work`, `home` and `tmp`.
            files.append(File(place, move.data(call.contents[number]), kind))
    line = Line(
        words=tuple(map(move.text, words)),
        source="tests",
        env=tuple((name, move.text(value)) for name, value in sorted(call.env.items())),
        stdin=move.data(call.contents[call.stdin]),
        files=tuple(sorted(files, key=lambda file: file.path)),
        cwd=move.place(call.cwd) or "work",
        origin=move.text(call.test),
    )
    stdout = None
    if call.stdout is not None:
        stdout = move.text(call.contents[call.stdout].decode(errors="replace"))
    return RecordedCall(line, call.status, stdout)


class _Move:
    """The new place of each folder of one call."""

    def __init__(self, call: Call, scratch: str) -> None:
        self._places = {scratch: SCRATCH}
        others = []
        for folder in call.test_folders:
            if is_below(call.cwd, [folder]):
                self._places[folder] = f"{SCRATCH}/work"
                self._places[f"{scratch}/work"] = f"{SCRATCH}/tmp/checkout"
            else:
                others.append(folder)
        for number, folder in enumerate(others, start=1):
            self._places[folder] = f"{SCRATCH}/tmp/{number}"
        longest_first = sorted(self._places, key=len, reverse=True)
        self._folders = re.compile(f"({'|'.join(map(re.escape, longest_first))})(?![\\w-])")
        self._scratch = os.fsencode(scratch)

    def text(self, text: str) -> str:
        return self._folders.sub(lambda found: self._places[found[0]], text)

    def data(self, data: bytes) -> bytes:
        """A binary file stays as it is, since a path of another length would damage it."""
        if self._scratch not in data or b"\0" in data:
            return data
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def place(self, path: str) -> str:
        """Where a path lies in the line's folder, or "" if it lies outside."""
        moved = self.text(os.path.normpath(path))
        return moved.removeprefix(f"{SCRATCH}/") if moved.startswith(f"{SCRATCH}/") else ""
