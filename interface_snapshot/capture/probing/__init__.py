"""Ask the probe to describe a Python program, or to replay command lines through its parsers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from interface_snapshot.capture import reruns
from interface_snapshot.capture.launching import Launch, environment
from interface_snapshot.capture.probing.exploring import Explorer
from interface_snapshot.capture.probing.runs import HELP, Absent, Outcome, Places, Report, Task, Words, perform
from interface_snapshot.capture.reruns import Rerun
from interface_snapshot.capture.sources import Progress
from interface_snapshot.errors import CaptureError
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.replays import NO_REPLAY, Mentions, Replay, Trial

__all__ = ["Absent", "Answer", "Launch", "Places", "describe", "replay"]


class Answer(NamedTuple):
    """A captured program."""

    commands: tuple[Command, ...]
    places: Places
    borrowed: list[str]  # Imported files that are no part of the revision.
    mentions: Mentions


def describe(launch: Launch, scratch: Path, progress: Progress = lambda _: None) -> Answer:
    explorer = Explorer(launch, scratch, progress)
    commands = explorer.commands()
    tasks = [task for task, _ in explorer.described]
    reports = [report for _, report in explorer.described]

    def rerun(changed: Launch) -> Rerun:
        return _rerun(changed, scratch, tasks)

    first = Rerun(commands, _env_reads(reports))
    is_set = environment(launch, scratch).keys()
    may_vary = any(report.may_vary for report in reports)
    commands = reruns.refined(first, explorer.launch, rerun, set_variables=is_set, may_vary=may_vary)
    places: Places = {}
    mentions: Mentions = {}
    for report in reports:
        for path, entries in report.places.items():
            places[path] = entries | places.get(path, {})
        for path, words in report.mentions.items():
            mentions[path] = words | mentions.get(path, {})
    borrowed = {file for visit in explorer.visits.values() for file in visit.report.borrowed}
    return Answer(commands, places, sorted(borrowed), mentions)


def replay(launch: Launch, scratch: Path, trials: Sequence[Trial]) -> list[Replay]:
    """What the real parsers make of each line. The trials share their variables, which are set from the start.

    A line is first stopped at the first parser that it reaches. Only a capture can tell whether to let it past that
    one, to a later stage or to a command's own parser, or whether that would start its action.
    """
    launch = launch._replace(env={**launch.env, **dict(trials[0].env)})
    tasks = [Task((*trial.argv, HELP), most_stages=0, replay=True, armed=trial.armed) for trial in trials]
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
            further[task] = Task(task.argv, route, stages[route], replay=True, armed=task.armed)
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
    return report.replay or NO_REPLAY


def _rerun(launch: Launch, scratch: Path, tasks: Sequence[Task]) -> Rerun:
    """The same parsers again, under other conditions."""
    try:
        reports = [outcome.report for outcome in perform(launch, scratch, tasks)]
    except CaptureError:
        return Rerun((), {}, failed=True)
    commands = tuple(command for report in reversed(reports) for command in report.commands)
    failed = [report for report in reports if not report.commands or (report.crash and not report.on_trial)]
    return Rerun(commands, _env_reads(failed or reports), bool(failed))


def _env_reads(reports: Sequence[Report]) -> dict[str, list[str]]:
    return {name: texts for report in reports for name, texts in report.env_reads.items()}
