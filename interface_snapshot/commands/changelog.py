"""`changelog`: what changed from one revision to another, with the reasons on record and the allowances."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import dropwhile
from pathlib import Path

from packaging.version import Version

from interface_snapshot.commands.refs import policy_for, policy_tree_of
from interface_snapshot.compare.findings import Finding
from interface_snapshot.errors import GitError
from interface_snapshot.gate.allowing import Allowances
from interface_snapshot.gate.announcing import blocking_changes, with_releases
from interface_snapshot.gate.capturing import Capturer, capturer
from interface_snapshot.gate.findings import differences_of, narrowed, proved_aliases, unsound_renames
from interface_snapshot.gate.receipts import ever_consumed
from interface_snapshot.gate.release_notes import changes_since_stable
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.git.releases import Release, Releases, ReleaseScheme
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.policy.announcements import Announcements
from interface_snapshot.policy.file import read_policy
from interface_snapshot.policy.model import Policy
from interface_snapshot.projects.sources import Progress
from interface_snapshot.report.gaps import gap_notes
from interface_snapshot.report.model import Comparison, Report, verdict


def changes(start: str, end: str, progress: Progress, *, with_tests: bool = False) -> tuple[Report, str]:
    """The report, and the name of the revision that it starts from."""
    git = Repository(Path.cwd())
    new = CommitTree(git, git.resolve(end), end)
    own = read_policy(new)
    releases = Releases.of(new, own.scheme if own else ReleaseScheme())
    finals = releases.finals
    if not start and not finals:
        raise GitError(f"{end} follows no stable release to start from. Name a revision with --from.")
    old = CommitTree(git, git.resolve(start), start) if start else finals[0].tree
    up_to_start = list(dropwhile(lambda release: release.tree.commit != old.commit, finals))
    policy = policy_for([new, old])
    ledger = ever_consumed(new)
    comparisons = []
    with capturer(progress, policy_tree_of([new, old])) as captures:
        for cli in policy.cli:
            reference = captures.reference(old, cli, "stable")
            candidate = captures.candidate(new, cli, may_be_absent=bool(reference))
            references = {"stable": reference} if reference else {}
            revisions = CapturedRevisions(narrowed(cli, with_tests=with_tests), candidate, references)
            version = releases.candidate_tag.version if releases.candidate_tag else candidate.capture.project.version
            comparisons += _changes_of(revisions, policy, captures, up_to_start, ledger, version)
    return verdict(comparisons, sorted(captures.notes)), old.label


def _changes_of(
    revisions: CapturedRevisions,
    policy: Policy,
    captures: Capturer,
    finals: Sequence[Release],
    ledger: Ledger,
    version: Version | None,
) -> list[Comparison]:
    """`version` is the one that the later revision has."""
    differences = differences_of(revisions, policy.severity)
    if not revisions.references:
        return [differences.comparison("interface", "stable", [Finding("command_added", revisions.cli.name)])]
    captures.notes += [*gap_notes(differences.candidate.surface, differences.surfaces), *differences.notes]
    moves = [migration.paths for migration in ledger.migrations if isinstance(migration, CommandMove)]
    announced = Announcements(differences.surfaces, moves=moves, version=version, today=datetime.now(UTC).date())
    changes = blocking_changes(differences, ["interface"])
    announced = with_releases(announced, finals, revisions, changes, policy.allow, captures)
    aliases = proved_aliases(differences, unsound_renames(revisions, differences, ()))
    return changes_since_stable(revisions.cli, differences, ledger, aliases, Allowances(policy.allow, announced))
