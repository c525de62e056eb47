"""Which flag or positional of the candidate stands for which of the reference."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from interface_snapshot.surface.binding.argparse_syntax import refuses_nothing_given
from interface_snapshot.surface.binding.level import normalize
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
    def __init__(self, old: Command, new: Command) -> None:
        self._new = new
        olds, news = list(halves(old)), list(halves(new))
        self.old_spellings = {spelling: flag for flag in olds for spelling in flag.spellings}
        self.new_spellings = {spelling: flag for flag in news for spelling in flag.spellings}
        if new.settings.normalizes:
            normal = {normalize(spelling, new.settings): flag for spelling, flag in self.new_spellings.items()}
            for spelling in self.old_spellings:
                if found := normal.get(normalize(spelling, new.settings)):
                    self.new_spellings[spelling] = found
        self.added_spellings = {s: flag for s, flag in self.new_spellings.items() if s not in self.old_spellings}
        self.pairs = [(flag, self._counterpart(flag)) for flag in olds]
        self.kept = [(flag, found) for flag, found in self.pairs if found]
        claimed = {found.name for _, found in self.kept}
        self.added = [flag for flag in new.flags if flag.name not in claimed]

    def abbreviated(self, spelling: str) -> Flag | None:
        """The flag that a lost spelling still reaches, as a unique prefix."""
        if not self._new.settings.abbreviations or not spelling.startswith("--"):
            return None
        found = [flag for longer, flag in self.new_spellings.items() if longer.startswith(spelling)]
        return found[0] if len(found) == 1 else None

    def _counterpart(self, old: Flag) -> Flag | None:
        found = self.new_spellings.get(old.spellings[0])
        if found and found.spellings == old.spellings:
            return found
        for spelling in sorted(old.spellings, key=lambda word: (word != old.spelling, is_short(word))):
            found = self.new_spellings.get(spelling)
            if found and (spelling == old.spelling or (old.dest and not self._has_own_past(found, old))):
                return found
        found = self.abbreviated(old.spelling)
        return found if found and found.dest == old.dest and not self._has_own_past(found, old) else None

    def _has_own_past(self, new: Flag, old: Flag) -> bool:
        return any(self.old_spellings.get(spelling, old) is not old for spelling in new.spellings)


def same_polarity(old: Flag, new: Flag) -> Flag:
    """`no_cache = True` and `cache = False` say the same thing; restate the new switch in the old one's terms."""
    flipped = (_OPPOSITE.get(old.no_opt), _OPPOSITE.get(old.default)) == (new.no_opt, new.default)
    return replace(new, no_opt=old.no_opt, default=old.default) if flipped and old.dest != new.dest else new


def places(positionals: Sequence[Positional]) -> list[Place]:
    return [(p, index) for p in positionals for index in range(1 if p.variadic else int(p.arity))]


def match_places(old: Sequence[Positional], new: Sequence[Positional]) -> dict[Place, Place]:
    """By name where the name survives, since only names can show a reordering; otherwise in order."""
    free = {(positional.name, index): (positional, index) for positional, index in places(new)}
    named = {place: free.pop(key) for place in places(old) if (key := (place[0].name, place[1])) in free}
    unnamed = [place for place in places(old) if place not in named]
    # The words of one positional stay together where it has become variadic.
    widened = {p.name: (p, 0) for p in new if p.variadic}
    named |= {place: widened[place[0].name] for place in unnamed if place[0].name in widened}
    unnamed = [place for place in unnamed if place not in named]
    matched = named | dict(zip(unnamed, free.values(), strict=False))
    for positional, index in unnamed:
        first = matched.get((positional, 0))
        if first and first[0].variadic:
            matched.setdefault((positional, index), first)
    return matched


def demanded(command: Command) -> set[Positional]:
    """The positionals that no line can leave out, whatever their declarations say."""
    positionals = command.positionals
    if command.settings.two_pass:
        return {p for p in positionals if p.required or refuses_nothing_given(p)}
    # Words are dealt out in this order, so a required positional is reached only through all that come before it.
    middle = next((index for index, p in enumerate(positionals) if p.variadic), len(positionals))
    order = [*positionals[:middle], *reversed(positionals[middle:])]
    last = max((index for index, p in enumerate(order) if p.required and not p.env), default=-1)
    return {p for index, p in enumerate(order) if p.required or index < last}
