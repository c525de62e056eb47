"""What a program's answer to a request for help shows: a command with a page, a command without one, or no command."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from interface_snapshot.surface.formats.help.listings import Listed
from interface_snapshot.surface.formats.help.page import HelpPage
from interface_snapshot.surface.model import Command

Words = tuple[str, ...]

TIMED_OUT = 124  # The status of a page whose program was still running at its time limit.

NO_COMMAND = "no-such-command"  # Shows what a program says to a word that it does not know.
_CRASH = re.compile(r"^Traceback \(most recent|^panic: |^thread '.*panicked at |^ +at .*:\d+(:\d+)?\)?$", re.MULTILINE)


class Page(NamedTuple):
    """What a program answered to one request for help."""

    text: str
    status: int = 0
    described: tuple[Command, ...] = ()  # The parser that formatted it, then its subcommands, under any root.
    words: tuple[str, ...] = ()  # More words that may be commands below it.
    taken_by_parent: bool = False  # The parent's parser read the word, so it has no parser or page of its own.

    @property
    def crashed(self) -> bool:
        return self.status < 0 or (self.status != 0 and _CRASH.search(self.text) is not None)


Fetch = Callable[[Sequence[Words]], Sequence[Page]]  # One page for each list of arguments, in order.


@dataclass(eq=False)
class Visit:
    """A word that may be a command, and what asking for its help has shown so far."""

    path: str
    listed: Listed
    parent: "Visit | None"
    styles: list[str]  # The ways to ask that are still to be tried.
    further: list[Listed] = field(default_factory=list)  # Words below it that an ancestor's page gave.
    first_answer: Page | None = None
    answer: Page | None = None  # The one that is its own help.
    page: HelpPage | None = None
    style: str = "--help"
    unread: tuple[str, ...] = ()  # Lines of its help that seem to declare or to point, and gave nothing.
    command: Command | None = None

    @property
    def words(self) -> list[str]:
        return self.path.split(" ")[1:]

    def arguments(self, style: str) -> tuple[str, ...]:
        return ("help", *self.words) if style == "help" else (*self.words, style)

    def ancestors(self) -> Iterator["Visit"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()


def styles_below(parent: Visit) -> list[str]:
    """The ways to ask a subcommand. `-h` may mean something else, so it is used only where help says what it means."""
    if parent.answer and parent.answer.described:
        return [parent.style]  # Another style would hand stray words to its parser.
    styles = [parent.style, "--help", "help"]
    for visit in (parent, *parent.ancestors()):
        if visit.page and ("-h" in visit.page.help_spellings or "-h | --help" in " ".join(visit.page.usage)):
            styles.append("-h")
    return list(dict.fromkeys(styles))


def worth_asking_again(visit: Visit, answer: Page) -> bool:
    """Whether another way of asking may give the page that this answer is not."""
    if answer.crashed or answer.taken_by_parent or answer.status == TIMED_OUT:
        return False
    return visit.listed.certain or answer.status != 0  # Otherwise the program took the word for data.


def is_own_page(visit: Visit, answer: Page, page: HelpPage) -> bool:
    """False for an error, and for the page of an ancestor."""
    if not answer.described and (answer.crashed or not page.usable):
        return False
    names = (visit.listed.name, *visit.listed.aliases)
    names_itself = any(_names(pattern, name, visit.path) for pattern in page.usage for name in names)
    if answer.status != 0 and not (answer.described or page.has_lists or (names_itself and page.usage_flags)):
        return False
    if not (visit.listed.certain or answer.described or names_itself or (page.has_lists and not page.usage)):
        return False
    for ancestor in visit.ancestors():
        if ancestor.page is None or ancestor.answer is None:
            continue
        if answer.described:
            if answer.text == ancestor.answer.text and answer.described == ancestor.answer.described:
                return False
        elif answer.text == ancestor.answer.text or _repeats(page, ancestor.page, names_itself):
            return False
    return True


def among_commands(visits: Sequence[Visit]) -> set[Visit]:
    """The words without a page that stand under a heading where most rows have one, as in "Run your scripts:"."""
    by_heading: dict[object, list[Visit]] = {}
    for visit in visits:
        if visit.listed.heading and not visit.listed.then:
            by_heading.setdefault((visit.parent, visit.listed.heading), []).append(visit)
    found = set()
    for rows in by_heading.values():
        without_page = {visit for visit in rows if not visit.page}
        if len(without_page) * 2 < len(rows):
            found |= without_page
    return found


def alias_target(visit: Visit, siblings: Sequence[Visit]) -> Visit | None:
    """The sibling whose page this word shows, as `cargo rm` does that of `cargo remove`."""
    if visit.page is None or visit.answer is None or visit.answer.described:
        return None
    if any(_names(pattern, visit.listed.name, visit.path) for pattern in visit.page.usage):
        return None
    for other in siblings:
        has_same_page = other.parent is visit.parent and other.answer and other.answer.text == visit.answer.text
        if has_same_page and any(_names(pattern, other.listed.name, other.path) for pattern in visit.page.usage):
            return other
    return None


def _names(pattern: str, name: str, path: str) -> bool:
    """Whether a usage line has the word, apart from the program's own name."""
    words = pattern.removeprefix(f"{path.partition(' ')[0]} ")
    return re.search(rf"(?<!\w){re.escape(name)}(?![\w-])", words) is not None


def _repeats(page: HelpPage, earlier: HelpPage, names_itself: bool) -> bool:
    """Whether two pages are one, apart from a complaint or the word that was asked about."""
    if {flag.name for flag in page.flags} != {flag.name for flag in earlier.flags}:
        return False
    commands = {listed.name for listed in page.commands if listed.certain}
    if commands != {listed.name for listed in earlier.commands if listed.certain}:
        return False
    return bool(commands) or page.usage == earlier.usage or not names_itself


def exists_without_page(visit: Visit, control: Page, siblings_have_pages: bool) -> bool:
    """Whether a listed word without a page of its own is a command."""
    answer = visit.first_answer or control
    if answer.taken_by_parent or control.taken_by_parent:
        return answer.taken_by_parent != control.taken_by_parent
    expected = control.text.replace(NO_COMMAND, visit.listed.name)
    if answer.status != control.status or answer.text.split() != expected.split():
        return True
    # The program treats it as it treats any word. That says nothing where no command has help of its own.
    return not siblings_have_pages and NO_COMMAND not in control.text
