"""Rules that no single declaration shows: they bind sample lines under both revisions and look for a difference."""

from collections.abc import Iterator
from itertools import combinations, pairwise, takewhile

from msgspec.structs import asdict, replace

from interface_snapshot.compare.lines import Lines, Words, example_values, flag_words
from interface_snapshot.compare.matching import is_short
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.positional_rules import operand_samples
from interface_snapshot.compare.rules import Family, Hit, Line
from interface_snapshot.surface.binder import bind
from interface_snapshot.surface.model import Command, Flag, Group, Parameter, Positional, Settings
from interface_snapshot.surface.values import domains

PARSING_RULES: Family[CommandPair] = Family()

_GROUP_WORDS = {"exclusive": "at most one of", "one_of": "at least one of", "together": "all or none of"}


@PARSING_RULES.rule(
    "group_tightened",
    "block",
    headline="the command now takes {after}",
    why="A combination of flags that worked is refused.",
    example="`--json` and `--quiet` are put into one mutually exclusive group.",
    remedy="Accept the old combinations, and choose a winner where they conflict.",
)
def _group_tightened(pair: CommandPair) -> Iterator[Hit]:
    if not pair.new.groups:
        return
    olds: dict[str, list[Parameter]] = {}
    for old, new in [*pair.flags.kept, *((old[0], new[0]) for old, new in pair.places.items())]:
        olds.setdefault(new.key, []).append(old)
    for group in pair.new.groups:
        members = {old.key: old for key in group.members for old in olds.get(key, ())}
        # A new flag stands for the members that no old line can have.
        newcomer = Flag("new member", "bool", arity="0", spellings=("--new member",))
        keys = (*members, *[newcomer.name] * any(key not in olds for key in group.members))
        if Group(group.kind, tuple(sorted(keys))) in pair.old.groups:
            continue
        hybrid = replace(pair.old, groups=(Group(group.kind, keys),), local_flags=(*pair.old.local_flags, newcomer))
        if lines := pair.broken(hybrid, _group_samples(pair, group, list(members.values()))):
            yield Hit(after=f"{_GROUP_WORDS[group.kind]} {', '.join(group.members)}", lines=lines)


def _group_samples(pair: CommandPair, group: Group, members: list[Parameter]) -> Iterator[Line]:
    if group.kind == "exclusive":
        choices: list[tuple[Parameter, ...]] = [*combinations(members, 2)]
    else:
        outsiders = [flag for flag in pair.old.flags if flag not in members and pair.old.groups]
        choices = [(), *((parameter,) for parameter in (*members, *outsiders))]
    for chosen in choices:
        flags = [parameter for parameter in chosen if isinstance(parameter, Flag)]
        yield from pair.lines.around(tuple(word for flag in flags for word in flag_words(flag)), flags)


@PARSING_RULES.rule(
    "parser_setting_changed",
    "block",
    headline="the parser changed from {before} to {after}, and reads old lines differently",
    why="A setting, or a port to another framework, changes how words are read although every flag is still there.",
    example="`ignore_unknown_options` or `chain` is dropped; after a port to click, `-n=x` sets the value `=x`.",
    remedy="Restore the setting.",
)
def _setting_changed(pair: CommandPair) -> Iterator[Hit]:
    old, new = pair.old.settings, pair.new.settings
    if replace(old, help=new.help, abbreviations=new.abbreviations) == new:
        return
    lines = pair.broken(replace(pair.old, settings=new), _syntax_samples(pair))
    if lines or not set(old.fromfile_chars) <= set(new.fromfile_chars):
        yield Hit(_settings_text(old, new), _settings_text(new, old), lines)


def _settings_text(settings: Settings, other: Settings) -> str:
    theirs = asdict(other)
    differing = {key: value for key, value in asdict(settings).items() if value != theirs[key] and key != "help"}
    return ", ".join(f"{key}={_setting_text(value)}" for key, value in differing.items())


def _setting_text(value: object) -> str:
    text = "+".join(value) if isinstance(value, tuple) else str(value).lower() if isinstance(value, bool) else value
    return str(text) or "none"


def _syntax_samples(pair: CommandPair) -> Iterator[Line]:
    """Ordinary lines first, then the other ways in which people write them."""
    lines, settings = pair.lines, pair.new.settings
    flags = [old for old, _ in pair.flags.kept]
    yield from lines.around()
    yield from operand_samples(pair)
    for flag in flags:
        for words in _ways_to_write(flag):
            yield from lines.around(words, [flag])
    for first, second in pairwise(flag for flag in flags if flag.shorthand and flag.arity == "0"):
        yield from lines.around((f"-{first.shorthand}{second.shorthand}",), [first, second])
    yield from lines.around(("--unknown-option",))
    yield from lines.with_operands((*lines.operands(lines.most()), "extra"))
    yield from _as_values(
        pair, *(f"{char}word" for char in settings.prefix_chars + settings.fromfile_chars if char != "-")
    )
    yield from _as_values(pair, "-5", numbers_only=True)
    children = pair.old_surface.children(pair.old.path)
    calls = [(child.name, *Lines(pair.old_surface, child).minimal()) for child in children[:3]]
    for call in calls:
        endings = [(call[0].upper(), *call[1:]), call[1:], ("word",), *(call + other for other in reversed(calls))]
        yield from (Line(lines.opening() + ending) for ending in endings)


def _ways_to_write(flag: Flag) -> Iterator[Words]:
    values = example_values(flag)
    for spelling in flag.spellings:
        yield (spelling, *values)
        if len(values) == 1:
            yield (f"{spelling}={values[0]}",)
        if is_short(spelling) and len(values) == 1:
            yield (spelling + values[0],)
        if not is_short(spelling):
            yield (spelling.upper(), *values)
            yield (spelling[:2] + spelling[2:].replace("-", "_"), *values)


