"""Say what an exploration may have missed because one of its runs was stopped, or failed."""

from collections.abc import Iterator, Sequence

from interface_snapshot.capture import refusals
from interface_snapshot.capture.probing.runs import MOST_STAGES, Report, Task
from interface_snapshot.capture.probing.visits import Commands, Visit

_MOST_NAMED = 5


def of_visits(visits: Sequence[Visit], commands: Commands) -> Iterator[str]:
    """`commands` are those that the visits have led to."""
    refused = (visit.outcome.refusal for visit in visits if visit.commands)
    yield from refusals.gaps_of(commands[0].path, refused)
    paths = {command.path for command in commands}
    paths.update(f"{command.parent} {alias}" for command in commands for alias in command.aliases)
    for visit in visits:
        if visit.path in paths:  # The others were words that proved to be no command.
            yield from visit.report.gaps
    stopped = [visit for visit in visits if visit.report.cut_short and not visit.reached_parents_parser]
    if unfinished := [visit for visit in stopped if visit.commands and visit.path in paths]:
        yield (
            f"{_named(unfinished)} began to work or to wait after a parser that leaves unknown words to others, and "
            "was stopped. Any parser that comes later was not seen."
        )
    if undecided := [visit for visit in stopped if not visit.report.has_parser and visit.path not in paths]:
        yield f"{_named(undecided)} did not answer `--help` and was stopped, so it is not known to be a command."
    if deep := [visit for visit in visits if visit.report.stages >= MOST_STAGES]:
        yield f"{_named(deep)} reads its line with more than {MOST_STAGES} parsers. The later ones were not seen."


def of_a_choice(usual: Visit, task: Task, report: Report) -> Iterator[str]:
    """`task` repeats the usual visit with a choice or a switch of an early stage."""
    if report.error:
        fate = f"could not be described ({report.error})"
    elif report.ended and not usual.report.ended and (report.cut_short or report.crash):
        fate = "was stopped" if report.cut_short else "crashed"
        fate += " before its last parser"
    else:
        return
    line = " ".join((usual.path, *task.argv[len(task.route) : -1]))
    yield f"`{line}` {fate}, so a flag that only this line brings was not seen."


def _named(visits: Sequence[Visit]) -> str:
    names = ", ".join(f"`{visit.path}`" for visit in visits[:_MOST_NAMED])
    if len(visits) > _MOST_NAMED:
        names += f" and {len(visits) - _MOST_NAMED} more"
    return names if len(visits) == 1 else f"Each of {names}"
