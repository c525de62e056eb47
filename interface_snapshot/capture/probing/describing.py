"""Capture a Python program: explore it, then run it again to see what its values depend on."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec import UNSET, Struct
from msgspec.structs import replace

from interface_snapshot.capture.help import scrubbing
from interface_snapshot.capture.probing import merging, reruns, variables
from interface_snapshot.capture.probing.exploring import Explorer
from interface_snapshot.capture.probing.line_edits import with_line_edits
from interface_snapshot.capture.probing.reruns import Paths, Rerun
from interface_snapshot.capture.probing.runs import HELP, Outcome, Report, Routes, Task, Words, perform
from interface_snapshot.capture.probing.visits import Commands, Visit, path_of, printed_page, read_visit
from interface_snapshot.errors import CaptureError
from interface_snapshot.lines.parsed import Mentions
from interface_snapshot.projects.sources import Places, Progress
from interface_snapshot.runner.launching import Launch, environment
from interface_snapshot.runner.probes import Probes
from interface_snapshot.surface.bound_values import is_withheld
from interface_snapshot.surface.formats.help.page import read_page
from interface_snapshot.surface.listing import listing
from interface_snapshot.surface.model import Command

T = TypeVar("T")

_MOST_WITHOUT_A_SAMPLE = 300  # Commands with parsers of their own, each of which costs a run.
_SAMPLE_SIZE = 16


class Answer(Struct, frozen=True):
    """A captured program."""

    commands: Commands
    places: Places = {}
    borrowed: Sequence[str] = ()  # Imported files that are no part of the revision.
    mentions: Mentions = {}
    routes: Routes = ()
    module_entries: Words | None = None  # As in a snapshot.
    gaps: Sequence[str] = ()  # Sentences on what could not be observed.
    accidental: bool = False  # A run failed by accident, as by a signal. Another capture may see more.


def describe(launch: Launch, scratch: Path, progress: Progress = lambda _: None) -> Answer:
    with Probes(launch, scratch) as probes:
        return _describe(launch, probes, progress)


def _describe(launch: Launch, probes: Probes, progress: Progress) -> Answer:
    explorer = Explorer(launch, probes, progress)
    commands = explorer.commands()
    commands = _with_steady_help(commands, explorer, probes)
    again = _Reruns(explorer, probes, progress)
    commands = again.refine(commands)
    commands = with_line_edits(commands, explorer.visits[()], explorer.launch, probes)
    reports = [visit.report for visit in explorer.described]
    gaps = explorer.gaps
    return Answer(
        commands,
        places=_joined([report.places for report in reports]),
        borrowed=sorted({file for visit in explorer.visits.values() for file in visit.report.borrowed}),
        mentions=_joined([report.mentions for report in reports]),
        routes=_routes(explorer.described),
        module_entries=_module_entries(launch, probes, explorer.visits[()]),
        gaps=list(dict.fromkeys([*gaps, *again.gaps, *_uncompared_defaults(commands)])),
        accidental=again.accidental,
    )


def _routes(visits: Sequence[Visit]) -> Routes:
    stages: dict[Words, int] = {}
    for visit in visits:
        stages[visit.task.route] = max(visit.report.stages, stages.get(visit.task.route, 0))
    return list(stages.items())


def _module_entries(launch: Launch, probes: Probes, root: Visit) -> Words | None:
    """The packages through which `python -m` reaches the same parser, or prints the same help."""
    if any(".py:" in target for target in launch.targets):
        return None
    packages = root.report.runnable_packages
    outcomes = perform(launch, probes, [Task((HELP,), as_module=package) for package in packages])
    is_the_same = _has_same_parser if root.commands else _has_same_help
    return tuple(package for package, outcome in zip(packages, outcomes, strict=True) if is_the_same(root, outcome))


def _has_same_parser(root: Visit, other: Outcome) -> bool:
    if not other.report.commands or other.report.got_help != root.report.got_help:
        return False
    usual, found = root.report.commands[0], other.report.commands[0]
    return {flag.name for flag in usual.flags} <= {flag.name for flag in found.flags}


def _has_same_help(root: Visit, other: Outcome) -> bool:
    if other.status != root.outcome.status or other.report.crash:
        return False
    usual, found = read_page(root.text), read_page(printed_page(other).text)
    if usual.usable != found.usable:
        return False
    return [flag.name for flag in usual.flags] == [flag.name for flag in found.flags]


def _with_steady_help(commands: Commands, explorer: Explorer, probes: Probes) -> Commands:
    """The commands without what their help shows of this moment, this host or this build."""
    from_help = [command for command in commands if command.from_help]
    stating = [f"{command.path} " for command in from_help if any(flag.default for flag in command.flags)]
    again: Sequence[Command] = from_help
    if stating:
        name = explorer.launch.name

        def leads_to_a_default(route: Words) -> bool:
            return any(path.startswith(f"{path_of(name, route)} ") for path in stating)

        elsewhere = explorer.launch._replace(conditions="elsewhere")
        again = [each for each in Explorer(elsewhere, probes, wanted=leads_to_a_default).commands() if each.flags]
    steady = {command.path: command for command in scrubbing.without_the_volatile(from_help, again)}
    return tuple(steady.get(command.path, command) for command in commands)


def _uncompared_defaults(commands: Commands) -> list[str]:
    """Sentences on the defaults whose value the snapshot does not hold."""
    varying: dict[str, str] = {}  # By label, so that a parameter which many commands share is named once.
    failing: dict[str, str] = {}
    for command in commands:
        for parameter in (*command.flags, *command.positionals):
            omitted = parameter.binds.omitted if parameter.binds else None
            if omitted is UNSET and parameter.computed_default and not parameter.required:
                failing.setdefault(parameter.label, f"`{command.path} {parameter.label}`")
            elif isinstance(omitted, dict | list) and is_withheld(omitted):
                varying.setdefault(parameter.label, f"`{command.path} {parameter.label}`")
    sentences = []
    if varying:
        named = listing(varying.values())
        sentences.append(f"The default of {named} is not compared in full: it varies, may be secret, or nests deeply.")
    if failing:
        sentences.append(f"The default of {listing(failing.values())} could not be computed, so it is not compared.")
    return sentences


class _Reruns:
    """Describes the program's parsers again, under other conditions and with variables set."""

    def __init__(self, explorer: Explorer, probes: Probes, progress: Progress) -> None:
        self.gaps: list[str] = []
        self.accidental = False
        self._launch = explorer.launch
        self._visits = explorer.described
        self._probes = probes
        self._progress = progress

    def refine(self, commands: Commands) -> Commands:
        """The commands with the variables and the conditions that their values depend on, and without chance."""
        reports = [visit.report for visit in self._visits]
        first = Rerun(commands, _env_reads(reports))
        may_vary = any(report.may_vary for report in reports)
        if may_vary:
            commands = reruns.without_noise(commands, self._under)
        already_set = environment(self._launch, self._probes.scratch).keys()
        commands, gaps = variables.with_variables(
            commands, first, self._with_variables, already_set=already_set, may_vary=may_vary
        )
        self.gaps += gaps
        return commands

    def _under(self, conditions: str, only: Paths) -> Rerun:
        run = self._run(self._launch._replace(conditions=conditions), set(), only)
        if run.failed:
            name = self._launch.name
            self.gaps.append(f"{name} does not start on another date and host, so what follows those is unknown.")
        return run

    def _with_variables(self, env: dict[str, str], only: Paths) -> Rerun:
        return self._run(self._launch._replace(env={**self._launch.env, **env}), set(env), only)

    def _run(self, launch: Launch, names: set[str], only: Paths) -> Rerun:
        affected = [visit for visit in self._visits if _may_depend(visit.report, names)]
        if only:
            affected = [visit for visit in affected if not visit.paths.isdisjoint(only)]
        self._progress(f"Capturing {launch.name} again, to see what its defaults depend on")
        if sample := _sample_of(affected, names):
            sampled = self._repeat(launch, sample, only)
            if sampled.failed or not _differ_below_the_root(sampled.commands, sample):
                self.gaps.append(
                    f"{launch.name} has over {_MOST_WITHOUT_A_SAMPLE} parsers, so only a sample of its commands was "
                    "searched for defaults that follow a variable, the clock or the host."
                )
                return sampled
        return self._repeat(launch, affected, only)

    def _repeat(self, launch: Launch, visits: Sequence[Visit], only: Paths) -> Rerun:
        tasks = [replace(visit.repeated(), only=tuple(visit.paths.intersection(only))) for visit in visits]
        for _ in range(2):  # An accident seldom happens twice.
            with suppress(CaptureError):
                outcomes = perform(launch, self._probes, tasks)
                if all(outcome.status >= 0 for outcome in outcomes):
                    return _read_again(launch.name, tasks, outcomes)
        self.accidental = True
        self.gaps.append(f"A run of {launch.name} was killed, so what its defaults depend on may be incomplete.")
        return Rerun((), {}, failed=True)


