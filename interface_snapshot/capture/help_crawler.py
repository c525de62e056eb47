"""Walk a program's commands by asking each for its help. The caller says how a page is obtained."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot import limits
from interface_snapshot.capture.sources import Progress
from interface_snapshot.errors import CaptureError, LimitError
from interface_snapshot.surface.formats.help.commands import (
    command_from_listing,
    command_from_page,
    with_declared_flags,
)
from interface_snapshot.surface.formats.help.labels import labelled
from interface_snapshot.surface.formats.help.listings import Listed
from interface_snapshot.surface.formats.help.page import HelpPage, read_page
from interface_snapshot.surface.formats.help.plain_text import unstyled
from interface_snapshot.surface.model import Command

TIMED_OUT = 124  # The status of a page whose program was still running at its time limit.

_NO_COMMAND = "zz-no-such-command"  # Shows what a program says to a word that it does not know.
_BATCH_SIZE = 256
_FULL_HELP = re.compile(r"(?<![\w-])(--help[ =-](?:all|full)|--(?:full|long|all)-help|--helpfull)(?![\w-])")
_CRASH = re.compile(r"^Traceback \(most recent|^panic: |^thread '.*panicked at |^ +at .*:\d+(:\d+)?\)?$", re.MULTILINE)


class NoHelp(CaptureError):
    """The program shows neither a parser nor usable help."""


class Page(NamedTuple):
    """What a program answered to one request for help."""

    text: str
    status: int = 0
    described: tuple[Command, ...] = ()  # The parser that formatted it, then its subcommands, under any root.
    words: tuple[str, ...] = ()  # More words that may be commands below it.

    @property
    def crashed(self) -> bool:
        return self.status < 0 or (self.status != 0 and _CRASH.search(self.text) is not None)


Fetch = Callable[[Sequence[tuple[str, ...]]], Sequence[Page]]  # One page for each list of arguments, in order.


@dataclass(eq=False)
class _Visit:
    """A word that may be a command, and what asking for its help has shown so far."""

    path: str
    listed: Listed
    parent: "_Visit | None"
    styles: list[str]  # The ways to ask that are still to be tried.
    further: list[Listed] = field(default_factory=list)  # Words below it that an ancestor's page gave.
    first_answer: Page | None = None
    answer: Page | None = None  # The one that is its own help.
    page: HelpPage | None = None
    style: str = "--help"
    command: Command | None = None

    @property
    def words(self) -> list[str]:
        return self.path.split(" ")[1:]

    def arguments(self, style: str) -> tuple[str, ...]:
        return ("help", *self.words) if style == "help" else (*self.words, style)

    def ancestors(self) -> Iterator["_Visit"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()


def crawl(
    name: str, fetch: Fetch, *, exclude: Sequence[str] = (), progress: Progress = lambda _: None
) -> tuple[Command, ...]:
    """The program's commands, sorted by path. `exclude` holds the paths of subtrees to leave out."""
    return _Crawler(name, fetch, exclude, progress).commands()


