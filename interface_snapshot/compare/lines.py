"""Build complete command lines around a few words of interest."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from interface_snapshot.compare.rules import Line
from interface_snapshot.surface.model import Command, Flag, Parameter, Positional
from interface_snapshot.surface.tree import Surface
from interface_snapshot.surface.values import domains

Words = tuple[str, ...]


def example_values(parameter: Parameter, nth: int = 0) -> Words:
    """As few values as the parameter takes, but at least one. Another `nth` gives other values, if there are any."""
    examples = [domain.examples() for domain in domains(parameter)]
    count = int(parameter.arity) if parameter.arity.isdigit() else 1
    pools = (examples[index % len(examples)] for index in range(count))
    return tuple(pool[(nth + index) % len(pool)] for index, pool in enumerate(pools))


def flag_words(flag: Flag, spelling: str = "", values: Words | None = None) -> Words:
    """The flag with its values, attached where a separate word could be misread."""
    spelling = spelling or flag.spelling
    values = example_values(flag) if values is None else values
    greedy = flag.arity in ("*", "+", "...")
    if len(values) == 1 and spelling.startswith("--") and (greedy or (values[0][:1] == "-" and values[0] != "-")):
        return (f"{spelling}={values[0]}",)
    return (spelling, *values)


class Lines:
    """Lines for one command of a reference. They are only candidates: the binder says which ones it accepts."""

    def __init__(self, surface: Surface, command: Command) -> None:
        self.surface = surface
        self.command = command

    def around(self, words: Words = (), given: Collection[Parameter] = ()) -> Iterator[Line]:
        """Lines with these words, the shortest first. The `given` parameters are not filled in."""
        flags, tails = self.needed_flags(given), self.tails()
        least = self.operands(self.least(given))
        for tail in tails:
            yield Line((*flags, *words, *least, *tail))
            if words and least:
                yield Line((*flags, *least, *words, *tail))
        more = self.operands(self.least(given) + 1)
        if more != least and not any(isinstance(parameter, Positional) for parameter in given):
            yield Line((*flags, *words, *more, *tails[0]))
        spare = next((flag for flag in self.command.flags if flag not in given), None)
        if spare and self.command.settings.needs_args:
            yield Line((*flags, *flag_words(spare), *words, *least, *tails[0]))

    def with_operands(self, operands: Words, between: Words = (), at: int = 0) -> Iterator[Line]:
        flags = self.needed_flags()
        return (Line((*flags, *operands[:at], *between, *operands[at:], *tail)) for tail in self.tails())

    def with_positional(self, positional: Positional, values: Words) -> Iterator[Line]:
        positionals = self.command.positionals
        upto = positionals.index(positional)
        for fill_optional in (False, True):
            operands = (
                values if index == upto else example_values(other, index)
                for index, other in enumerate(positionals)
                if index == upto or other.required or (fill_optional and (index < upto or not other.variadic))
            )
            words = tuple(chain.from_iterable(operands))
            flags, marker = self.needed_flags([positional]), ("--",) * any(w[:1] == "-" != w for w in words)
            yield from (Line((*flags, *marker, *words, *tail)) for tail in self.tails())

    def minimal(self) -> Words:
        return (*self.opening(), *self.tails()[0])

    def opening(self) -> Words:
        """What must be said before a subcommand."""
        takes_subcommand = self.command.settings.parser == "click" and self.surface.children(self.command.path)
        return (*self.needed_flags(), *self.operands(self.most() if takes_subcommand else self.least()))

    def needed_flags(self, given: Collection[Parameter] = ()) -> Words:
        taken = {parameter.key for parameter in given} | {p.alias_of for p in given if isinstance(p, Flag)}
        wanted = {flag.name for flag in self.command.flags if flag.required or flag.prompts} - taken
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
        return sum(_width(p) for p in self.command.positionals if p.required and p not in given)

    def most(self) -> int:
        return sum(map(_width, self.command.positionals))

    def operands(self, count: int) -> Words:
        """So many positional words, each suited to the positional that would take it."""
        positionals = self.command.positionals
        shares = {p: _width(p) * p.required for p in positionals}
        spare = count - sum(shares.values())
        for positional in sorted(positionals, key=lambda p: p.variadic):
            extra = max(spare if positional.variadic else min(spare, _width(positional) - shares[positional]), 0)
            shares[positional] += extra
            spare -= extra
        return _fill(shares)[:count]

    def tails(self) -> list[Words]:
        """Ways to end the line: with nothing if the command runs by itself, and with a subcommand if it has one."""
        children = self.surface.children(self.command.path)
        if not children:
            return [()]
        child = min(children[:20], key=lambda command: (command.hidden, not command.runnable))
        tail = (child.name, *Lines(self.surface, child).minimal())
        return [(), tail] if self.command.runnable else [tail]


def whole_argv(surface: Surface, command: Command, line: Line, word: str = "") -> Words:
    """The line from the root on, without the root word. `word` is the spelling to reach the command by."""
    argv: list[str] = []
    earlier = dict(line.before)
    for ancestor in surface.ancestors(command.path):
        argv += [ancestor.name, *earlier.get(ancestor.path, ())]
        if ancestor.settings.parser != "cobra":  # Cobra asks for required flags only at the last command.
            argv += Lines(surface, ancestor).opening()
    return (*argv, word or command.name, *line.words)[1:]


def _width(positional: Positional) -> int:
    return 1 if positional.variadic else int(positional.arity)


def _fill(shares: Mapping[Positional, int]) -> Words:
    words: list[str] = []
    for positional, share in shares.items():
        kinds: Sequence[list[str]] = [domain.examples() for domain in domains(positional)]
        for index in range(share):
            pool = kinds[index % len(kinds)]
            words.append(pool[len(words) % len(pool)])
    return tuple(words)