def _as_values(pair: CommandPair, *words: str, numbers_only: bool = False) -> Iterator[Line]:
    """Each word as the value of each parameter, written with nothing to protect it."""
    parameters: list[Parameter] = [*pair.old.positionals, *(old for old, _ in pair.flags.kept if old.arity != "0")]
    for parameter in parameters:
        if domains(parameter)[0].numeric or not numbers_only:
            for word in words:
                values = (word, *example_values(parameter)[1:])
                if isinstance(parameter, Flag):
                    yield from pair.lines.around((parameter.spelling, *values), [parameter])
                elif isinstance(parameter, Positional):
                    for line in pair.lines.with_positional(parameter, values):
                        yield Line(tuple(each for each in line.words if each != "--"))


@PARSING_RULES.rule(
    "dash_value_rejected",
    "warn",
    headline="text that starts with a dash is read differently by {after} than by {before}",
    why="Frameworks disagree on whether `--name -x` gives a value, and on whether `-5` is a word or a flag.",
    example="After a port from click to argparse, `--pattern -x` is refused.",
    remedy="Tell callers to write `--pattern=-x`, and `--` before such positionals.",
)
def _dash_value(pair: CommandPair) -> Iterator[Hit]:
    old, new = pair.old.settings, pair.new.settings
    if old.parser != new.parser:
        hybrid = replace(pair.old, settings=replace(old, parser=new.parser))
        if lines := pair.broken(hybrid, _as_values(pair, "-text", "-5")):
            yield Hit(old.parser, new.parser, lines)


def _new_spellings(pair: CommandPair) -> dict[str, Flag]:
    known = pair.flags.old_spellings
    return {spelling: flag for spelling, flag in pair.flags.new_spellings.items() if spelling not in known}


def _with_spelling(command: Command, spelling: str, flag: Flag) -> Command:
    newcomer = Flag(spelling, "string", arity=flag.arity, spellings=(spelling,))
    return replace(command, local_flags=(*command.local_flags, newcomer))


@PARSING_RULES.rule(
    "flag_takes_old_word",
    "block",
    headline="the new flag {after} changes how old words are read",
    why="A flag with one dash competes with clusters of short flags, attached values and negative numbers.",
    example="Once `-1` is a flag, argparse no longer reads `--offset -5` as a number.",
    remedy="Give the new flag two dashes, or another letter.",
)
def _takes_old_word(pair: CommandPair) -> Iterator[Hit]:
    for spelling, flag in _new_spellings(pair).items():
        if spelling[1:2].isdigit() or not (is_short(spelling) or spelling.startswith("--")):
            samples = [*_as_values(pair, "-5", numbers_only=True)]
            if not _was_data(pair, spelling) and spelling[:2] in pair.flags.old_spellings:
                samples += pair.lines.around((spelling,))
            if lines := pair.broken(_with_spelling(pair.old, spelling, flag), samples):
                yield Hit(after=spelling, lines=lines)


@PARSING_RULES.rule(
    "flag_takes_data_word",
    "warn",
    headline="the new flag {after} used to be passed through as data",
    why="The command hands unknown options on, for example to a program that it runs. This one now stops here.",
    example="`acme exec --timeout 5 tool` passed `--timeout` on, until `acme exec` gained that flag.",
    remedy="Choose a name that the other program does not use, or tell callers to write `--` first.",
)
def _takes_data_word(pair: CommandPair) -> Iterator[Hit]:
    if pair.old.settings.unknown_options and not pair.old.settings.default_command:
        for spelling, flag in _new_spellings(pair).items():
            if spelling == flag.spelling and _was_data(pair, spelling):
                yield Hit(after=spelling, lines=pair.lines.around((spelling,)))


def _was_data(pair: CommandPair, spelling: str) -> bool:
    uses = bind(pair.old_surface, [spelling], start=pair.old.path).levels[0]
    return pair.old.settings.unknown_options and bool(uses.extras or any(not use.spelling for use in uses.uses))


@PARSING_RULES.rule(
    "abbreviation_broken",
    "warn",
    headline="the abbreviation {before} no longer means {after}",
    why="argparse and optparse accept any unique prefix. Few scripts rely on that, and most new flags end one.",
    example="`--ver` meant `--verbose` until `--verify` was added.",
    remedy="Set `allow_abbrev=False` in a major release, or declare the short form as a spelling.",
)
def _abbreviation_broken(pair: CommandPair) -> Iterator[Hit]:
    if not pair.old.settings.abbreviations:
        return
    longs = [(old, spelling) for old, _ in pair.flags.kept for spelling in old.spellings if not is_short(spelling)]
    if not pair.new.settings.abbreviations:
        hybrid = replace(pair.old, settings=replace(pair.old.settings, abbreviations=False))
        samples = (line for flag, spelling in longs for line in pair.using(flag, spelling[:-1]))
        if lines := pair.broken(hybrid, samples):
            yield Hit("of any flag", "that flag", lines)
        return
    newcomers = _new_spellings(pair)
    for flag, spelling in longs:
        prefixes = {_common_prefix(spelling, newcomer): newcomer for newcomer in newcomers}
        for prefix in sorted(prefixes, key=len, reverse=True):
            if prefix.strip("-") and prefix != spelling and prefix not in pair.flags.old_spellings:
                hybrid = _with_spelling(pair.old, prefixes[prefix], newcomers[prefixes[prefix]])
                if lines := pair.broken(hybrid, pair.using(flag, prefix)):
                    yield Hit(prefix, spelling, lines, flag=flag.name)
                    break


def _common_prefix(first: str, second: str) -> str:
    return "".join(a for a, _ in takewhile(lambda both: both[0] == both[1], zip(first, second, strict=False)))
