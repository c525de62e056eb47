"""`changelog`: what changed from one revision to another, with the reasons on record and the allowances."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.commands.refs import policy_for, policy_tree_of
from interface_snapshot.compare.findings import Finding
from interface_snapshot.errors import GitError
from interface_snapshot.gate.allowing import Allowances, recognised_aliases
from interface_snapshot.gate.capturing import Capturer, capturer
from interface_snapshot.gate.differences import Differences
from interface_snapshot.gate.findings import differences_of, narrowed, unsound_renames
from interface_snapshot.gate.receipts import ever_consumed
from interface_snapshot.gate.revisions import CapturedRevisions, announcing_releases
from interface_snapshot.git.releases import Releases, ReleaseScheme
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.entries import record_key
from interface_snapshot.ledger.migrations import Migration, phase
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.policy.allowances import Announcements
from interface_snapshot.policy.file import read_policy
from interface_snapshot.policy.model import Policy
from interface_snapshot.projects.sources import Cli, Progress
from interface_snapshot.report.gaps import gap_notes
from interface_snapshot.report.model import Comparison, Report, SurfaceName, verdict


def changes(start: str, end: str, progress: Progress, *, with_tests: bool = False) -> tuple[Report, str]:
    """The report, and the name of the revision that it starts from."""
    git = Repository(Path.cwd())
    new = CommitTree(git, git.resolve(end), end)
    own = read_policy(new)
    releases = [release.tree for release in Releases.of(new, own.scheme if own else ReleaseScheme()).finals]
    if not start and not releases:
        raise GitError(f"{end} follows no stable release to start from. Name a revision with --from.")
    old = CommitTree(git, git.resolve(start), start) if start else releases[0]
    commits = [tree.commit for tree in releases]
    up_to_start = releases[commits.index(old.commit) :] if old.commit in commits else []
    policy = policy_for([new, old])
    ledger = ever_consumed(new)
    with capturer(progress, policy_tree_of([new, old])) as captures:
        comparisons = []
        for cli in policy.cli:
            comparisons += _changes_of(
                narrowed(cli, with_tests=with_tests), policy, captures, (old, new), up_to_start, ledger
            )
    return verdict(comparisons, sorted(captures.notes)), old.label


def _changes_of(
    cli: Cli,
    policy: Policy,
    captures: Capturer,
    ends: tuple[CommitTree, CommitTree],
    releases: Sequence[CommitTree],
    ledger: Ledger,
) -> list[Comparison]:
    old = captures.reference(ends[0], cli, "stable")
    new = captures.candidate(ends[1], cli, may_be_absent=bool(old))
    revisions = CapturedRevisions(cli, new, {"stable": old} if old else {})
    differences = differences_of(revisions, policy.severity)
    if old is None:
        return [differences.comparison("interface", "stable", [Finding("command_added", cli.name)])]
    captures.notes += [*gap_notes(new.view.surface, differences.surfaces), *differences.notes]
    found = differences.findings("interface")
    migrations = list(ledger.migrations)
    if policy.allow.aliases:
        unsound = unsound_renames(revisions, differences, ())
        migrations[:0] = [alias for alias in recognised_aliases(differences, found) if alias.key not in unsound]
    announced = Announcements(differences.surfaces, announcing_releases(releases, policy.allow, captures, cli, old))
    allowances = Allowances(policy.allow, announced)
    reasons = {change.match: change.reason for change in ledger.reviewed}

    def explained(surface: SurfaceName, finding: Finding) -> Finding:
        reason = finding.reason or reasons.get(record_key(finding.identity), "")
        if not reason and differences.blocks(finding):
            reason = allowances.reason(differences, surface, "stable", finding)
        return replace(finding, reason=reason)

    told: dict[SurfaceName, Sequence[Finding]] = {}
    told["interface"], renamed = _migrations_told_once(found["stable"], migrations, differences)
    for observed in ("docs", "examples"):
        told[observed] = differences.findings(observed).get("stable", ())
    if cli.schema and not cli.schema.derived:  # A derived Schema would repeat the command line's changes.
        told["schema"] = differences.findings("schema").get("stable", ())
    comparisons = [differences.comparison("interface", "stable", (), authorized=renamed)]
    for surface, findings in told.items():
        comparisons.append(differences.comparison(surface, "stable", [explained(surface, each) for each in findings]))
    return comparisons


def _migrations_told_once(
    findings: Sequence[Finding], migrations: Sequence[Migration], differences: Differences
) -> tuple[list[Finding], list[Finding]]:
    """The other findings, and those of an old name that still works beside a new one.

    A migration is told at what it retires, and not as each of its effects. Of two alike, the later one counts.
    """
    old, new = differences.surfaces["stable"], differences.candidate.surface
    carried_out = [each for each in migrations if (phase(each, old), phase(each, new)) == ("before", "after")]
    effects = {excuse: migration for migration in carried_out for excuse in migration.excuses()}
    others, renamed = [], []
    for finding in findings:
        migration = effects.get((finding.kind, finding.path, finding.flag))
        if migration is None:
            others.append(finding)
            continue
        words = str(migration).replace("`", "")
        explained = replace(finding, reason=f"This is the {words}. {migration.reason}")
        if finding.kind in ("flag_became_hidden", "command_became_hidden"):
            renamed.append(explained)
        elif len(migration.excuses()) == 1:
            others.append(explained)
    return others, renamed
