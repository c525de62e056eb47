"""Where the base already breaks stable, going back to stable's state is a repair and no finding."""

from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.tree_rules import COLLISION, RULES_CHANGED
from interface_snapshot.surface.tree import Surface


def without_repairs(
    against_base: Sequence[Finding], base_breaks: Sequence[Finding], stable: Surface, candidate: Surface
) -> list[Finding]:
    broken = {_subject(finding) for finding in base_breaks}
    return [
        finding
        for finding in against_base
        if finding.kind == COLLISION.kind
        or _subject(finding) not in broken
        or _state(stable, finding) != _state(candidate, finding)
    ]


def _subject(finding: Finding) -> tuple[str, str]:
    """Positionals are judged together with their command, since each one's meaning depends on the others."""
    return (finding.path, "" if finding.flag.startswith("<") else finding.flag)


def _state(surface: Surface, finding: Finding) -> object:
    if finding.kind == RULES_CHANGED.kind:
        return surface.snapshot.rules
    path, name = _subject(finding)
    command = surface.resolve(path)
    if command and name:
        flag = command.flag(name)
        return flag and replace(flag, summary="")
    if command:
        positionals = tuple(replace(positional, summary="") for positional in command.positionals)
        return replace(command, summary="", local_flags=(), inherited_flags=(), positionals=positionals)
    return None
