"""The findings stage: ask one CLI's revisions everything that the verdict needs. Nothing is run after this."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Severity
from interface_snapshot.compare.findings import Finding
from interface_snapshot.gate.allowing import Allowances, recognised_aliases
from interface_snapshot.gate.announcing import allowances_of
from interface_snapshot.gate.candidate_policy import policy_findings
from interface_snapshot.gate.capturing import CapturedCli, Capturer
from interface_snapshot.gate.differences import BySurface, Differences, Found, lost_program, references_disagree
from interface_snapshot.gate.governance import Governance, ledger_of
from interface_snapshot.gate.observing import Observations, observe
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.gate.receipts import ever_consumed
from interface_snapshot.gate.release_notes import changes_since_stable, step_findings
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.gate.surfaces import replays
from interface_snapshot.gate.versions import versions_of
from interface_snapshot.ledger.entries import Record
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.migrations import Migration, phase
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.projects.sources import Cli
from interface_snapshot.report.model import Coverage, SurfaceName
from interface_snapshot.usage.rules import LINE_INVALID, LINE_LEGACY

R = TypeVar("R", bound=Record)

# The candidate's own documents have these faults, so they are reported once, against the base.
_FAULTS_OF_DOCUMENTS = (LINE_INVALID.kind, LINE_LEGACY.kind)


class CliFindings(NamedTuple):
    """One CLI's findings, and the evidence that may excuse them."""

    differences: Differences
    coverage: Coverage | None
    allowances: Allowances
    approved: Ledger  # The merge-base's records.
    unsound_renames: Mapping[tuple[str, ...], str]  # By a rename's key: how the real parser tells its spellings apart.


def findings_of(governance: Governance, revisions: CapturedRevisions, captures: Capturer) -> CliFindings:
    cli, policy = revisions.cli, governance.policy
    approved = _approved(governance, revisions)
    has_receipts = any(change.state == "consumed" for change in approved.reviewed)
    found, coverage = _observe_pairs(revisions, policy.severity, has_receipts=has_receipts)
    differences = _differences(revisions, policy.severity, found)
    unsound = unsound_renames(revisions, differences, governance.proposed.of(cli.name).migrations)
    versions = versions_of(governance, revisions)
    allowances = allowances_of(governance, revisions, differences, versions, captures)

    faults = _faults(governance, revisions)
    stable, release = governance.releases.stable, governance.releases.candidate_tag
    if release and stable and "stable" in differences.surfaces and versions.follows_tags and not stable.is_date:
        ledger = ever_consumed(governance.fork.candidate)
        changes = changes_since_stable(cli, differences, ledger, proved_aliases(differences, unsound), allowances)
        faults["interface"] += step_findings(cli.name, stable, release, changes)
    differences = _differences(revisions, policy.severity, found._replace(faults=faults))
    return CliFindings(differences, coverage, allowances, approved, unsound)


def differences_of(revisions: CapturedRevisions, severities: Mapping[str, Severity]) -> Differences:
    """The same findings, for the commands that compare revisions outside the gate."""
    found, _ = _observe_pairs(revisions, severities, has_receipts=False)
    return _differences(revisions, severities, found)


def narrowed(cli: Cli, only: SurfaceName | None = None, *, with_tests: bool = False) -> Cli:
    """The CLI with the sources of lines that the options ask for."""
    if only == "schema":
        return replace(cli, example=(), run=(), docs=())
    if with_tests and "tests" not in cli.run:
        return replace(cli, run=(*cli.run, "tests"))
    return cli


def unsound_renames(
    revisions: CapturedRevisions, differences: Differences, on_record: Sequence[Migration]
) -> dict[tuple[str, ...], str]:
    """Put each rename that the candidate shows, on record or not, through its real parser."""
    renames = {}
    for migration in (*on_record, *recognised_aliases(differences, differences.findings("interface"))):
        if isinstance(migration, FlagRename) and phase(migration, differences.candidate.surface) == "after":
            renames[migration.key] = migration
    problems = replays.check_renames(revisions.cli, revisions.candidate, list(renames.values()))
    return {rename.key: problem for rename, problem in problems.items()}


def proved_aliases(differences: Differences, unsound: Mapping[tuple[str, ...], str]) -> list[Migration]:
    aliases = recognised_aliases(differences, differences.findings("interface"))
    return [alias for alias in aliases if alias.key not in unsound]


def _differences(revisions: CapturedRevisions, severities: Mapping[str, Severity], found: Found) -> Differences:
    views = {role: reference.view for role, reference in revisions.references.items()}
    return Differences(revisions.cli.name, revisions.candidate.view, views, severities, found)


def _observe_pairs(
    revisions: CapturedRevisions, severities: Mapping[str, Severity], *, has_receipts: bool
) -> tuple[Found, Coverage | None]:
    """Observe each pair of revisions that matters, once. The coverage is the base's."""
    cli, candidate = revisions.cli, revisions.candidate
    base, stable = revisions.references.get("base"), revisions.references.get("stable")
    is_one_commit = base and stable and base.tree.commit == stable.tree.commit
    notes: list[str] = []

    def ask(role: str, old: CapturedCli, new: CapturedCli) -> Observations:
        if not new.view.surface:
            return Observations(lost_program(cli.name), [])
        observations = observe(RevisionPair(cli, role, old, new, severities))
        notes.extend(observations.notes)
        return observations

    against: dict[str, BySurface] = {}
    coverage = None
    if base:
        observations = ask("base", base, candidate)
        against["base"], coverage = observations.findings, observations.coverage
    if is_one_commit:
        against["stable"] = {surface: _breaks_only(found) for surface, found in against["base"].items()}
    elif stable:
        against["stable"] = ask("stable", stable, candidate).findings

    inherited: BySurface = {}
    # Whether a receipt is stale depends on the base alone, whatever the candidate does.
    if base and stable and not is_one_commit and (has_receipts or references_disagree(against, severities)):
        inherited = ask("stable", stable, base).findings
    return Found(against, inherited, notes=notes), coverage


def _breaks_only(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.kind not in _FAULTS_OF_DOCUMENTS]


def _faults(governance: Governance, revisions: CapturedRevisions) -> dict[SurfaceName, list[Finding]]:
    name = revisions.cli.name
    faults: dict[SurfaceName, list[Finding]] = {}
    faults["interface"] = [finding for finding in policy_findings(governance) if finding.path == name]
    if catalog := revisions.candidate.view.catalog:
        from interface_snapshot.schema.audit import audit

        faults["schema"] = audit(catalog(()), name)
    return faults


def _approved(governance: Governance, revisions: CapturedRevisions) -> Ledger:
    """The merge-base's records. What it consumed after its stand-in is pending, since the stand-in does not show it."""
    approved = governance.approved.of(revisions.cli.name)
    base = revisions.references.get("base")
    if base is None or base.tree.commit == governance.fork.base.commit:
        return approved
    shown = {record.key for record in ledger_of(base.tree).records if record.state == "consumed"}

    def as_of_stand_in(record: R) -> R:
        return record if record.key in shown else record.with_state("pending")

    return Ledger(tuple(map(as_of_stand_in, approved.migrations)), tuple(map(as_of_stand_in, approved.reviewed)))
