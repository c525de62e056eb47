"""The gate."""

from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.capture.sources import Progress
from interface_snapshot.compare.findings import Finding, Location
from interface_snapshot.compare.matching import FlagMatch
from interface_snapshot.errors import PolicyError
from interface_snapshot.gate import replays
from interface_snapshot.gate.capturing import Capturer, Taken, capturer
from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.policy import POLICY
from interface_snapshot.gate.revisions import Fork
from interface_snapshot.gate.session import Hearing, hearings
from interface_snapshot.report.model import Comparison, Report, Revision, SurfaceName, verdict


def check(
    fork: Fork, stable_ref: str, only: SurfaceName | None, checker: str, progress: Progress, *, use_cache: bool
) -> Report:
    governance = Governance(fork, stable_ref)
    governance.enforce()
    governance.require_stable()
    notes = [*governance.notes, *_caveats(governance, only)]
    comparisons: list[Comparison] = []
    with capturer(progress, use_cache=use_cache, with_schema=only != "interface") as captures:
        for hearing in hearings(governance, captures):
            published = hearing.judgement.case.published
            found = hearing.judgement.comparisons([surface for surface in published if only in (None, surface)])
            progress(f"Replaying {hearing.cli.name} through the real parsers")
            replays.verify_renames(hearing)
            notes += [*hearing.judgement.notes, *replays.confirm_witnesses(hearing, found)]
            _locate(hearing, found)
            _check_removal(governance, hearing, found)
            comparisons += found
        if all(comparison.compatible for comparison in comparisons):
            notes += _try_own_policy(governance, captures)
    trees = {"candidate": fork.candidate, "base": fork.base, "stable": governance.stable}
    revisions = {role: Revision(tree.label, tree.commit) for role, tree in trees.items() if tree}
    return verdict(comparisons, list(dict.fromkeys([*notes, *sorted(captures.notes)])), revisions, checker)


def _caveats(governance: Governance, only: SurfaceName | None) -> list[str]:
    clis = governance.policy.cli
    notes = [f"{cli.name} is read from {cli.file}, which is taken on trust." for cli in clis if cli.file]
    if only != "interface" and not any(cli.schema for cli in clis):
        adds_one = governance.candidate_policy and any(cli.schema for cli in governance.candidate_policy.cli)
        if only == "schema" and not adds_one:
            raise PolicyError(
                f"No Schema is declared, so there is nothing to check. Add `schema = {{ derived = true }}`, or another "
                f"source, to a [[cli]] table in {POLICY}."
            )
        notes += [] if adds_one else ["No Schema is declared, so only the command-line interface was compared."]
    return notes


def _try_own_policy(governance: Governance, captures: Capturer) -> list[str]:
    """The candidate's policy will judge the next change, so it must be able to capture."""
    notes = []
    for cli in governance.candidate_policy.cli if governance.candidate_policy else ():
        judged = governance.policy.entry(cli.name)
        if cli != judged:
            captures.candidate(governance.fork.candidate, cli)
        if not judged:
            notes.append(f"{cli.name} is new in the policy, and is gated from the next change on.")
        elif cli.schema and not judged.schema:
            notes.append(f"The Schema of {cli.name} is new in the policy, and is gated from the next change on.")
    return notes


def _check_removal(governance: Governance, hearing: Hearing, comparisons: Sequence[Comparison]) -> None:
    listed = governance.candidate_policy and governance.candidate_policy.entry(hearing.cli.name) == hearing.cli
    if listed and not hearing.candidate.view.surface and all(comparison.compatible for comparison in comparisons):
        raise PolicyError(
            f"This change has no {hearing.cli.name}, but {POLICY} still lists it. Remove its [[cli]] table."
        )


def _locate(hearing: Hearing, comparisons: Sequence[Comparison]) -> None:
    for comparison in comparisons:
        reference = hearing.references.get(comparison.reference)
        for _, findings in comparison.levels():
            findings[:] = [replace(f, location=f.location or _location(f, reference, hearing)) for f in findings]


def _location(finding: Finding, reference: Taken | None, hearing: Hearing) -> Location | None:
    """Where the candidate declares it; for what is gone, where it declares the nearest command."""
    surface, path, key = hearing.candidate.view.surface, finding.path, finding.flag
    while surface and path:
        if command := surface.resolve(path):
            places = hearing.candidate.places.get(command.path, {})
            old = reference and reference.view.surface and reference.view.surface.commands.get(path)
            if old and key and key not in places:
                key = next((new.name for was, new in FlagMatch(old, command).kept if was.name == key), "")
            if place := places.get(key) or places.get(""):
                return Location(*place)
        path, key = path.rpartition(" ")[0], ""
    source = hearing.cli.schema.file if finding.tool and hearing.cli.schema else hearing.cli.file
    project = hearing.candidate.capture.project
    return Location(project.path(source or "pyproject.toml"), 1) if project.has(source or "pyproject.toml") else None
