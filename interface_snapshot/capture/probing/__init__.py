"""Ask the probe to describe a Python program, or to replay command lines through its parsers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from interface_snapshot.capture import reruns
from interface_snapshot.capture.launching import Launch, environment
from interface_snapshot.capture.probing.exploring import Explorer
from interface_snapshot.capture.probing.runs import HELP, Absent, Outcome, Places, Task, Words, perform
from interface_snapshot.capture.replays import Replay
from interface_snapshot.capture.reruns import Rerun
from interface_snapshot.capture.sources import Progress
from interface_snapshot.errors import CaptureError
from interface_snapshot.surface.model import Command

__all__ = ["Absent", "Answer", "Launch", "Places", "Replay", "describe", "replay"]


class Answer(NamedTuple):
    """A captured program."""

    commands: tuple[Command, ...]
    places: Places
    borrowed: list[str]  # Imported files that are no part of the revision.


def describe(launch: Launch, scratch: Path, progress: Progress = lambda _: None) -> Answer:
    explorer = Explorer(launch, scratch, progress)
    commands = explorer.commands()
    tasks = [task for task, _ in explorer.described]
    reports = [report for _, report in explorer.described]

    def rerun(changed: Launch) -> Rerun:
        return _rerun(changed, scratch, tasks)

    first = Rerun(commands, [name for report in reports for name in report.env_reads])
    is_set = environment(launch, scratch).keys()
    may_vary = any(report.may_vary for report in reports)
    commands = reruns.refined(first, explorer.launch, rerun, set_variables=is_set, may_vary=may_vary)
    places: Places = {}
    for report in reports:
        for path, entries in report.places.items():
            places[path] = entries | places.get(path, {})
    borrowed = {file for visit in explorer.visits.values() for file in visit.report.borrowed}
    return Answer(commands, places, sorted(borrowed))


def replay(launch: Launch, scratch: Path, lines: Sequence[Sequence[str]], env: Mapping[str, str]) -> list[Replay]:
    """What the real parsers make of each line.

    A line is first stopped at the first parser that it reaches. Only a capture can tell whether to let it past that
    one, to a later stage or to a command's own parser, or whether that would start its action.
    """
    launch = launch._replace(env={**launch.env, **env})
    tasks = [Task((*line, HELP), most_stages=0, replay=True) for line in lines]
    outcomes = dict(zip(tasks, perform(launch, scratch, tasks), strict=True))
    open_ended = [task for task, outcome in outcomes.items() if outcome.report.may_hand_on]
    if open_ended:
        further = _further_tasks(launch, scratch, open_ended)
        outcomes.update(zip(further, perform(launch, scratch, list(further.values())), strict=True))
    return [_replayed(outcomes[task]) for task in tasks]


def _further_tasks(launch: Launch, scratch: Path, tasks: Sequence[Task]) -> dict[Task, Task]:
    """For each line that goes on to another parser, the task that follows it there."""
    explorer = Explorer(launch, scratch, wanted=lambda route: any(_is_within(route, task.argv) for task in tasks))
    explorer.commands()
    stages: dict[Words, int] = {}
    for task, report in explorer.described:
        stages[task.route] = max(report.stages, stages.get(task.route, 0))
    further = {}
    for task in tasks:
        route = max((route for route in stages if _is_within(route, task.argv)), key=len, default=())
        if route or stages.get(route):
            further[task] = Task(task.argv, route, stages[route], replay=True)
    return further


def _is_within(route: Words, line: Words) -> bool:
    """Whether the line has these words, in this order."""
    rest = iter(line)
    return all(word in rest for word in route)


def _replayed(outcome: Outcome) -> Replay:
    report = outcome.report
    if report.error:
        raise CaptureError(report.error)
    if report.ended:  # No parser came to bind the line.
        refused = outcome.status != 0 and not report.crash and not report.cut_short
        return Replay(accepted=False if refused else None)
    return report.replay or Replay(accepted=None)


def _rerun(launch: Launch, scratch: Path, tasks: Sequence[Task]) -> Rerun:
    """The same parsers again, under other conditions."""
    try:
        reports = [outcome.report for outcome in perform(launch, scratch, tasks)]
    except CaptureError:
        return Rerun((), [], failed=True)
    commands = tuple(command for report in reversed(reports) for command in report.commands)
    failed = [report for report in reports if not report.commands or (report.crash and not report.on_trial)]
    return Rerun(commands, [name for report in failed or reports for name in report.env_reads], bool(failed))
