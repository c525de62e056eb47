"""Find every command of a Python program: by its parser, and where it dispatches by hand, by each command's help."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.capture.help_crawler import NoHelp, Page, crawl
from interface_snapshot.capture.launching import Launch
from interface_snapshot.capture.probing import merging
from interface_snapshot.capture.probing.runs import HELP, NO_COMMAND, Outcome, Report, Task, Words, perform
from interface_snapshot.capture.sources import Progress
from interface_snapshot.errors import CaptureError
from interface_snapshot.surface.formats.help.commands import command_from_listing, cross_checked
from interface_snapshot.surface.formats.help.listings import Listed
from interface_snapshot.surface.formats.help.page import read_page
from interface_snapshot.surface.model import Command

_NO_PAGE = Page("", status=2)
_FIX = (
    "Add an `adapter` for its parser, set `script = false` and point `target` at a function that returns the parser, "
    "or describe the CLI with `command` or `file`"
)


@dataclass
class Visit:
    """What the program made of one request for help."""

    task: Task
    outcome: Outcome
    commands: tuple[Command, ...] = ()  # As the parser of the page has them, the page's own command first.
    above: tuple[Command, ...] = ()  # Its ancestors, if that parser reads the whole line again.
    control: Outcome | None = None  # What it made of a further word that is no command.
    stubs: list[Command] = field(default_factory=list)  # Subcommands that may have a fuller parser of their own.

    @property
    def report(self) -> Report:
        return self.outcome.report

    @property
    def text(self) -> str:
        printed = self.outcome.out + self.outcome.err
        if self.commands and (not printed or self.report.on_trial or self.report.crash):
            return self.report.pages.get(self.commands[0].path, "")
        return printed

    @property
    def may_dispatch(self) -> bool:
        return not self.commands or self.report.dispatches or self.report.examined

    def seen(self) -> list[Report]:
        return [self.report, self.control.report] if self.control else [self.report]

    def words(self) -> set[str]:
        """Those that the program's code suggests as commands."""
        suggested = set(self.report.choices)
        for report in self.seen():
            suggested.update(report.compared, report.nearby)
        return suggested


