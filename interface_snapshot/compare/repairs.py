"""Where the base already breaks stable, going back to stable's state is a repair and no finding."""

from collections.abc import Iterable

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Identity
from interface_snapshot.compare.rules.tree_rules import COLLISION, MODULE_ENTRY_REMOVED, RULES_CHANGED
from interface_snapshot.surface.binding.values import VERSION
from interface_snapshot.surface.model import Flag
from interface_snapshot.surface.tree import Surface


def repairs(
    against_base: Iterable[Finding], base_breaks: Iterable[Finding], stable: Surface, candidate: Surface
) -> set[Identity]:
    """The findings against the base that only undo a break of stable."""
    broken = {_subject(finding) for finding in base_breaks}
    repaired = set()
    for finding in against_base:
        if _subject(finding) in broken and _is_restored(finding, stable, candidate):
            repaired.add(finding.identity)
    return repaired


def mended_examples(
    against_base: Iterable[Finding], base_breaks: Iterable[Finding], against_stable: Iterable[Finding]
) -> set[Identity]:
    """Likewise for output. A policy's example is mended as a whole, and automatic lines command by command."""
    mended = {(each.path, each.flag) for each in base_breaks} - {(each.path, each.flag) for each in against_stable}
    return {finding.identity for finding in against_base if (finding.path, finding.flag) in mended}


def was_edited(old: Surface, new: Surface, finding: Finding) -> bool:
    """Whether the newer revision has what the finding is about, but declares it in another way.

    A default that holds the program's version does so with each release, although snapshots mask that.
    """
    state = _state(new, finding)
    if isinstance(state, Flag) and VERSION in state.default:
        return True
    return state is not None and state != _state(old, finding)


def _is_restored(finding: Finding, stable: Surface, candidate: Surface) -> bool:
    return finding.kind != COLLISION.kind and _state(stable, finding) == _state(candidate, finding)


def _subject(finding: Finding) -> tuple[str, str]:
    """Its path and flag. Positionals go with their command, since each one's meaning depends on the others."""
    if finding.kind == MODULE_ENTRY_REMOVED.kind:
        return finding.path, finding.kind
    if finding.flag.startswith("<"):
        return finding.path, ""
    return finding.path, finding.flag


def _state(surface: Surface, finding: Finding) -> object:
    """The finding's subject in this revision, without its help text. None where it does not exist."""
    if finding.kind == RULES_CHANGED.kind:
        return surface.snapshot.rules
    if finding.kind == MODULE_ENTRY_REMOVED.kind:
        return surface.snapshot.module_entries
    path, name = _subject(finding)
    command = surface.resolve(path)
    if command is None:
        return None
    if name:
        flag = command.flag(name)
        return flag and replace(flag, summary="")
    positionals = tuple(replace(positional, summary="") for positional in command.positionals)
    return replace(command, summary="", local_flags=(), inherited_flags=(), positionals=positionals)
