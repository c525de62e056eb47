"""Leave out what promises nothing.

An entry names a subtree, `acme labs`, or one flag, `acme sync --fast`. A `*` stands for any part of one word, so
`acme *-beta` names `acme export-beta`, and neither `acme export all-beta` nor the flag `acme --use-beta`.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from interface_snapshot.surface.model import Command, Flag, Group, Snapshot


def exclude(snapshot: Snapshot, entries: Sequence[str]) -> Snapshot:
    """The snapshot without those subtrees and flags."""
    if not entries:
        return snapshot
    commands = [command for command in snapshot.commands if not is_excluded(command.path, entries)]
    return replace(snapshot, commands=tuple(_without_flags(command, entries) for command in commands))


def is_excluded(name: str, entries: Iterable[str]) -> bool:
    """Whether an entry names this command or one above it. A path with one spelling after it asks about that flag."""
    words = name.split(" ")
    for entry in entries:
        patterns = entry.split(" ")
        if _all_match(words[: len(patterns)], patterns):
            return True
    return False


def unmatched(entries: Sequence[str], snapshots: Iterable[Snapshot]) -> dict[str, str]:
    """Each entry that names nothing in any of the snapshots, with the nearest name. That is "" if none is near."""
    if not entries:
        return {}
    names = {name for snapshot in snapshots for name in _names(snapshot)}
    nearest = {}
    for entry in entries:
        if entry not in names and not any(is_excluded(name, [entry]) for name in names):
            nearest[entry] = _nearest(entry, names)
    return nearest


def _all_match(words: Sequence[str], patterns: Sequence[str]) -> bool:
    return len(words) == len(patterns) and all(map(_matches, words, patterns))


def _matches(word: str, pattern: str) -> bool:
    if "*" not in pattern:
        return word == pattern
    if word.startswith("-") != pattern.startswith("-"):
        return False
    return fnmatchcase(word, re.sub(r"[?\[]", r"[\g<0>]", pattern))  # Only `*` is special.


def _names(snapshot: Snapshot) -> Iterator[str]:
    for command in snapshot.commands:
        yield command.path
        for flag in command.flags:
            for spelling in flag.spellings + flag.negations:
                yield f"{command.path} {spelling}"


def _nearest(entry: str, names: Collection[str]) -> str:
    from difflib import get_close_matches

    parent = entry.rpartition(" ")[0]
    siblings = [name for name in names if name.rpartition(" ")[0] == parent]
    return next(iter(get_close_matches(entry, siblings or names, n=1)), "")


def _without_flags(command: Command, entries: Sequence[str]) -> Command:
    names = _excluded_flags(command, entries)
    if not names:
        return command
    return replace(
        command,
        local_flags=tuple(_remaining(command.local_flags, names)),
        inherited_flags=tuple(_remaining(command.inherited_flags, names)),
        groups=groups_without(command.groups, names),
    )


def _excluded_flags(command: Command, entries: Sequence[str]) -> set[str]:
    """The names of the flags that an entry spells, here or where they are inherited from, and of their aliases."""
    words = command.path.split(" ")
    names = set()
    for entry in entries:
        *path, pattern = entry.split(" ")
        if not _all_match(words[: len(path)], path):
            continue
        flags = command.flags if len(words) == len(path) else command.inherited_flags
        for flag in flags:
            if any(_matches(spelling, pattern) for spelling in flag.spellings + flag.negations):
                names.add(flag.name)
    if names:
        names |= {flag.name for flag in command.flags if flag.alias_of in names}
    return names


def _remaining(flags: Sequence[Flag], excluded: Collection[str]) -> Iterator[Flag]:
    for flag in flags:
        if flag.name not in excluded:
            yield flag
        elif flag.required or flag.prompts:
            # It breaks the lines that do not use it, so that much of it stays.
            yield replace(flag, unknown=("flags",))


def groups_without(groups: Sequence[Group], names: Collection[str]) -> tuple[Group, ...]:
    """The groups as they bear on lines that use none of these flags."""
    kept = []
    for group in groups:
        if group.kind == "requires" and group.members[0] in names:
            continue
        members = tuple(member for member in group.members if member not in names)
        if members == group.members or len(members) > 1 or (members and group.kind == "one_of"):
            kept.append(Group(group.kind, members))
    return tuple(kept)
