"""Build complete command lines around a few words of interest."""

from collections.abc import Collection, Iterator
from functools import cached_property

from interface_snapshot.compare.declaration import Draft
from interface_snapshot.compare.matching import demanded, is_short, width
from interface_snapshot.surface.binding.values import Domain, default_values, domains
from interface_snapshot.surface.model import Command, Flag, Group, Parameter, Positional
from interface_snapshot.surface.tree import Surface

Words = tuple[str, ...]

_SPARE_FLAGS = 3  # So many are tried where a line needs any flag at all.
_CHILDREN = 20  # The subcommand that ends a line is chosen among the first so many.


def example_values(parameter: Parameter, nth: int = 0) -> Words:
    """As few values as the parameter takes, but at least one. Another `nth` gives other values, if there are any."""
    count = int(parameter.arity) if parameter.arity.isdigit() else 1
    return _examples(parameter, count, nth)


def _examples(parameter: Parameter, count: int, nth: int) -> Words:
    if not count:
        return ()
    pools = [_pool(parameter, domain) for domain in domains(parameter)]
    values = []
    for index in range(count):
        pool = pools[index % len(pools)]
        values.append(pool[(nth + index) % len(pool)])
    return tuple(values)


def _pool(parameter: Parameter, domain: Domain) -> list[str]:
    """Words to give the parameter, the best first."""
    default_is_a_word = parameter.default[:1].isalnum() and parameter.default not in ("true", "false")
    if domain.accepts.converter and domain.accepts.choices is None and default_is_a_word:
        return [parameter.default, *domain.examples()]  # It is the one word that a converter surely takes.
    default = default_values(parameter)
    return sorted(domain.examples(), key=lambda word: word in default)  # Giving the default shows nothing.


def plain_flags(flags: Collection[Flag]) -> list[Flag]:
    """The flags that can stand on a line without ending the run, the most harmless first."""
    harmless = [flag for flag in flags if not _ends_the_run(flag)]
    return sorted(harmless, key=lambda flag: (flag.validated, bool(flag.accepts.converter), flag.arity != "0"))


def _ends_the_run(flag: Flag) -> bool:
    return flag.exits or (flag.arity == "0" and flag.name == "version")


def flag_words(flag: Flag, spelling: str = "", values: Words | None = None) -> Words:
    """The flag with its values, attached where a separate word could be misread."""
    spelling = spelling or flag.spelling
    if values is None:
        values = example_values(flag)
    is_greedy = flag.arity in ("*", "+", "...")
    if len(values) == 1 and (is_greedy or _has_dash(values[0])):
        separator = "" if is_short(spelling) else "="
        return (f"{spelling}{separator}{values[0]}",)
    return (spelling, *values)


def _has_dash(word: str) -> bool:
    return word.startswith("-") and word != "-"


