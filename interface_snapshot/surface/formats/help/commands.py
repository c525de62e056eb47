"""Commands from their help, and parsers checked against theirs."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from interface_snapshot.surface.binding.words import normalize
from interface_snapshot.surface.formats.help.labels import labelled
from interface_snapshot.surface.formats.help.listings import Listed
from interface_snapshot.surface.formats.help.page import HelpPage, read_page
from interface_snapshot.surface.formats.help.plain_text import unstyled
from interface_snapshot.surface.model import Command, Facet, Flag
from interface_snapshot.surface.settings import Settings

# Help shows spellings, whether a flag takes a value, and the choices and defaults that it states.
_UNKNOWN_OF_FLAG: tuple[Facet, ...] = ("defaults", "env", "evidence", "required", "types")
UNKNOWN: tuple[Facet, ...] = tuple(sorted((*_UNKNOWN_OF_FLAG, "groups", "hidden", "positionals", "settings")))
_ONLY_PATH: tuple[Facet, ...] = tuple(sorted((*UNKNOWN, "flags")))
_SETTINGS = Settings(extra_args=True, optional_values_attached=True)  # A guess, for binding only.

_LEADING_SPELLING = re.compile(r"\n[ \t│┃*]*(-[-\w.\[\]]*\w)")
_COMMAND_HEADING = re.compile(r"\n {0,2}(?=[^\s-]).*(?:commands|actions:|verbs:)")


def command_from_page(path: str, page: HelpPage, listed: Listed, parent: Command | None) -> Command:
    """A flag that the parent declares in the same way is inherited, under whichever heading it stands."""
    offered = {(flag.spellings, flag.arity) for flag in parent.flags} if parent else set()
    flags = sorted((*page.flags, *page.usage_flags), key=lambda flag: flag.name)
    unknown = set(UNKNOWN)
    if page.states_required:
        unknown.remove("required")
    if page.dialect.states_types:
        unknown.remove("types")
    if page.positionals is not None:
        unknown.remove("positionals")
    settings = replace(
        _SETTINGS,
        help=page.help_spellings or ("--help",),
        clusters=page.dialect.clusters,
        extra_args=page.positionals is None,
        optional_values_attached=not _has_separate_optional_values(page),
    )
    command = Command(
        path,
        runnable=True,
        aliases=_aliases(path, (*listed.aliases, *page.aliases)) if parent else (),
        summary=listed.summary or page.summary,
        hidden=listed.hidden,
        settings=settings,
        local_flags=tuple(flag for flag in flags if (flag.spellings, flag.arity) not in offered),
        inherited_flags=tuple(flag for flag in flags if (flag.spellings, flag.arity) in offered),
        positionals=page.positionals or (),
        unknown=tuple(sorted(unknown)),
        from_help=True,
        help_page="works",
    )
    return labelled(labelled(command, listed.summary), page.summary)


def _has_separate_optional_values(page: HelpPage) -> bool:
    """Whether the page writes `--color [WHEN]`, and never `--color[=WHEN]`."""
    values = [entry.signature.value for section in page.sections for entry in section.entries]
    return any(value.startswith(" [") for value in values) and not any("[=" in value for value in values)


def command_from_listing(path: str, listed: Listed) -> Command:
    """A command of which only its row in its parent's help is known."""
    command = Command(
        path,
        runnable=True,
        aliases=_aliases(path, listed.aliases),
        summary=listed.summary,
        settings=_SETTINGS,
        unknown=_ONLY_PATH,
        from_help=True,
    )
    return labelled(command, listed.summary)


def implied_group(path: str) -> Command:
    """The first words of longer names, which are no command by themselves."""
    return Command(path, settings=_SETTINGS, unknown=UNKNOWN, from_help=True, implied=True)


def as_group(command: Command) -> Command:
    """A command that turned out to have subcommands. The flags after one's name are taken to be that one's."""
    return replace(command, settings=replace(command.settings, interspersed=False)) if command.from_help else command


def cross_checked(commands: Sequence[Command], pages: Mapping[str, str]) -> tuple[Command, ...]:
    """The commands with each flag and subcommand that their pages, given by path, declare and they lack."""
    reachable = {command.path for command in commands}
    reachable.update(f"{command.parent} {alias}" for command in commands for alias in command.aliases)
    checked = []
    for command in commands:
        text = pages.get(command.path, "")
        if not _may_declare_more(command, text, reachable):
            checked.append(command)
            continue
        page = read_page(text, command.path)
        checked.append(with_declared_flags(command, page))
        for listed in page.commands:
            paths = [f"{command.path} {word}" for word in (listed.name, *listed.aliases)]
            if listed.certain and reachable.isdisjoint(paths) and not _is_choice(command, listed.name):
                reachable.update(paths)
                checked.append(command_from_listing(paths[0], listed))
    return tuple(checked)


def with_declared_flags(command: Command, page: HelpPage) -> Command:
    """The command with each flag that has an entry on its page and none of whose spellings its parser has."""
    known = {normalize(word, command.settings) for word in _spellings(command)}
    names = {flag.name for flag in command.flags}
    added = []
    for flag in page.flags:
        if known.isdisjoint(normalize(word, command.settings) for word in (*flag.spellings, *flag.negations)):
            added.append(_from_help_alone(flag, names))
    if not added:
        return command
    return replace(command, local_flags=tuple(sorted((*command.local_flags, *added), key=lambda flag: flag.name)))


def _from_help_alone(flag: Flag, taken_names: set[str]) -> Flag:
    name = flag.spelling if flag.name in taken_names else flag.name
    return replace(flag, name=name, from_help=True, unknown=tuple(sorted((*flag.unknown, *_UNKNOWN_OF_FLAG))))


def _may_declare_more(command: Command, text: str, reachable: set[str]) -> bool:
    """A quick look that spares nearly every page a reading."""
    text = f"\n{unstyled(text)}"
    if heading := _COMMAND_HEADING.search(text.lower()):
        rows = text[heading.end() :].strip(":\n").splitlines()
        if not all(f"{command.path} {row.strip().partition('  ')[0]}" in reachable for row in rows):
            return True
    return not _spellings(command).issuperset(_LEADING_SPELLING.findall(text))


def _spellings(command: Command) -> set[str]:
    known = set(command.settings.help)
    for flag in command.flags:
        known.update(flag.spellings, flag.negations)
    return known


def _is_choice(command: Command, word: str) -> bool:
    """Whether the parser has the word as a value of its first positional, where it is compared already."""
    return any(word in (positional.accepts.choices or ()) for positional in command.positionals[:1])


def _aliases(path: str, words: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(set(words) - {path.rpartition(" ")[2]}))
