"""Run many automatic cases at one revision, on every core, without waiting for a server again and again."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.lines.model import HANG
from interface_snapshot.runner.runner import Runner
from interface_snapshot.usage.automatic.cases import Case, Tried

_FORKED_SECONDS = 3
_STARTED_SECONDS = 6  # It includes the program's start.
_PATIENCE = 3  # A line that seems to break gets so many times as long.
_MOST_HANGS = 3  # For a command that has also ended by itself. One of its flags may wait, as `--watch` does.
_WORTH_A_PROBE = 40  # Fewer lines are not worth another import of the program.


class Batches:
    def __init__(self, runner: Runner, progress: Callable[[str], None], label: str) -> None:
        self._with_grants = runner
        self._progress = progress
        self._label = label
        self._hangs = Counter[str]()  # By command.
        self._ended: set[str] = set()  # The commands of which a line has ended by itself.

    @property
    def _runner(self) -> Runner:
        """Asking for it installs the revision, which a cached reference may never need."""
        return self._with_grants.without_grants

    @property
    def forks(self) -> bool:
        return self._runner.forks

    @property
    def given_up(self) -> list[str]:
        """The commands that are not tried again."""
        return sorted(path for path in self._hangs if self._is_given_up(path, self._hangs[path]))

    def take_over(self, earlier: Sequence[Tried]) -> None:
        """Remember which commands hung among these, and which ended."""
        self._hangs.update(tried.case.path for tried in earlier if _has_hung(tried))
        self._ended.update(tried.case.path for tried in earlier if not _has_hung(tried))

    def run(self, case: Case, *, again: bool = False) -> Tried:
        return Tried(case, tuple(self._runner.run(case.session, self._seconds, again=again)))

    def run_fresh(self, case: Case) -> Tried:
        """As users would, each line in a process of its own."""
        return Tried(case, tuple(self._runner.run(case.session, _STARTED_SECONDS * _PATIENCE, fresh=True)))

    def run_all(self, cases: Sequence[Case]) -> list[Tried]:
        """What came of the cases, in their order, without those of a command that hung before them."""
        hung_at: dict[str, list[int]] = {}

        def run(index: int, case: Case) -> Tried | None:
            earlier = len([other for other in hung_at.get(case.path, ()) if other < index])
            if self._is_given_up(case.path, self._hangs[case.path] + earlier):
                return None
            self._progress(f"Running {self._label}: line {index + 1:,} of {len(cases):,}")
            tried = self.run(case)
            if _has_hung(tried):
                hung_at.setdefault(case.path, []).append(index)
            return tried

        workers = os.cpu_count() or 1
        if cases and self.forks:
            workers = min(workers, 1 + len(cases) // _WORTH_A_PROBE)
        results = in_parallel([partial(run, index, case) for index, case in enumerate(cases)], workers)
        return self._as_if_in_turn([tried for tried in results if tried])

    def _as_if_in_turn(self, results: Sequence[Tried]) -> list[Tried]:
        """Drop the lines that only ran because an earlier one was still hanging. Timing must not change a verdict."""
        kept = []
        for tried in results:
            if not self._is_given_up(tried.case.path, self._hangs[tried.case.path]):
                kept.append(tried)
                self._hangs[tried.case.path] += _has_hung(tried)
        self._ended.update(tried.case.path for tried in kept if not _has_hung(tried))
        return kept

    def _is_given_up(self, path: str, hangs: int) -> bool:
        return hangs >= (_MOST_HANGS if path in self._ended else 1)

    @property
    def _seconds(self) -> int:
        return _FORKED_SECONDS if self.forks else _STARTED_SECONDS


def _has_hung(tried: Tried) -> bool:
    return tried.outcomes[-1].failure == HANG
