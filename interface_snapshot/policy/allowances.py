"""`[allow]`: the changes that need no record, because a release or the merge-base has announced them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta
from msgspec.structs import replace

from interface_snapshot.projects.sources import Table
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface

_FLAG_RETIRED = ("flag_removed", "flag_became_hidden")
_COMMAND_RETIRED = ("command_removed", "command_became_hidden", "command_alias_removed")
# These refuse lines that never used the flag, so a mark on the flag alone announces nothing.
_NEW_DEMANDS = ("flag_became_required", "required_flag_added")


class Allow(Table, frozen=True):
    """What needs no record. Every key is off unless stated."""

    deprecated: Annotated[int, Meta(ge=0, le=20)] = 0  # Releases.
    aliases: bool = False
    experimental: bool = False
    unreleased: bool = False
    major: bool = False
    inherited: bool = False
    hidden: bool = False


class Release(NamedTuple):
    tag: str
    surface: Surface | None  # None where it lacks the CLI.


class Announcements(NamedTuple):
    """What the releases and the merge-base hold. Nothing here comes from the candidate."""

    references: Mapping[str, Surface]
    releases: Sequence[Release] = ()  # The newest first, and only as many as `deprecated` looks at.
    next_major: str = ""  # What shows that the merge-base has a higher first version number than stable.
    moved_commands: Collection[str] = ()  # The legacy paths of all moves on record.


class Change(NamedTuple):
    """One thing that a finding says happened to a flag or command of a reference."""

    kind: str
    reference: str
    path: str
    flag: str = ""  # A flag's name, "<name>" for a positional, or "" for the command itself.


# Gives the evidence on which an allowance excuses a change, or "".
Evidence = Callable[[Change, Announcements, Allow], str]


def _deprecated(change: Change, announced: Announcements, allow: Allow) -> str:
    if not is_retirement(change) or marking_releases(change, announced) < allow.deprecated:
        return ""
    tags = " and ".join(release.tag for release in announced.releases[: allow.deprecated])
    return f"it was deprecated, or a hidden alias, in {tags}"


def _experimental(change: Change, announced: Announcements, allow: Allow) -> str:
    surface = announced.references.get(change.reference)
    command = surface.resolve(change.path) if surface else None
    if not surface or not command:
        return ""
    for each in (*surface.ancestors(command.path), command):
        if each.experimental:
            return f"`{each.path}` is marked experimental"
    flag = command.flag(change.flag)
    if flag and flag.experimental and change.kind not in _NEW_DEMANDS:
        return f"{flag.spelling} is marked experimental"
    return ""


def _unreleased(change: Change, announced: Announcements, allow: Allow) -> str:
    # Without a release, tags say nothing of what users have, so nothing counts as unreleased.
    if change.reference != "base" or not announced.releases:
        return ""
    tag, stable = announced.releases[0]
    released = stable.resolve(change.path) if stable else None
    if released is None:
        return f"{tag} does not have `{change.path}`"
    flag = _flag_in_reference(change, announced)
    if not flag or change.kind in _NEW_DEMANDS or "flags" in released.unknown or _same_flag(released, flag):
        return ""
    return f"{tag} does not have {flag.spelling}"


def _major(change: Change, announced: Announcements, allow: Allow) -> str:
    return announced.next_major


# The other two keys are not about one finding. `aliases` grants whole migrations, and `inherited` lowers a severity.
ALLOWANCES: dict[str, Evidence] = {
    "deprecated": _deprecated,
    "experimental": _experimental,
    "unreleased": _unreleased,
    "major": _major,
}
ALIAS_REASON = "Allowed by `aliases`: the old name stays as a hidden alias."


def reason_to_allow(change: Change, announced: Announcements, allow: Allow) -> str:
    """The first allowance that is on and excuses the change, with its evidence; "" if there is none."""
    for key, evidence_for in ALLOWANCES.items():
        if getattr(allow, key) and (evidence := evidence_for(change, announced, allow)):
            return f"Allowed by `{key}`: {evidence}."
    return ""


def advice(change: Change, announced: Announcements, allow: Allow) -> str:
    """How an allowance could spare this change its record, or ""."""
    if allow.deprecated and is_retirement(change):
        return _deprecation_advice(change, announced, allow)
    for key, evidence_for in ALLOWANCES.items():
        if not getattr(allow, key) and (evidence := evidence_for(change, announced, Allow(deprecated=1))):
            setting = "deprecated = 1" if key == "deprecated" else f"{key} = true"
            return f"Since {evidence}, it would need no record once the base branch has `{setting}` under [allow]."
    return ""


def _deprecation_advice(change: Change, announced: Announcements, allow: Allow) -> str:
    remaining = allow.deprecated - marking_releases(change, announced)
    releases = "1 more release" if remaining == 1 else f"{remaining} more releases"
    return f"Or mark it as deprecated for {releases}, after which it can go with no record."


def is_retirement(change: Change) -> bool:
    return change.kind in _FLAG_RETIRED or change.kind in _COMMAND_RETIRED


def marking_releases(change: Change, announced: Announcements) -> int:
    """How many of the newest releases in a row told users to leave this flag or command."""
    count = 0
    for release in announced.releases:
        if not release.surface or not _is_marked(change, release.surface, announced):
            break
        count += 1
    return count


def has_marks(surface: Surface) -> bool:
    """Whether `deprecated` could find anything in this release, so that earlier ones are worth capturing."""
    for command in surface.commands.values():
        if command.deprecated or command.hidden or any(map(_flag_is_marked, command.flags)):
            return True
    return False


def _is_marked(change: Change, release: Surface, announced: Announcements) -> bool:
    command = release.resolve(change.path)
    if command is None:
        return False
    if change.kind in _COMMAND_RETIRED:
        deprecated = any(each.deprecated for each in (*release.ancestors(command.path), command))
        return deprecated or _is_hidden_alias(command, release, announced)
    flag = _flag_in_reference(change, announced)
    released = _same_flag(command, flag) if flag else None
    return released is not None and _flag_is_marked(released)


def _flag_is_marked(flag: Flag) -> bool:
    return bool(flag.deprecated or (flag.hidden and flag.alias_of))


def _is_hidden_alias(command: Command, release: Surface, announced: Announcements) -> bool:
    """Whether a hidden command has a visible twin. A bare command has no parameters to show that, so its help must."""
    if not command.hidden or release.children(command.path):
        return False
    if command.path in announced.moved_commands:
        return True
    for other in release.commands.values():
        if other.runnable and not other.hidden and _parameters(other) == _parameters(command):
            same_help = bool(command.summary) and command.summary == other.summary
            if same_help or command.local_flags or command.positionals:
                return True
    return False


def _parameters(command: Command) -> list[object]:
    return [replace(parameter, summary="") for parameter in (*command.local_flags, *command.positionals)]


def _flag_in_reference(change: Change, announced: Announcements) -> Flag | None:
    surface = announced.references.get(change.reference)
    command = surface.resolve(change.path) if surface else None
    return command.flag(change.flag) if command else None


def _same_flag(command: Command, flag: Flag) -> Flag | None:
    """The command's flag that is typed like this one, by its main spelling if possible."""
    for word in (flag.spelling, *flag.spellings, *flag.negations):
        for other in command.flags:
            if word in other.spellings or word in other.negations:
                return other
    return None
