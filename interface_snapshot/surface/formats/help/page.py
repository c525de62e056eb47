"""Read one page of help."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.surface.formats.help import annotations, synopsis
from interface_snapshot.surface.formats.help.dialects import PLAIN, Dialect, dialect_of
from interface_snapshot.surface.formats.help.flags import named, read_flag
from interface_snapshot.surface.formats.help.listings import Listed, listed_commands
from interface_snapshot.surface.formats.help.plain_text import unstyled, unwrapped
from interface_snapshot.surface.formats.help.sections import Entry, Section, read_sections
from interface_snapshot.surface.model import Flag, Positional

_HELP_SPELLINGS = {"--help", "-help"}
_PROMPTED_USAGE = re.compile(r" *\$ \S+(?: [a-z][\w:-]*)*(?: [\[<].*)?")


class HelpPage(NamedTuple):
    usage: tuple[str, ...]  # Each way to call the command.
    summary: str
    aliases: tuple[str, ...]
    commands: tuple[Listed, ...]
    flags: tuple[Flag, ...]  # Those that have an entry of their own.
    usage_flags: tuple[Flag, ...]  # Those without one, which the usage lines have or the program has shown.
    help_spellings: tuple[str, ...]
    sections: Sequence[Section] = ()
    dialect: Dialect = PLAIN
    states_required: bool = False  # A flag that is not marked as required is not.
    positionals: tuple[Positional, ...] | None = None  # None where the page does not show them exactly.

    @property
    def spellings(self) -> set[str]:
        known = set(self.help_spellings)
        for flag in (*self.flags, *self.usage_flags):
            known.update(flag.spellings, flag.negations)
        return known

    @property
    def possible_choices(self) -> dict[str, tuple[str, ...]]:
        """By spelling, the words of each placeholder that may or may not be a list of choices."""
        found = {}
        for section in self.sections:
            for entry in section.entries:
                if words := annotations.possible_choices(entry.signature.value):
                    found.update(dict.fromkeys(entry.signature.spellings, words))
        return found

    @property
    def lists_commands(self) -> bool:
        return any(listed.certain for listed in self.commands)

    @property
    def has_lists(self) -> bool:
        return bool(self.flags or self.help_spellings) or self.lists_commands

    @property
    def usable(self) -> bool:
        return bool(self.usage) or self.has_lists

    def with_flags_of(self, longer: "HelpPage") -> "HelpPage":
        """This page with the entries of a longer one about the same command."""
        flags = list(longer.flags)
        if longer.dialect.states_types != self.dialect.states_types:
            flags = [replace(flag, unknown=tuple(sorted({*flag.unknown, "types"}))) for flag in flags]
        known = {word for flag in flags for word in flag.spellings}
        flags += [flag for flag in self.flags if known.isdisjoint(flag.spellings)]
        in_usage = tuple(flag for flag in self.usage_flags if known.isdisjoint(flag.spellings))
        return self._replace(flags=named(flags), usage_flags=in_usage, sections=[*self.sections, *longer.sections])


def read_page(text: str, path: str = "") -> HelpPage:
    """What the page declares about the command at `path`, which starts with the program's name."""
    words = path.split(" ")
    sections = read_sections(text)
    patterns = synopsis.usage_patterns(_lines_of(sections, "usage") or _usage_after_a_prompt(sections[0]))
    commands = listed_commands(sections, patterns, words)
    own_patterns = _own_patterns(patterns, commands, words) + _bracketed_options(sections)
    dialect = dialect_of(unstyled(text))
    flags = _entry_flags([entry for section in sections for entry in section.entries], own_patterns, dialect)
    help_flags = [flag for flag in flags if _is_help(flag)]
    page = HelpPage(
        usage=tuple(patterns),
        summary=_summary(sections),
        aliases=_aliases(_lines_of(sections, "aliases"), words),
        commands=tuple(commands),
        flags=tuple(flag for flag in flags if not _is_help(flag)),
        usage_flags=_usage_flags(own_patterns, flags, typed=dialect.states_types),
        help_spellings=tuple(word for flag in help_flags for word in flag.spellings),
        sections=sections,
        dialect=dialect,
        states_required=bool(dialect.required_tag),
    )
    return _with_demands(page, len(words)) if dialect.exact_usage else page


