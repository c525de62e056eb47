"""Find every command of a Python program: by its parser, and where it dispatches by hand, by each command's help.

The program is first run with `--help`. If its parser holds the whole tree, that is all. If it has none, or reads a
command's name itself, the help crawler (capture/help/crawler.py) walks it as it walks any executable. The explorer is
then the crawler's source of pages: it runs each line in the probe, and gives with each page the parser behind it and
the words that the program's code suggests.

Say that `main` looks `sys.argv[1]` up in `{"pull": pull, "push": push}`, and that its help lists only `pull`:

    shop --help                    no parser; the help lists `pull`, and the table suggests `pull` and `push`
    shop no-such-command --help    the control: what the program does with any word
    shop pull --help               a parser of its own, with `--all`
    shop push --help               a parser of its own, so `push` is a command too

Each parser that follows an early stage is also run with each choice of that stage, which may bring further flags.
"""

import dataclasses
import itertools
from collections.abc import Callable, Sequence

from interface_snapshot.capture.help.crawler import NoHelp, Page, crawl
from interface_snapshot.capture.help.visits import NO_COMMAND
from interface_snapshot.capture.probing import gaps, merging
from interface_snapshot.capture.probing.assembling import assembled
from interface_snapshot.capture.probing.runs import HELP, Outcome, Task, Words, perform
from interface_snapshot.capture.probing.visits import Commands, Visit, is_at_or_below, printed_page, read_visit
from interface_snapshot.errors import UnknownRelease
from interface_snapshot.projects.sources import Progress
from interface_snapshot.runner.launching import Launch
from interface_snapshot.runner.probes import Probes
from interface_snapshot.surface.formats.help.commands import cross_checked

_ROOT_TASK = Task((HELP,), render=True)

_FIX = (
    "Add an `adapter` for its parser, set `script = false` and point `target` at a function that returns the parser, "
    "or describe the CLI with `command` or `file`"
)


