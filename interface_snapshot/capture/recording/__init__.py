"""Lines from the tests: run a reference's suite once, and keep the calls that it makes. See docs/recording.md.

`requirements` finds what the tests need, `suite` runs them with probe/recording/ in each process, and `log` reads what
that wrote. `selecting` picks the calls of one program, and `moving` frees each from the folder that the suite ran in.
"""

from msgspec import Struct

from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.lines.model import RecordedCall
from interface_snapshot.projects.sources import Progress


class Recording(Struct):
    """The distinct calls that a revision's tests make to one program."""

    calls: list[RecordedCall] = []
    gaps: list[str] = []  # Sentences for the report's notes, on what could not be recorded.
    accidental: bool = False  # Another try may give a better one, so it is not stored.


def record(capture: RevisionCapture, progress: Progress = lambda _: None) -> Recording:
    """The calls of this CLI in this revision's test suite. The suite runs once for all the scripts of a project."""
    cli, snapshot = capture.cli, capture.snapshot().snapshot
    if not capture.is_python:
        return Recording(gaps=["No tests were recorded: only those of a Python program can be."])

    def make() -> Recording:
        from interface_snapshot.capture.recording import selecting, suite

        run = suite.run_once(capture, progress)
        calls, gaps = selecting.calls_of(cli, snapshot, run)
        return Recording(calls, [*run.gaps, *gaps], run.failed_by_accident)

    question = ("recording", cli.test_command, cli.test_requires, cli.timeout)
    return capture.cached(Recording, make, *question, keep=lambda recording: not recording.accidental)
