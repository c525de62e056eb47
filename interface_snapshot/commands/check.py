"""`check`: find the change, and let the checker that the merge-base names judge it."""

from pathlib import Path
from typing import NamedTuple

from interface_snapshot.confinement.processes import Finished
from interface_snapshot.gate import check as gate
from interface_snapshot.gate import handover
from interface_snapshot.gate.governance import last_readable
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.revisions import Refs, find_fork
from interface_snapshot.policy.file import checker_of
from interface_snapshot.projects.sources import Progress
from interface_snapshot.report.model import Report, SurfaceName


class Options(NamedTuple):
    only: SurfaceName | None
    no_cache: bool
    style: str
    output: Path | None
    summary: Path | None
    tests: bool = False

    def as_words(self) -> list[str]:
        """For another checker, which runs in the repository's root."""
        words = ["--format", self.style]
        if self.only:
            words += ["--only", self.only]
        if self.output:
            words += ["--output", str(self.output.absolute())]
        if self.summary:
            words += ["--summary", str(self.summary.absolute())]
        if self.no_cache:
            words.append("--no-cache")
        if self.tests:
            words.append("--tests")
        return words


def check(refs: Refs, options: Options, progress: Progress) -> Report | Finished:
    """This checker's report, or else the finished run of the merge-base's checker."""
    fork = find_fork(Repository(Path.cwd()), refs, handover.ref_names())
    checker = last_readable(fork.base, checker_of).content
    if checker and not handover.is_judge(fork):
        progress("Running the merge-base's checker")
        return handover.hand_over(fork, checker, refs, options.as_words())
    name = handover.checker_name(fork, checker)
    return gate.check(
        fork, refs.stable, options.only, name, progress, use_cache=not options.no_cache, with_tests=options.tests
    )
