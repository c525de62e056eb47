"""Follow the leads of pages that no parser describes. The help proposes, and the program decides."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.capture.help import frames
from interface_snapshot.capture.help.frames import HELP_FORMS, NO_VALUE, Form, Frame, Subject, Tried
from interface_snapshot.capture.help.visits import Fetch, Page, Visit, Words
from interface_snapshot.surface.formats.help import leads
from interface_snapshot.surface.formats.help.dialects import COBRA_COMPLETION
from interface_snapshot.surface.formats.help.flags import undeclared_flag
from interface_snapshot.surface.formats.help.listings import Listed
from interface_snapshot.surface.formats.help.page import HelpPage, read_page
from interface_snapshot.surface.model import Accepts, Flag

_LINE_LENGTH = 100


class Completer:
    """Completes the pages of one program, a level of commands at a time."""

    def __init__(self, fetch: Fetch) -> None:
        self._fetch = fetch
        self._longer_pages: dict[Words, HelpPage | None] = {}  # Many commands may point to one.
        self._forms: Sequence[Form] = HELP_FORMS
        self._has_told = False  # Whether any command has told a real flag from a made-up one.

    def complete(self, visits: Sequence[Visit]) -> None:
        readings = [_Reading(visit) for visit in visits if visit.page and visit.answer and not visit.answer.described]
        self._follow_pointers(readings)
        for reading in readings:
            if reading.visit.parent is None:
                self._ask_for_completions(reading)
            reading.take_up_leads()
        self._decide([reading for reading in readings if reading.proposed or reading.doubtful_choices()])
        for reading in readings:
            reading.visit.page = reading.page
            reading.visit.unread = tuple(" ".join(line.split())[:_LINE_LENGTH] for line in reading.unread.values())

    def _follow_pointers(self, readings: Sequence["_Reading"]) -> None:
        pointers = [(each, pointer) for each in readings for pointer in leads.pointers(each.text, each.page, each.path)]
        new = {pointer.words: each.path for each, pointer in pointers if pointer.words not in self._longer_pages}
        for (words, path), answer in zip(new.items(), self._fetch(list(new)), strict=True):
            page = read_page(answer.text, path)
            self._longer_pages[words] = page if _is_answer(answer, page) else None
        for reading, pointer in pointers:
            if longer := self._longer_pages[pointer.words]:
                reading.add_page(longer, with_commands=pointer.is_own)
            elif pointer.is_own:
                line = " ".join((reading.path.partition(" ")[0], *pointer.words))
                reading.unread[line] = line

    def _ask_for_completions(self, root: "_Reading") -> None:
        protocol = COBRA_COMPLETION
        if not any(listed.name == protocol.command and listed.certain for listed in root.page.commands):
            return
        [commands] = self._fetch([protocol.commands])
        if commands.status != 0 or not re.search(protocol.mark, commands.text, re.MULTILINE):
            return
        [flags] = self._fetch([protocol.flags])
        names = re.findall(r"^([a-z][\w:-]*)(?:\t|$)", commands.text, re.MULTILINE)
        root.add_commands([Listed(name) for name in names])
        for spelling in re.findall(r"^(--\w[\w.-]*)(?:\t|$)", flags.text, re.MULTILINE):
            root.propose(undeclared_flag(spelling))

    def _decide(self, readings: Sequence["_Reading"]) -> None:
        found = self._frames([reading.subject() for reading in readings])
        framed = [(reading, found[reading.words]) for reading in readings if reading.words in found]
        trials = {(frame, flag.spelling): "1" for reading, frame in framed for flag in reading.proposed.values()}
        tried = frames.try_spellings(trials, self._fetch)
        for reading, frame in framed:
            for flag in reading.proposed.values():
                reading.settle(flag, tried[frame, flag.spelling])
            for flag, words in reading.doubtful_choices():
                if self._are_choices(frame, flag, words):
                    unknown = tuple(facet for facet in flag.unknown if facet != "values")
                    reading.exchange(flag, replace(flag, accepts=Accepts(words), unknown=unknown))

    def _frames(self, subjects: Sequence[Subject]) -> dict[Words, Frame]:
        """Subcommands share a parser. If neither the root nor the first of them tells, the others are spared."""
        found: dict[Words, Frame] = {}
        if subjects and not self._has_told:
            first, *subjects = subjects
            found = frames.find_frames([first], self._forms, self._fetch)
            self._has_told = bool(found)
            if first.words and not found:
                self._forms = ()
        return found | frames.find_frames(subjects, self._forms, self._fetch)

    def _are_choices(self, frame: Frame, flag: Flag, words: Words) -> bool:
        """Whether the program takes the first of the words, and refuses a made-up one."""
        lines = [(flag.spelling, words[0]), (flag.spelling, NO_VALUE)]
        real, made_up = self._fetch([frame.around(line) for line in lines])
        return frame.accepts(lines[0], real) and not frame.accepts(lines[1], made_up)


def _is_answer(answer: Page, page: HelpPage) -> bool:
    """A page that succeeds may list something else than flags and commands."""
    return answer.status == 0 or (page.has_lists and not answer.crashed)


class _Reading:
    """One command's page, while it is completed."""

    def __init__(self, visit: Visit) -> None:
        assert visit.page and visit.answer
        self.visit = visit
        self.path = visit.path
        self.words = tuple(visit.words)
        self.text = visit.answer.text
        self.page = visit.page
        self.proposed: dict[str, Flag] = {}  # By spelling.
        self.unread: dict[str, str] = {}  # Lines, by the spelling that would settle each.

    def subject(self) -> Subject:
        flags = (*self.page.flags, *self.page.usage_flags)
        return Subject(self.words, flags, "-h" if self.visit.style == "-h" else "--help")

    def add_page(self, longer: HelpPage, *, with_commands: bool) -> None:
        if with_commands:
            self.add_commands(longer.commands)
        if sum(section.kind == "usage" for section in longer.sections) <= 1:
            self.page = self.page.with_flags_of(longer)
            return
        for flag in longer.flags:  # The page goes on with subcommands, whose flags may not be this command's.
            self.propose(flag)

    def add_commands(self, commands: Sequence[Listed]) -> None:
        self.page = self.page._replace(commands=(*self.page.commands, *commands))

    def propose(self, flag: Flag) -> None:
        if self.page.spellings.isdisjoint(flag.spellings):
            self.proposed.setdefault(flag.spelling, flag)

    def take_up_leads(self) -> None:
        self.proposed |= {flag.spelling: flag for flag in self.page.usage_flags}
        self.unread |= leads.unread_flags(self.page)
        for spelling in leads.unread_flags(self.page):
            if spelling.startswith("-"):
                self.propose(undeclared_flag(spelling))
        self.unread |= {row: row for row in leads.unread_commands(self.page, self.path)}
        above = {word for visit in self.visit.ancestors() if visit.page for word in visit.page.spellings}
        for spelling in leads.mentioned_flags(self.page):
            if spelling not in above:
                self.propose(replace(undeclared_flag(spelling), hidden=True))
        if self.page.lists_commands:
            self.add_commands([Listed(name, hidden=True) for name in leads.mentioned_commands(self.text, self.path)])

    def doubtful_choices(self) -> list[tuple[Flag, Words]]:
        possible = self.page.possible_choices
        unsettled = [flag for flag in self.page.flags if flag.accepts.choices is None and flag.arity == "1"]
        return [(flag, possible[flag.spelling]) for flag in unsettled if flag.spelling in possible]

    def settle(self, flag: Flag, tried: Tried) -> None:
        """Keep or drop a proposed flag. Where the program cannot tell, only those of the usage lines stand."""
        self.unread.pop(flag.spelling, None)
        others = tuple(other for other in self.page.usage_flags if other.spelling != flag.spelling)
        self.page = self.page._replace(usage_flags=others)
        if not tried.exists:
            return
        if tried.needs_value and "arity" in flag.unknown:
            unknown = tuple(facet for facet in flag.unknown if facet != "arity")
            flag = replace(flag, type="string", arity="1", no_opt="", unknown=unknown)
        if any(other.name == flag.name for other in (*self.page.flags, *others)):
            flag = replace(flag, name=flag.spelling)
        self.page = self.page._replace(usage_flags=(*others, replace(flag, deprecated=tried.notice)))

    def exchange(self, old: Flag, new: Flag) -> None:
        self.page = self.page._replace(flags=tuple(new if flag is old else flag for flag in self.page.flags))
