"""Find a command line that shows a break, by asking the binder about both revisions."""

from collections.abc import Iterable, Iterator

from interface_snapshot.compare.declaration import Hit
from interface_snapshot.compare.findings import Effect, Witness
from interface_snapshot.compare.matching import FlagMatch, Place, match_places, same_polarity
from interface_snapshot.compare.witness.lines import whole_argv
from interface_snapshot.surface.binding.binder import Binding, bind
from interface_snapshot.surface.binding.level import FROM_ENV, Level, Use, normalize
from interface_snapshot.surface.binding.values import EXISTING, default_values, domains, same_values
from interface_snapshot.surface.model import Command, Flag, Parameter, Positional
from interface_snapshot.surface.tree import Surface


def find_witness(old: Surface, new: Surface, command: Command, hit: Hit, word: str = "") -> Witness | None:
    for line in hit.lines:
        argv, env = whole_argv(old, command, line, word), dict(line.env)
        before = bind(old, argv, env)
        if not before.valid or _names_missing_path(before):
            continue
        after = bind(new, argv, env)
        if shown := effect(before, after):
            return Witness(argv, env, shown)
        if hit.shows == "values" and _values_differ(before, after):
            return Witness(argv, env, "reparsed")
        if hit.shows in ("rejected", "reparsed"):
            return Witness(argv, env, hit.shows)
    return None


def effect(before: Binding, after: Binding) -> Effect | None:
    """What became of a line that the reference accepts; None if each of its words still plays the same part."""
    if not after.valid or (_names_missing_path(after) and not _names_missing_path(before)):
        return "rejected"
    same = len(before.levels) == len(after.levels) and all(map(_same_reading, before.levels, after.levels))
    return None if same else "reparsed"


def _names_missing_path(binding: Binding) -> bool:
    """The binder lets an unknown path pass, but the words of a sample line name no file."""
    for use in (use for level in binding.levels for use in level.uses):
        accepts = use.parameter.accepts
        kinds = domains(use.parameter) if accepts.path or accepts.items else []
        for index, value in enumerate(use.values if kinds else ()):
            if "exists" in kinds[index % len(kinds)].accepts.path and not value.endswith(EXISTING):
                return True
    return False


def _values_differ(before: Binding, after: Binding) -> bool:
    for old, new, was, now in zip(before.levels, after.levels, before.values(), after.values(), strict=True):
        flags = FlagMatch(old.command, new.command).kept
        pairs: list[tuple[Parameter, Parameter]] = [(a, b) for a, b in flags if same_polarity(a, b) is b]
        places = match_places(old.command.positionals, new.command.positionals)
        pairs += [(a, b) for (a, _), (b, _) in places.items() if a.arity == b.arity or was[a.slot] == default_values(a)]
        if not all(same_values(a, was[a.slot], b, now[b.slot]) for a, b in pairs):
            return True
    return False


def _same_reading(old: Level, new: Level) -> bool:
    names = [normalize(name, new.settings) for name in (old.command.name, new.command.name, *new.command.aliases)]
    if old.command.parent and names[0] not in names[1:]:
        return False
    old_flags, new_flags = (
        [use for use in level.uses if isinstance(use.parameter, Flag) and use.position != FROM_ENV]
        for level in (old, new)
    )
    if len(old_flags) != len(new_flags):
        return False
    return all(_same_use(a, b, old, new) for a, b in zip(old_flags, new_flags, strict=True)) and _same_operands(
        old, new
    )


def _same_use(before: Use, after: Use, old: Level, new: Level) -> bool:
    was, now = before.parameter, after.parameter
    assert isinstance(was, Flag) and isinstance(now, Flag)
    if new.options.get(normalize(was.spelling, new.settings)) is not now and not (was.dest and was.dest == now.dest):
        return False
    if was.repeat == now.repeat != "last" and was.default and was.default == now.default:
        return same_values(was, old.values()[was.slot], now, new.values()[now.slot])
    return same_values(was, before.values, now, after.values) or (_overridden(before, old) and _overridden(after, new))


def _overridden(use: Use, level: Level) -> bool:
    later = (other.parameter for other in level.uses if other.position > use.position)
    return any(isinstance(flag, Flag) and flag.repeat == "last" and flag.slot == use.parameter.slot for flag in later)


def _same_operands(old: Level, new: Level) -> bool:
    if old.command.positionals == new.command.positionals:
        return _by_place(_operands(old)) == _by_place(_operands(new)) and old.extras == new.extras
    matched = match_places(old.command.positionals, new.command.positionals)
    was, now = _by_place((matched.get(place), value) for place, value in _operands(old)), _by_place(_operands(new))
    if old.extras and not new.extras:  # Left-over words may move, all together, into a new variadic positional.
        heir = next(((p, 0) for p in new.command.positionals if p.variadic and (p, 0) not in matched.values()), None)
        return now == {**was, heir: old.extras}
    return was == now and old.extras == new.extras


def _by_place(operands: Iterable[tuple[Place | None, str]]) -> dict[Place | None, list[str]]:
    found: dict[Place | None, list[str]] = {}
    for place, value in operands:
        found.setdefault(place, []).append(value)
    return found


def _operands(level: Level) -> Iterator[tuple[Place, str]]:
    for use in level.uses:
        if isinstance(use.parameter, Positional) and use.position != FROM_ENV:
            for index, value in enumerate(use.values):
                yield (use.parameter, 0 if use.parameter.variadic else index), value
