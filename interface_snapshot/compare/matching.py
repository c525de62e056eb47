"""Which flag or positional of the candidate stands for which of the reference."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from interface_snapshot.surface.binding.one_pass import first_variadic
from interface_snapshot.surface.binding.two_pass import refuses_nothing_given
from interface_snapshot.surface.binding.words import normalize
from interface_snapshot.surface.model import Command, Flag, Positional

Place = tuple[Positional, int]  # One word's place in a positional; a variadic positional has a single place.

_OPPOSITE = {"true": "false", "false": "true"}


def is_short(spelling: str) -> bool:
    return len(spelling) == 2


def halves(command: Command) -> Iterator[Flag]:
    """Every flag, with `--x/--no-x` split in two, so that it compares equal to two flags that share a destination."""
    for flag in command.flags:
        if flag.spellings:
            yield flag
        if flag.negations:
            yield replace(flag, spellings=flag.negations, shorthand="", no_opt=_OPPOSITE.get(flag.no_opt, "false"))


class FlagMatch:
    """The flags of two revisions of a command, paired by their spellings."""

    def __init__(self, old: Command, new: Command) -> None:
        self._settings = new.settings
        olds = list(halves(old))
        self.old_spellings = {spelling: flag for flag in olds for spelling in flag.spellings}
        self.new_spellings = {spelling: flag for flag in halves(new) for spelling in flag.spellings}
        if new.settings.normalizes or new.settings.any_dashes:
            self.new_spellings |= self._normalized_old_spellings()
        self.added_spellings = {s: flag for s, flag in self.new_spellings.items() if s not in self.old_spellings}
        self.pairs = [(flag, self._counterpart(flag)) for flag in olds]
        self.kept = [(flag, found) for flag, found in self.pairs if found]
        claimed = {found.name for _, found in self.kept}
        self.added = [flag for flag in new.flags if flag.name not in claimed]

    def _normalized_old_spellings(self) -> dict[str, Flag]:
        """Each old spelling that reaches a new flag once the candidate has normalized it."""
        normal = {normalize(spelling, self._settings): flag for spelling, flag in self.new_spellings.items()}
        reached = {spelling: normal.get(normalize(spelling, self._settings)) for spelling in self.old_spellings}
        return {spelling: flag for spelling, flag in reached.items() if flag}

    @cached_property
    def _sorted_spellings(self) -> list[str]:
        return sorted(self.new_spellings)

    def abbreviated(self, spelling: str) -> Flag | None:
        """The flag that a lost spelling still reaches, as a unique prefix."""
        if not self._settings.abbreviations or not spelling.startswith("--"):
            return None
        start = bisect_left(self._sorted_spellings, spelling)
        found = [longer for longer in self._sorted_spellings[start : start + 2] if longer.startswith(spelling)]
        return self.new_spellings[found[0]] if len(found) == 1 else None

    def _counterpart(self, old: Flag) -> Flag | None:
        """The flag that has its main spelling, or else one that has another and succeeds no other flag."""
        found = self.new_spellings.get(old.spellings[0])
        if found and found.spellings == old.spellings:
            return found
        if found := self.new_spellings.get(old.spelling):
            return found
        if old.dest:
            for spelling in sorted(old.spellings, key=is_short):
                found = self.new_spellings.get(spelling)
                if found and not self._succeeds_another(found, old):
                    return found
        found = self.abbreviated(old.spelling)
        if found and found.dest == old.dest and not self._succeeds_another(found, old):
            return found
        return None

    def _succeeds_another(self, new: Flag, old: Flag) -> bool:
        return any(self.old_spellings.get(spelling, old) is not old for spelling in new.spellings)


def same_polarity(old: Flag, new: Flag) -> Flag:
    """The new switch in the old one's terms: `no_cache = True` and `cache = False` say the same thing."""
    is_flipped = _OPPOSITE.get(old.no_opt) == new.no_opt and _OPPOSITE.get(old.default) == new.default
    if is_flipped and old.dest != new.dest:
        return replace(new, no_opt=old.no_opt, default=old.default, binds=old.binds)
    return new


def width(positional: Positional) -> int:
    """How many places it has."""
    return 1 if positional.variadic else int(positional.arity)


def places(positionals: Sequence[Positional]) -> list[Place]:
    return [(positional, index) for positional in positionals for index in range(width(positional))]


def match_places(old: Sequence[Positional], new: Sequence[Positional]) -> dict[Place, Place]:
    """Each old place with its new one: by name where the name survives, since only names can show a reordering.

    The rest are matched in order. The words of one positional stay together where it has become variadic.
    """
    free = {(positional.name, index): (positional, index) for positional, index in places(new)}
    variadic = {positional.name: (positional, 0) for positional in new if positional.variadic}
    matched: dict[Place, Place] = {}
    unnamed: list[Place] = []
    for positional, index in places(old):
        if namesake := free.pop((positional.name, index), None) or variadic.get(positional.name):
            matched[positional, index] = namesake
        else:
            unnamed.append((positional, index))
    matched.update(zip(unnamed, free.values(), strict=False))
    for positional, index in unnamed:
        first = matched.get((positional, 0))
        if first and first[0].variadic:
            matched.setdefault((positional, index), first)
    return matched


def demanded(command: Command) -> set[Positional]:
    """The positionals that no line can leave out, whatever their declarations say."""
    positionals, settings = command.positionals, command.settings
    if settings.two_pass:
        return {each for each in positionals if each.required or refuses_nothing_given(each, settings)}
    # Words are dealt out in this order, so a required positional is reached only through all that come before it.
    middle = first_variadic(positionals)
    order = [*positionals[:middle], *reversed(positionals[middle:])]
    last = max((index for index, each in enumerate(order) if each.required and not each.env), default=-1)
    return {each for index, each in enumerate(order) if each.required or index < last}
