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

_LARGEST_FAMILY = 100  # So that one run stays within its time limit.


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
    outcomes = _outcomes(launch, probes, tasks)
    open_ended = [task for task, outcome in outcomes.items() if outcome.report.may_hand_on]
    if open_ended:
        further = _further_tasks(launch, probes, open_ended)
        later = _outcomes(launch, probes, list(further.values()))
        outcomes.update((task, later[following]) for task, following in further.items())
    return [_replayed(outcomes[task]) for task in tasks]


def _outcomes(launch: Launch, probes: Probes, tasks: Sequence[Task]) -> dict[Task, Outcome]:
    """Samples that differ only in one value share a run up to the parser. The rest get a run each."""
    outcomes = {}
    families = _families(tasks)
    firsts = [
        replace(first, varied=first.argv[index], other_values=tuple(task.argv[index] for task in others))
        for index, (first, *others) in families
    ]
    for (_, (first, *others)), outcome in zip(families, perform(launch, probes, firsts), strict=True):
        outcomes[first] = outcome
        for task, parsed in zip(others, outcome.report.other_replays, strict=False):
            outcomes[task] = replace(outcome, report=replace(outcome.report, replay=parsed))
    rest = [task for task in dict.fromkeys(tasks) if task not in outcomes]
    return outcomes | dict(zip(rest, perform(launch, probes, rest), strict=True))


def _families(tasks: Sequence[Task]) -> list[tuple[int, list[Task]]]:
    """Tasks that are equal but for one word, each with the index of that word.

    A line with all code armed is in none: it stands for what users type, and confirms what a sample shows.
    """
    by_pattern: dict[tuple[int, Task], list[Task]] = {}
    for task in dict.fromkeys(tasks):
        for index, word in enumerate(task.argv):
            is_a_value = not word.startswith("-") and task.argv.count(word) == 1 and word not in task.route
            if task.armed is not None and is_a_value:
                pattern = replace(task, argv=task.argv[:index] + task.argv[index + 1 :])
                by_pattern.setdefault((index, pattern), []).append(task)
    families = []
    taken: set[Task] = set()
    for (index, _), members in sorted(by_pattern.items(), key=lambda item: -len(item[1])):
        free = [task for task in members if task not in taken]
        if len(free) > 1:
            taken.update(free)
            families += [(index, free[at : at + _LARGEST_FAMILY]) for at in range(0, len(free), _LARGEST_FAMILY)]
    return families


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
