"""Rules for a command's help: how it is asked for, whether it prints, and whether anything can be learnt from it."""

from collections.abc import Iterator

from interface_snapshot.compare.declaration import Draft, Family, Hit
from interface_snapshot.compare.pairs import CommandPair
from interface_snapshot.compare.unknowns import help_spellings

HELP_RULES: Family[CommandPair] = Family()


@HELP_RULES.rule(
    "help_broken",
    "block",
    headline="its help now crashes",
    why="People and agents learn a command from its help, and scripts run it to see that the program is there.",
    example='`help="Size in % of the original"` in argparse, which needs `%%`.',
    remedy="Run the command with `--help`, and mend what the traceback names.",
)
def _help_broken(pair: CommandPair) -> Iterator[Hit]:
    if pair.old.help_page == "works" and pair.new.help_page == "crashes":
        spelling = max(pair.old.settings.help, key=len, default="--help")
        yield Hit(lines=[Draft((spelling,))], shows="rejected")


@HELP_RULES.rule(
    "help_spelling_lost",
    "block",
    headline="{before} no longer shows the help",
    why="Whoever types it for the help is refused or, if another flag took it, runs the command.",
    example="`-h` leaves `help_option_names`, or moves from `--help` to `--host`.",
    remedy="Keep the spelling for the help, and give the other flag another letter.",
)
def _help_spelling_lost(pair: CommandPair) -> Iterator[Hit]:
    was, now = _stated_spellings(pair)
    if was is None or now is None:
        return
    for spelling in was:
        if spelling not in now or spelling in pair.flags.added_spellings:
            yield Hit(spelling, lines=[Draft((spelling,))])


@HELP_RULES.rule(
    "flag_takes_help_word",
    "warn",
    headline="{before} may have asked for the help, and now means {subject}",
    why="The snapshot does not say how its help is spelled, but most parsers use this word until a flag takes it.",
    example="A Cobra command gains `-h` for `--host`.",
    remedy="Give the flag another letter.",
)
def _takes_help_word(pair: CommandPair) -> Iterator[Hit]:
    if None not in _stated_spellings(pair):
        return
    for spelling in pair.old.settings.help:
        if flag := pair.flags.added_spellings.get(spelling):
            yield Hit(spelling, flag=flag.name)


def _stated_spellings(pair: CommandPair) -> tuple[tuple[str, ...] | None, tuple[str, ...] | None]:
    return (
        help_spellings(pair.old, pair.old_surface.unknown(pair.old)),
        help_spellings(pair.new, pair.new_surface.unknown(pair.new)),
    )


@HELP_RULES.rule(
    "command_became_unreadable",
    "block",
    headline="its flags and subcommands can no longer be read",
    why="They were known before. Now any of them could be gone, and the gate could not tell.",
    example="`acme migrate --help` now fails unless a settings file exists.",
    remedy="Let the command show its help before it needs anything else, or give it what it needs with `env`.",
)
def _became_unreadable(pair: CommandPair) -> Iterator[Hit]:
    if "flags" in pair.new_surface.unknown(pair.new) - pair.old_surface.unknown(pair.old):
        yield Hit()
