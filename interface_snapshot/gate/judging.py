"""Put together what judges one captured CLI: its findings, its records and its allowances."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from interface_snapshot.compare.declaration import Severity
from interface_snapshot.compare.findings import Finding
from interface_snapshot.gate.allowing import Allowances
from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.gate.candidate_policy import policy_findings
from interface_snapshot.gate.differences import Differences, Observed, Observer
from interface_snapshot.gate.governance import Governance, ledger_of
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.gate.receipts import moves_ever_made
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.gate.surfaces import documents, replays
from interface_snapshot.ledger.entries import Record
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.policy.allowances import Announcements, has_marks
from interface_snapshot.report.model import SurfaceName

R = TypeVar("R", bound=Record)

# Takes two revisions and the interface findings between them, and gives all findings on its own surface.
Stage = Callable[[RevisionPair, Sequence[Finding]], tuple[Sequence[Finding], Sequence[str]]]


def authorizer_for(governance: Governance, revisions: CapturedRevisions) -> Authorizer:
    policy, name = governance.policy, revisions.cli.name
    differences = differences_of(revisions, policy.severity, _faults(governance, revisions))
    return Authorizer(
        differences,
        _approved(governance, revisions),
        governance.proposed.of(name),
        policy.terms,
        Allowances(policy.allow, _announcements(governance, revisions, differences), _answers_for_base(governance)),
        partial(replays.check_renames, revisions.cli, revisions.candidate),
    )


def differences_of(
    revisions: CapturedRevisions,
    severities: Mapping[str, Severity],
    faults: Mapping[SurfaceName, Sequence[Finding]] = {},
) -> Differences:
    captured = {**revisions.references, "candidate": revisions.candidate}

    def observer(stage: Stage) -> Observer:
        def observe(old: str, new: str, interface: Sequence[Finding]) -> Observed:
            return Observed(
                *stage(RevisionPair(revisions.cli, old, captured[old], captured[new], severities), interface)
            )

        return observe

    observers = {surface: observer(stage) for surface, stage in _stages(revisions).items()}
    views = {role: reference.view for role, reference in revisions.references.items()}
    return Differences(revisions.cli.name, revisions.candidate.view, views, severities, observers, faults)


def _stages(revisions: CapturedRevisions) -> dict[SurfaceName, Stage]:
    stages: dict[SurfaceName, Stage] = {"interface": replays.replay_findings}
    if revisions.cli.has_command_line and revisions.cli.docs != ():
        stages["docs"] = documents.document_findings
    if revisions.cli.example:
        from interface_snapshot.gate.surfaces.examples import example_findings

        stages["examples"] = example_findings
    return stages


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


def _announcements(governance: Governance, revisions: CapturedRevisions, differences: Differences) -> Announcements:
    stable = differences.surfaces.get("stable")
    moved = []
    if governance.policy.allow.deprecated and stable and has_marks(stable):
        moved = [move.legacy.command for move in moves_ever_made(governance.fork.base)]
    return Announcements(differences.surfaces, revisions.releases, _next_major(governance, revisions), moved)


def _next_major(governance: Governance, revisions: CapturedRevisions) -> str:
    """What shows that the merge-base has a higher first version number than stable, or ""."""
    stable, base = governance.releases.stable, revisions.references.get("base")
    if not stable or not base or (stable.is_date and not governance.policy.allow.major):
        return ""
    for version in (governance.releases.highest_prerelease, base.capture.project.version):
        if version and version.major > stable.version.major:
            return f"the merge-base has version {version}, and the last release is {stable.tag}"
    return ""


def _answers_for_base(governance: Governance) -> bool:
    if not governance.policy.allow.inherited:
        return True
    return governance.fork.candidate_is_base_branch or governance.releases.candidate_is_release
