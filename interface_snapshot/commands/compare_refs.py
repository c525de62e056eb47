"""`compare` where some revision is a git ref, and so has to be captured."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from interface_snapshot.commands.compare import LedgerPair, is_file, judge, read_surfaces
from interface_snapshot.commands.refs import choose, policy_for, policy_tree_of
from interface_snapshot.compare.declaration import Severity
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import GitError
from interface_snapshot.gate.capturing import Capturer, capturer
from interface_snapshot.gate.differences import Differences, View
from interface_snapshot.gate.judging import differences_of
from interface_snapshot.gate.locations import located
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.projects.sources import Cli, Progress
from interface_snapshot.report.model import Report, Revision
from interface_snapshot.surface.tree import Surface


def compare_refs(given: Mapping[str, str], pairs: Sequence[LedgerPair], progress: Progress) -> Report:
    """`given` has a snapshot file, or else a ref, for each role."""
    files = read_surfaces({role: Path(name) for role, name in given.items() if is_file(name)})
    trees = {role: _named_tree(name) for role, name in given.items() if role not in files}
    by_authority = [trees[role] for role in ("base", "candidate", "stable") if role in trees]
    policy = policy_for(by_authority)
    clis = policy.cli
    if files or any(pair.approved for pair in pairs):
        root = next((surface.root.path for surface in files.values()), "")
        clis = (choose(policy, root, "by comparing snapshots that `generate` wrote"),)
    with capturer(progress, policy_tree_of(by_authority), with_schema=False) as captures:
        reports = [_compare_cli(captures, cli, files, trees, pairs, policy.severity) for cli in clis]
    return Report(
        compatible=all(report.compatible for report in reports),
        revisions={role: Revision(tree.label, tree.commit) for role, tree in trees.items()},
        comparisons=[comparison for report in reports for comparison in report.comparisons],
        notes=[*sorted(captures.notes), *(note for report in reports for note in report.notes)],
        records=[edit for report in reports for edit in report.records],
        errors=[error for report in reports for error in report.errors],
    )


def _compare_cli(
    captures: Capturer,
    cli: Cli,
    files: Mapping[str, Surface],
    trees: Mapping[str, CommitTree],
    pairs: Sequence[LedgerPair],
    severities: Mapping[str, Severity],
) -> Report:
    roles = [role for role in trees if role != "candidate"]
    found = in_parallel([partial(captures.reference, trees[role], cli, role) for role in roles])
    references = {role: captured for role, captured in zip(roles, found, strict=True) if captured}
    views = {role: View(surface) for role, surface in files.items()}
    views |= {role: captured.view for role, captured in references.items()}
    revisions = None
    if "candidate" in trees:
        candidate = captures.candidate(trees["candidate"], cli, may_be_absent=bool(views))
        revisions = CapturedRevisions(cli, candidate, references)
        views["candidate"] = candidate.view
    if revisions and not files:  # With both programs at hand, their parsers can be asked, as `check` does.
        differences = differences_of(revisions, severities)
    else:
        older = {role: views[role] for role in sorted(views) if role != "candidate"}
        differences = Differences(cli.name, views["candidate"], older, severities)
    report = judge(differences, "interface", pairs)
    if revisions:
        return report.with_comparisons([located(comparison, revisions) for comparison in report.comparisons])
    return report


def _named_tree(name: str) -> CommitTree:
    try:
        git = Repository(Path.cwd())
        return CommitTree(git, git.resolve(name), name)
    except GitError as error:
        raise GitError(f"There is no snapshot file {name}, so it was taken for a git ref. {error}") from None
