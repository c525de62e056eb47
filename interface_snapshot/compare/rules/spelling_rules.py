"""Rules for where each old spelling of a flag leads now, and for which flags share a destination."""

from collections.abc import Iterator
from itertools import chain
from operator import attrgetter
from typing import Literal

from interface_snapshot.compare.declaration import Draft, Family, Hit
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.witness.lines import example_values, flag_words
from interface_snapshot.compare.witness.sample_values import differences
from interface_snapshot.surface.binding.values import domains
from interface_snapshot.surface.model import Flag

SPELLING_RULES: Family[CommandPair] = Family()

Fate = Literal["lost", "abbreviated", "reassigned", "hidden", "shorthand"]


def _fates(pair: CommandPair, wanted: Fate) -> Iterator[tuple[Flag, Flag, str]]:
    """The spellings that met this fate although their flag lives on, each after that flag and its successor."""
    for old, new in pair.flags.kept:
        if old.spellings == new.spellings:
            continue
        for spelling in old.spellings:
            if spelling not in new.spellings and _fate(pair, old, new, spelling) == wanted:
                yield old, new, spelling


def _fate(pair: CommandPair, old: Flag, new: Flag, spelling: str) -> Fate | None:
    """What became of a spelling that the successor does not declare. None if it still does what it did."""
    reached = pair.flags.new_spellings.get(spelling)
    if reached is new:
        return None
    if reached and new.dest != old.dest and _stands_in(pair, old, old, reached):
        return None  # This spelling kept the destination, so it is the flag's name that moved.
    if reached and _stands_in(pair, old, new, reached):
        return "hidden" if reached.hidden and not old.hidden else None
    if old.shorthand and spelling[1:] == old.shorthand:
        return "shorthand"
    if reached:
        return "reassigned"
    return "abbreviated" if pair.flags.abbreviated(spelling) is new else "lost"


def _stands_in(pair: CommandPair, old: Flag, new: Flag, other: Flag) -> bool:
    """Whether a spelling that moved to a flag of its own still does all that it did."""
    behaviour = attrgetter("dest", "type", "no_opt", "arity", "repeat")
    if not other.dest or behaviour(other) != behaviour(new):
        return False
    if other.accepts != new.accepts and any(map(differences, domains(old), domains(other))):
        return False
    if not pair.new.settings.requires_exact_flag or other.alias_of:
        return True
    # This parser asks for the very flag that is required or grouped, and not for its destination.
    needing = [group for group in pair.new.groups if group.kind == "one_of" and new.name in group.members]
    return not new.required and all(other.name in group.members for group in needing)


def _moved(pair: CommandPair, old: Flag, spelling: str) -> Iterator[Draft]:
    """Lines with a spelling that now belongs to another flag."""
    if old.negations and old.no_opt == old.default:
        yield from pair.lines.around((old.negations[0], spelling), [old])  # By itself it only restates the default.
    yield from pair.using(old, spelling)
    other = pair.flags.new_spellings.get(spelling)
    if other is None:
        return
    if old.arity != "0":
        for word in differences(domains(old)[0], domains(other)[0]).values():
            yield from pair.using(old, spelling, (word, *example_values(old)[1:]))
    once = flag_words(old, spelling)
    yield from pair.lines.around((*once, *once), [old])


@SPELLING_RULES.rule(
    "flag_removed",
    "block",
    headline="{lost} was removed",
    why="A line that uses it is refused or, worse, read as something else. Hidden flags count: scripts still use them.",
    example="`--force` is deleted or renamed, or `--color/--no-color` loses its second half.",
    remedy="Keep the old spelling. If you renamed it, keep it as a hidden alias of the new one: a flag rename.",
)
def _removed(pair: CommandPair) -> Iterator[Hit]:
    partly_kept = {old.name for old, _ in pair.flags.kept}
    for old, new in pair.flags.pairs:
        # A program may look for its `-h` by hand at one revision, and declare it as its help at the other.
        is_help = old.exits and set(old.spellings) <= set(pair.new.settings.help)
        if new is None and not is_help:
            yield Hit(old.spelling if old.name in partly_kept else "", lines=pair.using(old), flag=old.name)
    for old, _, spelling in _fates(pair, "lost"):
        yield Hit(spelling, lines=pair.using(old, spelling), flag=old.name)


@SPELLING_RULES.rule(
    "flag_shorthand_changed",
    "block",
    headline="{subject} lost its shorthand -{before}",
    why="The letter is refused, or sets another flag.",
    example="`-f` moves from `--force` to `--fast`.",
    remedy="Keep the letter with its flag. A flag may have several.",
)
def _shorthand_changed(pair: CommandPair) -> Iterator[Hit]:
    for old, new, spelling in _fates(pair, "shorthand"):
        yield Hit(old.shorthand, new.shorthand, _moved(pair, old, spelling), "values", old.name)


@SPELLING_RULES.rule(
    "flag_spelling_reassigned",
    "block",
    headline="{before} meant {subject} and now means {after}",
    why="An old command line still works, but sets another flag.",
    example="`--out`, a second spelling of `--output`, becomes a spelling of `--outline`.",
    remedy="Leave the spelling with its old flag.",
)
def _reassigned(pair: CommandPair) -> Iterator[Hit]:
    for old, _, spelling in _fates(pair, "reassigned"):
        now = pair.flags.new_spellings[spelling].spelling
        yield Hit(spelling, now if now != spelling else "another flag", _moved(pair, old, spelling), "values", old.name)


