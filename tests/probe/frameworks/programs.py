"""A small program on a real framework: what the probe reads from it, and what its real parser binds."""

import shlex
import tempfile
import textwrap
from functools import cached_property
from pathlib import Path

from interface_snapshot.capture import probing
from interface_snapshot.compare.engine import RULES, compare
from interface_snapshot.lines.model import Line
from interface_snapshot.surface.binding.binder import bind
from tests import support
from tests.probe.frameworks.environments import python_with_click
from tests.support import launch_of

_BLOCKING = {rule.kind for rule in RULES if rule.severity == "block"}


class Program:
    """The source binds `main`. A capture is costly, so tests make many edits at once, each in its own command."""

    def __init__(self, source, python=None):
        self.source = textwrap.dedent(source)
        self.python = python or python_with_click()

    @cached_property
    def answer(self):
        with tempfile.TemporaryDirectory() as folder:
            return probing.describe(launch_of(Path(folder), self.source, self.python), Path(folder))

    @cached_property
    def surface(self):
        return support.surface_of(self.answer)

    def edited(self, *replacements):
        """The program after each (old text, new text)."""
        source = self.source
        for old, new in replacements:
            assert source.count(old) == 1, old
            source = source.replace(old, new)
        return Program(source, self.python)

    def breaks(self, *replacements):
        """The blocking findings that these edits give."""
        return self.breaks_in(self.edited(*replacements))

    def breaks_in(self, successor):
        """The blocking findings, each as "path flag: kind" without the program's name."""
        findings = compare(self.surface, successor.surface)
        blocking = [finding for finding in findings if finding.kind in _BLOCKING]
        return {" ".join([*each.path.split()[1:], *each.flag.split()]) + f": {each.kind}" for each in blocking}

    def replay(self, *lines):
        """What the real parser makes of each line."""
        given = [Line(tuple(shlex.split(line))) for line in lines]
        with tempfile.TemporaryDirectory() as folder:
            launch = launch_of(Path(folder), self.source, self.python)
            return support.replay(launch, Path(folder), given, self.answer.routes)

    def agrees(self, accepted, refused):
        """Assert that the real parser and the snapshot both judge the lines so. Returns the replays by line."""
        expected = dict.fromkeys(accepted, True) | dict.fromkeys(refused, False)
        replays = dict(zip(expected, self.replay(*expected), strict=True))
        real = {line: replay.accepted for line, replay in replays.items()}
        described = {line: bind(self.surface, shlex.split(line)).valid for line in expected}
        for judge, verdicts in (("the real parser", real), ("the snapshot", described)):
            wrong = {line: verdict for line, verdict in verdicts.items() if verdict is not expected[line]}
            assert not wrong, f"{judge} says {wrong}"
        return replays
