"""Put command lines through a Python program's real parsers."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from interface_snapshot.capture.probing.exploring import Explorer
from interface_snapshot.capture.probing.runs import HELP, Outcome, Task, Words, perform
from interface_snapshot.errors import CaptureError
from interface_snapshot.lines.model import Line
from interface_snapshot.lines.parsed import UNKNOWN, Parsed
from interface_snapshot.runner.launching import Launch
from interface_snapshot.runner.probes import Probes


def replay(launch: Launch, probes: Probes | Path, lines: Sequence[Line]) -> list[Parsed]:
    """What the real parsers make of each line. Each set of variables costs a fresh start."""
    if isinstance(probes, Path):
        with Probes(launch, probes) as opened:
            return replay(launch, opened, lines)
    by_variables: dict[tuple[tuple[str, str], ...], list[Line]] = {}
    for line in lines:
        by_variables.setdefault(line.env, []).append(line)
    outcomes: dict[Line, Parsed] = {}
    for env, batch in by_variables.items():
        with_variables = launch._replace(env={**launch.env, **dict(env)})
        outcomes.update(zip(batch, _replay_batch(with_variables, probes, batch), strict=True))
    return [outcomes[line] for line in lines]


def _replay_batch(launch: Launch, probes: Probes, lines: Sequence[Line]) -> list[Parsed]:
    """A line is first stopped at the first parser that it reaches.

    Only a capture can tell whether to let it past that one, to a later stage or to a command's own parser, or whether
    that would start its action.
    """
    tasks = [Task((*line.words, HELP), most_stages=0, replay=True, armed=line.armed) for line in lines]
    outcomes = dict(zip(tasks, perform(launch, probes, tasks), strict=True))
    open_ended = [task for task, outcome in outcomes.items() if outcome.report.may_hand_on]
    if open_ended:
        further = _further_tasks(launch, probes, open_ended)
        outcomes.update(zip(further, perform(launch, probes, list(further.values())), strict=True))
    return [_replayed(outcomes[task]) for task in tasks]


def _further_tasks(launch: Launch, probes: Probes, tasks: Sequence[Task]) -> dict[Task, Task]:
    """For each line that goes on to another parser, the task that follows it there."""
    explorer = Explorer(launch, probes, wanted=lambda route: any(_is_within(route, task.argv) for task in tasks))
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


def _replayed(outcome: Outcome) -> Parsed:
    report = outcome.report
    if report.error:
        raise CaptureError(report.error)
    if not report.ended:
        return report.replay or UNKNOWN
    # No parser came to bind the line.
    refused = outcome.status != 0 and not report.crash and not report.cut_short
    return Parsed(accepted=False) if refused else UNKNOWN