@SPELLING_RULES.rule(
    "flag_spelling_now_abbreviation",
    "warn",
    headline="{before} now works only as an abbreviation of {after}",
    why="It parses today, but the next flag with the same prefix will break it.",
    example="`--load-info` is dropped beside `--load-info-json`.",
    remedy="Declare the spelling again.",
)
def _now_abbreviation(pair: CommandPair) -> Iterator[Hit]:
    return (Hit(spelling, new.spelling, flag=old.name) for old, new, spelling in _fates(pair, "abbreviated"))


@SPELLING_RULES.rule(
    "flag_became_hidden",
    "block",
    headline="{lost} is now hidden",
    why="It still parses, but it has left the help, and the Schema that agents read.",
    example='`@click.option("--msg-id", hidden=True)`.',
    remedy="Keep it visible. If another flag or command replaces it, record a flag rename or an extraction.",
)
def _became_hidden(pair: CommandPair) -> Iterator[Hit]:
    for old, new in pair.flags.kept:
        if new.hidden and not old.hidden:
            yield Hit(flag=old.name)
    for old, _, spelling in _fates(pair, "hidden"):
        yield Hit(spelling, flag=old.name)


@SPELLING_RULES.rule(
    "flag_became_alias",
    "block",
    headline="{subject} now sets the same value as --{after}",
    why="Two flags that were independent now overwrite each other.",
    example="`--from` and `--source` are given one destination.",
    remedy="Keep separate destinations, or record a flag rename.",
)
def _became_alias(pair: CommandPair) -> Iterator[Hit]:
    # A slot belongs to the first flag that fills it. Aliases and renamed flags come last.
    owners: dict[str, Flag] = {}
    for old, new in sorted(pair.flags.kept, key=_claim_to_slot):
        owner = owners.setdefault(new.slot, old)
        if owner.slot != old.slot and not old.alias_of:
            yield Hit(after=new.alias_of or owner.name, lines=_both(pair, owner, old), shows="values", flag=old.name)


def _claim_to_slot(flags: tuple[Flag, Flag]) -> tuple[bool, bool]:
    old, new = flags
    return bool(new.alias_of), old.name != new.name


@SPELLING_RULES.rule(
    "flag_alias_target_changed",
    "block",
    headline="{subject} is no longer an alias of --{before}",
    why="A legacy spelling is kept so that old scripts go on setting the same value.",
    example="The hidden `--msg-id` gets a destination of its own.",
    remedy="Point the alias at its old destination.",
)
def _alias_target_changed(pair: CommandPair) -> Iterator[Hit]:
    for old, new in pair.flags.kept:
        if old.alias_of and old.alias_of != new.alias_of:
            targets = (now for was, now in pair.flags.kept if was.name == old.alias_of)
            if not any(target.dest and target.dest == new.dest for target in targets):
                yield Hit(old.alias_of, new.alias_of, pair.using(old), "values", old.name)


@SPELLING_RULES.rule(
    "flag_destination_split",
    "block",
    headline="{subject} no longer sets the same value as --{before}",
    why="The last of them used to win. Now both take effect.",
    example="`--upper` and `--lower` stop sharing the destination `case`.",
    remedy="Keep the shared destination.",
)
def _destination_split(pair: CommandPair) -> Iterator[Hit]:
    firsts: dict[str, tuple[Flag, Flag]] = {}
    for old, new in pair.flags.kept:
        if old.dest and not old.alias_of:
            first, successor = firsts.setdefault(old.dest, (old, new))
            if successor.slot != new.slot:
                yield Hit(first.name, lines=_both(pair, first, old), shows="values", flag=old.name)


@SPELLING_RULES.rule(
    "flag_destination_reassigned",
    "block",
    headline="{subject} set `{before}`, which {after} sets now",
    why="A destination may be renamed freely. But this one is still there, and the old flag no longer reaches it.",
    example="`--src` and `--dst` trade destinations.",
    remedy="Leave the destination with its old flag. To rename it, choose a name that no flag had.",
)
def _destination_reassigned(pair: CommandPair) -> Iterator[Hit]:
    moved = [(old, new) for old, new in pair.flags.kept if old.dest and new.dest and old.dest != new.dest]
    if not moved:
        return
    heirs = {flag.dest: flag for flag in reversed(pair.new.flags)}
    # Flags that shared the destination have been split, which has a rule of its own.
    stayed = {old.dest for old, new in pair.flags.kept if old.dest == new.dest}
    for old, _ in moved:
        if old.dest in heirs and old.dest not in stayed and not old.alias_of:
            yield Hit(old.dest, heirs[old.dest].spelling, pair.using(old), "reparsed", old.name)


def _both(pair: CommandPair, first: Flag, second: Flag) -> Iterator[Draft]:
    """Lines with both flags, then with each alone."""
    words = flag_words(first) + flag_words(second, values=example_values(second, 1))
    return chain(pair.lines.around(words, [first, second]), pair.using(first), pair.using(second))


@SPELLING_RULES.rule(
    "flag_spelling_added",
    "addition",
    headline="{subject} can now be written {after}",
    why="The old spellings still reach the flag.",
    example="`--force` gains `-f`, or `--color` becomes `--color/--no-color`.",
    remedy="Nothing to do.",
)
def _spelling_added(pair: CommandPair) -> Iterator[Hit]:
    for old, new in pair.flags.kept:
        if gained := [word for word in (*new.spellings, *new.negations) if word not in pair.flags.old_spellings]:
            yield Hit(after=", ".join(dict.fromkeys(gained)), flag=old.name)