class Explorer:
    """One pass over a program. Only the commands whose words are `wanted` are followed."""

    def __init__(
        self,
        launch: Launch,
        probes: Probes,
        progress: Progress = lambda _: None,
        wanted: Callable[[Words], bool] = lambda _: True,
    ) -> None:
        self.launch = launch  # Once the root is known, with its name.
        self.visits: dict[Words, Visit] = {}  # By the command's words, parents first.
        self.described: list[Visit] = []  # Each run that showed a parser, also for another choice of a stage.
        self.gaps: list[str] = []  # Sentences on what it could not observe.
        self._probes = probes
        self._progress = progress
        self._wanted = wanted

    def commands(self) -> Commands:
        root = self._visit_root()
        commands = root.commands
        if root.may_dispatch:
            commands = assembled(self._crawl(root), self.visits)
        commands = cross_checked(commands, self._unchecked_pages())
        self.gaps += gaps.of_visits(list(self.visits.values()), commands)
        return commands

    def _visit_root(self) -> Visit:
        [outcome] = self._perform([_ROOT_TASK])
        report = outcome.report
        if report.error or (report.crash and not report.help_withheld):
            raise outcome.failure()
        name = report.commands[0].path if report.commands else self.launch.name or report.package
        self.launch = self.launch._replace(name=name)
        self._record([self._read(_ROOT_TASK, outcome)])
        return self.visits[()]

    def _crawl(self, root: Visit) -> Commands:
        launch = self.launch
        try:
            return crawl(launch.name, self._fetch, exclude=launch.exclude, progress=self._progress, wanted=self._wanted)
        except NoHelp as error:
            raise NoHelp(f"{error}\n{root.outcome.refusal or _FIX}") from None

    def _fetch(self, lines: Sequence[Words]) -> list[Page]:
        """The crawler's source of pages. No line is run twice."""
        tasks = [self._task(line) for line in lines]
        visits = self._visit([task for task in dict.fromkeys(tasks) if not self._is_done(task)])
        usual = {task: visit for task, visit in visits.items() if _is_usual(task)}
        usual |= self._as_topics(usual)
        self._record(list(usual.values()))
        for task, visit in visits.items():
            if visit.commands and _asks_in_another_style(task):
                self.described.append(visit)
        return [self._page_for(task, visits) for task in tasks]

    def _task(self, line: Words) -> Task:
        route = tuple(itertools.takewhile(lambda word: not word.startswith("-"), line))
        if route == line and line[:1] == ("help",):
            route = line[1:]
        task = Task(line, route, render=True)
        if line == (*route, HELP) or _asks_in_another_style(task):
            return task
        return self.visits[()].restrained(task)  # The crawler is trying out a flag.

    def _is_done(self, task: Task) -> bool:
        if _is_usual(task):
            return task.route in self.visits
        return self._control_for(task) is not None

    def _control_for(self, task: Task) -> Outcome | None:
        parent = self.visits.get(task.route[:-1])
        if parent and task.argv[-2:] == (NO_COMMAND, HELP):
            return parent.control
        return None

    def _as_topics(self, visits: dict[Task, Visit]) -> dict[Task, Visit]:
        """Where `WORD --help` just repeats the parent's text, `--help WORD` may reach the command's parser."""
        usual_tasks = {}
        for task, visit in visits.items():
            parent = self.visits.get(task.route[:-1])
            if parent and not visit.report.has_parser and not parent.commands and visit.text == parent.text:
                usual_tasks[Task((*task.route[:-1], HELP, task.route[-1]), task.route, render=True)] = task
        answers = self._visit(list(usual_tasks))
        return {usual_tasks[topic]: visit for topic, visit in answers.items() if visit.commands}

    def _record(self, visits: Sequence[Visit]) -> None:
        """Keep the visits, after trying each choice of an earlier stage and a further word that is no command."""
        further = []
        for visit in visits:
            route = visit.task.route
            self.visits[route] = visit
            if visit.commands:
                self.described.append(visit)
                further += [visit.repeated(*each, gives_a_choice=len(each) > 1) for each in visit.report.early_choices]
            if visit.needs_control:
                further.append(Task((*route, NO_COMMAND, HELP), (*route, NO_COMMAND)))
        for task, outcome in zip(further, self._perform(further), strict=True):
            if NO_COMMAND in task.route:
                route = task.route[:-1]
                self.visits[route] = dataclasses.replace(self.visits[route], control=outcome)
            else:
                self._add_choice(task, outcome)

    def _add_choice(self, task: Task, outcome: Outcome) -> None:
        """Take in what another choice of an earlier stage adds."""
        visit = self.visits[task.route]
        self.gaps += gaps.of_a_choice(visit, task, outcome.report)
        if outcome.report.error:
            return
        choice = self._read(task, outcome)
        commands = merging.union(visit.commands, choice.commands)
        if commands != visit.commands:
            self.described.append(choice)
            self.visits[task.route] = dataclasses.replace(visit, commands=commands)

    def _page_for(self, task: Task, new: dict[Task, Visit]) -> Page:
        if _is_usual(task):
            return self.visits[task.route].page()
        if NO_COMMAND in task.route:
            outcome = self._control_for(task) or new[task].outcome
            if outcome.report.has_parser:
                return Page("", outcome.status, taken_by_parent=True)
            return printed_page(outcome)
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

    def _visit(self, tasks: Sequence[Task]) -> dict[Task, Visit]:
        return {task: self._read(task, outcome) for task, outcome in zip(tasks, self._perform(tasks), strict=True)}

    def _read(self, task: Task, outcome: Outcome) -> Visit:
        if outcome.report.error and outcome.report.has_parser:
            raise outcome.failure()
        parent = self.visits.get(task.route[:-1]) if task.route else None
        visit = read_visit(self.launch.name, task, outcome, parent)
        if parent is None:
            return visit
        searched = parent.searched_above.union(parent.report.line_use.searched_names)
        return dataclasses.replace(visit, searched_above=searched)

    def _perform(self, tasks: Sequence[Task]) -> list[Outcome]:
        outcomes = perform(self.launch, self._probes, tasks)
        for outcome in outcomes:
            if outcome.report.unknown_release:
                raise UnknownRelease(outcome.report.unknown_release)
        return outcomes


def _is_usual(task: Task) -> bool:
    """Whether it is `WORD… --help` for words that may be commands."""
    return task.argv == (*task.route, HELP) and NO_COMMAND not in task.route


def _asks_in_another_style(task: Task) -> bool:
    return task.argv in (("help", *task.route), (*task.route, "-h"))
