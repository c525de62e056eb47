"""Where the base already breaks stable, going back to stable's state is a repair and no finding."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Identity
from interface_snapshot.compare.rules.tree_rules import COLLISION, RULES_CHANGED
from interface_snapshot.surface.tree import Surface


def repairs(
    against_base: Iterable[Finding], base_breaks: Callable[[], Iterable[Finding]], stable: Surface, candidate: Surface
) -> set[Identity]:
    """`base_breaks` is a third comparison, so it is asked for only when something has gone back."""
    restored = [f for f in against_base if f.kind != COLLISION.kind and _state(stable, f) == _state(candidate, f)]
    broken = {_subject(finding) for finding in base_breaks()} if restored else set()
    return {finding.identity for finding in restored if _subject(finding) in broken}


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
