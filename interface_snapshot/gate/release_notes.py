"""The changes since a release as its users see them, and whether a new release's number is large enough for them."""

from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.version_steps import STEP_TOO_SMALL, is_smaller, step_between
from interface_snapshot.gate.allowing import Allowances
from interface_snapshot.gate.differences import Differences
from interface_snapshot.git.releases import Release
from interface_snapshot.ledger.entries import record_key
from interface_snapshot.ledger.migrations import Migration, phase
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.projects.sources import Cli
from interface_snapshot.report.changelog import semver_step
from interface_snapshot.report.entries import entries
from interface_snapshot.report.model import Comparison, SurfaceName, verdict

_HIDINGS = ("flag_became_hidden", "command_became_hidden")


def changes_since_stable(
    cli: Cli, differences: Differences, ledger: Ledger, aliases: Sequence[Migration], allowances: Allowances
) -> list[Comparison]:
    """A break stays a break here, whatever excused it. `ledger` has every record that was ever consumed."""
    reasons = {change.match: change.reason for change in ledger.reviewed}

    def explained(surface: SurfaceName, finding: Finding) -> Finding:
        reason = finding.reason or reasons.get(record_key(finding.identity), "")
        if not reason and differences.blocks(finding):
            reason = allowances.reason(differences, surface, "stable", finding)
        is_only_hidden = finding.kind in _HIDINGS and reason.startswith("Allowed by `hidden`")
        return replace(finding, reason=reason, only_warns=finding.only_warns or is_only_hidden)

    migrations = [*aliases, *ledger.migrations] if allowances.allow.aliases else ledger.migrations
    told: dict[SurfaceName, Sequence[Finding]] = {}
    told["interface"], renamed = _migrations_told_once(differences, migrations)
    told["docs"] = differences.findings("docs").get("stable", ())
    told["examples"] = differences.findings("examples").get("stable", ())
    if cli.schema and not cli.schema.derived:  # A derived Schema would repeat the command line's changes.
        told["schema"] = differences.findings("schema").get("stable", ())
    comparisons = [differences.comparison("interface", "stable", (), authorized=renamed)]
    for surface, findings in told.items():
        comparisons.append(differences.comparison(surface, "stable", [explained(surface, each) for each in findings]))
    return comparisons


def step_findings(name: str, stable: Release, release: Release, changes: list[Comparison]) -> list[Finding]:
    taken = step_between(stable.version.release, release.version.release)
    asked = semver_step(entries(verdict(changes, [])))
    if not is_smaller(taken, asked):
        return []
    return [
        Finding(STEP_TOO_SMALL.kind, name, before=f"{release.tag} is a {taken} step from {stable.tag}", after=asked)
    ]


def _migrations_told_once(
    differences: Differences, migrations: Sequence[Migration]
) -> tuple[list[Finding], list[Finding]]:
    """The other findings, and those of an old name that still works beside a new one.

    A migration is told at what it retires, and not as each of its effects. Of two alike, the later one counts.
    """
    old, new = differences.surfaces["stable"], differences.candidate.surface
    carried_out = [each for each in migrations if (phase(each, old), phase(each, new)) == ("before", "after")]
    effects = {excuse: migration for migration in carried_out for excuse in migration.excuses()}
    others, renamed = [], []
    for finding in differences.findings("interface")["stable"]:
        migration = effects.get((finding.kind, finding.path, finding.flag))
        if migration is None:
            others.append(finding)
            continue
        words = str(migration).replace("`", "")
        explained = replace(finding, reason=f"This is the {words}. {migration.reason}")
        if finding.kind in _HIDINGS:
            renamed.append(explained)
        elif len(migration.excuses()) == 1:
            others.append(explained)
    return others, renamed
