"""Collect what the releases and the merge-base have announced. A release is asked only where a finding needs it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from interface_snapshot.errors import CaptureError, InputError, LimitError
from interface_snapshot.gate.allowing import Allowances
from interface_snapshot.gate.capturing import CapturedCli, Capturer
from interface_snapshot.gate.differences import Differences
from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.receipts import moves_ever_made
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.gate.surfaces.notices import printed_on_use
from interface_snapshot.gate.versions import Versions
from interface_snapshot.git import releases as tags
from interface_snapshot.policy.allowances import Allow, reason_to_allow
from interface_snapshot.policy.announcements import Announcements, Change, Release, mark_of, retired_in
from interface_snapshot.projects.sources import Cli
from interface_snapshot.report.model import SurfaceName
from interface_snapshot.surface.formats.help.labels import deprecation_notice
from interface_snapshot.surface.model import Flag

_FAILURES = (CaptureError, InputError, LimitError)


def allowances_of(
    governance: Governance,
    revisions: CapturedRevisions,
    differences: Differences,
    versions: Versions,
    captures: Capturer,
) -> Allowances:
    allow, base = governance.policy.allow, revisions.references.get("base")
    changes = blocking_changes(differences, ["interface"])
    announced = Announcements(
        differences.surfaces,
        base_places=base.places if base else {},
        moves=[move.paths for move in moves_ever_made(governance.fork.base)] if changes else (),
        next_major=versions.next_major,
        version=versions.reached,
        today=datetime.now(UTC).date(),
    )
    finals = list(governance.releases.finals)
    if finals and versions.released:
        finals[0] = finals[0]._replace(version=versions.released)
    announced = with_releases(announced, finals, revisions, changes, allow, captures)
    if (allow.unreleased or allow.experimental or changes) and (later := governance.releases.later_elsewhere()):
        changes = blocking_changes(differences, differences.published)
        if any(reason_to_allow(change, announced, Allow(unreleased=True, experimental=True)) for change in changes):
            announced = announced._replace(elsewhere=_releases_elsewhere(later, revisions.cli, captures))
    answers_for_base = governance.fork.candidate_is_base_branch or governance.releases.candidate_is_release
    return Allowances(allow, announced, answers_for_base, revisions.candidate.places)


def blocking_changes(differences: Differences, surfaces: Sequence[SurfaceName]) -> list[Change]:
    """What the blocking findings on these surfaces are about. A finding on a line names no flag."""
    changes = []
    for surface in surfaces:
        for reference, findings in differences.findings(surface).items():
            for finding in filter(differences.blocks, findings):
                flag = finding.flag if surface in ("interface", "schema") else ""
                changes.append(Change(finding.kind, reference, finding.path, flag, differences.candidate.surface))
    return changes


def with_releases(
    announced: Announcements,
    finals: Sequence[tags.Release],
    revisions: CapturedRevisions,
    changes: Sequence[Change],
    allow: Allow,
    captures: Capturer,
) -> Announcements:
    """Add stable, and earlier releases for as long as each has marked something that is now hidden or removed."""
    if not finals:
        return announced
    retired = [change for change in changes if change.is_retirement and allow.deprecated]
    releases = [_release(finals[0], revisions.references.get("stable"), retired, announced)]
    for final in finals[1 : allow.deprecated]:
        retired = [change for change in retired if mark_of(releases[-1], change, announced)]
        if not retired:
            break
        try:
            earlier = _capture(final, revisions.cli, captures)
            if earlier and releases[0].surface:  # Where only the help is read, what it hides has to be asked for.
                from interface_snapshot.gate.surfaces.asking import with_unlisted

                earlier = with_unlisted(earlier, [releases[0].surface])
            releases.append(_release(final, earlier, retired, announced))
        except _FAILURES as error:
            captures.notes.append(f"{_first_line(error)} So its marks do not count.")
            break
    return announced._replace(releases=releases)


def _release(
    final: tags.Release, captured: CapturedCli | None, retired: Sequence[Change], announced: Announcements
) -> Release:
    """A release, with the notices that it prints when what is retired is used."""
    if captured is None:
        return Release(final.tag, None)
    release = Release(final.tag, captured.view.surface, captured.places, final.version)
    notices: dict[tuple[str, str], str] = {}
    for change in retired:
        subjects = retired_in(release, change, announced)
        if not subjects or (change.path, change.flag) in notices:
            continue
        flag = subjects[0].name if isinstance(subjects[0], Flag) else ""
        printed = printed_on_use(captured, change.path, flag)
        notices[change.path, change.flag] = " ".join(deprecation_notice(each, printed) for each in subjects).strip()
    return release._replace(notices=notices)


def _releases_elsewhere(finals: Sequence[tags.Release], cli: Cli, captures: Capturer) -> list[Release] | None:
    releases = []
    for final in finals:
        try:
            captured = _capture(final, cli, captures)
        except _FAILURES as error:
            captures.notes.append(
                f"{_first_line(error)} It may have what stable lacks, so nothing counts as unreleased."
            )
            return None
        releases.append(Release(final.tag, captured.view.surface if captured else None))
    return releases


def _capture(final: tags.Release, cli: Cli, captures: Capturer) -> CapturedCli | None:
    return captures.reference(final.tree, replace(cli, schema=None, example=()), "stable")


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
