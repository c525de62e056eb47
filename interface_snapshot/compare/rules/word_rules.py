"""Rules for new spellings that compete for words which old lines already use."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, pairwise

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Draft, Family, Hit
from interface_snapshot.compare.matching import is_short
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.witness.lines import Lines, example_values, flag_words, whole_argv
from interface_snapshot.compare.witness.samples import negative_numbers
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.values import NEGATIVE_NUMBER
from interface_snapshot.surface.binding.words import is_negative_number
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.settings import with_traits_of

WORD_RULES: Family[CommandPair] = Family()

_NEIGHBOURS = 4  # In sorted order, a spelling shares its longest prefixes with those next to it.
_LONGEST_CLUSTER = 8


def _with_spellings(command: Command, spellings: Mapping[str, Flag]) -> Command:
    """The command with one more flag for each spelling."""
    newcomers = (Flag(word, "string", arity=flag.arity, spellings=(word,)) for word, flag in spellings.items())
    return replace(command, local_flags=(*command.local_flags, *newcomers))


@WORD_RULES.rule(
    "flag_takes_old_word",
    "block",
    headline="the new flag {after} changes how old words are read",
    why="A flag with one dash competes with clusters of short flags, attached values and negative numbers.",
    example="Once `-1` is a flag, argparse no longer reads `--offset -5` as a number.",
    remedy="Give the new flag two dashes, or another letter.",
)
def _takes_old_word(pair: CommandPair) -> Iterator[Hit]:
    old_spellings, settings = pair.flags.old_spellings, pair.new.settings
    for spelling, flag in pair.flags.added_spellings.items():
        samples: list[Iterator[Draft]] = []
        is_number = NEGATIVE_NUMBER.fullmatch(spelling) or is_negative_number(spelling, settings)
        if is_number and not any(map(NEGATIVE_NUMBER.fullmatch, old_spellings)):
            samples.append(negative_numbers(pair, text_too=True))
        short = old_spellings.get(spelling[:2])
        if short and not spelling.startswith("--") and not _was_data(pair, spelling):
            samples.append(_clusters(pair, short, spelling))
        if samples and (lines := pair.broken(_with_spellings(pair.old, {spelling: flag}), chain(*samples))):
            yield Hit(after=spelling, lines=lines)


def _clusters(pair: CommandPair, first: Flag, spelling: str) -> Iterator[Draft]:
    """The spelling and its beginnings, read as short flags that are written together."""
    for end in dict.fromkeys((len(spelling), *range(3, min(len(spelling), _LONGEST_CLUSTER)))):
        last = pair.flags.old_spellings.get(spelling[0] + spelling[end - 1], first)
        for values in dict.fromkeys(((), example_values(last))):
            yield from pair.lines.around((spelling[:end], *values), [first, last])


@WORD_RULES.rule(
    "subcommand_flag_shadowed",
    "block",
    headline="a subcommand's {before} is now an ambiguous abbreviation of this command's flags",
    why="Older argparse checks every word against the parent's flags, even the words after the subcommand's name.",
    example="Once `acme` has `--log-file` and `--log-level`, `acme build --log` is refused.",
    remedy="Set `allow_abbrev=False` on the parent, or name its new flag otherwise.",
)
def _shadowed(pair: CommandPair) -> Iterator[Hit]:
    ambiguous = _refused_below(pair, pair.new)
    if not ambiguous:
        return
    hybrid = _with_new_spellings(pair, ambiguous)
    for command, flag in _flags_below(pair):
        for spelling in sorted(ambiguous.intersection(flag.spellings + flag.negations)):
            if lines := pair.broken(hybrid, _given_below(pair, command, flag, spelling)):
                ambiguous.remove(spelling)
                yield Hit(spelling, lines=lines)


def _refused_below(pair: CommandPair, group: Command) -> set[str]:
    """The words that one revision of a group refuses as ambiguous, even after a subcommand's name."""
    settings = group.settings
    checks_every_word = settings.two_pass and "ambiguity-when-read" not in settings.refinements
    if not checks_every_word or not pair.old_surface.children(pair.old.path):
        return set()
    spellings = {spelling for flag in group.flags for spelling in flag.spellings + flag.negations}
    spellings.update(settings.help)
    prefixes: set[str] = set()
    for neighbours in pairwise(sorted(spellings)):
        shared = _common_prefix(*neighbours)
        prefixes.update(shared[:end] for end in range(2, len(shared) + 1))
    if not settings.abbreviations:
        prefixes = {prefix for prefix in prefixes if not prefix.startswith("--")}
    return prefixes - spellings - {"--"}


def _with_new_spellings(pair: CommandPair, ambiguous: Collection[str]) -> Command:
    """The old group with only what makes these words ambiguous: the new spellings, and how the parser reads them."""
    old, new = pair.old.settings, pair.new.settings
    settings = replace(with_traits_of(old, new), abbreviations=new.abbreviations, help=new.help)
    survivors = tuple(flag for flag in pair.old.local_flags if flag.spelling not in ambiguous)
    hybrid = replace(pair.old, local_flags=survivors, groups=(), settings=settings)
    return _with_spellings(hybrid, pair.flags.added_spellings)


def _flags_below(pair: CommandPair) -> Iterator[tuple[Command, Flag]]:
    """The flags of every old command below this one, the nearest first."""
    for command in pair.old_surface.descendants(pair.old.path):
        for flag in command.flags:
            yield command, flag


