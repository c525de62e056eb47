"""Rules that no single declaration shows: they bind sample lines under both revisions and look for a difference."""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations

from msgspec.structs import asdict, replace

from interface_snapshot.compare.declaration import Family, Hit, Line
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.witness.lines import example_values, flag_words
from interface_snapshot.compare.witness.samples import as_values, syntax_samples
from interface_snapshot.surface.model import Flag, Group, Parameter, Positional
from interface_snapshot.surface.settings import TRAITS, Settings, with_traits_of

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
        lines = []
        if not any(_implies(old, group.kind, set(keys)) for old in pair.old.groups):
            hybrid = replace(pair.old, groups=(Group(group.kind, keys),), local_flags=(*pair.old.local_flags, newcomer))
            lines = pair.broken(hybrid, _group_samples(pair, group, list(members.values())))
        if lines := lines or pair.broken(pair.new, _split_samples(pair, group)):
            yield Hit(after=f"{_GROUP_WORDS[group.kind]} {', '.join(group.members)}", lines=lines)


def _implies(old: Group, kind: str, keys: set[str]) -> bool:
    return old.kind == kind and (keys.issuperset if kind == "one_of" else keys.issubset)(old.members)


def _split_samples(pair: CommandPair, group: Group) -> Iterator[Line]:
    """Lines with two spellings that belonged to one flag, and now belong to two that exclude each other."""
    firsts: dict[str, tuple[Flag, str, Flag]] = {}
    for spelling, old in pair.flags.old_spellings.items() if group.kind == "exclusive" else ():
        new = pair.flags.new_spellings.get(spelling)
        if new and new.name in group.members:
            twin, other, successor = firsts.setdefault(old.name, (old, spelling, new))
            if successor.name != new.name:
                yield from pair.lines.around(flag_words(twin, other) + flag_words(old, spelling), [old])


def _group_samples(pair: CommandPair, group: Group, members: list[Parameter]) -> Iterator[Line]:
    if group.kind == "exclusive":
        apart = [set(old.members) for old in pair.old.groups if old.kind == "exclusive"]
        rivals = {m.key: set().union(*(keys for keys in apart if m.key in keys)) for m in members}
        choices: Iterable[tuple[Parameter, ...]] = (
            (first, second) for first, second in combinations(members, 2) if second.key not in rivals[first.key]
        )
    else:
        grouped = {key for old in pair.old.groups for key in old.members} - {member.key for member in members}
        outsiders = [p for p in (*pair.old.flags, *pair.old.positionals) if p.key in grouped]
        choices = [(), *((parameter,) for parameter in (*members, *outsiders))]
    for chosen in choices:
        flags = [parameter for parameter in chosen if isinstance(parameter, Flag)]
        words = tuple(word for flag in flags for word in flag_words(flag))
        yield from pair.lines.around(words, flags)
        for positional in chosen:
            if isinstance(positional, Positional):
                lines = pair.lines.with_positional(positional, example_values(positional))
                yield from (Line(words + line.words) for line in lines)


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
    # Losing abbreviations has a rule of its own. Gaining them matters only where unknown options were data.
    abbreviations = old.abbreviations or (new.abbreviations and old.unknown_options)
    matching = tuple(sorted({*new.command_matching, *{"prefix"}.intersection(old.command_matching)}))
    trial = replace(new, help=old.help, abbreviations=abbreviations, command_matching=matching)
    if trial == old:
        return
    lines = pair.broken(replace(pair.old, settings=trial), syntax_samples(pair))
    new_default = pair.new_surface.child(pair.new.path, new.default_command)
    default_lost = old.default_command and new_default is not pair.new_surface.child(pair.new.path, old.default_command)
    if lines or default_lost or not set(old.fromfile_chars) <= set(new.fromfile_chars):
        yield Hit(_settings_text(old, new), _settings_text(new, old), lines)


def _settings_text(settings: Settings, other: Settings) -> str:
    theirs = asdict(other)
    differing = {key: value for key, value in asdict(settings).items() if value != theirs[key] and key != "help"}
    if differing.pop("framework", None) is not None:
        differing = {key: value for key, value in differing.items() if key not in TRAITS}
    return ", ".join(f"{key}={_setting_text(value)}" for key, value in differing.items())


def _setting_text(value: object) -> str:
    text = "+".join(value) if isinstance(value, tuple) else str(value).lower() if isinstance(value, bool) else value
    return str(text) or "none"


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
    if old.framework != new.framework:
        hybrid = replace(pair.old, settings=with_traits_of(old, new))
        if lines := pair.broken(hybrid, chain(as_values(pair, "-text"), as_values(pair, "-5"))):
            yield Hit(old.framework, new.framework, lines)