class Explorer:
    def __init__(
        self,
        launch: Launch,
        scratch: Path,
        progress: Progress = lambda _: None,
        wanted: Callable[[Words], bool] = lambda _: True,
    ) -> None:
        """Only the commands whose words are `wanted` are followed."""
        self.launch = launch
        self.visits: dict[Words, Visit] = {}  # By the command's words, for each run of `WORD… --help`.
        self.described: list[tuple[Task, Report]] = []  # Each run whose parser is part of the result.
        self._scratch = scratch
        self._progress = progress
        self._wanted = wanted

    def commands(self) -> tuple[Command, ...]:
        root = self._visit_root()
        commands = self._crawl(root) if root.may_dispatch else root.commands
        pages = {path: text for _, report in self.described for path, text in report.pages.items()}
        for route, visit in self.visits.items():
            if visit.commands and visit.may_dispatch:
                pages.pop(self._path(route), None)  # The crawl has checked it.
            elif visit.commands:
                pages[self._path(route)] = visit.text
        return cross_checked(commands, pages)

    def _visit_root(self) -> Visit:
        task = Task((HELP,))
        [outcome] = self._perform([task])
        report = outcome.report
        failure = report.error or ("" if report.on_trial else report.crash)
        if failure:
            raise CaptureError(f"{failure}\n{outcome.refusal}".strip())
        name = report.commands[0].path if report.commands else self.launch.name or _package_of(self.launch)
        self.launch = self.launch._replace(name=name)
        self._complete([self._read(task, outcome)])
        return self.visits[()]

    def _crawl(self, root: Visit) -> tuple[Command, ...]:
        try:
            crawled = crawl(self.launch.name, self._fetch, exclude=self.launch.exclude, progress=self._progress)
        except NoHelp as error:
            if not root.words():
                raise NoHelp(f"{error}\n{root.outcome.refusal or _FIX}") from None
            crawled = self._crawl_without_root_help(root, error)
        found = {command.path: command for command in crawled}
        for route, visit in self.visits.items():
            if self._path(route) in found:
                found.update((command.path, command) for command in self._settled(route, visit, found))
        return tuple(found.values())

    def _crawl_without_root_help(self, root: Visit, error: NoHelp) -> tuple[Command, ...]:
        """A program with no help of its own may still hand its first word's followers to parsers."""

        def fetch(arguments: Sequence[Words]) -> list[Page]:
            if arguments == [(HELP,)]:
                return [Page(f"Usage: {self.launch.name} COMMAND\n", words=tuple(sorted(root.words())))]
            return self._fetch(arguments)

        crawled = crawl(self.launch.name, fetch, exclude=self.launch.exclude, progress=self._progress)
        if all(command.from_help for command in crawled):
            raise NoHelp(f"{error}\n{root.outcome.refusal or _FIX}")
        return (replace(crawled[0], help_page=""), *crawled[1:])

    def _fetch(self, arguments: Sequence[Words]) -> list[Page]:
        """The crawl's source of pages."""
        tasks = [self._task(words) for words in arguments]
        new = list(dict.fromkeys(task for task in tasks if task and not self._is_known(task)))
        visits = {task: self._read(task, outcome) for task, outcome in zip(new, self._perform(new), strict=True)}
        self._complete([visit for task, visit in visits.items() if task.argv[-1] == HELP and _is_a_command(task)])
        pages = []
        for words, task in zip(arguments, tasks, strict=True):
            if task is None:
                pages.append(_NO_PAGE)
            elif _is_a_command(task):
                pages.append(self._page(visits.get(task) or self.visits[task.route]))
            else:
                control = visits[task].outcome if task in visits else self.visits[task.route[:-1]].control
                assert control is not None
                pages.append(_printed(control, next(word for word in words if word.endswith(NO_COMMAND))))
        return pages

    def _task(self, arguments: Words) -> Task | None:
        """The run that asks for this page. None if it would only hand stray words to a parser."""
        argv = tuple(NO_COMMAND if word.endswith(NO_COMMAND) else word for word in arguments)
        route = argv[1:] if argv[0] == "help" and argv[-1] != HELP else argv[:-1]
        parent = self.visits.get(route[:-1]) if route else None
        if parent and parent.commands and argv[-1] != HELP:
            return None
        if not self._wanted(tuple(word for word in route if word != NO_COMMAND)):
            return None
        return Task(argv, route)

    def _is_known(self, task: Task) -> bool:
        if task.argv[-1] != HELP:
            return False
        if _is_a_command(task):
            return task.route in self.visits
        parent = self.visits.get(task.route[:-1])
        return parent is not None and parent.control is not None

    def _read(self, task: Task, outcome: Outcome) -> Visit:
        visit = Visit(task, outcome)
        if outcome.report.error and outcome.report.has_parser:
            raise CaptureError(outcome.report.error)
        if _has_own_parser(task, outcome):
            visit.above, visit.commands = self._split(task.route, outcome.report.commands)
        if visit.commands:
            self.described.append((task, outcome.report))
        return visit

    def _split(self, route: Words, described: Sequence[Command]) -> tuple[tuple[Command, ...], tuple[Command, ...]]:
        """The described commands above the route's own, and those from it on. None if it is its parent's parser."""
        path = self._path(route)
        own = tuple(command for command in described if f"{command.path} ".startswith(f"{path} "))
        above = tuple(command for command in described if path.startswith(f"{command.path} "))
        parent = self.visits.get(route[:-1]) if route else None
        if own or not above:
            return above, own
        if parent and parent.commands and _declares_the_same(parent.commands[0], above[-1]):
            return (), ()
        return (), (replace(merging.without_command_word(above[-1]), path=path),)

    def _complete(self, visits: list[Visit]) -> None:
        """Try each choice of an earlier stage, and see what the program compares an unknown word with."""
        trials: list[tuple[Visit, Task]] = []
        for visit in visits:
            route = visit.task.route
            self.visits[route] = visit
            if visit.commands:
                trials += [(visit, Task((*route, *words, HELP), route)) for words in visit.report.early_choices]
            if _needs_a_control(visit):
                trials.append((visit, Task((*route, NO_COMMAND, HELP), (*route, NO_COMMAND))))
        outcomes = self._perform([task for _, task in trials], render=False)
        for (visit, task), outcome in zip(trials, outcomes, strict=True):
            if not _is_a_command(task):
                visit.control = outcome
            elif not outcome.report.error:
                visit.commands = merging.union(visit.commands, self._read(task, outcome).commands)

    def _page(self, visit: Visit) -> Page:
        if not visit.commands:
            if visit.report.has_parser and not visit.report.ended:
                return _NO_PAGE  # The parser of its parent answered.
            return _printed(visit.outcome)._replace(words=tuple(sorted(visit.words())))
        if not visit.may_dispatch:
            return Page("", described=visit.commands)
        own = visit.commands[0].path
        words = visit.words()
        visit.stubs = [command for command in visit.commands if command.parent == own and command.name in words]
        retried = tuple(f"{stub.path} " for stub in visit.stubs)
        kept = tuple(command for command in visit.commands if not f"{command.path} ".startswith(retried))
        return Page(visit.text, described=kept, words=tuple(sorted(words)))

    def _settled(self, route: Words, visit: Visit, found: dict[str, Command]) -> list[Command]:
        """What the crawl could not know of a command and its subcommands."""
        path = self._path(route)
        below = {word: self.visits[*route, word] for word in visit.words() if (*route, word) in self.visits}
        leads_to_parsers = any(child.commands for child in below.values())
        command = found[path]
        if visit.commands:
            command = replace(command, help_page=visit.commands[0].help_page)
        if leads_to_parsers and visit.report.dispatches:
            command = merging.as_dispatcher(command)
        for child in below.values():
            for again in child.above[-1:]:
                command = merging.with_flags_of(command, again)

        settled = [command]
        for stub in visit.stubs:
            if stub.path in found and not found[stub.path].from_help:
                settled.append(merging.with_listing_of(found[stub.path], stub))
            elif stub.name in below and leads_to_parsers and stub.name in visit.report.choices:
                settled.append(merging.with_listing_of(_without_a_page(stub.path, below[stub.name]), stub))
            else:
                settled += [each for each in visit.commands if f"{each.path} ".startswith(f"{stub.path} ")]
        taken = {*found, *(each.path for each in settled)}
        taken.update(f"{path} {alias}" for each in found.values() if each.parent == path for alias in each.aliases)
        for word, child in sorted(below.items()):
            is_a_choice = leads_to_parsers and word in visit.report.choices
            if f"{path} {word}" not in taken and (is_a_choice or _answers_to(word, child, visit)):
                settled.append(_without_a_page(f"{path} {word}", child))
        return settled

    def _perform(self, tasks: Sequence[Task], *, render: bool = True) -> list[Outcome]:
        return perform(self.launch, self._scratch, tasks, render=render)

    def _path(self, route: Words) -> str:
        return " ".join((self.launch.name, *(word.replace(" ", "%20") for word in route)))


