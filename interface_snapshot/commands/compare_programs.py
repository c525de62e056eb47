"""`compare` where some side has to be captured: a git ref, a published release or an executable."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.capture.published import capture_release
from interface_snapshot.commands.compare import Question, is_program, is_snapshot, judge, read_surfaces
from interface_snapshot.commands.refs import choose, policy_for, policy_tree_of
from interface_snapshot.compare.declaration import Severity
from interface_snapshot.confinement.processes import in_parallel, scratch_folder
from interface_snapshot.errors import CaptureError, GitError, InputError
from interface_snapshot.gate.capturing import CapturedCli, Capturer, capturer
from interface_snapshot.gate.differences import Differences, View
from interface_snapshot.gate.findings import differences_of
from interface_snapshot.gate.locations import located
from interface_snapshot.gate.revisions import CapturedRevisions, completed
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.projects import published
from interface_snapshot.projects.published import Release, ReleaseTree
from interface_snapshot.projects.sources import Cli, Progress
from interface_snapshot.report.model import Comparison, Report, Revision
from interface_snapshot.surface.exclusions import exclude
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface

# Without a repository the reader is one of the program's users, and what is only hidden still works for them.
_FOR_USERS: Mapping[str, Severity] = {"flag_became_hidden": "warn", "command_became_hidden": "warn"}


def compare_programs(given: Mapping[str, str], question: Question, progress: Progress) -> Report:
    """`given` has a program, a snapshot file, or else a ref, for each role."""
    sources = {role: name for role, name in given.items() if is_program(name)}
    files = read_surfaces({role: Path(name) for role, name in given.items() if is_snapshot(name)})
    trees = {role: _named_tree(name) for role, name in given.items() if role not in sources and role not in files}
    by_authority = [trees[role] for role in ("base", "candidate", "stable") if role in trees]
    policy_tree = policy_tree_of(by_authority) if trees else None
    with scratch_folder() as scratch, capturer(progress, policy_tree, with_schema=False) as captures:
        if sources:
            progress(f"Installing {' and '.join(sources.values())}")
        installs = in_parallel([partial(published.install, source, scratch) for source in sources.values()])
        sides = _Sides(files, trees, dict(zip(sources, installs, strict=True)), captures, scratch, progress)
        clis, severities = sides.clis(by_authority, question)
        reports = sides.compare_each(clis, severities, question)
    if sources and not any(report.comparisons or report.errors for report in reports):
        raise InputError(f"The sides have no program in common, so nothing was compared. {' '.join(captures.notes)}")
    revisions = {role: Revision(source, "") for role, source in sources.items()}
    revisions |= {role: Revision(tree.label, tree.commit) for role, tree in trees.items()}
    comparisons = [comparison for report in reports for comparison in report.comparisons]
    if "candidate" in sources:
        comparisons = [_for_users(each, given[each.reference], question) for each in comparisons]
    return Report(
        compatible=all(report.compatible for report in reports),
        revisions=revisions,
        comparisons=comparisons,
        notes=[*sorted(captures.notes), *(note for report in reports for note in report.notes)],
        records=[edit for report in reports for edit in report.records],
        errors=[error for report in reports for error in report.errors],
    )


def _for_users(comparison: Comparison, older: str, question: Question) -> Comparison:
    """A rule's remedy speaks to the program's maintainers."""
    advice = "As its user, see with --used-in whether a script of yours is hit."
    if question.used_in:
        advice = f"As its user, change this line or stay on {older}."
    return replace(comparison, blocking=[replace(finding, advice=advice) for finding in comparison.blocking])


class _Sides:
    """What is compared. Each role is in one of the three tables."""

    def __init__(
        self,
        files: Mapping[str, Surface],
        trees: Mapping[str, CommitTree],
        releases: Mapping[str, Release],
        captures: Capturer,
        scratch: Path,
        progress: Progress,
    ) -> None:
        self._files = files
        self._trees = trees
        self._releases = releases
        self._captures = captures
        self._scratch = scratch
        self._progress = progress

    def clis(self, trees: Sequence[CommitTree], question: Question) -> tuple[Sequence[Cli], Mapping[str, Severity]]:
        """The programs to compare: those of the repository's policy, or else those of the older releases."""
        name = question.script or next((surface.root.path for surface in self._files.values()), "")
        if trees:
            policy = policy_for(trees)
            clis = policy.cli
            if name or question.has_ledgers:
                clis = (choose(policy, name, "with --script"),)
            return [replace(cli, example=(), docs=()) for cli in clis], policy.severity
        older = [release for role, release in self._releases.items() if role != "candidate"]
        names = sorted({each for release in older or self._releases.values() for each in release.programs})
        if all(map(_is_one_file, self._releases.values())):  # Such as ./acme-1.0 and ./acme-2.0.
            names = [name or next(iter(next(iter(self._releases.values())).programs))]
        elif name and name not in names:
            raise InputError(f"There is no program {name} to compare. Choose with --script among {', '.join(names)}.")
        elif name:
            names = [name]
        if question.has_ledgers and len(names) > 1:
            raise InputError(f"Ledgers are about one program. Choose with --script among {', '.join(names)}.")
        return [Cli(each, docs=()) for each in names], _FOR_USERS

    def compare_each(self, clis: Sequence[Cli], severities: Mapping[str, Severity], question: Question) -> list[Report]:
        reports = []
        failures = []
        for cli in clis:
            try:
                references = self._references(cli)
            except CaptureError as error:
                if self._trees:
                    raise
                failures.append(error)
                cause = str(error).partition("\n")[0]
                self._captures.note(f"{cli.name} was not compared. {cause}")
            else:
                reports.append(self._compare(cli, references, severities, question))
        if not reports:  # A comparison that judged nothing never passes.
            raise failures[0]
        return reports

    def _references(self, cli: Cli) -> dict[str, CapturedCli]:
        roles = [role for role in (*self._trees, *self._releases) if role != "candidate"]
        found = in_parallel([partial(self._capture, cli, role) for role in roles])
        return {role: each for role, each in zip(roles, found, strict=True) if each and each.view.surface}

    def _compare(
        self, cli: Cli, references: dict[str, CapturedCli], severities: Mapping[str, Severity], question: Question
    ) -> Report:
        views = {role: View(surface) for role, surface in self._files.items()}
        views |= {role: captured.view for role, captured in references.items()}
        revisions = None
        if "candidate" not in self._files:
            candidate = self._capture(cli, "candidate", may_be_absent=bool(views))
            assert candidate
            revisions = completed(CapturedRevisions(cli, candidate, references), list(self._files.values()))
            views["candidate"] = revisions.candidate.view
        if revisions and not self._files:  # With all programs at hand, they are asked and run as `check` does.
            differences = differences_of(revisions, severities)
        else:
            older = {role: views[role] for role in sorted(views) if role != "candidate"}
            differences = Differences(cli.name, views["candidate"], older, severities)
        report = judge(differences, [each for each in differences.published if each != "schema"], question.ledgers)
        if question.used_in:
            from interface_snapshot.commands.compare_uses import met_by_lines

            return met_by_lines(report, differences, question.used_in, revisions)
        if revisions and "candidate" in self._trees:
            in_git = revisions._replace(references={role: references[role] for role in references.keys() & self._trees})
            return report.with_comparisons([located(comparison, in_git) for comparison in report.comparisons])
        return report

    def _capture(self, cli: Cli, role: str, *, may_be_absent: bool = False) -> CapturedCli | None:
        if role in self._releases:
            return self._of_release(cli, role, self._releases[role])
        if role == "candidate":
            return self._captures.candidate(self._trees[role], cli, may_be_absent=may_be_absent)
        return self._captures.reference(self._trees[role], cli, role)

    def _of_release(self, cli: Cli, role: str, release: Release) -> CapturedCli:
        """It has no surface if the release lacks the program."""
        tree = ReleaseTree(release.label, self._scratch)
        script = next(iter(release.programs)) if _is_one_file(release) else cli.name
        own = Cli(cli.name, exclude=cli.exclude, timeout=cli.timeout, run=cli.run)
        self._progress(f"Capturing {cli.name} of {release.label}")
        try:
            capture = capture_release(release, script, own, self._scratch, self._progress)
        except CaptureError as error:
            raise CaptureError(f"Cannot capture {cli.name} of {release.label} ({role}): {error}") from None
        if not capture.captured.snapshot:
            if role != "candidate":
                self._captures.note(f"{release.label} has no program {cli.name}, so it was not compared there.")
            return CapturedCli(tree, View(), capture, {})
        for gap in capture.captured.gaps:
            self._captures.note(gap)
        whole = SnapshotReader().read(capture.captured.snapshot, f"the snapshot of {release.label}", cli.name)
        return CapturedCli(tree, View(Surface(exclude(whole, cli.exclude))), capture, {}, whole, tree)


def _is_one_file(release: Release) -> bool:
    return not release.label.startswith(("pypi:", "npm:"))


def _named_tree(name: str) -> CommitTree:
    try:
        git = Repository(Path.cwd())
        return CommitTree(git, git.resolve(name), name)
    except GitError as error:
        raise GitError(
            f"There is no snapshot file or executable {name}, so it was taken for a git ref. {error}\n"
            "A published release is written like pypi:flake8==6.0.0 or npm:prettier@3.0.0."
        ) from None
