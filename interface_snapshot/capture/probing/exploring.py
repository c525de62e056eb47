"""Find every command of a Python program: by its parser, and where it dispatches by hand, by each command's help."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.capture.help.crawler import NoHelp, Page, crawl
from interface_snapshot.capture.probing import merging
from interface_snapshot.capture.probing.assembling import assembled
from interface_snapshot.capture.probing.runs import HELP, NO_COMMAND, Outcome, Task, Words, perform
from interface_snapshot.capture.probing.visits import Commands, Visit, is_at_or_below, printed_page, read_visit
from interface_snapshot.errors import CaptureError
from interface_snapshot.projects.sources import Progress
from interface_snapshot.runner.launching import Launch
from interface_snapshot.surface.formats.help.commands import cross_checked

_ROOT_TASK = Task((HELP,), render=True)

_NO_PAGE = Page("", status=2)
_FIX = (
    "Add an `adapter` for its parser, set `script = false` and point `target` at a function that returns the parser, "
    "or describe the CLI with `command` or `file`"
)


class Explorer:
    """One pass over a program. Only the commands whose words are `wanted` are followed."""

    def __init__(
        self,
        launch: Launch,
        scratch: Path,
        progress: Progress = lambda _: None,
        wanted: Callable[[Words], bool] = lambda _: True,
    ) -> None:
        self.launch = launch  # Once the root is known, with its name.
        self.visits: dict[Words, Visit] = {}  # By the command's words, parents first.
        self.described: list[Visit] = []  # Each run that showed a parser, also for another choice of a stage.
        self._scratch = scratch
        self._progress = progress
        self._wanted = wanted

    def commands(self) -> Commands:
        root = self._visit_root(self._perform([_ROOT_TASK])[0])
        commands = assembled(self._crawl(root), self.visits) if root.may_dispatch else root.commands
        return cross_checked(commands, self._unchecked_pages())

    def _visit_root(self, outcome: Outcome) -> Visit:
        report = outcome.report
        failure = report.error or ("" if report.on_trial else report.crash)
        if failure:
            raise CaptureError(f"{failure}\n{outcome.refusal}".strip())
        name = report.commands[0].path if report.commands else self.launch.name or report.package
        self.launch = self.launch._replace(name=name)
        self._record([self._read(_ROOT_TASK, outcome)])
        return self.visits[()]

    def _crawl(self, root: Visit) -> Commands:
        try:
            return crawl(self.launch.name, self._fetch, exclude=self.launch.exclude, progress=self._progress)
        except NoHelp as error:
            commands = self._crawl_without_root_help(root) if root.suggested() else ()
            if all(command.from_help for command in commands):
                raise NoHelp(f"{error}\n{root.outcome.refusal or _FIX}") from None
            return commands

    def _crawl_without_root_help(self, root: Visit) -> Commands:
        """A program with no help of its own may still have a parser for each of its commands."""
        page = Page(f"Usage: {self.launch.name} COMMAND\n", words=tuple(sorted(root.suggested())))

        def fetch(arguments: Sequence[Words]) -> list[Page]:
            return [page] if list(arguments) == [_ROOT_TASK.argv] else self._fetch(arguments)

        own, *below = crawl(self.launch.name, fetch, exclude=self.launch.exclude, progress=self._progress)
        return (replace(own, help_page=""), *below)

    def _fetch(self, arguments: Sequence[Words]) -> list[Page]:
        """The crawl's source of pages."""
        tasks = [self._task(words) for words in arguments]
        new = list(dict.fromkeys(task for task in tasks if task and not self._is_done(task)))
        visits = dict(zip(new, self._visit(new), strict=True))
        visits |= self._with_topics({task: visit for task, visit in visits.items() if _is_usual(task)})
        self._record([visit for task, visit in visits.items() if _is_usual(task)])
        self.described += [visit for task, visit in visits.items() if visit.commands and not _is_usual(task)]
        return [self._page_for(words, task, visits) for words, task in zip(arguments, tasks, strict=True)]

    def _task(self, arguments: Words) -> Task | None:
        """The run that asks for this page. None if it is not wanted, or would hand stray words to a parser."""
        argv = tuple(NO_COMMAND if word.endswith(NO_COMMAND) else word for word in arguments)
        route = tuple(itertools.takewhile(lambda word: not word.startswith("-"), argv))
        if route == argv:
            route = argv[1:]  # `help WORD…`
        parent = self.visits.get(route[:-1]) if route else None
        if parent and parent.commands and HELP not in argv:
            return None
        if not self._wanted(tuple(word for word in route if word != NO_COMMAND)):
            return None
        is_a_choice = bool(parent and route[-1] in parent.report.choices)
        return Task(argv, route, is_a_choice, render=True)

    def _is_done(self, task: Task) -> bool:
        if _is_usual(task):
            return task.route in self.visits
        return self._control_for(task) is not None

    def _control_for(self, task: Task) -> Outcome | None:
        parent = self.visits.get(task.route[:-1])
        return parent.control if parent and task.argv[-2:] == (NO_COMMAND, HELP) else None

    def _with_topics(self, visits: dict[Task, Visit]) -> dict[Task, Visit]:
        """Where `WORD --help` just repeats the parent's text, `--help WORD` may reach the command's parser."""
        topics = {}
        for task, visit in visits.items():
            parent = self.visits.get(task.route[:-1])
            if parent and not visit.report.has_parser and not parent.commands and visit.text == parent.text:
                topics[task] = Task((*task.route[:-1], HELP, task.route[-1]), task.route, render=True)
        answers = dict(zip(topics, self._visit(list(topics.values())), strict=True))
        return {task: visit for task, visit in answers.items() if visit.commands}

    def _record(self, visits: Sequence[Visit]) -> None:
        """Keep the visits, after trying each choice of an earlier stage and a further word that is no command."""
        trials = []
        for visit in visits:
            route = visit.task.route
            self.visits[route] = visit
            if visit.commands:
                self.described.append(visit)
                trials += [visit.repeated(*each, gives_a_choice=len(each) > 1) for each in visit.report.early_choices]
            if visit.needs_control:
                trials.append(Task((*route, NO_COMMAND, HELP), (*route, NO_COMMAND)))
        for task, outcome in zip(trials, self._perform(trials), strict=True):
            if NO_COMMAND in task.route:
                route = task.route[:-1]
                self.visits[route] = dataclasses.replace(self.visits[route], control=outcome)
            elif not outcome.report.error:
                self._add_choice(self._read(task, outcome))

    def _add_choice(self, choice: Visit) -> None:
        """Take in what another choice of an earlier stage adds."""
        visit = self.visits[choice.task.route]
        commands = merging.union(visit.commands, choice.commands)
        if commands != visit.commands:
            self.described.append(choice)
            self.visits[visit.task.route] = dataclasses.replace(visit, commands=commands)

    def _page_for(self, arguments: Words, task: Task | None, new: dict[Task, Visit]) -> Page:
        if task is None:
            return _NO_PAGE
        if NO_COMMAND in task.route:
            word = next(word for word in arguments if word.endswith(NO_COMMAND))
            outcome = self._control_for(task) or new[task].outcome
            return _refusal(word) if outcome.report.has_parser else printed_page(outcome, word)
        if _is_usual(task):
            return _page(self.visits[task.route])
        return printed_page(new[task].outcome)._replace(described=new[task].commands)

    def _unchecked_pages(self) -> dict[str, str]:
        """The help of each command that a parser described and the crawl has not read."""
        pages: dict[str, str] = {}
        for visit in self.described:
            pages.update((path, text) for path, text in visit.report.pages.items() if is_at_or_below(path, visit.path))
        for visit in self.visits.values():
            if visit.declared_by_parent:
                continue
            if visit.may_dispatch:
                pages.pop(visit.path, None)
            else:
                pages[visit.path] = visit.text
        return pages

    def _visit(self, tasks: Sequence[Task]) -> list[Visit]:
        return [self._read(task, outcome) for task, outcome in zip(tasks, self._perform(tasks), strict=True)]

    def _read(self, task: Task, outcome: Outcome) -> Visit:
        if outcome.report.error and outcome.report.has_parser:
            raise CaptureError(outcome.report.error)
        parent = self.visits.get(task.route[:-1]) if task.route else None
        visit = read_visit(self.launch.name, task, outcome, parent)
        if parent is None:
            return visit
        return dataclasses.replace(visit, sought_above=parent.sought_above.union(parent.report.sought))

    def _perform(self, tasks: Sequence[Task]) -> list[Outcome]:
        return perform(self.launch, self._scratch, tasks)


def _is_usual(task: Task) -> bool:
    """Whether it is `WORD… --help` for words that may be commands."""
    return task.argv == (*task.route, HELP) and NO_COMMAND not in task.route


def _page(visit: Visit) -> Page:
    if visit.reached_parents_parser:
        return _refusal(visit.task.route[-1]) if visit.task.route else _NO_PAGE
    words = tuple(sorted(visit.suggested()))
    if not visit.commands:
        return printed_page(visit.outcome)._replace(words=words)
    if not visit.may_dispatch:
        return Page("", described=visit.commands)
    stubs = tuple(f"{stub.path} " for stub in visit.stubs())
    others = tuple(command for command in visit.commands if not f"{command.path} ".startswith(stubs))
    return Page(visit.text, described=others, words=words)


def _refusal(word: str) -> Page:
    """Stands for the page of a word that only reached its parent's parser."""
    return Page(f"{word} is no command", status=2)