class _Crawler:
    def __init__(self, name: str, fetch: Fetch, exclude: Sequence[str], progress: Progress) -> None:
        self.name = name
        self.fetch = fetch
        self.excluded = tuple(f"{path} " for path in exclude)
        self.progress = progress
        self.found: dict[str, Command] = {}
        self.alias_paths: set[str] = set()
        self.pages_read = 0

    def commands(self) -> tuple[Command, ...]:
        level = [self._root()]
        while level:
            self._read_full_help(level)
            for visit in level:
                self._record(visit)
            candidates = [child for visit in level for child in self._candidates(visit)]
            self._check_limits(candidates)
            level = self._commands_among(candidates)
        return tuple(self.found[path] for path in sorted(self.found))

    def _root(self) -> _Visit:
        root = _Visit(self.name, Listed(self.name), None, [])
        root.first_answer = self._ask([root.arguments("--help")])[0]
        answers = {"--help": root.first_answer}
        page = read_page(root.first_answer.text, self.name)
        answered = root.first_answer.described or page.has_lists or (page.usable and root.first_answer.status == 0)
        if not answered and not root.first_answer.crashed:
            answers = {"help": self._ask([root.arguments("help")])[0], **answers}
        for style, answer in answers.items():
            page = read_page(answer.text, self.name)
            if answer.described or (page.usable and not answer.crashed):
                root.style, root.answer, root.page = style, answer, page
                return root
        raise NoHelp(_no_help(root.first_answer))

    def _read_full_help(self, visits: Sequence[_Visit]) -> None:
        """Add the flags of the longer page that a page points to, such as `--help all`.

        A group's longer page may go on with its subcommands, whose flags are not its own.
        """
        requests = {}
        for visit in visits:
            if visit.answer and visit.page and not (visit.answer.described or visit.page.lists_commands):
                pointer = _FULL_HELP.search(visit.answer.text)
                if pointer:
                    requests[visit] = (*visit.words, *pointer[1].split())
        for visit, answer in zip(requests, self._ask(list(requests.values())), strict=True):
            if visit.page and answer.status == 0:
                visit.page = visit.page.with_flags_of(read_page(answer.text, visit.path))

    def _record(self, visit: _Visit) -> None:
        for command in _commands_of(visit):
            if not f"{command.path} ".startswith(self.excluded):
                self.found[command.path] = command
                self.alias_paths.update(f"{command.parent} {alias}" for alias in command.aliases)
        visit.command = self.found.get(visit.path)

    def _candidates(self, visit: _Visit) -> list[_Visit]:
        """One visit for each word that may follow the command."""
        if visit.parent and visit.listed.name == "help":  # It lists the commands that it explains.
            return []
        mentions = list(visit.further)
        if visit.page and visit.answer:
            mentions += visit.page.commands
            mentions += map(Listed, visit.answer.words)
        mentions.sort(key=lambda listed: (not listed.certain, bool(listed.then)))
        styles = _styles_below(visit)
        children: dict[str, _Visit] = {}
        aliases = {alias for listed in mentions if listed.certain for alias in listed.aliases}
        for listed in mentions:
            parent = _parent_of(listed, visit)
            path = f"{parent.path} {listed.name}"
            is_alias = path in self.alias_paths or (listed.name in aliases and not listed.certain)
            if is_alias or path in self.found or f"{path} ".startswith(self.excluded):
                continue
            child = children.setdefault(path, _Visit(path, listed, parent, list(styles)))
            if listed.then:
                child.further.append(Listed(listed.then[0], summary=listed.summary, then=listed.then[1:]))
        return list(children.values())

    def _commands_among(self, candidates: Sequence[_Visit]) -> list[_Visit]:
        self._find_own_pages(candidates)
        with_pages = {visit.parent for visit in candidates if visit.page}
        doubtful = [visit for visit in candidates if visit.listed.certain and not visit.page]
        controls = self._controls(doubtful)
        listed_only = {
            visit for visit in doubtful if _exists(visit, controls[visit.parent], visit.parent in with_pages)
        }
        return [visit for visit in candidates if visit.page or visit in listed_only]

    def _find_own_pages(self, candidates: Sequence[_Visit]) -> None:
        waiting = list(candidates)
        while waiting:
            answers = self._ask([visit.arguments(visit.styles[0]) for visit in waiting])
            for visit, answer in zip(waiting, answers, strict=True):
                style = visit.styles.pop(0)
                visit.first_answer = visit.first_answer or answer
                page = read_page(answer.text, visit.path)
                is_own = _is_own_page(visit, answer, page)
                if is_own:
                    visit.style, visit.answer, visit.page = style, answer, page
                # A refusal may show the usage line, while another way of asking shows the flags too.
                is_whole = is_own and (answer.status == 0 or page.has_lists or bool(answer.described))
                if is_whole or not _worth_asking_again(visit, answer):
                    visit.styles.clear()
            waiting = [visit for visit in waiting if visit.styles]

    def _controls(self, visits: Sequence[_Visit]) -> dict[_Visit | None, Page]:
        """For each parent, the answer to a word that is no command."""
        parents = list(dict.fromkeys(visit.parent for visit in visits if visit.parent))
        unknown = [_Visit(f"{parent.path} {_NO_COMMAND}", Listed(_NO_COMMAND), parent, []) for parent in parents]
        arguments = [visit.arguments(_styles_below(parent)[0]) for visit, parent in zip(unknown, parents, strict=True)]
        return dict(zip(parents, self._ask(arguments), strict=True))

    def _ask(self, arguments: Sequence[tuple[str, ...]]) -> list[Page]:
        answers: list[Page] = []
        for start in range(0, len(arguments), _BATCH_SIZE):
            batch = arguments[start : start + _BATCH_SIZE]
            total = self.pages_read + len(arguments) - start
            self.progress(f"Reading the help of {self.name}: page {self.pages_read + 1:,} of {total:,}")
            answers += self.fetch(batch)
            self.pages_read += len(batch)
        return answers

    def _check_limits(self, candidates: Sequence[_Visit]) -> None:
        fix = "Leave out some subtrees with `exclude` in the policy's [[cli]] table."
        if len(self.found) + len(candidates) > limits.COMMANDS:
            raise LimitError(
                f"The help of {self.name} lists more than the limit of {limits.COMMANDS:,} commands. {fix}"
            )
        for visit in candidates:
            if visit.path.count(" ") >= limits.COMMAND_LEVELS:
                raise LimitError(f"{visit.path!r} is deeper than the limit of {limits.COMMAND_LEVELS} levels. {fix}")


