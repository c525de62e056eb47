"""Build complete command lines around a few words of interest."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import chain

from interface_snapshot.compare.declaration import Line
from interface_snapshot.compare.matching import demanded, is_short
from interface_snapshot.surface.binding.values import default_values, domains
from interface_snapshot.surface.model import Command, Flag, Parameter, Positional
from interface_snapshot.surface.tree import Surface

Words = tuple[str, ...]


def example_values(parameter: Parameter, nth: int = 0) -> Words:
    """As few values as the parameter takes, but at least one. Another `nth` gives other values, if there are any."""
    count = int(parameter.arity) if parameter.arity.isdigit() else 1
    return _examples(parameter, count, nth) if count else ()


def _examples(parameter: Parameter, count: int, nth: int) -> Words:
    default = default_values(parameter)
    # The default comes last, since giving it shows nothing. But it is the one word that a converter surely takes.
    pools = [
        [parameter.default, *domain.examples()]
        if domain.accepts.converter and domain.accepts.choices is None and _is_word(parameter)
        else sorted(domain.examples(), key=default.__contains__)
        for domain in domains(parameter)
    ]
    chosen = (pools[index % len(pools)] for index in range(count))
    return tuple(pool[(nth + index) % len(pool)] for index, pool in enumerate(chosen))


def _is_word(parameter: Parameter) -> bool:
    return parameter.default[:1].isalnum() and parameter.default not in ("true", "false")


def plain_flags(flags: Collection[Flag]) -> list[Flag]:
    """The flags that can stand on a line without ending the run, the most harmless first."""
    harmless = (flag for flag in flags if flag.arity != "0" or flag.name != "version")
    return sorted(harmless, key=lambda flag: (flag.validated, bool(flag.accepts.converter), flag.arity != "0"))


def flag_words(flag: Flag, spelling: str = "", values: Words | None = None) -> Words:
    """The flag with its values, attached where a separate word could be misread."""
    spelling = spelling or flag.spelling
    values = example_values(flag) if values is None else values
    greedy = flag.arity in ("*", "+", "...")
    if len(values) == 1 and (greedy or (values[0][:1] == "-" and values[0] != "-")):
        return (spelling + values[0] if is_short(spelling) else f"{spelling}={values[0]}",)
    return (spelling, *values)


class Lines:
    """Lines for one command of a reference. They are only candidates: the binder says which ones it accepts."""

    def __init__(self, surface: Surface, command: Command) -> None:
        self.surface = surface
        self.command = command

    def around(self, words: Words = (), given: Collection[Parameter] = ()) -> Iterator[Line]:
        """Lines with these words, the shortest first. The `given` parameters are not filled in."""
        flags, least = self.needed_flags(given), self.least(given)
        counts = (least,) if any(isinstance(p, Positional) for p in given) else (least, least + 1, self.most())
        for operands in dict.fromkeys(map(self.operands, counts)):
            for tail in self.tails():
                yield Line((*flags, *words, *operands, *tail))
                if words and operands:
                    yield Line((*flags, *operands, *words, *tail))
        # Another flag is something to say where a command insists on that, and keeps the next word from being a value.
        settings = self.command.settings
        if settings.needs_args or (words and (self.tails()[0] or (least and not settings.interspersed))):
            for spare in self._spare_flags(given) or (self._spare_flags() if words else ()):
                yield Line((*flags, *words, *spare, *self.operands(least), *self.tails()[0]))

    def with_operands(self, operands: Words, between: Words = (), at: int = 0) -> Iterator[Line]:
        for flags in self._openings():
            yield from (Line((*flags, *operands[:at], *between, *operands[at:], *tail)) for tail in self.tails())

    def with_positional(self, positional: Positional, values: Words) -> Iterator[Line]:
        positionals = self.command.positionals
        upto = positionals.index(positional)
        for fill_before, fill_after in ((False, False), (True, False), (True, True)):
            operands = (
                values if index == upto else example_values(other, index)
                for index, other in enumerate(positionals)
                if index == upto
                or other in self._demanded
                or (fill_before if index < upto else fill_after and not other.variadic)
            )
            words = tuple(chain.from_iterable(operands))
            flags, marker = self.needed_flags([positional]), ("--",) * any(w[:1] == "-" != w for w in words)
            yield from (Line((*flags, *marker, *words, *tail)) for tail in self.tails())

    def minimal(self) -> Words:
        words = (*self.opening(), *self.tails()[0])
        if words or not self.command.settings.needs_args:
            return words
        return next(iter(self._spare_flags()), ()) or self.operands(1) or self.tails()[-1]

    def opening(self, given: Collection[Parameter] = ()) -> Words:
        """What must be said before a subcommand."""
        takes_subcommand = self.surface.children(self.command.path)
        return (*self.needed_flags(given), *self.operands(self.most() if takes_subcommand else self.least()))

    def _openings(self) -> Collection[Words]:
        """The flags that must be given, and those that must where the positionals are given too."""
        return dict.fromkeys((self.needed_flags(), self.needed_flags(self.command.positionals)))

    def _spare_flags(self, given: Collection[Parameter] = ()) -> list[Words]:
        return [flag_words(flag) for flag in plain_flags(self.command.flags)[:3] if flag not in given]

    @cached_property
    def _demanded(self) -> set[Positional]:
        return demanded(self.command)

    def needed_flags(self, given: Collection[Parameter] = ()) -> Words:
        taken = {parameter.key for parameter in given} | {p.alias_of for p in given if isinstance(p, Flag)}
        # Outside argparse, any flag that fills a destination will do for the one that requires it.
        slots = {parameter.slot for parameter in given if not self.command.settings.requires_exact_flag}
        wanted = {f.name for f in self.command.flags if (f.required or f.prompts) and f.slot not in slots} - taken
        groups = self.command.groups
        for group in groups:
            chosen = taken | wanted
            if group.kind == "one_of" and chosen.isdisjoint(group.members):
                barred = {m for g in groups if g.kind == "exclusive" and chosen & set(g.members) for m in g.members}
                wanted.add(next((m for m in group.members if m not in barred and m[0] != "<"), group.members[0]))
        for group in groups:
            if group.kind == "together" and (taken | wanted) & set(group.members):
                wanted |= set(group.members) - taken
        return tuple(word for flag in self.command.flags if flag.name in wanted for word in flag_words(flag))

    def least(self, given: Collection[Parameter] = ()) -> int:
        return sum(_width(p) for p in self.command.positionals if p in self._demanded and p not in given)

    def most(self) -> int:
        return sum(map(_width, self.command.positionals))

    def operands(self, count: int) -> Words:
        """So many positional words, each suited to the positional that would take it."""
        positionals = self.command.positionals
        shares = {p: _width(p) * (p in self._demanded) for p in positionals}
        spare = count - sum(shares.values())
        variadic_last = not self.command.settings.two_pass
        for positional in sorted(positionals, key=lambda p: p.variadic and variadic_last):
            extra = max(spare if positional.variadic else min(spare, _width(positional) - shares[positional]), 0)
            shares[positional] += extra
            spare -= extra
        return _fill(shares)[:count]

    def tails(self) -> list[Words]:
        """Ways to end the line: with nothing, with a subcommand, or with the next command of a chain."""
        return self._tails

    @cached_property
    def _tails(self) -> list[Words]:
        children = self.surface.children(self.command.path)
        if not children:
            parent = self.surface.commands.get(self.command.parent)
            return [(), (self.command.name, *self.opening())] if parent and parent.settings.chain else [()]
        child = min(children[:20], key=lambda command: (command.hidden, not command.runnable))
        tail = (child.name, *Lines(self.surface, child).minimal())
        return [(), tail] if self.command.runnable else [tail]


def whole_argv(surface: Surface, command: Command, line: Line, word: str = "", start: str = "") -> Words:
    """The words that follow the root word, or the path `start`. `word` is the spelling to reach the command by."""
    argv: list[str] = []
    earlier = dict(line.before)
    for ancestor in surface.ancestors(command.path):
        if len(ancestor.path) < len(start):
            continue
        argv.append(ancestor.name)
        if ancestor.path in earlier:
            argv += earlier[ancestor.path]
        elif not ancestor.settings.finds_command_first:  # Cobra asks for required flags only at the last command.
            argv += Lines(surface, ancestor).opening()
    return (*argv, word or command.name, *line.words)[1:]


def _width(positional: Positional) -> int:
    return 1 if positional.variadic else int(positional.arity)


def _fill(shares: Mapping[Positional, int]) -> Words:
    words: list[str] = []
    for positional, share in shares.items():
        words += _examples(positional, share, len(words)) if share else ()
    return tuple(words)
