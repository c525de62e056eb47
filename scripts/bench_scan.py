"""How fast `scan` reads a manual."""

import statistics
import subprocess
import time
from pathlib import Path

from bench_support import Json, tree, write_snapshot
from bench_timing import Goals
from sample_project import GATE

_PAGES = 50
_SECTIONS = 50  # On a page. Each has about 20 lines, of which 3 are command lines.
_ROUNDS = 3
_PROSE = "A paragraph that explains the command, with *some* markup and a link, as any manual has.\n" * 4
_MARKDOWN = """\
## The command {number}

{prose}
Try `{line} --help` first.

```console
$ {line} --{flag} <value>
Done.
$ {line} \\
    --{flag} 1 | head
```

- One remark on it.
- And a second one.

"""
_RESTRUCTURED_TEXT = """\
The command {number}
====================

{prose}
Try ``{line} --help`` first.

.. code-block:: console

   $ {line} --{flag} <value>
   Done.
   $ {line} \\
       --{flag} 1 | head

- One remark on it.

"""


def scan(goals: Goals, scratch: Path) -> None:
    """The goal is 10,000 lines a second, with the start of the program."""
    commands = tree(1_500)
    write_snapshot(scratch / "cli.json", commands)
    leaves = [command for command in commands if command["path"].count(" ") == 2]
    for name, suffix, template in (("Markdown", "md", _MARKDOWN), ("reStructuredText", "rst", _RESTRUCTURED_TEXT)):
        lines = _write_manual(scratch / suffix, template, leaves)
        seconds = statistics.median(_seconds_to_scan(scratch / suffix) for _ in range(_ROUNDS))
        goals.record(f"scan, {lines:,} lines of {name}, for each 10,000", seconds / lines * 10_000, 1, "s")


def _write_manual(folder: Path, template: str, commands: list[Json]) -> int:
    """Write pages whose suffix is the folder's name. Returns the number of lines."""
    folder.mkdir()
    lines = 0
    for page in range(_PAGES):
        text = ""
        for number in range(page * _SECTIONS, (page + 1) * _SECTIONS):
            command = commands[number % len(commands)]
            flag = command["local_flags"][0]["name"]
            text += template.format(number=number, prose=_PROSE, line=command["path"], flag=flag)
        (folder / f"page-{page}.{folder.name}").write_text(text, encoding="utf-8")
        lines += text.count("\n")
    return lines


def _seconds_to_scan(folder: Path) -> float:
    start = time.perf_counter()
    argv = [str(GATE), "scan", ".", "--snapshot=../cli.json"]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    if f"Checked {_PAGES * _SECTIONS * 3:,} lines" not in done.stdout:
        raise SystemExit(f"The scan missed some lines: {done.stdout}")
    return seconds
