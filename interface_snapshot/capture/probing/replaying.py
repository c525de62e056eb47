"""Put command lines through a Python program's real parsers."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.capture.probing.exploring import Explorer
from interface_snapshot.capture.probing.runs import HELP, Outcome, Task, Words, perform
from interface_snapshot.errors import CaptureError
from interface_snapshot.runner.launching import Launch
from interface_snapshot.surface.replays import NO_REPLAY, Replay, Trial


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
    for visit in explorer.described:
        stages[visit.task.route] = max(visit.report.stages, stages.get(visit.task.route, 0))
    further = {}
    for task in tasks:
        route = max((route for route in stages if _is_within(route, task.argv)), key=len, default=())
        if route or stages.get(route):
            further[task] = replace(task, route=route, most_stages=stages[route])
    return further


def _is_within(route: Words, line: Words) -> bool:
    """Whether the line has these words, in this order."""
    rest = iter(line)
    return all(word in rest for word in route)


def _replayed(outcome: Outcome) -> Replay:
    report = outcome.report
    if report.error:
        raise CaptureError(report.error)
    if not report.ended:
        return report.replay or NO_REPLAY
    # No parser came to bind the line.
    refused = outcome.status != 0 and not report.crash and not report.cut_short
    return Replay(accepted=False) if refused else NO_REPLAY
