"""Collect what the releases and the merge-base have announced. The allowances rest on that."""

from interface_snapshot.gate.allowing import Allowances
from interface_snapshot.gate.differences import Differences
from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.receipts import moves_ever_made
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.policy.allowances import Announcements, has_marks


def allowances_of(governance: Governance, revisions: CapturedRevisions, differences: Differences) -> Allowances:
    announced = _announcements(governance, revisions, differences)
    return Allowances(governance.policy.allow, announced, _answers_for_base(governance))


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
