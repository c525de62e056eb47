"""Name the parts of a snapshot that are not known exactly."""

from collections.abc import Sequence

from interface_snapshot.surface.model import Command, Snapshot
from interface_snapshot.surface.tree import paths_above

_NAMES_IN_A_LINE = 12
_READ_FROM_HELP = "Only what the help states, and what the program shows when it is tried, is compared"


def gaps(snapshot: Snapshot) -> list[str]:
    """Sentences for a report: what came from help alone, and which commands have unknown flags."""
    sentences = []
    if subjects := _from_help(snapshot.commands):
        sentences.append(f"Read from help alone: {_listing(subjects)}. {_READ_FROM_HELP} there.")
    if flags := _flags_from_help(snapshot.commands):
        sentences.append(f"In the help but not in the parser, so read from help alone: {_listing(flags)}.")
    without_flags = [command for command in snapshot.commands if "flags" in command.unknown]
    failing = [f"`{command.path}`" for command in without_flags if command.help_page == "crashes"]
    silent = [f"`{command.path}`" for command in without_flags if command.help_page != "crashes"]
    if failing:
        sentences.append(f"Flags are unknown and not compared where the help fails: {_listing(failing)}.")
    if silent:
        sentences.append(f"Flags are unknown and not compared where no help shows them: {_listing(silent)}.")
    if unread := _unread(snapshot.commands):
        sentences.append(f"These lines of the help were not read or followed, so are not compared: {_listing(unread)}.")
    return sentences


def reads_help(snapshot: Snapshot) -> bool:
    """Whether some command is known only by its help, so that its program may accept more than is listed."""
    return any(command.from_help and "flags" not in command.unknown for command in snapshot.commands)


def _unread(commands: Sequence[Command]) -> list[str]:
    """A line that several pages have is named once."""
    first_paths: dict[str, str] = {}
    for command in commands:
        for line in command.unread:
            first_paths.setdefault(line, command.path)
    return [f'"{line}" (`{path}`)' for line, path in first_paths.items()]


def _from_help(commands: Sequence[Command]) -> list[str]:
    """Each command that was read from its page. A subtree that wholly was is named by its top."""
    if not any(command.from_help for command in commands):
        return []
    by_path = {command.path: command for command in commands}
    above_a_parser: set[str] = set()
    for command in commands:
        if not command.from_help:
            above_a_parser.update(paths_above(command.path))

    below: dict[str, int] = {}
    for command in commands:
        if not command.from_help:
            continue
        wholly = [path for path in paths_above(command.path) if by_path[path].from_help and path not in above_a_parser]
        if wholly:
            below[wholly[0]] = below.get(wholly[0], 0) + 1
        elif "flags" not in command.unknown:
            below.setdefault(command.path, 0)
    return [_subtree(path, count) for path, count in sorted(below.items())]


def _flags_from_help(commands: Sequence[Command]) -> list[str]:
    """A flag that several commands share is named once."""
    paths: dict[str, list[str]] = {}
    for command in commands:
        for flag in command.local_flags:
            if flag.from_help:
                paths.setdefault(flag.spelling, []).append(command.path)
    names = []
    for spelling, (first, *others) in paths.items():
        name = f"`{first} {spelling}`"
        names.append(f"{name} (also on {_commands(len(others))})" if others else name)
    return names


def _subtree(path: str, below: int) -> str:
    return f"`{path}` and the {_commands(below)} below it" if below else f"`{path}`"


def _commands(count: int) -> str:
    return "1 command" if count == 1 else f"{count:,} commands"


def _listing(names: Sequence[str]) -> str:
    if len(names) <= _NAMES_IN_A_LINE + 1:
        return ", ".join(names)
    return f"{', '.join(names[:_NAMES_IN_A_LINE])} and {len(names) - _NAMES_IN_A_LINE:,} more, which the snapshot marks"