def _with_demands(page: HelpPage, path_length: int) -> HelpPage:
    """The page with what its usage line requires. One that its author wrote, or that has several forms, says less."""
    demands = synopsis.demands(page.usage[0], path_length) if len(page.usage) == 1 else None
    if demands is None:
        return page
    required, positionals = demands
    switches = {word for flag in page.flags if flag.arity == "0" for word in flag.spellings}
    flags = tuple(replace(flag, required=not set(required).isdisjoint(flag.spellings)) for flag in page.flags)
    page = page._replace(flags=flags, states_required=True)
    rows = {line.split()[0].strip("<>[].") for line in _lines_of(page.sections, "other") if line}
    # After a switch, `<FILE>` is a positional that the pattern takes for its value.
    if page.lists_commands or switches.intersection(required) or not all(each.name in rows for each in positionals):
        return page
    return page._replace(positionals=tuple(positionals))


def _lines_of(sections: Sequence[Section], kind: str) -> list[str]:
    return [line for section in sections if section.kind == kind for line in section.lines]


def _usage_after_a_prompt(opening: Section) -> list[str]:
    """Some pages have no heading for their usage. An example has values where this line has placeholders."""
    return [line for line in opening.lines if _PROMPTED_USAGE.fullmatch(line)][:1]


def _bracketed_options(sections: Sequence[Section]) -> list[str]:
    """Lines such as `[-g|--global] [--tag <tag>]`, which some programs print under the heading of their options."""
    return [line for line in _lines_of(sections, "options") if line.lstrip().startswith("[-")]


def _entry_flags(entries: Sequence[Entry], patterns: Sequence[str], dialect: Dialect) -> tuple[Flag, ...]:
    """Where no entry has a placeholder for its value, the usage lines may."""
    shows_values = True
    in_usage: dict[str, str] = {}
    if not any(entry.signature.value for entry in entries):
        shows_values = not any(map(_describes_value, entries))
        for pattern in patterns:
            in_usage |= {found.spellings[0]: found.value for found in synopsis.signatures(pattern, True) if found.value}
    flags = []
    for entry in entries:
        values = [in_usage[word] for word in entry.signature.spellings if word in in_usage]
        signature = entry.signature._replace(value=values[0]) if values else entry.signature
        if flag := read_flag(signature, entry.description, shows_values, dialect):
            flags.append(flag)
    return named(flags)


def _describes_value(entry: Entry) -> bool:
    """Whether the description shows that the flag takes a value, whatever its signature says."""
    text = unwrapped(entry.description)
    choices = annotations.stated_choices("", entry.description, text)
    return bool(annotations.type_tag(text) or choices) or annotations.stated_default(text, None)[:1].isdigit()


def _is_help(flag: Flag) -> bool:
    if not _HELP_SPELLINGS.isdisjoint(flag.spellings):
        return True
    if flag.arity == "1":
        return False
    return {"-h", "-?"}.issuperset(flag.spellings) and re.search(r"\b(help|usage)\b", flag.summary.lower()) is not None


def _own_patterns(patterns: Sequence[str], commands: Sequence[Listed], words: Sequence[str]) -> list[str]:
    """Without those that show how to call a command that has a row or a page of its own."""
    below = {listed.name for listed in commands if listed.certain}
    return [pattern for pattern in patterns if below.isdisjoint(synopsis.leading_words(pattern)[len(words) - 1 :][:1])]


def _usage_flags(patterns: Sequence[str], declared: Sequence[Flag], *, typed: bool) -> tuple[Flag, ...]:
    """`typed` says that the entries state types, which these flags lack."""
    known = {word for flag in declared for word in (*flag.spellings, *flag.negations)}
    single_dash_words = any(re.fullmatch(r"-\w{3,}", word) for word in known)
    flags = []
    for pattern in patterns:
        for signature in synopsis.signatures(pattern, single_dash_words):
            flag = read_flag(signature, [], shows_values=False)
            if flag and known.isdisjoint(flag.spellings) and flag.spellings not in (("--help",), ("-h",)):
                flags.append(replace(flag, unknown=(*flag.unknown, "types")) if typed else flag)
    names = {flag.name for flag in declared}
    return tuple(replace(flag, name=flag.spelling) if flag.name in names else flag for flag in named(flags))


def _summary(sections: Sequence[Section]) -> str:
    for section in sections[:3]:
        if section.heading in ("", "name", "description") and any(section.lines):
            return annotations.summary(section.lines)
    return ""


def _aliases(lines: Sequence[str], words: Sequence[str]) -> tuple[str, ...]:
    """Other spellings of the last word. An alias may be given with its whole path, and may then lie elsewhere."""
    aliases = []
    for item in re.split(r",|\n", "\n".join(lines)):
        parts = item.replace("$ ", "").split()
        is_sibling = len(parts) == 1 or (len(parts) == len(words) and parts[1:-1] == list(words[1:-1]))
        if parts and is_sibling and parts[-1] != words[-1]:
            aliases.append(parts[-1])
    return tuple(aliases)
