"""Point each finding at the candidate's source."""

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Location
from interface_snapshot.compare.matching import FlagMatch
from interface_snapshot.gate.capturing import CapturedCli
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.policy.places import POLICY, path_in
from interface_snapshot.projects.python.project import PROJECT_FILES
from interface_snapshot.report.model import Comparison
from interface_snapshot.surface.model import Command


def located(comparison: Comparison, revisions: CapturedRevisions) -> Comparison:
    """The comparison with a location on each finding that lacked one."""
    reference = revisions.references.get(comparison.reference)

    def with_location(finding: Finding) -> Finding:
        location = finding.location or _declaration(finding, reference, revisions) or _description(finding, revisions)
        return replace(finding, location=location)

    return comparison.map(with_location)


def _declaration(finding: Finding, reference: CapturedCli | None, revisions: CapturedRevisions) -> Location | None:
    """Where the candidate declares it; for what is gone, where it declares the nearest command."""
    surface, path, key = revisions.candidate.view.surface, finding.path, finding.flag
    while surface and path:
        if command := surface.resolve(path):
            places = revisions.candidate.places.get(command.path, {})
            if key and key not in places:
                key = _new_name(key, path, reference, command)
            if place := places.get(key) or places.get(""):
                return Location(*place)
        path, key = path.rpartition(" ")[0], ""
    return None


def _new_name(name: str, path: str, reference: CapturedCli | None, command: Command) -> str:
    """What the candidate calls the reference's flag, or ""."""
    surface = reference.view.surface if reference else None
    if not surface or path not in surface.commands:
        return ""
    return next((new.name for old, new in FlagMatch(surface.commands[path], command).kept if old.name == name), "")


def _description(finding: Finding, revisions: CapturedRevisions) -> Location | None:
    """The file that best stands for the whole CLI. Code scanning refuses a result that has none."""
    cli, candidate = revisions.cli, revisions.candidate
    source = cli.schema.file if finding.tool and cli.schema else cli.file
    paths = [candidate.capture.project.path(name) for name in (source, *PROJECT_FILES) if name]
    for path in (*paths, path_in(candidate.tree, POLICY)):
        if path in candidate.tree.files():
            return Location(path, 1)
    return None
