"""Sample lines that try the ways in which people write a command."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from interface_snapshot.compare.declaration import Draft
from interface_snapshot.compare.matching import is_short, places
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.witness.lines import Lines, Words, example_values, flag_words, plain_flags
from interface_snapshot.surface.binding.values import EMPTY_FILE, domains
from interface_snapshot.surface.model import Command, Flag, Parameter, Positional
from interface_snapshot.surface.settings import reads_dashes_alike

_ALL = 10  # Of more counts or gaps than this, only those at the ends are tried.
_ALIKE = 3  # So many are tried of the flags, or the subcommands, that play one part.


def operand_samples(pair: CommandPair) -> Iterator[Draft]:
    """Every number of positional words, then the same with a flag, or something like one, in each gap."""
    lines = pair.lines
    most = lines.most()
    too_many = range(most + 1, most + len(places(pair.new.positionals)) + 2)
    counts = (*_ends(range(lines.least(), most + 1)), *_ends(too_many))
    samples = list(dict.fromkeys(map(lines.operands, counts)))
    for operands in samples:
        yield from lines.with_operands(operands)
    for call in _full_calls(pair):
        for operands in samples:
            yield Draft((*lines.needed_flags(), *operands, *call))
    # Two lines that differ in one positional alone cannot both hide that it moved.
    for positional in _end_positionals(pair.old):
        for nth in (0, 1):
            yield from lines.with_positional(positional, example_values(positional, nth))
    if pair.old.settings.extra_args:
        yield from lines.with_operands((*lines.operands(most), "extra"))
        samples.append((*lines.operands(most), "extra", "words"))
        yield from lines.with_operands(samples[-1])
    for between in _interruptions(pair):
        for operands in samples:
            last_gap = len(operands) - 1 if between == ("--",) else len(operands)
            for gap in _ends(range(last_gap, -1, -1)):
                yield from lines.with_operands(operands, between, gap)


def _interruptions(pair: CommandPair) -> list[Words]:
    """What to put between positional words: a few flags, and words that look like flags."""
    grouped = {key for group in pair.old.groups for key in group.members}
    flags = plain_flags([old for old, new in pair.flags.kept if old.arity == new.arity])
    flags.sort(key=lambda flag: flag.name in grouped)
    words = [*map(flag_words, flags[:_ALIKE]), ("-x",)]
    if reads_dashes_alike(pair.old.settings, pair.new.settings):  # Otherwise `dash_value_rejected` speaks for these.
        words += [("--",), ("-5",)]
    return words


def _full_calls(pair: CommandPair) -> Iterator[Words]:
    """A subcommand with all its positionals, which the parent may take for its own, and with a flag that stops that."""
    children = pair.old_surface.children(pair.old.path)
    if not children:
        return
    child = max(children, key=lambda command: len(command.positionals))
    below = Lines(pair.old_surface, child)
    ending = (*below.operands(below.most()), *below.tails()[0])
    yield (child.name, *below.needed_flags(), *ending)
    for flag in plain_flags(child.flags)[:1]:
        yield (child.name, *below.needed_flags([flag]), *flag_words(flag), *ending)


def _ends(numbers: range) -> Sequence[int]:
    return numbers if len(numbers) <= _ALL else (*numbers[:2], *numbers[-2:])


def _end_positionals(command: Command) -> list[Positional]:
    return [command.positionals[index] for index in _ends(range(len(command.positionals)))]


def syntax_samples(pair: CommandPair) -> Iterator[Draft]:
    """Ordinary lines first, then the other ways in which people write them."""
    lines, old, new = pair.lines, pair.old.settings, pair.new.settings
    flags = _distinct_flags(pair)
    yield from lines.around()
    yield from operand_samples(pair)
    for flag in flags:
        for words in _ways_to_write(flag, pair):
            yield from lines.around(words, [flag])
    for first, second in pairwise(flag for flag in flags if flag.shorthand and flag.arity == "0"):
        yield from lines.around((f"-{first.shorthand}{second.shorthand}",), [first, second])
    yield from lines.around(("--unknown-option",))
    yield _from_variables(pair.old)
    for mark in old.fromfile_chars:
        yield from lines.around((mark + EMPTY_FILE,))
    for mark in dict.fromkeys(new.prefix_chars + new.fromfile_chars):
        if mark != "-":
            yield from as_values(pair, f"{mark}word")
    yield from negative_numbers(pair, text_too=reads_dashes_alike(old, new))
    yield from _command_samples(pair)


def _from_variables(command: Command) -> Draft:
    """The empty line, with a variable for each required parameter that reads one."""
    needed = [each for each in (*command.flags, *command.positionals) if each.required and each.env]
    return Draft((), tuple((each.env[0], " ".join(example_values(each)) or "1") for each in needed))


def _command_samples(pair: CommandPair) -> Iterator[Draft]:
    """Subcommands under other spellings, without their name, and one after another."""
    default = pair.old.settings.default_command
    children = pair.old_surface.children(pair.old.path)
    chosen = sorted(children, key=lambda child: (child.name != default, "-" not in child.name))[:_ALIKE]
    if "topics" in pair.old.settings.command_matching:
        chosen += [child for child in children if ":" in child.name][:1]
    calls = [(child.name, *Lines(pair.old_surface, child).minimal()) for child in chosen]
    for child, (name, *words) in zip(chosen, calls, strict=True):
        endings = [(name.upper(), *words), (name.replace("-", "_"), *words), (*name.split(":"), *words)]
        if name == default:
            below = Lines(pair.old_surface, child)
            endings += [line.words for line in below.around()]
            for flag in child.flags[:_ALIKE]:
                endings += [line.words for line in below.around(flag_words(flag), [flag])]
        endings += [(name, *words, *other) for other in reversed(calls)]
        for ending in endings:
            yield Draft(pair.lines.opening() + ending)


def _distinct_flags(pair: CommandPair) -> list[Flag]:
    """A few of the surviving flags of each shape, since a parser's syntax treats the rest alike."""
    shapes: dict[object, list[Flag]] = {}
    for flag in plain_flags([old for old, _ in pair.flags.kept]):
        shapes.setdefault(_shape(flag), []).append(flag)
    return [flag for alike in shapes.values() for flag in alike[:_ALIKE]]