def _package_of(launch: Launch) -> str:
    module = launch.targets[0].rpartition(":")[0] if launch.targets else launch.script
    return Path(module).stem if module.endswith(".py") else module.partition(".")[0]


def _is_a_command(task: Task) -> bool:
    return NO_COMMAND not in task.route


def _has_own_parser(task: Task, outcome: Outcome) -> bool:
    """Whether the described parser reads the line. The last that a program met before it ended may be a helper."""
    report = outcome.report
    if not report.commands or not report.ended or report.on_trial:
        return bool(report.commands)
    if outcome.status or report.started_a_program or task.argv[-1] != HELP:
        return False
    if not report.asked:
        return not outcome.out
    return HELP in report.commands[0].settings.help or not read_page(outcome.out).usable


def _needs_a_control(visit: Visit) -> bool:
    report = visit.report
    is_parents_page = report.has_parser and not report.ended and not visit.commands
    if is_parents_page or report.choices:
        return False
    return report.examined or (report.dispatches and bool(visit.commands))


def _declares_the_same(one: Command, other: Command) -> bool:
    """Whether the other's parser has nothing that the first one lacks."""
    return {p.key for p in (*other.flags, *other.positionals)} <= {p.key for p in (*one.flags, *one.positionals)}


def _printed(outcome: Outcome, unknown_word: str = NO_COMMAND) -> Page:
    text = outcome.out + outcome.err
    if outcome.report.crash:
        text += f"\nTraceback (most recent call last):\n{outcome.report.crash}"
    return Page(text.replace(NO_COMMAND, unknown_word), outcome.status)


def _answers_to(word: str, child: Visit, parent: Visit) -> bool:
    """Whether a word that the program compares its argument with does something of its own, though it has no help."""
    is_compared = any(word in report.compared for report in parent.seen())
    if not is_compared or child.report.has_parser or child.outcome.status or parent.control is None:
        return False
    others = (_printed(parent.outcome), _printed(parent.control, word))
    return _printed(child.outcome) not in others


def _without_a_page(path: str, visit: Visit) -> Command:
    command = command_from_listing(path, Listed(path.rpartition(" ")[2]))
    return replace(command, help_page="crashes") if visit.report.crash and not visit.report.on_trial else command
