"""Capture each gated CLI at every revision that the change is judged by."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import CaptureError
from interface_snapshot.gate.capturing import CapturedCli, Capturer
from interface_snapshot.gate.governance import Governance
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.policy.allowances import Allow, Release, has_marks
from interface_snapshot.projects.sources import Cli


class CapturedRevisions(NamedTuple):
    """One CLI at the candidate and at its references, in memory."""

    cli: Cli
    candidate: CapturedCli
    references: dict[str, CapturedCli]  # "base" and "stable", where they have the CLI.
    releases: Sequence[Release] = ()  # Stable first, then as many as the `deprecated` allowance looks at.


def capture_revisions(governance: Governance, capturer: Capturer) -> list[CapturedRevisions]:
    """Every reference is in memory before any of the candidate's code runs."""
    clis = governance.policy.cli
    trees = {"base": governance.fork.base}
    if governance.stable:
        trees["stable"] = governance.stable
    wanted = [(cli, role) for cli in clis for role in trees]
    jobs = [partial(_reference, governance, capturer, cli, role, trees[role]) for cli, role in wanted]
    references: dict[str, dict[str, CapturedCli]] = {cli.name: {} for cli in clis}
    for (cli, role), captured in zip(wanted, in_parallel(jobs), strict=True):
        if captured:
            references[cli.name][role] = captured
    finals = [release.tree for release in governance.releases.finals]
    releases = {}
    for cli in clis:
        stable = references[cli.name].get("stable")
        releases[cli.name] = announcing_releases(finals, governance.policy.allow, capturer, cli, stable)
    revisions = []
    for cli in clis:
        own = references[cli.name]
        if own or not governance.is_unlisted(cli):
            candidate = capturer.candidate(governance.fork.candidate, cli, may_be_absent=bool(own))
            revisions.append(CapturedRevisions(cli, candidate, own, releases[cli.name]))
    return revisions


def _reference(governance: Governance, capturer: Capturer, cli: Cli, role: str, tree: CommitTree) -> CapturedCli | None:
    try:
        return capturer.reference(tree, cli, role, may_stand_in=role == "base")
    except CaptureError:
        if not governance.is_unlisted(cli):
            raise
        capturer.notes.append(f"{cli.name} is not in the new policy and cannot be captured, so it was not compared.")
        return None


def announcing_releases(
    finals: Sequence[CommitTree], allow: Allow, capturer: Capturer, cli: Cli, newest: CapturedCli | None
) -> list[Release]:
    """The newest of these releases, which is already captured, and as many more as `deprecated` looks at."""
    if not finals:
        return []
    surface = newest.view.surface if newest else None
    releases = [Release(finals[0].label, surface)]
    earlier = finals[1 : allow.deprecated]
    if earlier and surface and has_marks(surface):
        surfaces = in_parallel([partial(capturer.earlier_release, tree, cli) for tree in earlier])
        releases += map(Release, [tree.label for tree in earlier], surfaces)
    return releases
