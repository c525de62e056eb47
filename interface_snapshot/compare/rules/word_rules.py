"""Rules for new spellings that compete for words which old lines already use."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise, takewhile

from msgspec.structs import replace

from interface_snapshot.compare.declaration import Family, Hit, Line
from interface_snapshot.compare.matching import is_short
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.witness.lines import Lines, example_values, flag_words, whole_argv
from interface_snapshot.compare.witness.samples import negative_numbers
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.values import NEGATIVE_NUMBER
from interface_snapshot.surface.model import Command, Flag
from interface_snapshot.surface.settings import with_traits_of

WORD_RULES: Family[CommandPair] = Family()


def _with_spellings(command: Command, spellings: Mapping[str, Flag]) -> Command:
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
    for spelling, flag in pair.flags.added_spellings.items():
        samples: list[Iterator[Line]] = []
        if NEGATIVE_NUMBER.fullmatch(spelling) and not any(map(NEGATIVE_NUMBER.fullmatch, pair.flags.old_spellings)):
            samples.append(negative_numbers(pair, text_too=True))
        short = pair.flags.old_spellings.get(spelling[:2])
        if short and not spelling.startswith("--") and not _was_data(pair, spelling):
            samples.append(_clusters(pair, short, spelling))
        if samples and (lines := pair.broken(_with_spellings(pair.old, {spelling: flag}), chain(*samples))):
            yield Hit(after=spelling, lines=lines)


def _clusters(pair: CommandPair, first: Flag, spelling: str) -> Iterator[Line]:
    """The spelling and its beginnings, read as short flags that are written together."""
    for end in dict.fromkeys((len(spelling), *range(3, min(len(spelling), 8)))):
        last = pair.flags.old_spellings.get(spelling[0] + spelling[end - 1], first)
        for values in dict.fromkeys(((), example_values(last))):
            yield from pair.lines.around((spelling[:end], *values), [first, last])


@WORD_RULES.rule(
    "subcommand_flag_shadowed",
    "block",
    headline="a subcommand's {before} is now an ambiguous abbreviation of this command's flags",
    why="argparse checks every word against the parent's flags, even the words after the subcommand's name.",
    example="Once `acme` has `--log-file` and `--log-level`, `acme build --log` is refused.",
    remedy="Set `allow_abbrev=False` on the parent, or name its new flag otherwise.",
)
def _shadowed(pair: CommandPair) -> Iterator[Hit]:
    old, new = pair.old.settings, pair.new.settings
    if not new.two_pass or not pair.old_surface.children(pair.old.path):
        return
    spellings = sorted({*pair.flags.new_spellings, *new.help})
    shared = (_common_prefix(*neighbours) for neighbours in pairwise(spellings))
    ambiguous = {prefix[:end] for prefix in shared for end in range(2, len(prefix) + 1)} - {"--", *spellings}
    settings = replace(with_traits_of(old, new), abbreviations=new.abbreviations, help=new.help)
    survivors = tuple(flag for flag in pair.old.local_flags if flag.spelling not in ambiguous)
    hybrid = replace(pair.old, local_flags=survivors, groups=(), settings=settings)
    hybrid = _with_spellings(hybrid, pair.flags.added_spellings)
    below = list(pair.old_surface.children(pair.old.path)) if ambiguous else []
    for command in below:
        below += pair.old_surface.children(command.path)
        for flag in command.flags:
            for spelling in sorted(ambiguous.intersection(flag.spellings + flag.negations)):
                own = Lines(pair.old_surface, command).around(flag_words(flag, spelling), [flag])
                samples = (Line(whole_argv(pair.old_surface, command, line, start=pair.old.path)) for line in own)
                if lines := pair.broken(hybrid, samples):
                    ambiguous.remove(spelling)
                    yield Hit(spelling, lines=lines)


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


@WORD_RULES.rule(
    "flag_takes_help_word",
    "warn",
    headline="{before} asked for the help, and now means {subject}",
    why="Whoever types it for the help is refused, or runs the command.",
    example="`-h` moves from `--help` to `--host`.",
    remedy="Give the flag another letter.",
)
def _takes_help_word(pair: CommandPair) -> Iterator[Hit]:
    for word in pair.old.settings.help:
        if flag := pair.flags.added_spellings.get(word):
            yield Hit(word, flag=flag.name)


def _was_data(pair: CommandPair, spelling: str) -> bool:
    if not pair.old.settings.unknown_options:
        return False
    uses = bind(pair.old_surface, [spelling], start=pair.old.path).levels[0]
    return bool(uses.extras or any(not use.spelling for use in uses.uses))


@WORD_RULES.rule(
    "abbreviation_broken",
    "warn",
    headline="the abbreviation {before} no longer means {after}",
    why="Many parsers accept any unique prefix. Few scripts rely on that, and most new flags end one.",
    example="`--ver` meant `--verbose` until `--verify` was added.",
    remedy="Set `allow_abbrev=False` in a major release, or declare the short form as a spelling.",
)
def _abbreviation_broken(pair: CommandPair) -> Iterator[Hit]:
    return chain(_command_abbreviations(pair), _flag_abbreviations(pair))


def _command_abbreviations(pair: CommandPair) -> Iterator[Hit]:
    if "prefix" not in pair.old.settings.command_matching:
        return
    if "prefix" not in pair.new.settings.command_matching:
        yield Hit("of any command", "that command")
        return
    olds = pair.old_surface.children(pair.old.path)
    for newcomer in sorted(pair.new_surface.words(pair.new.path).keys() - pair.old_surface.words(pair.old.path).keys()):
        prefix = max((_common_prefix(newcomer, old.name) for old in olds), key=len, default="")
        meant = [old.name for old in olds if old.name.startswith(prefix)]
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
        return
    newcomers = pair.flags.added_spellings
    ordered = sorted(newcomers)
    for flag, spelling in longs if newcomers else ():
        at = bisect_left(ordered, spelling)  # The longest shared prefixes are with its neighbours.
        prefixes = {_common_prefix(spelling, newcomer): newcomer for newcomer in ordered[max(at - 4, 0) : at + 4]}
        for prefix in sorted(prefixes, key=len, reverse=True):
            if prefix.strip("-") and prefix != spelling and prefix not in pair.flags.old_spellings:
                hybrid = _with_spellings(pair.old, {prefixes[prefix]: newcomers[prefixes[prefix]]})
                if lines := pair.broken(hybrid, pair.using(flag, prefix)):
                    yield Hit(prefix, spelling, lines, flag=flag.name)
                    break


def _common_prefix(first: str, second: str) -> str:
    return "".join(a for a, _ in takewhile(lambda both: both[0] == both[1], zip(first, second, strict=False)))