def _shape(flag: Flag) -> object:
    """All that a parser's syntax can tell of a flag."""
    spellings = frozenset((word[:1], word[1:2] == "-", is_short(word), "-" in word[2:]) for word in flag.spellings)
    takes_negative = domains(flag)[0].negative() is not None
    has_choices = flag.accepts.choices is not None
    return spellings, flag.arity, flag.repeat, flag.type, has_choices, bool(flag.default), takes_negative


def _ways_to_write(flag: Flag, pair: CommandPair) -> Iterator[Words]:
    settings = pair.old.settings
    values = example_values(flag)
    for spelling in flag.spellings:
        yield (spelling, *values)
        if len(values) == 1:
            yield (f"{spelling}={values[0]}",)
        if is_short(spelling) and len(values) == 1:
            yield (spelling + values[0],)
        yield (spelling.swapcase(), *values)
        if not is_short(spelling):
            yield (spelling[:2] + spelling[2:].replace("-", "_"), *values)
        if not settings.abbreviations and spelling.startswith("--") and len(spelling) > 3:
            yield (spelling[:-1], *values)  # Where abbreviations worked, their loss has a rule of its own.
        if settings.any_dashes:
            yield (spelling[1:] if spelling.startswith("--") else f"-{spelling}", *values)
        if settings.switch_values and flag.arity == "0" and flag.type == "bool" and not is_short(spelling):
            yield (f"{spelling}=false",)


def as_values(pair: CommandPair, word: str) -> Iterator[Draft]:
    """The word as the value of each parameter, written with nothing to protect it."""
    for parameter in _value_takers(pair):
        yield from _as_value(pair, parameter, word)
    if pair.old.settings.extra_args:
        yield from pair.lines.with_operands((*pair.lines.operands(pair.lines.most()), word))


def negative_numbers(pair: CommandPair, *, text_too: bool) -> Iterator[Draft]:
    """Lines that give a negative number, to the parameters that are meant for numbers first."""
    for parameter in sorted(_value_takers(pair), key=lambda parameter: not domains(parameter)[0].numeric):
        domain = domains(parameter)[0]
        if (domain.numeric or text_too) and (word := domain.negative()):
            yield from _as_value(pair, parameter, word)
        if domain.numeric and pair.old.settings.negative_numbers == "prefix":
            yield from _as_value(pair, parameter, "-1e3")


def _value_takers(pair: CommandPair) -> list[Parameter]:
    return [*_end_positionals(pair.old), *(flag for flag in _distinct_flags(pair) if flag.arity != "0")]


def _as_value(pair: CommandPair, parameter: Parameter, word: str) -> Iterator[Draft]:
    values = (word, *example_values(parameter)[1:])
    if isinstance(parameter, Flag):
        yield from pair.lines.around((parameter.spelling, *values), [parameter])
    elif isinstance(parameter, Positional):
        for line in pair.lines.with_positional(parameter, values):
            yield Draft(tuple(each for each in line.words if each != "--"))
