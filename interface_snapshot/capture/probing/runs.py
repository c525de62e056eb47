"""Have the probe run a program with several command lines, and read what it reports of each."""

import functools
import math
import os
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from interface_snapshot.confinement.bounds import withheld
from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import Absent, AdapterError, CaptureError
from interface_snapshot.lines.parsed import Mentions, Parsed
from interface_snapshot.projects.sources import Places
from interface_snapshot.runner.launching import Launch, environment
from interface_snapshot.runner.probes import Probes
from interface_snapshot.surface.model import Command

HELP = "--help"
MOST_STAGES = 32

Words = tuple[str, ...]
Routes = Sequence[tuple[Words, int]]  # The commands with parsers of their own, each with its number of early stages.
Blame = Literal["program", "absent", "adapter"]

_ERRORS = {"program": CaptureError, "absent": Absent, "adapter": AdapterError}

_SMALLEST_SHARE = 24  # Fewer runs than this are not worth another import of the program.
_LARGEST_SHARE = 1024
_RUNS_IN_ONE_TIME_LIMIT = 32


class Task(Struct, frozen=True):
    """One run of the program."""

    argv: Words
    route: Words = ()  # The words that name commands with parsers of their own.
    most_stages: int = MOST_STAGES  # How many parsers may be taken for early stages.
    most_side_effects: int | None = None  # With more, it has begun some action and is stopped.
    render: bool = False  # The program prints its help, and that of each command is rendered.
    as_module: str = ""  # It is started by `python -m` with this package, and only its root command is described.
    only: Words = ()  # The paths of the commands that are wanted, if not all are.
    replay: bool = False
    armed: Words | None = None  # The destinations whose converters and callbacks run in a replay. None is all.
    other_lines: tuple[tuple[Words, Words], ...] = ()  # To replay from the same parser, each with its `armed`.


class LineUse(Struct):
    """What the program's own code did with its command line. Each name is worth trying as a command."""

    reads_a_command: bool = False  # It treated the word after the route as it would a command's name.
    compared_with: Words = ()  # The names that it compared that word with.
    table_keys: Words = ()  # The keys of the tables in which it may have looked that word up.
    searched_names: Words = ()  # The names that it searched the whole line for.
    searched_flags: Words = ()  # The flags that its own package looked for.


class Report(Struct):
    """What the probe saw during one run."""

    package: str = ""  # That of the entry point.
    runnable_packages: Words = ()  # Those of the program that `python -m` may run.

    # How the run ended.
    error: str = ""  # Why the parser could not be described.
    crash: str = ""  # The exception that ended the program.
    blame: Blame = "program"  # For the error, or else for the crash.
    unknown_release: str = ""  # Why a built-in adapter cannot be trusted with this program.
    ended: bool = False  # The program ended without reaching a final parser. The last one that it met is described.
    cut_short: bool = False  # It began to work or to wait, and was stopped.
    help_withheld: bool = False  # It was let past a parser that would have answered the request for help.
    started_a_program: bool = False
    side_effects: int = 0  # Programs started, connections, and writes outside its scratch folder.
    versions: Words = ()  # The program's own, which its help may show.

    # The parser that it reached.
    has_parser: bool = False
    got_help: bool = False  # The request for help reached that parser.
    stages: int = 0  # How many came before it.
    first_words: Words = ()  # The line as the first of them all got it. Only for a run without a route.
    commands: tuple[Command, ...] = ()
    places: Places = {}
    mentions: Mentions = {}
    pages: dict[str, str] = {}  # The help of each command, as its parser renders it.
    labelled: dict[str, dict[str, str]] = {}  # Whole help texts that may hold a label, keyed as `places`.
    early_choices: list[Words] = []  # The words that give each choice of an earlier stage.

    dispatches: bool = False  # The parser leaves the words after its first positional to others.
    choices: Words = ()  # What that positional may be.
    line_use: LineUse = msgspec.field(default_factory=LineUse)

    env_reads: dict[str, list[str]] = {}  # The variables that it read, the most recent last, with texts to try.
    may_vary: bool = False
    borrowed: list[str] = []  # Imported files that are no part of the revision.

    gaps: Words = ()  # Sentences on what the probe could not observe.

    # Only for a replay.
    replay: Parsed | None = None
    other_replays: list[Parsed | None] = []  # For the other lines, as far as they could share this run.


class Outcome(Struct):
    status: int
    out: str
    err: str
    report: Report = msgspec.field(default_factory=Report)  # Empty if the program ended its process by force.
    refusal: str = ""  # What confinement refused the program.

    def failure(self) -> CaptureError:
        """The report's error, or else its crash."""
        return _failure(self.report.blame, self.report.error or self.report.crash, self.refusal)


class _Answer(Struct):
    outcomes: list[Outcome] = []
    error: str = ""
    blame: Blame = "program"


def perform(launch: Launch, probes: Probes, tasks: Sequence[Task]) -> list[Outcome]:
    """The outcome of each task. Variables or conditions other than those of the probes make a fresh start."""
    workers = os.cpu_count() or 1
    size = 1
    if hasattr(os, "fork"):
        size = min(max(math.ceil(len(tasks) / workers), _SMALLEST_SHARE), _LARGEST_SHARE)
    shares = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    jobs = [functools.partial(_perform_in_one_probe, launch, probes, share) for share in shares]
    return [outcome for outcomes in in_parallel(jobs, workers) for outcome in outcomes]


def _perform_in_one_probe(launch: Launch, probes: Probes, tasks: Sequence[Task]) -> list[Outcome]:
    seconds = launch.seconds * math.ceil(len(tasks) / _RUNS_IN_ONE_TIME_LIMIT)
    with probes.borrow() as probe:
        reply = probe.parse(launch, tasks, seconds)
    try:
        answer = msgspec.json.decode(reply.data, type=_Answer)
    except msgspec.DecodeError as error:
        cause = "something that a snapshot cannot express: " + str(error).replace("$.outcomes[0].report.", "")
        if launch.adapter:
            raise AdapterError(f"its `adapter` file describes {cause}") from None
        raise CaptureError(f"its parser holds {cause}") from None

    def refusal_behind(failure: str) -> str:
        if reply.refusal or not failure:
            return reply.refusal
        return withheld(failure, launch.bounds, environment(launch, probes.scratch))

    if answer.error:
        raise _failure(answer.blame, answer.error, refusal_behind(answer.error))
    for outcome in answer.outcomes:
        outcome.refusal = refusal_behind(outcome.report.error or outcome.report.crash)
    return answer.outcomes


def _failure(blame: Blame, message: str, refusal: str) -> CaptureError:
    return _ERRORS[blame](f"{message}\n{refusal}".strip())
