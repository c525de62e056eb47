"""Find a command line that shows a break, by asking the binder about both revisions."""

from collections.abc import Iterable, Iterator

from interface_snapshot.compare.declaration import Hit
from interface_snapshot.compare.findings import Effect, Witness
from interface_snapshot.compare.matching import FlagMatch, Place, match_places, same_polarity
from interface_snapshot.compare.witness.lines import Words, whole_argv
from interface_snapshot.surface.binding.binder import Binding, bind
from interface_snapshot.surface.binding.level import FROM_ENV, Level, Use
from interface_snapshot.surface.binding.values import EXISTING, default_values, domains, same_values
from interface_snapshot.surface.binding.words import normalize, normalize_command
from interface_snapshot.surface.model import Command, Flag, Parameter, Positional
from interface_snapshot.surface.tree import Surface

Variables = tuple[tuple[str, str], ...]


class WitnessSearch:
    """Tries lines on two revisions. It remembers each answer, since one line often shows many findings."""

    def __init__(self, old: Surface, new: Surface) -> None:
        self.old = old
        self.new = new
        self._shown: dict[tuple[Words, Variables, str], Effect | None] = {}

    def find(self, command: Command, hit: Hit, word: str = "") -> Witness | None:
        """The first of the hit's lines that shows a break. `word` is the spelling to reach the command by."""
        for line in hit.lines:
            argv = whole_argv(self.old, command, line, word)
            key = (argv, line.env, hit.shows)
            if key not in self._shown:
                self._shown[key] = self._try(argv, dict(line.env), hit)
            if shown := self._shown[key]:
                return Witness(argv, dict(line.env), shown)
        return None

    def _try(self, argv: Words, env: dict[str, str], hit: Hit) -> Effect | None:
        before = bind(self.old, argv, env)
        if not before.valid or _names_missing_path(before):
            return None
        after = bind(self.new, argv, env)
        if shown := effect(before, after):
            return shown
        if hit.shows == "reading":
            return None
        if hit.shows == "values":
            return "reparsed" if _values_differ(before, after) else None
        return hit.shows


def find_witness(old: Surface, new: Surface, command: Command, hit: Hit, word: str = "") -> Witness | None:
    """The witness for a single hit."""
    return WitnessSearch(old, new).find(command, hit, word)


def effect(before: Binding, after: Binding) -> Effect | None:
    """What became of a line that the reference accepts; None if each of its words still plays the same part."""
    if not after.valid or (_names_missing_path(after) and not _names_missing_path(before)):
        return "rejected"
    if len(before.levels) == len(after.levels) and all(map(_same_reading, before.levels, after.levels)):
        return None
    return "reparsed"


def _names_missing_path(binding: Binding) -> bool:
    """Whether a sample word stands where a file must exist. The binder itself lets an unknown path pass."""
    return any(_is_missing_path(use) for level in binding.levels for use in level.uses)


def _is_missing_path(use: Use) -> bool:
    accepts = use.parameter.accepts
    if not accepts.path and not accepts.items:
        return False
    kinds = domains(use.parameter)
    for index, value in enumerate(use.values):
        if "exists" in kinds[index % len(kinds)].accepts.path and not value.endswith(EXISTING):
            return True
    return False


def _values_differ(before: Binding, after: Binding) -> bool:
    """Whether any parameter that lives on ends up with another value."""
    for old, new, was, now in zip(before.levels, after.levels, before.values(), after.values(), strict=True):
        pairs: list[tuple[Parameter, Parameter]] = []
        for flag, successor in FlagMatch(old.command, new.command).kept:
            if same_polarity(flag, successor) is successor:
                pairs.append((flag, successor))
        for (positional, _), (heir, _) in match_places(old.command.positionals, new.command.positionals).items():
            if positional.arity == heir.arity or was[positional.slot] == default_values(positional):
                pairs.append((positional, heir))
        if not all(same_values(one, was[one.slot], other, now[other.slot]) for one, other in pairs):
            return True
    return False


def _same_reading(old: Level, new: Level) -> bool:
    """Whether both levels are the same command, and took the same words as flags and as positionals."""
    names = {normalize_command(name, new.settings) for name in (new.command.name, *new.command.aliases)}
    if old.command.parent and normalize_command(old.command.name, new.settings) not in names:
        return False
    old_uses, new_uses = _typed_flags(old), _typed_flags(new)
    if len(old_uses) != len(new_uses):
        return False
    if not all(_same_use(before, after, old, new) for before, after in zip(old_uses, new_uses, strict=True)):
        return False
    return _same_operands(old, new)


def _typed_flags(level: Level) -> list[Use]:
    return [use for use in level.uses if isinstance(use.parameter, Flag) and use.position != FROM_ENV]


def _same_use(before: Use, after: Use, old: Level, new: Level) -> bool:
    was, now = before.parameter, after.parameter
    assert isinstance(was, Flag) and isinstance(now, Flag)
    has_its_spelling = new.options.get(normalize(was.spelling, new.settings)) is now
    has_its_destination = bool(was.dest) and was.dest == now.dest
    if not has_its_spelling and not has_its_destination:
        return False
    if was.repeat == now.repeat != "last" and was.default and was.default == now.default:
        # One parser may add to the default where the other replaces it.
        return same_values(was, old.values()[was.slot], now, new.values()[now.slot])
    return same_values(was, before.values, now, after.values) or (_overridden(before, old) and _overridden(after, new))


def _overridden(use: Use, level: Level) -> bool:
    """Whether a later flag replaces the value that this use gives."""
    later = (other.parameter for other in level.uses if other.position > use.position)
    return any(isinstance(flag, Flag) and flag.repeat == "last" and flag.slot == use.parameter.slot for flag in later)


def _same_operands(old: Level, new: Level) -> bool:
    now = _by_place(_operands(new))
    if old.command.positionals == new.command.positionals:
        return _by_place(_operands(old)) == now and old.extras == new.extras
    matched = match_places(old.command.positionals, new.command.positionals)
    was = _by_place((matched.get(place), value) for place, value in _operands(old))
    if old.extras and not new.extras:
        # Left-over words may move, all together, into a new variadic positional.
        variadic = ((positional, 0) for positional in new.command.positionals if positional.variadic)
        heir = next((place for place in variadic if place not in matched.values()), None)
        return now == {**was, heir: old.extras}
    return was == now and old.extras == new.extras


def _by_place(operands: Iterable[tuple[Place | None, str]]) -> dict[Place | None, list[str]]:
    found: dict[Place | None, list[str]] = {}
    for place, value in operands:
        found.setdefault(place, []).append(value)
    return found


def _operands(level: Level) -> Iterator[tuple[Place, str]]:
    """Each positional word on the line, with its place."""
    for use in level.uses:
        if isinstance(use.parameter, Positional) and use.position != FROM_ENV:
            for index, value in enumerate(use.values):
                yield (use.parameter, 0 if use.parameter.variadic else index), value
