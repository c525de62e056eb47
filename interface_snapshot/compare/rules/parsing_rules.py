"""Rules that no single declaration shows: they bind sample lines under both revisions and look for a difference."""

from collections.abc import Iterator, Mapping
from itertools import chain, combinations

from msgspec.structs import asdict, replace

from interface_snapshot.compare.declaration import Draft, Family, Hit
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.witness.lines import example_values, flag_words
from interface_snapshot.compare.witness.samples import as_values, syntax_samples
from interface_snapshot.surface.model import Flag, Group, Parameter, Positional
from interface_snapshot.surface.settings import TRAITS, Settings, reads_dashes_alike, with_traits_of

PARSING_RULES: Family[CommandPair] = Family()

_GROUP_WORDS = {"exclusive": "at most one of", "one_of": "at least one of", "together": "all or none of"}
# Stands for the members of a group that no old line can have.
_NEW_MEMBER = Flag("new member", "bool", arity="0", spellings=("--new member",))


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
    predecessors: dict[str, list[Parameter]] = {}
    for flag, successor in pair.flags.kept:
        predecessors.setdefault(successor.key, []).append(flag)
    for (positional, _), (heir, _) in pair.places.items():
        predecessors.setdefault(heir.key, []).append(positional)
    for group in pair.new.groups:
        lines = _refused_by(pair, group, predecessors) or pair.broken(pair.new, _split_samples(pair, group))
        if lines:
            yield Hit(after=_group_text(group), lines=lines)


def _group_text(group: Group) -> str:
    if group.kind == "requires":
        return f"{group.members[0]} only with {', '.join(group.members[1:])}"
    return f"{_GROUP_WORDS[group.kind]} {', '.join(group.members)}"


def _refused_by(pair: CommandPair, group: Group, predecessors: Mapping[str, list[Parameter]]) -> list[Draft]:
    """An old line that this one group refuses, if there is one."""
    if group.kind == "requires" and group.members[0] not in predecessors:
        return []
    members = {old.key: old for key in group.members for old in predecessors.get(key, ())}
    keys = list(members)
    if any(key not in predecessors for key in group.members):
        keys.append(_NEW_MEMBER.name)
    if any(_implies(old, group.kind, set(keys)) for old in pair.old.groups):
        return []
    flags = (*pair.old.local_flags, _NEW_MEMBER)
    hybrid = replace(pair.old, groups=(Group(group.kind, tuple(keys)),), local_flags=flags)
    return pair.broken(hybrid, _group_samples(pair, group, list(members.values())))


def _implies(old: Group, kind: str, keys: set[str]) -> bool:
    """Whether every line that satisfies the old group satisfies a group of this kind and these members."""
    if old.kind != kind or kind == "requires":  # There the order matters too, so the samples decide.
        return False
    return keys.issuperset(old.members) if kind == "one_of" else keys.issubset(old.members)


def _split_samples(pair: CommandPair, group: Group) -> Iterator[Draft]:
    """Lines with two spellings that belonged to one flag, and now belong to two that exclude each other."""
    if group.kind != "exclusive":
        return
    firsts: dict[str, tuple[Flag, str, Flag]] = {}
    for spelling, old in pair.flags.old_spellings.items():
        new = pair.flags.new_spellings.get(spelling)
        if new and new.name in group.members:
            first, first_spelling, successor = firsts.setdefault(old.name, (old, spelling, new))
            if successor.name != new.name:
                yield from pair.lines.around(flag_words(first, first_spelling) + flag_words(old, spelling), [old])


def _group_samples(pair: CommandPair, group: Group, members: list[Parameter]) -> Iterator[Draft]:
    """Lines with two members of an exclusive group, or with at most one member of another."""
    choices = _compatible_pairs(pair, members) if group.kind == "exclusive" else _lone_choices(pair, members)
    for chosen in choices:
        flags = [parameter for parameter in chosen if isinstance(parameter, Flag)]
        words = tuple(word for flag in flags for word in flag_words(flag))
        yield from pair.lines.around(words, flags)
        for parameter in chosen:
            if isinstance(parameter, Positional):
                for line in pair.lines.with_positional(parameter, example_values(parameter)):
                    yield Draft(words + line.words)


