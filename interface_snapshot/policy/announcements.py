"""What the releases and the merge-base have announced, and which flag or command each announcement is about."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace
from packaging.version import Version

from interface_snapshot.policy.promises import Promise, promises_in
from interface_snapshot.projects.sources import Places
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.tree import Surface

FLAG_RETIRED = ("flag_removed", "flag_became_hidden")
COMMAND_RETIRED = ("command_removed", "command_became_hidden", "command_alias_removed")
HIDDEN_ALIAS = "a hidden alias"  # The mark of one, which has no words of its own.

_ACTION = "()"  # In a command's places: the function that it runs.
_NO_PLACES: Places = {}
_NO_NOTICES: Mapping[tuple[str, str], str] = {}


class Release(NamedTuple):
    tag: str
    surface: Surface | None  # None where it lacks the CLI.
    places: Places = _NO_PLACES
    version: Version | None = None
    notices: Mapping[tuple[str, str], str] = _NO_NOTICES  # Deprecations printed on use, by a change's path and flag.


class Announcements(NamedTuple):
    """Nothing here comes from the candidate."""

    references: Mapping[str, Surface]
    releases: Sequence[Release] = ()  # Stable, and then as many earlier ones as `deprecated` looks at.
    elsewhere: Sequence[Release] | None = ()  # Later releases on other branches. None if one cannot be captured.
    base_places: Places = _NO_PLACES
    moves: Collection[tuple[str, ...]] = ()  # The legacy and the new path of each move that was ever on record.
    next_major: str = ""  # What shows that the merge-base has a higher first version number than stable.
    version: Version | None = None  # The one that the merge-base has reached.
    today: date = date.min


class Change(NamedTuple):
    """One thing that a finding says happened to a flag or command of a reference."""

    kind: str
    reference: str
    path: str
    flag: str = ""  # A flag's name, "<name>" for a positional, or "" for the command itself.
    candidate: Surface | None = None

    @property
    def is_retirement(self) -> bool:
        return self.kind in FLAG_RETIRED or self.kind in COMMAND_RETIRED


def flag_in(surface: Surface | None, change: Change) -> Flag | None:
    command = surface.resolve(change.path) if surface else None
    return command.flag(change.flag) if command else None


def same_flag(command: Command, flag: Flag) -> Flag | None:
    """The command's flag that is typed like this one, by its main spelling if possible."""
    for word in (flag.spelling, *flag.spellings, *flag.negations):
        for other in command.flags:
            if word in other.spellings or word in other.negations:
                return other
    return None


def lineage(surface: Surface, command: Command) -> list[Command]:
    """The commands whose marks cover this one: itself and its groups. The root has no marks."""
    return [each for each in (*surface.ancestors(command.path), command) if each.parent]


def retired_in(release: Release, change: Change, announced: Announcements) -> Sequence[Command | Flag]:
    """What in a release could carry the mark for this hiding or removal."""
    command = release.surface.resolve(change.path) if release.surface else None
    if not release.surface or not command:
        return []
    if change.kind in COMMAND_RETIRED:
        return lineage(release.surface, command)
    flag = flag_in(announced.references.get(change.reference), change)
    released = same_flag(command, flag) if flag else None
    return [released] if released else []


def mark_of(release: Release, change: Change, announced: Announcements) -> str:
    """The words with which a release told users to leave this flag or command, or ""."""
    subjects = retired_in(release, change, announced)
    words = [f"{subject.deprecated}. {subject.summary}" for subject in subjects if subject.deprecated]
    if notice := release.notices.get((change.path, change.flag)):
        words.append(notice)
    if words:
        return ". ".join(words)
    if not subjects or not subjects[-1].hidden:
        return ""
    subject = subjects[-1]
    if isinstance(subject, Flag):
        return HIDDEN_ALIAS if subject.alias_of else ""
    assert release.surface
    is_moved = any(move[0] == subject.path for move in announced.moves)
    if is_moved or any(not twin.hidden for twin in twins(subject, release.surface, release.places)):
        return HIDDEN_ALIAS
    return ""


def marking_releases(change: Change, announced: Announcements) -> list[Release]:
    """The newest releases in a row that told users to leave this flag or command."""
    marking = []
    for release in announced.releases:
        if not mark_of(release, change, announced):
            break
        marking.append(release)
    return marking


def open_promise(change: Change, announced: Announcements) -> tuple[Release, Promise] | None:
    """A release that promised to keep it for longer, with that promise."""
    for release in marking_releases(change, announced):
        for promise in promises_in(mark_of(release, change, announced), release.version):
            if not promise.is_due(announced.version, announced.today):
                return release, promise
    return None


def twins(command: Command, surface: Surface, places: Places) -> Iterator[Command]:
    """The other names of a leaf command: those that take the same parameters, and run the same function.

    Equal parameters alone prove nothing, since `show NAME` is no twin of `purge NAME`. Where the functions differ or
    are unknown, the same help will do.
    """
    if surface.children(command.path):
        return
    action = _action(command, places)
    sharing = [each for each in surface.commands.values() if not each.hidden and _action(each, places) == action]
    is_dispatcher = len(sharing) > 1  # One function serves many commands, and tells them apart by name.
    for other in surface.commands.values():
        if other.path == command.path or not other.runnable:
            continue
        same_action = action and not is_dispatcher and _action(other, places) == action
        if (same_action or _same_help(command, other)) and _parameters(other) == _parameters(command):
            yield other


def runs_other_code(command: Command, other: Command, places: Places) -> bool:
    """Whether two commands are known to run different functions, and their help does not say that they do the same."""
    actions = {_action(command, places), _action(other, places)}
    return len(actions - {None}) == 2 and not _same_help(command, other)


def _action(command: Command, places: Places) -> tuple[str, int] | None:
    return places.get(command.path, {}).get(_ACTION)


def _same_help(command: Command, other: Command) -> bool:
    return bool(command.summary) and command.summary == other.summary


def _parameters(command: Command) -> list[object]:
    return [replace(parameter, summary="") for parameter in (*command.local_flags, *command.positionals)]
