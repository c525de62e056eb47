"""Leave out what promises nothing. An entry names a subtree, `acme labs`, or one flag, `acme sync --fast`."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from interface_snapshot.surface.model import Command, Flag, Group, Snapshot


def exclude(snapshot: Snapshot, entries: Sequence[str]) -> Snapshot:
    """The snapshot without those subtrees and flags."""
    if not entries:
        return snapshot
    subtrees = tuple(f"{entry} " for entry in entries)
    commands = [command for command in snapshot.commands if not f"{command.path} ".startswith(subtrees)]
    return replace(snapshot, commands=tuple(_without_flags(command, entries) for command in commands))


def unmatched(entries: Sequence[str], snapshots: Iterable[Snapshot]) -> dict[str, str]:
    """Each entry that names nothing in any of the snapshots, with the nearest name. That is "" if none is near."""
    if not entries:
        return {}
    names = {name for snapshot in snapshots for name in _names(snapshot)}
    return {entry: _nearest(entry, names) for entry in entries if entry not in names}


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
    names = set()
    for entry in entries:
        path, _, spelling = entry.rpartition(" ")
        if command.path == path:
            flags = command.flags
        elif command.path.startswith(f"{path} "):
            flags = command.inherited_flags
        else:
            continue
        names |= {flag.name for flag in flags if spelling in flag.spellings + flag.negations}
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
