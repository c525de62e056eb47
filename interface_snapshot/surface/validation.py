"""What every snapshot must satisfy, whichever format it came in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter

from interface_snapshot import limits
from interface_snapshot.errors import InputError, LimitError
from interface_snapshot.surface.model import Command, Flag

Flags = tuple[Flag, ...]

_path = attrgetter("path")
_name = attrgetter("name")


def check_count(count: int, source: str) -> None:
    if count > limits.COMMANDS:
        raise LimitError(f"{source} has more than the limit of {limits.COMMANDS:,} commands. Exclude some subtrees.")


class CommandValidator:
    """Validates commands. A list of inherited flags, which many commands share, is checked once."""

    def __init__(self) -> None:
        # By the list's identity. Holding the list keeps that from being reused.
        self._inherited: dict[int, tuple[Flags, dict[str, Flag]]] = {}

    def check(self, command: Command, source: str) -> None:
        if problem := _command_problem(command) or self._flags_problem(command):
            raise InputError(f"{source}: command {command.path!r} {problem}. Generate it again.")
        if command.path.count(" ") >= limits.COMMAND_LEVELS:
            raise LimitError(
                f"{source}: {command.path!r} is deeper than the limit of {limits.COMMAND_LEVELS} levels of "
                "commands. Look for a group that contains itself."
            )

    def _flags_problem(self, command: Command) -> str:
        inherited = command.inherited_flags
        if known := self._inherited.get(id(inherited)):
            return _flags_problem(command.local_flags, beside=known[1])
        if not _flags_problem(inherited, beside={}):
            self._inherited[id(inherited)] = (inherited, {flag.name: flag for flag in inherited})
        return _flags_problem(command.flags, beside={})


def as_tree(commands: Sequence[Command], source: str) -> tuple[Command, ...]:
    """The commands sorted by path, with a plain group for each missing parent."""
    by_path = {command.path: command for command in commands}
    if len(by_path) != len(commands):
        path = Counter(map(_path, commands)).most_common(1)[0][0]
        raise InputError(f"{source}: command {path!r} is listed twice. Generate it again.")
    by_path |= _missing_parents(by_path)
    _check_one_root([path for path in by_path if " " not in path], source)
    return tuple(map(by_path.__getitem__, sorted(by_path)))


def _missing_parents(by_path: dict[str, Command]) -> dict[str, Command]:
    missing: dict[str, Command] = {}
    for path in by_path:
        parent = path.rpartition(" ")[0]
        while parent and parent not in by_path and parent not in missing:
            missing[parent] = Command(parent)
            parent = parent.rpartition(" ")[0]
    return missing


def _check_one_root(roots: list[str], source: str) -> None:
    if len(roots) != 1:
        found = f"several root commands ({', '.join(roots[:3])})" if roots else "no commands"
        raise InputError(f"{source} has {found}. A snapshot describes one CLI; generate it again.")


def _command_problem(command: Command) -> str:
    if "" in command.path.split(" "):
        return "needs a path of words with single spaces between them"
    if command.aliases and not all(alias and " " not in alias for alias in command.aliases):
        return "has an alias that is not one word"
    if command.bool_const_params == {}:
        return "has an empty bool_const_params, which must be left out"
    if command.positionals and any(p.arity in ("0", "?", "+") for p in command.positionals):
        return "has a positional whose arity is not a count, '*' or '...'"
    if command.groups:
        keys = {parameter.key for parameter in (*command.flags, *command.positionals)}
        if not all(group.members and keys.issuperset(group.members) for group in command.groups):
            return "has a group that is empty or names an unknown parameter"
    return ""


def _flags_problem(flags: Flags, beside: Mapping[str, Flag]) -> str:
    """`beside` holds the command's other flags, which are known to be sound."""
    by_name = {flag.name: flag for flag in flags}
    if len(by_name) != len(flags) or not beside.keys().isdisjoint(by_name):
        return f"has the flag {Counter([*map(_name, flags), *beside]).most_common(1)[0][0]!r} twice"
    if "" in by_name:
        return "has a flag with no name"
    for flag in flags:
        words = flag.spellings + flag.negations
        if not words or "" in words:
            return f"has no spelling for the flag {flag.name!r}"
        if not flag.alias_of:
            continue
        target = by_name.get(flag.alias_of) or beside.get(flag.alias_of)
        if target is None or target.alias_of or target.type != flag.type:
            return f"has a flag {flag.name!r} whose alias_of is not another plain flag of the same type"
    return ""
