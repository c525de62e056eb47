"""The gate."""

from msgspec.structs import replace

from interface_snapshot.capture.sources import Progress
from interface_snapshot.errors import LifecycleError
from interface_snapshot.gate import replays
from interface_snapshot.gate.capturing import capturer
from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.locations import locate
from interface_snapshot.gate.notes import caveats, open_ended, uncommitted, ungated
from interface_snapshot.gate.session import hearings
from interface_snapshot.gate.succession import try_next_policy
from interface_snapshot.git.revisions import Fork
from interface_snapshot.report.model import Comparison, Report, Revision, SurfaceName, verdict


def check(
    fork: Fork, stable_ref: str, only: SurfaceName | None, checker: str, progress: Progress, *, use_cache: bool
) -> Report:
    unseen = uncommitted(fork.candidate)
    try:
        report = _check(Governance(fork, stable_ref), only, checker, progress, use_cache=use_cache)
    except LifecycleError as error:
        raise LifecycleError("\n".join([str(error), *unseen])) from None
    return replace(report, notes=[*report.notes, *unseen])


def _check(
    governance: Governance, only: SurfaceName | None, checker: str, progress: Progress, *, use_cache: bool
) -> Report:
    fork = governance.fork
    governance.enforce()
    governance.require_stable()
    notes = [*governance.notes, *caveats(governance, only)]
    comparisons: list[Comparison] = []
    with capturer(progress, use_cache=use_cache, with_schema=only != "interface") as captures:
        heard = list(hearings(governance, captures))
        notes += [*ungated(governance, heard), *open_ended(heard)]
        for hearing in heard:
            published = hearing.judgement.case.published
            found = hearing.judgement.comparisons([surface for surface in published if only in (None, surface)])
            progress(f"Replaying {hearing.cli.name} through the real parsers")
            replays.verify_renames(hearing)
            notes += [*hearing.judgement.notes, *replays.confirm_witnesses(hearing, found)]
            locate(hearing, found)
            comparisons += found
        if all(comparison.compatible for comparison in comparisons):
            notes += try_next_policy(governance, heard, captures)
    trees = {"candidate": fork.candidate, "base": fork.base, "stable": governance.stable}
    revisions = {role: Revision(tree.label, tree.commit) for role, tree in trees.items() if tree}
    return verdict(comparisons, list(dict.fromkeys([*notes, *sorted(captures.notes)])), revisions, checker)
