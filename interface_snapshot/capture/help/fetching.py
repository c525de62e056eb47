"""Get a program's answers from its runner, as pages."""

import itertools
import os
import time
from collections.abc import Mapping, Sequence
from functools import partial

from interface_snapshot.capture.help import scrubbing
from interface_snapshot.capture.help.visits import TIMED_OUT, Page, Words
from interface_snapshot.confinement import processes
from interface_snapshot.errors import CaptureError
from interface_snapshot.lines.model import HANG, Line
from interface_snapshot.runner.runner import Runner

_MOST_WORKERS = 8
# Wide lines keep a formatter from breaking a path or cutting a long spelling short.
_FOR_READING = {"COLUMNS": "1000", "MANWIDTH": "1000", "NO_COLOR": "1", "PAGER": "cat", "MANPAGER": "cat"}


class Fetcher:
    """Runs of one program under the same conditions, several at a time. No line is run twice."""

    def __init__(
        self, runner: Runner, seconds: int, tokens: Mapping[str, str] = {}, *, elsewhere: bool = False
    ) -> None:
        """`tokens` stand for paths of this machine. `elsewhere` is in another time zone, and on one processor."""
        self.seconds = seconds  # For each line.
        self.answers: dict[Words, Page] = {}
        self.refusals: dict[Words, str] = {}  # What confinement refused the lines that succeeded all the same.
        self._runner = runner
        self._tokens = {**scrubbing.RUNNERS_TOKENS, **tokens}
        self._elsewhere = elsewhere
        self._env = dict(_FOR_READING)
        if elsewhere:
            self._env["TZ"] = "UTC+12" if time.gmtime().tm_hour < 12 else "UTC-12"  # Where it is another day.

    def __call__(self, requests: Sequence[Words]) -> list[Page]:
        new = [words for words in dict.fromkeys(requests) if words not in self.answers]
        processors = _processors()
        turns = itertools.cycle(processors)

        def take_a_processor() -> None:
            if self._elsewhere and hasattr(os, "sched_setaffinity"):
                os.sched_setaffinity(0, [next(turns)])  # For this thread, and so for the processes that it starts.

        jobs = [partial(self.run, words) for words in new]
        pages = processes.in_parallel(jobs, min(len(processors), _MOST_WORKERS), take_a_processor)
        self.answers.update(zip(new, pages, strict=True))
        return [self.answers[words] for words in requests]

    def run(self, words: Words) -> Page:
        [outcome] = self._runner.run([Line(words, env=tuple(self._env.items()))], self.seconds)
        if outcome.failure == HANG:
            return Page("", TIMED_OUT)
        if outcome.code is None:
            raise CaptureError(f"asking it for `{' '.join(words)}` ended in {outcome.failure}. {outcome.advice}")
        text = f"{outcome.stdout}\n\n{outcome.stderr}"
        if outcome.code:
            text += f"\n{outcome.advice}"
        else:
            self.refusals[words] = outcome.advice
        return Page(scrubbing.scrubbed(text, self._tokens), outcome.code)


def _processors() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))
