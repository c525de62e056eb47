"""Point each finding at the candidate's source."""

from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Location
from interface_snapshot.compare.matching import FlagMatch
from interface_snapshot.gate.capturing import Taken
from interface_snapshot.gate.session import Hearing
from interface_snapshot.report.model import Comparison


def locate(hearing: Hearing, comparisons: Sequence[Comparison]) -> None:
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
