"""`[allow]`: the changes that need no record, because a release or the merge-base has announced them.

An allowance is a function from one change to its evidence. It excuses that change only if the evidence is about the
very flag or command, and the report quotes it.

Say that `--rush` is removed under `deprecated = 1`. The last release has `--rush` with the help "Deprecated: removed
in 3.0". That is a mark, but it promises a version, so the evidence holds only once the merge-base has reached 3.0.
"""

from collections.abc import Callable
from datetime import date
from typing import Annotated

from msgspec import Meta

from interface_snapshot.policy.announcements import (
    Announcements,
    Change,
    flag_in,
    lineage,
    marking_releases,
    open_promise,
    same_flag,
    twins,
)
from interface_snapshot.projects.sources import Table
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface

ALIAS_REASON = "Allowed by `aliases`: the old name stays as a hidden alias."

# These refuse or stop lines that never used the flag, so evidence about the flag alone does not cover them.
_NEW_DEMANDS = (
    *("flag_became_required", "required_flag_added", "flag_prompt_added"),
    *("parameter_became_required", "parameter_required_added"),
)


class Allow(Table, frozen=True):
    """What needs no record. Every key is off unless stated."""

    deprecated: Annotated[int, Meta(ge=0, le=20)] = 0  # Releases.
    aliases: bool = False
    experimental: bool = False
    unreleased: bool = False
    major: bool = False
    inherited: bool = False
    hidden: bool = False


# Gives the evidence on which an allowance excuses a change, or "".
Evidence = Callable[[Change, Announcements, Allow], str]


def _deprecated(change: Change, announced: Announcements, allow: Allow) -> str:
    if not change.is_retirement:
        return ""
    marking = marking_releases(change, announced)[: allow.deprecated]
    if len(marking) < allow.deprecated or open_promise(change, announced):
        return ""
    return f"it was deprecated, or a hidden alias, in {' and '.join(release.tag for release in marking)}"


def _experimental(change: Change, announced: Announcements, allow: Allow) -> str:
    for release in announced.elsewhere or ():  # Stable speaks for itself, as a reference.
        command = release.surface.resolve(change.path) if release.surface else None
        has_it = command and (command.flag(change.flag) or not flag_in(announced.references.get("base"), change))
        if has_it and not _experimental_mark(release.surface, change):
            return ""
    return _experimental_mark(announced.references.get(change.reference), change)


def _experimental_mark(surface: Surface | None, change: Change) -> str:
    command = surface.resolve(change.path) if surface else None
    if not surface or not command:
        return ""
    for each in lineage(surface, command):
        if each.experimental:
            return f"`{each.path}` is marked experimental"
    flag = command.flag(change.flag)
    if flag and flag.experimental and change.kind not in _NEW_DEMANDS:
        return f"{flag.spelling} is marked experimental"
    return ""


def _unreleased(change: Change, announced: Announcements, allow: Allow) -> str:
    base = announced.references.get("base")
    # Without a release, tags say nothing of what users have, so nothing counts as unreleased.
    if change.reference != "base" or not base or not announced.releases or announced.elsewhere is None:
        return ""
    command = base.resolve(change.path)
    if command is None:
        return ""
    stable = announced.releases[0]
    paths = _paths_of(command, base, change, announced)
    released: list[Command] = []
    for release in (stable, *announced.elsewhere):
        if release.surface:
            released += filter(None, map(release.surface.resolve, paths))
    if not released:
        return f"{stable.tag} does not have `{change.path}`"
    flag = command.flag(change.flag)
    if not flag or change.kind in _NEW_DEMANDS:
        return ""
    names = _names_of(flag, command, change)
    for each in released:
        if "flags" in each.unknown or any(same_flag(each, name) for name in names):
            return ""
    return f"{stable.tag} does not have {flag.spelling}"


def _paths_of(command: Command, base: Surface, change: Change, announced: Announcements) -> list[str]:
    """Each way to type a command of the base, for a release may have it under an older name."""
    paths = [change.path]
    if change.kind == "command_alias_removed":  # Only this one word is lost.
        return paths
    others = [twin.path for twin in twins(command, base, announced.base_places) if twin.hidden]
    others += [move[0] for move in announced.moves if move[1] == command.path]
    for path in others:
        restored = change.candidate.resolve(path) if change.candidate else None
        is_undone = change.kind == "command_removed" and restored and not restored.hidden
        if not is_undone:
            paths.append(path)
    for each in lineage(base, command):
        paths += [f"{each.parent} {alias}{command.path.removeprefix(each.path)}" for alias in each.aliases]
    return paths


def _names_of(flag: Flag, command: Command, change: Change) -> list[Flag]:
    """The flag and its hidden aliases, or the flag that it is an alias of. Undoing a rename loses only the new name."""
    names = [flag]
    for other in command.flags:
        restored = flag_in(change.candidate, change._replace(flag=other.name))
        is_undone = change.kind == "flag_removed" and restored and not restored.hidden
        if (other.alias_of == flag.name or other.name == flag.alias_of) and not is_undone:
            names.append(other)
    return names


def _major(change: Change, announced: Announcements, allow: Allow) -> str:
    return announced.next_major


def _hidden(change: Change, announced: Announcements, allow: Allow) -> str:
    """Whatever else happens to it is a finding of its own. A new alias is for `aliases` to prove."""
    if change.kind == "command_became_hidden":
        return f"`{change.path}` is only hidden, and still works"
    old = flag_in(announced.references.get(change.reference), change)
    if change.kind != "flag_became_hidden" or not old:
        return ""
    new = flag_in(change.candidate, change)
    if new and new.dest != old.dest and not new.from_help:
        return ""
    if new and new.alias_of not in ("", old.alias_of):
        target = flag_in(announced.references.get(change.reference), change._replace(flag=new.alias_of))
        if not target or target.slot != old.slot:
            return ""
    return f"{old.spelling} is only hidden, and still works"


# The other two keys are not about one finding. `aliases` grants whole migrations, and `inherited` lowers a severity.
_ALLOWANCES: dict[str, Evidence] = {
    "deprecated": _deprecated,
    "experimental": _experimental,
    "unreleased": _unreleased,
    "hidden": _hidden,
    "major": _major,
}


def reason_to_allow(change: Change, announced: Announcements, allow: Allow) -> str:
    """The first allowance that is on and excuses the change, with its evidence; "" if there is none."""
    for key, evidence_for in _ALLOWANCES.items():
        if getattr(allow, key) and (evidence := evidence_for(change, announced, allow)):
            return f"Allowed by `{key}`: {evidence}."
    return ""


def advice(change: Change, announced: Announcements, allow: Allow) -> str:
    """How an allowance could spare this change its record, or ""."""
    for key, evidence_for in _ALLOWANCES.items():
        if not getattr(allow, key) and (evidence := evidence_for(change, announced, Allow(deprecated=1))):
            setting = "deprecated = 1" if key == "deprecated" else f"{key} = true"
            return f"Since {evidence}, it would need no record once the base branch has `{setting}` under [allow]."
    if not allow.deprecated or not change.is_retirement:
        return ""
    if promised := open_promise(change, announced):
        release, promise = promised
        said = f"Its deprecation in {release.tag} promises to keep it until {promise.words}"
        if isinstance(promise.due, date):
            return f"{said}, after which it can go with no record."
        return f"{said}. Once the base branch has that version, or a pre-release tag of it, it can go with no record."
    remaining = allow.deprecated - len(marking_releases(change, announced))
    releases = "1 more release" if remaining == 1 else f"{remaining} more releases"
    return f"Or mark it as deprecated for {releases}, after which it can go with no record."