class Lines:
    """Lines for one command of a reference. They are only candidates: the binder says which ones it accepts."""

    def __init__(self, surface: Surface, command: Command, candidate: Surface | None = None) -> None:
        self.surface = surface
        self.command = command
        self._candidate = candidate
        self._flag_words: dict[str, Words] = {}

    def around(self, words: Words = (), given: Collection[Parameter] = ()) -> Iterator[Draft]:
        """Lines with these words, the shortest first. The `given` parameters are not filled in."""
        flags, least = self.needed_flags(given), self.least(given)
        counts = [least]
        if not any(isinstance(parameter, Positional) for parameter in given):
            counts += [least + 1, self.most()]
        for operands in dict.fromkeys(map(self.operands, counts)):
            for tail in self.tails():
                yield Draft((*flags, *words, *operands, *tail))
                if words and operands:
                    yield Draft((*flags, *operands, *words, *tail))
        for spare in self._fillers(words, given):
            yield Draft((*flags, *words, *spare, *self.operands(least), *self.tails()[0]))

    def _fillers(self, words: Words, given: Collection[Parameter]) -> list[Words]:
        """Other flags to add: where a command insists on some word, or the next word could be taken for a value."""
        settings = self.command.settings
        word_must_follow = self.tails()[0] or (self.least(given) and not settings.interspersed)
        if not settings.needs_args and not (words and word_must_follow):
            return []
        spare = self._spare_flags(given)
        return self._spare_flags() if words and not spare else spare

    def with_flag(self, flag: Flag, words: Words) -> Iterator[Draft]:
        """Lines that give a flag in these words."""
        if self._required_words.get(flag.name) == words:
            yield from self.around()  # Every line has it, so that one line serves for all the required flags.
        yield from self.around(words, [flag])

    @cached_property
    def _required_words(self) -> dict[str, Words]:
        return {flag.name: self._words_of(flag) for flag in self.command.flags if flag.required}

    def with_operands(self, operands: Words, between: Words = (), at: int = 0) -> Iterator[Draft]:
        """Lines with these positional words, and with other words `between` them at an index."""
        # A positional may satisfy a group, so that fewer flags are needed.
        for flags in dict.fromkeys((self.needed_flags(), self.needed_flags(self.command.positionals))):
            for tail in self.tails():
                yield Draft((*flags, *operands[:at], *between, *operands[at:], *tail))

    def with_positional(self, positional: Positional, values: Words) -> Iterator[Draft]:
        """Lines that give a positional these values, with ever more of the optional ones filled in around it."""
        flags = self.needed_flags([positional])
        for fill_before, fill_after in ((False, False), (True, False), (True, True)):
            words = self._operands_with(positional, values, fill_before=fill_before, fill_after=fill_after)
            if any(map(_has_dash, words)):
                words = ("--", *words)
            for tail in self.tails():
                yield Draft((*flags, *words, *tail))

    def _operands_with(self, positional: Positional, values: Words, *, fill_before: bool, fill_after: bool) -> Words:
        place = self.command.positionals.index(positional)
        words: list[str] = []
        for index, other in enumerate(self.command.positionals):
            is_filled = fill_before if index < place else fill_after and not other.variadic
            if index == place:
                words += values
            elif is_filled or other in self._demanded:
                words += example_values(other, index)
        return tuple(words)

    def minimal(self) -> Words:
        """The fewest words that make a whole line."""
        words = (*self.opening(), *self.tails()[0])
        if words or not self.command.settings.needs_args:
            return words
        if spare := self._spare_flags():
            return spare[0]
        return self.operands(1) or self.tails()[-1]

    def opening(self, given: Collection[Parameter] = ()) -> Words:
        """What must be said before a subcommand."""
        is_group = self.surface.children(self.command.path)
        return (*self.needed_flags(given), *self.operands(self.most() if is_group else self.least()))

    def _spare_flags(self, given: Collection[Parameter] = ()) -> list[Words]:
        return [flag_words(flag) for flag in plain_flags(self.command.flags)[:_SPARE_FLAGS] if flag not in given]

    @cached_property
    def _demanded(self) -> set[Positional]:
        return demanded(self.command)

    def needed_flags(self, given: Collection[Parameter] = ()) -> Words:
        """The flags, with values, that a line must have beside the `given` parameters."""
        taken = {parameter.key for parameter in given}
        taken |= {parameter.alias_of for parameter in given if isinstance(parameter, Flag)}
        filled = set() if self.command.settings.requires_exact_flag else {parameter.slot for parameter in given}
        if self.command.settings.named_positionals:
            filled |= {positional.slot for positional in self._demanded}  # The line gives these by place.
        flags = self.command.flags
        required = {flag.name for flag in flags if (flag.required or flag.prompts) and flag.slot not in filled}
        wanted = _satisfying(self.command.groups, taken | required) - taken
        return tuple(word for flag in flags if flag.name in wanted for word in self._words_of(flag))

    def _words_of(self, flag: Flag) -> Words:
        if flag.name not in self._flag_words:
            self._flag_words[flag.name] = flag_words(flag)
        return self._flag_words[flag.name]

    def least(self, given: Collection[Parameter] = ()) -> int:
        """How many positional words a line needs."""
        named = {parameter.slot for parameter in given} if self.command.settings.named_positionals else set()
        return sum(width(each) for each in self._demanded if each not in given and each.slot not in named)

    def most(self) -> int:
        """How many positional words give each positional something."""
        return sum(map(width, self.command.positionals))

    def operands(self, count: int) -> Words:
        """So many positional words, each suited to the positional that would take it."""
        positionals = list(self.command.positionals)
        shares = {positional: width(positional) if positional in self._demanded else 0 for positional in positionals}
        spare = max(count - sum(shares.values()), 0)
        if not self.command.settings.two_pass:
            positionals.sort(key=lambda positional: positional.variadic)  # There a variadic one gets what is left.
        for positional in positionals:
            extra = spare if positional.variadic else min(spare, width(positional) - shares[positional])
            shares[positional] += extra
            spare -= extra
        words: list[str] = []
        for positional, share in shares.items():
            words += _examples(self._strictest(positional), share, len(words))
        return tuple(words[:count])

    def _strictest(self, positional: Positional) -> Positional:
        """Its successor, if only that needs a path which exists. A line about a flag must not fail for its filling."""
        successor = self._candidate and self._candidate.resolve(self.command.path)
        if not successor or positional.accepts.path or positional.accepts.choices or positional.type != "string":
            return positional
        place = self.command.positionals.index(positional)
        return next((each for each in successor.positionals[place : place + 1] if each.accepts.path), positional)

    def tails(self) -> list[Words]:
        """Ways to end the line: with nothing, with a subcommand, or with the next command of a chain."""
        return self._tails

    @cached_property
    def _tails(self) -> list[Words]:
        children = self.surface.children(self.command.path)
        if children:
            child = min(children[:_CHILDREN], key=lambda command: (command.hidden, not command.runnable))
            call = (child.name, *Lines(self.surface, child, self._candidate).minimal())
            return [(), call] if self.command.runnable else [call]
        parent = self.surface.commands.get(self.command.parent)
        if parent and parent.settings.chain:
            return [(), (self.command.name, *self.opening())]
        return [()]


def _satisfying(groups: Collection[Group], keys: set[str]) -> set[str]:
    """The keys of a line's parameters, with those that the groups ask for beside them."""
    chosen = set(keys)
    for group in groups:
        if group.kind == "one_of" and chosen.isdisjoint(group.members):
            exclusive = (other for other in groups if other.kind == "exclusive" and chosen.intersection(other.members))
            barred = {member for other in exclusive for member in other.members}
            free_flags = (member for member in group.members if member not in barred and not member.startswith("<"))
            chosen.add(next(free_flags, group.members[0]))
    for group in groups:
        triggers = group.members[:1] if group.kind == "requires" else group.members
        if group.kind in ("together", "requires") and chosen.intersection(triggers):
            chosen.update(group.members)
    return chosen


def whole_argv(surface: Surface, command: Command, line: Draft, word: str = "", start: str = "") -> Words:
    """The words that follow the root word, or the path `start`. `word` is the spelling to reach the command by."""
    argv: list[str] = []
    earlier = dict(line.before)
    for ancestor in surface.ancestors(command.path):
        if len(ancestor.path) < len(start):
            continue
        argv.append(ancestor.name)
        if ancestor.path in earlier:
            argv += earlier[ancestor.path]
        elif not ancestor.settings.finds_command_first:  # There, only the last command asks for required flags.
            argv += Lines(surface, ancestor).opening()
    return (*argv, word or command.name, *line.words)[1:]