def _may_depend(report: Report, names: set[str]) -> bool:
    """Whether a run read one of these variables. With none, whether it consulted the clock, the host or chance."""
    return not names.isdisjoint(report.env_reads) if names else report.may_vary


def _sample_of(affected: Sequence[Visit], names: set[str]) -> list[Visit]:
    """Of very many runs, a few of each kind that read the same variables. Otherwise none."""
    if len(affected) <= _MOST_WITHOUT_A_SAMPLE:
        return []
    kinds: dict[frozenset[str], list[Visit]] = {}
    for visit in affected:
        kinds.setdefault(frozenset(names.intersection(visit.report.env_reads)), []).append(visit)
    return [visit for alike in kinds.values() for visit in alike[:: math.ceil(len(alike) / _SAMPLE_SIZE)]]


def _differ_below_the_root(again: Commands, visits: Sequence[Visit]) -> bool:
    first = {command.path: command for visit in visits for command in visit.commands}
    below = [command for command in again if command.parent and command.path in first]
    return not all(reruns.has_same_values(first[command.path], command) for command in below)


def _read_again(name: str, tasks: Sequence[Task], outcomes: Sequence[Outcome]) -> Rerun:
    again = [read_visit(name, task, outcome, None) for task, outcome in zip(tasks, outcomes, strict=True)]
    failed = [visit.report for visit in again if not visit.commands]
    commands: dict[str, Command] = {}
    for visit in again:
        for command in visit.commands:
            # A command's own run has its fullest parser. Another choice of an earlier stage only adds to that.
            is_own = command.path == visit.path and visit.task.argv == (*visit.task.route, HELP)
            known = None if is_own else commands.get(command.path)
            commands[command.path] = merging.with_flags_of(known, command) if known else command
    return Rerun(tuple(commands.values()), _env_reads(failed or [visit.report for visit in again]), bool(failed))


def _env_reads(reports: Sequence[Report]) -> dict[str, list[str]]:
    return {name: texts for report in reports for name, texts in report.env_reads.items()}


def _joined(tables: Sequence[Mapping[str, dict[str, T]]]) -> dict[str, dict[str, T]]:
    """The entries of all tables, by command path."""
    joined: dict[str, dict[str, T]] = {}
    for table in tables:
        for path, entries in table.items():
            joined[path] = entries | joined.get(path, {})
    return joined