def _compatible_pairs(pair: CommandPair, members: list[Parameter]) -> Iterator[tuple[Parameter, ...]]:
    """Each two members that no old group kept apart."""
    rivals: dict[str, set[str]] = {member.key: set() for member in members}
    for group in pair.old.groups:
        if group.kind == "exclusive":
            for key in rivals.keys() & group.members:
                rivals[key].update(group.members)
    for first, second in combinations(members, 2):
        if second.key not in rivals[first.key]:
            yield first, second


def _lone_choices(pair: CommandPair, members: list[Parameter]) -> Iterator[tuple[Parameter, ...]]:
    """Nothing, then each member alone, then each other parameter that could satisfy an old group."""
    yield ()
    grouped = {key for group in pair.old.groups for key in group.members} - {member.key for member in members}
    outsiders = [parameter for parameter in (*pair.old.flags, *pair.old.positionals) if parameter.key in grouped]
    for parameter in (*members, *outsiders):
        yield (parameter,)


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
    if old == new:
        return
    new_choices, new_version = with_traits_of(new, old), with_traits_of(old, new)
    hits: list[Hit] = []
    if old.framework == new.framework and old not in (new_choices, new_version):
        # The program's choices and the framework's version are two changes, and each gets its own review.
        hits = [*_breaks_under(pair, new_choices), *_breaks_under(pair, new_version)]
    yield from hits or _breaks_under(pair, new)


def _breaks_under(pair: CommandPair, new: Settings) -> Iterator[Hit]:
    """A hit, if an old line breaks when only the settings change to these."""
    old = pair.old.settings
    # Losing abbreviations has a rule of its own. Gaining them matters only where unknown options were data.
    abbreviations = old.abbreviations or (new.abbreviations and old.unknown_options)
    matching = set(new.command_matching)
    if "prefix" in old.command_matching:
        matching.add("prefix")
    trial = replace(new, help=old.help, abbreviations=abbreviations, command_matching=tuple(sorted(matching)))
    if trial == old:
        return
    lines = pair.broken(replace(pair.old, settings=trial), syntax_samples(pair))
    if lines or _default_command_lost(pair, new) or not set(old.fromfile_chars) <= set(new.fromfile_chars):
        yield Hit(_settings_text(old, new), _settings_text(new, old), lines)


def _default_command_lost(pair: CommandPair, new: Settings) -> bool:
    was = pair.old.settings.default_command
    if not was:
        return False
    return pair.new_surface.child(pair.new.path, new.default_command) is not pair.new_surface.child(pair.new.path, was)


def _settings_text(settings: Settings, other: Settings) -> str:
    """The settings that differ from the other's. In a port, the framework's name stands for all its traits."""
    ours, theirs = asdict(settings), asdict(other)
    ours["refinements"] = tuple(name for name in settings.refinements if name not in other.refinements)
    parts, left_out = [], {"framework", "help"}
    if settings.framework != other.framework:
        parts.append(f"parser={_setting_text(settings.framework)}")
        left_out.update(TRAITS)
    for key, value in ours.items():
        if key not in left_out and getattr(settings, key) != theirs[key]:
            parts.append(f"{key}={_setting_text(value)}")
    return ", ".join(parts)


def _setting_text(value: bool | str | tuple[str, ...]) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = "+".join(value) if isinstance(value, tuple) else value
    return text or "none"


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
    if reads_dashes_alike(old, new):
        return
    hybrid = replace(pair.old, settings=with_traits_of(old, new))
    if lines := pair.broken(hybrid, chain(as_values(pair, "-text"), as_values(pair, "-5"))):
        yield Hit(old.framework or "the old parser", new.framework or "the new parser", lines)
