"""Put command lines through a Python program's real parsers."""

from collections.abc import Sequence

from msgspec.structs import replace

from interface_snapshot.capture.probing.runs import HELP, Outcome, Routes, Task, Words, perform
from interface_snapshot.errors import CaptureError
from interface_snapshot.lines.model import Line
from interface_snapshot.lines.parsed import UNKNOWN, Parsed
from interface_snapshot.runner.launching import Launch
from interface_snapshot.runner.probes import Probes

_MOST_IN_ONE_RUN = 500  # So that it stays within its time limit.


def replay(launch: Launch, probes: Probes, routes: Routes, lines: Sequence[Line]) -> list[Parsed]:
    """What the real parsers make of each line. Each set of variables costs a fresh start.

    Only a capture can tell whether to let a line past a parser, to a later stage or to a command's own parser, or
    whether that would start its action. `routes` is what the capture found.
    """
    finder = _RouteFinder(routes)
    by_variables: dict[tuple[tuple[str, str], ...], dict[Line, Task]] = {}
    for line in lines:
        by_variables.setdefault(line.env, {})[line] = finder.task_for(line)
    outcomes: dict[Line, Parsed] = {}
    for env, tasks in by_variables.items():
        parsed = _outcomes(launch._replace(env={**launch.env, **dict(env)}), probes, list(tasks.values()))
        outcomes.update((line, parsed[task]) for line, task in tasks.items())
    return [outcomes[line] for line in lines]


class _RouteFinder:
    def __init__(self, routes: Routes) -> None:
        self._stages = dict(routes)
        self._beginnings = {route[:length] for route in self._stages for length in range(len(route) + 1)}

    def task_for(self, line: Line) -> Task:
        """It follows the longest route whose words the line has, in their order."""
        reached: list[Words] = [()]
        for word in line.words:
            reached += [(*route, word) for route in reached if (*route, word) in self._beginnings]
        route = max((route for route in reached if route in self._stages), key=len, default=())
        return Task((*line.words, HELP), route, self._stages.get(route, 0), replay=True, armed=line.armed)


def _outcomes(launch: Launch, probes: Probes, tasks: Sequence[Task]) -> dict[Task, Parsed]:
    """Samples on one route share the program's way to its parser. Those that cannot get a run each."""
    outcomes = {}
    groups = _groups(tasks)
    leaders = [
        replace(first, other_lines=tuple((task.argv[:-1], task.armed or ()) for task in others))
        for first, *others in groups
    ]
    for (first, *others), outcome in zip(groups, perform(launch, probes, leaders), strict=True):
        outcomes[first] = _replayed(outcome)
        answers = zip(others, outcome.report.other_replays, strict=False)
        outcomes.update((task, parsed) for task, parsed in answers if parsed)
    rest = [task for task in dict.fromkeys(tasks) if task not in outcomes]
    return outcomes | dict(zip(rest, map(_replayed, perform(launch, probes, rest)), strict=True))


def _groups(tasks: Sequence[Task]) -> list[list[Task]]:
    """A line with all code armed is in none: it stands for what users type, and confirms what a sample shows."""
    by_route: dict[Words, list[Task]] = {}
    for task in sorted(dict.fromkeys(tasks), key=lambda task: len(task.argv)):  # The plainest line leads.
        if task.armed is not None:
            by_route.setdefault(task.route, []).append(task)
    groups = []
    for members in by_route.values():
        groups += [members[at : at + _MOST_IN_ONE_RUN] for at in range(0, len(members), _MOST_IN_ONE_RUN)]
    return groups


def _replayed(outcome: Outcome) -> Parsed:
    report = outcome.report
    if report.error:
        raise CaptureError(report.error)
    if not report.ended:
        return report.replay or UNKNOWN
    # No parser came to bind the line.
    refused = outcome.status != 0 and not report.crash and not report.cut_short
    return Parsed(accepted=False) if refused else UNKNOWN