def _given_below(pair: CommandPair, command: Command, flag: Flag, spelling: str) -> Iterator[Draft]:
    """Lines of this command that lead to one below it, and give that one's flag in this spelling."""
    for line in Lines(pair.old_surface, command).around(flag_words(flag, spelling), [flag]):
        yield Draft(whole_argv(pair.old_surface, command, line, start=pair.old.path))


@WORD_RULES.rule(
    "flag_takes_data_word",
    "warn",
    headline="the new flag {after} used to be passed through as data",
    why="The command hands unknown options on, for example to a program that it runs. This one now stops here.",
    example="`acme exec --timeout 5 tool` passed `--timeout` on, until `acme exec` gained that flag.",
    remedy="Choose a name that the other program does not use, or tell callers to write `--` first.",
)
def _takes_data_word(pair: CommandPair) -> Iterator[Hit]:
    if pair.old.settings.unknown_options and not pair.old.settings.default_command:
        for spelling, flag in pair.flags.added_spellings.items():
            if spelling == flag.spelling and _was_data(pair, spelling):
                yield Hit(after=spelling, lines=pair.lines.around((spelling,)))


def _was_data(pair: CommandPair, spelling: str) -> bool:
    """Whether the old command kept the word as a positional or a left-over one."""
    if not pair.old.settings.unknown_options:
        return False
    level = bind(pair.old_surface, [spelling], start=pair.old.path).levels[0]
    return bool(level.extras) or any(not use.spelling for use in level.uses)


@WORD_RULES.rule(
    "abbreviation_broken",
    "warn",
    headline="the abbreviation {before} no longer means {after}",
    why="Many parsers accept any unique prefix. Few scripts rely on that, and most new flags end one.",
    example="`--ver` meant `--verbose` until `--verify` was added.",
    remedy="Set `allow_abbrev=False` in a major release, or declare the short form as a spelling.",
)
def _abbreviation_broken(pair: CommandPair) -> Iterator[Hit]:
    return chain(_command_abbreviations(pair), _flag_abbreviations(pair), _subcommand_abbreviations(pair))


def _command_abbreviations(pair: CommandPair) -> Iterator[Hit]:
    if "prefix" not in pair.old.settings.command_matching:
        return
    if "prefix" not in pair.new.settings.command_matching:
        yield Hit("of any command", "that command")
        return
    names = [child.name for child in pair.old_surface.children(pair.old.path)]
    newcomers = pair.new_surface.words(pair.new.path).keys() - pair.old_surface.words(pair.old.path).keys()
    for newcomer in sorted(newcomers):
        prefix = max((_common_prefix(newcomer, name) for name in names), key=len, default="")
        meant = [name for name in names if name.startswith(prefix)]
        if prefix and len(meant) == 1 and prefix != meant[0]:
            yield Hit(prefix, meant[0])


def _flag_abbreviations(pair: CommandPair) -> Iterator[Hit]:
    if not pair.old.settings.abbreviations:
        return
    longs = [(old, spelling) for old, _ in pair.flags.kept for spelling in old.spellings if not is_short(spelling)]
    if not pair.new.settings.abbreviations:
        hybrid = replace(pair.old, settings=replace(pair.old.settings, abbreviations=False))
        samples = (line for flag, spelling in longs for line in pair.using(flag, spelling[:-1]))
        if lines := pair.broken(hybrid, samples):
            yield Hit("of any flag", "that flag", lines)
    elif newcomers := sorted(pair.flags.added_spellings):
        for flag, spelling in longs:
            if hit := _longest_lost_prefix(pair, flag, spelling, newcomers):
                yield hit


def _longest_lost_prefix(pair: CommandPair, flag: Flag, spelling: str, newcomers: list[str]) -> Hit | None:
    """The longest abbreviation of a spelling that one of the new spellings, which are sorted, takes away."""
    at = bisect_left(newcomers, spelling)
    nearest = newcomers[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
    rivals = {_common_prefix(spelling, newcomer): newcomer for newcomer in nearest}
    for prefix in sorted(rivals, key=len, reverse=True):
        if not prefix.strip("-") or prefix == spelling or prefix in pair.flags.old_spellings:
            continue
        rival = rivals[prefix]
        hybrid = _with_spellings(pair.old, {rival: pair.flags.added_spellings[rival]})
        if lines := pair.broken(hybrid, pair.using(flag, prefix)):
            return Hit(prefix, spelling, lines, flag=flag.name)
    return None


def _subcommand_abbreviations(pair: CommandPair) -> Iterator[Hit]:
    """The abbreviations of subcommands' flags that this command now refuses before they get there."""
    ambiguous = _refused_below(pair, pair.new) - _refused_below(pair, pair.old)
    if not ambiguous:
        return
    hybrid = _with_new_spellings(pair, ambiguous)
    reported = set()
    for command, flag in _flags_below(pair):
        for spelling in flag.spellings + flag.negations:
            prefixes = [spelling[:end] for end in range(len(spelling) - 1, 1, -1) if spelling[:end] in ambiguous]
            # A shorter prefix is ambiguous wherever a longer one is. A whole spelling has a rule of its own.
            if not prefixes or spelling in reported or spelling in ambiguous:
                continue
            if lines := pair.broken(hybrid, _given_below(pair, command, flag, prefixes[0])):
                reported.add(spelling)
                yield Hit(prefixes[0], spelling, lines)


def _common_prefix(first: str, second: str) -> str:
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return first[:index]
    return min(first, second, key=len)
