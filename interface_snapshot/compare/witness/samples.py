"""Sample lines that try the ways in which people write a command."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from interface_snapshot.compare.declaration import Line
from interface_snapshot.compare.matching import is_short, places
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.witness.lines import Lines, Words, example_values, flag_words, plain_flags
from interface_snapshot.surface.binding.values import EMPTY_FILE, domains
from interface_snapshot.surface.model import Flag, Parameter, Positional

_ALL = 10  # Of more counts or gaps than this, only those at the ends are tried.
_ALIKE = 3  # So many are tried of the flags that have one shape.


def operand_samples(pair: CommandPair) -> Iterator[Line]:
    """Every number of positional words, then the same with a flag, or something like one, in each gap."""
    lines = pair.lines
    beyond = range(lines.most() + 1, lines.most() + len(places(pair.new.positionals)) + 2)
    counts = (*_ends(range(lines.least(), lines.most() + 1)), *_ends(beyond))
    samples = list(dict.fromkeys(map(lines.operands, counts)))
    for operands in samples:
        yield from lines.with_operands(operands)
    for call in _full_calls(pair):
        yield from (Line((*lines.needed_flags(), *operands, *call)) for operands in samples)
    # Two lines that differ in one positional alone cannot both hide that it moved.
    for index in _ends(range(len(pair.old.positionals))):
        positional = pair.old.positionals[index]
        for nth in (0, 1):
            yield from lines.with_positional(positional, example_values(positional, nth))
    if pair.old.settings.extra_args:
        yield from lines.with_operands((*lines.operands(lines.most()), "extra"))
        yield from lines.with_operands((*lines.operands(lines.most()), "extra", "words"))
        samples.append((*lines.operands(lines.most()), "extra", "words"))
    grouped = {key for group in pair.old.groups for key in group.members}
    kept = plain_flags([old for old, new in pair.flags.kept if old.arity == new.arity])
    betweens = [flag_words(flag) for flag in sorted(kept, key=lambda flag: flag.name in grouped)[:3]]
    betweens += [("-x",)] + [("--",), ("-5",)] * (pair.old.settings.framework == pair.new.settings.framework)
    for between in betweens:
        for operands in samples:
            for gap in _ends(range(len(operands) - (between == ("--",)), -1, -1)):
                yield from lines.with_operands(operands, between, gap)


def _full_calls(pair: CommandPair) -> Iterator[Words]:
    """A subcommand with all its positionals, which argparse may give to the parent, and with a flag that stops that."""
    children = pair.old_surface.children(pair.old.path)
    if child := max(children, key=lambda child: len(child.positionals), default=None):
        below = Lines(pair.old_surface, child)
        for flags in [[], *([flag] for flag in plain_flags(child.flags)[:1])]:
            words = (*below.needed_flags(flags), *(word for flag in flags for word in flag_words(flag)))
            yield (child.name, *words, *below.operands(below.most()), *below.tails()[0])


def _ends(numbers: range) -> Sequence[int]:
    return numbers if len(numbers) <= _ALL else (*numbers[:2], *numbers[-2:])


def syntax_samples(pair: CommandPair) -> Iterator[Line]:
    """Ordinary lines first, then the other ways in which people write them."""
    lines, old, new = pair.lines, pair.old.settings, pair.new.settings
    flags = _distinct_flags(pair)
    yield from lines.around()
    yield from operand_samples(pair)
    for flag in flags:
        for words in _ways_to_write(flag, abbreviate=not old.abbreviations):
            yield from lines.around(words, [flag])
    for first, second in pairwise(flag for flag in flags if flag.shorthand and flag.arity == "0"):
        yield from lines.around((f"-{first.shorthand}{second.shorthand}",), [first, second])
    yield from lines.around(("--unknown-option",))
    needed = (p for p in (*pair.old.flags, *pair.old.positionals) if p.required and p.env)
    yield Line((), tuple((p.env[0], " ".join(example_values(p)) or "1") for p in needed))
    for mark in old.fromfile_chars:
        yield from lines.around((mark + EMPTY_FILE,))
    for mark in dict.fromkeys(new.prefix_chars + new.fromfile_chars):
        yield from as_values(pair, f"{mark}word") if mark != "-" else ()
    yield from negative_numbers(pair, text_too=old.framework == new.framework)
    yield from _command_samples(pair)


def _command_samples(pair: CommandPair) -> Iterator[Line]:
    settings, children = pair.old.settings, pair.old_surface.children(pair.old.path)
    chosen = sorted(children, key=lambda child: (child.name != settings.default_command, "-" not in child.name))[:3]
    calls = [(child.name, *Lines(pair.old_surface, child).minimal()) for child in chosen]
    for child, call in zip(chosen, calls, strict=True):
        endings = [(name, *call[1:]) for name in (child.name.upper(), child.name.replace("-", "_"))]
        if child.name == settings.default_command:
            below = Lines(pair.old_surface, child)
            endings += [line.words for line in below.around()]
            endings += [line.words for flag in child.flags[:3] for line in below.around(flag_words(flag), [flag])]
        endings += [call + other for other in reversed(calls)]
        yield from (Line(pair.lines.opening() + ending) for ending in endings)


def _distinct_flags(pair: CommandPair) -> list[Flag]:
    """A few of the surviving flags of each shape, since a parser's syntax treats the rest alike."""
    shapes: dict[object, list[Flag]] = {}
    for flag in plain_flags([old for old, _ in pair.flags.kept]):
        spelled = frozenset((word[:1], word[1:2] == "-", is_short(word), "-" in word[2:]) for word in flag.spellings)
        signed = domains(flag)[0].negative() is None
        shape = (spelled, flag.arity, flag.repeat, flag.type, flag.accepts.choices is None, bool(flag.default), signed)
        shapes.setdefault(shape, []).append(flag)
    return [flag for alike in shapes.values() for flag in alike[:_ALIKE]]


def _ways_to_write(flag: Flag, *, abbreviate: bool) -> Iterator[Words]:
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
        if abbreviate and spelling.startswith("--") and len(spelling) > 3:
            yield (spelling[:-1], *values)


def as_values(pair: CommandPair, word: str) -> Iterator[Line]:
    """The word as the value of each parameter, written with nothing to protect it."""
    for parameter in _takers(pair):
        yield from _as_value(pair, parameter, word)
    if pair.old.settings.extra_args:
        yield from pair.lines.with_operands((*pair.lines.operands(pair.lines.most()), word))


def negative_numbers(pair: CommandPair, *, text_too: bool) -> Iterator[Line]:
    """Lines that give a negative number, to the parameters that are meant for numbers first."""
    for parameter in sorted(_takers(pair), key=lambda parameter: not domains(parameter)[0].numeric):
        domain = domains(parameter)[0]
        if (domain.numeric or text_too) and (word := domain.negative()):
            yield from _as_value(pair, parameter, word)


def _takers(pair: CommandPair) -> list[Parameter]:
    positionals = pair.old.positionals
    flags = [flag for flag in _distinct_flags(pair) if flag.arity != "0"]
    return [*(positionals[index] for index in _ends(range(len(positionals)))), *flags]


def _as_value(pair: CommandPair, parameter: Parameter, word: str) -> Iterator[Line]:
    values = (word, *example_values(parameter)[1:])
    if isinstance(parameter, Flag):
        yield from pair.lines.around((parameter.spelling, *values), [parameter])
    elif isinstance(parameter, Positional):
        for line in pair.lines.with_positional(parameter, values):
            yield Line(tuple(each for each in line.words if each != "--"))