def _parent_of(listed: Listed, visit: _Visit) -> _Visit:
    """The command that a listed word follows. The page of `acme org` lists `org:list`, which follows `acme`."""
    topic = visit.listed.name
    return visit.parent if visit.parent and listed.name.startswith(f"{topic}:") else visit


def _styles_below(parent: _Visit) -> list[str]:
    """The ways to ask a subcommand. `-h` may mean something else, so it is used only where help says what it means."""
    styles = [parent.style, "--help", "help"]
    for visit in (parent, *parent.ancestors()):
        if visit.page and ("-h" in visit.page.help_spellings or "-h | --help" in " ".join(visit.page.usage)):
            styles.append("-h")
    return list(dict.fromkeys(styles))


def _worth_asking_again(visit: _Visit, answer: Page) -> bool:
    """Whether another way of asking may give the page that this answer is not."""
    if answer.crashed or answer.status == TIMED_OUT:
        return False
    return visit.listed.certain or answer.status != 0  # Otherwise the program took the word for data.


def _is_own_page(visit: _Visit, answer: Page, page: HelpPage) -> bool:
    """False for an error, and for the page of an ancestor."""
    if not answer.described and (answer.crashed or not page.usable):
        return False
    name = visit.listed.name
    names_itself = any(_names(pattern, name, visit.path) for pattern in page.usage)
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


def _exists(visit: _Visit, control: Page, siblings_have_pages: bool) -> bool:
    """Whether a listed word without a page of its own is a command."""
    answer = visit.first_answer or control
    expected = control.text.replace(_NO_COMMAND, visit.listed.name)
    if answer.status != control.status or answer.text.split() != expected.split():
        return True
    # The program treats it as it treats any word. That says nothing where no command has help of its own.
    return not siblings_have_pages and _NO_COMMAND not in control.text


def _commands_of(visit: _Visit) -> Sequence[Command]:
    if visit.page is None or visit.answer is None:
        command = command_from_listing(visit.path, visit.listed)
        fails = visit.first_answer is not None and visit.first_answer.crashed
        return [replace(command, help_page="crashes") if fails else command]
    if not visit.answer.described:
        parent = visit.parent.command if visit.parent else None
        return [command_from_page(visit.path, visit.page, visit.listed, parent)]
    own, *below = visit.answer.described
    aliases = tuple(sorted({*own.aliases, *visit.listed.aliases} - {visit.listed.name}))
    summary = own.summary or visit.listed.summary
    command = replace(own, path=visit.path, aliases=aliases, summary=summary, help_page="works")
    command = with_declared_flags(labelled(command, visit.listed.summary), visit.page)
    return [command, *(replace(other, path=visit.path + other.path.removeprefix(own.path)) for other in below)]


def _no_help(answer: Page) -> str:
    lines = [line for line in unstyled(answer.text).splitlines() if line.strip() and not line.startswith("Traceback")]
    said = "\n".join(lines[-12:])[-2000:]
    if answer.status == 0:
        cause = "`--help` and `help` print no usage line, flag or command"
    else:
        cause = f"`--help` ended with status {answer.status}"
    return f"it shows neither a parser nor usable help: {cause}.\n{said}".strip()
