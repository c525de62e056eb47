"""Find a command line that shows a break, by asking the binder about both revisions."""

from collections.abc import Iterator

from interface_snapshot.compare.findings import Effect, Witness
from interface_snapshot.compare.lines import whole_argv
from interface_snapshot.compare.matching import Place, match_places
from interface_snapshot.compare.rules import Hit
from interface_snapshot.surface.binder import Binding, bind
from interface_snapshot.surface.level import FROM_ENV, Level, Use
from interface_snapshot.surface.model import Command, Flag, Positional
from interface_snapshot.surface.tree import Surface


def find_witness(old: Surface, new: Surface, command: Command, hit: Hit, word: str = "") -> Witness | None:
    for line in hit.lines:
        argv, env = whole_argv(old, command, line, word), dict(line.env)
        before = bind(old, argv, env)
        if before.valid and (shown := effect(before, bind(new, argv, env)) or hit.claim):
            return Witness(argv, env, shown)
    return None


def effect(before: Binding, after: Binding) -> Effect | None:
    """What became of a line that the reference accepts; None if each of its words still plays the same part."""
    if not after.valid:
        return "rejected"
    same = len(before.levels) == len(after.levels) and all(map(_same_reading, before.levels, after.levels))
    return None if same else "reparsed"


def _same_reading(old: Level, new: Level) -> bool:
    if old.command.name not in (new.command.name, *new.command.aliases) and old.command.parent:
        return False
    old_flags, new_flags = (
        [use for use in level.uses if isinstance(use.parameter, Flag) and use.position != FROM_ENV]
        for level in (old, new)
    )
    if len(old_flags) != len(new_flags) or not all(map(_same_use, old_flags, new_flags)):
        return False
    matched = match_places(old.command.positionals, new.command.positionals)
    old_operands = [(matched.get(place), value) for place, value in _operands(old)]
    return old_operands == list(_operands(new)) and old.extras == new.extras


def _same_use(old: Use, new: Use) -> bool:
    was, now = old.parameter, new.parameter
    assert isinstance(was, Flag) and isinstance(now, Flag)
    same_flag = was.spelling in now.spellings + now.negations or (was.dest and was.dest == now.dest)
    if was.accepts.case == "ignore":
        return bool(same_flag) and [v.casefold() for v in old.values] == [v.casefold() for v in new.values]
    return bool(same_flag) and old.values == new.values


def _operands(level: Level) -> Iterator[tuple[Place, str]]:
    for use in level.uses:
        if isinstance(use.parameter, Positional) and use.position != FROM_ENV:
            for index, value in enumerate(use.values):
                yield (use.parameter, 0 if use.parameter.variadic else index), value
