"""Ask the probe to describe a program's parser, or to replay command lines through it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from interface_snapshot.capture import reruns
from interface_snapshot.capture.launching import Launch, environment, run_probe
from interface_snapshot.errors import CaptureError
from interface_snapshot.surface.model import Command

Places = dict[str, dict[str, tuple[str, int]]]  # By command path, then by parameter; "" is the command itself.

_FIRST_MARK = 7301
_MARKING_ATTEMPTS = 4


class Absent(CaptureError):
    """The revision has no such program, which differs from having one that fails."""


class Replay(Struct):
    accepted: bool | None  # None if the replay could not tell.
    commands: list[str] = []
    values: dict[str, list[str]] = {}
    extras: list[str] = []


class Answer(Struct):
    error: str = ""
    absent: bool = False
    commands: tuple[Command, ...] = ()
    places: Places = {}
    env_reads: list[str] = []
    may_vary: bool = False
    borrowed: list[str] = []  # Imported files that are no part of the revision.
    replays: list[Replay] = []


def describe(launch: Launch, scratch: Path) -> Answer:
    answer = _succeeded(_ask(launch, scratch))
    commands = _with_env_defaults(answer, launch, scratch)
    if answer.may_vary and not (other := _ask(launch._replace(elsewhere=True), scratch)).error:
        commands = reruns.without_the_volatile(commands, other.commands)
    return replace(answer, commands=tuple(commands))


def replay(launch: Launch, scratch: Path, lines: Sequence[Sequence[str]], env: Mapping[str, str]) -> list[Replay]:
    return _succeeded(_ask(launch._replace(env={**launch.env, **env}), scratch, lines)).replays


def _with_env_defaults(answer: Answer, launch: Launch, scratch: Path) -> Sequence[Command]:
    """`default=os.environ.get(...)` leaves no trace in a parser, so run again with a mark in each variable read."""
    unset = sorted(answer.env_reads - environment(launch, scratch).keys())
    marks = {name: str(_FIRST_MARK + index) for index, name in enumerate(unset)}
    for _ in range(_MARKING_ATTEMPTS):
        if not marks:
            break
        marked = _ask(launch._replace(env={**launch.env, **marks}), scratch)
        if not marked.error:
            return reruns.with_variables(answer.commands, marked.commands, marks)
        culprit = next((name for name in reversed(marked.env_reads) if name in marks), min(marks))
        del marks[culprit]
    return answer.commands


def _succeeded(answer: Answer) -> Answer:
    if answer.error:
        raise (Absent if answer.absent else CaptureError)(answer.error)
    return answer


def _ask(launch: Launch, scratch: Path, lines: Sequence[Sequence[str]] | None = None) -> Answer:
    answer, done = run_probe(launch, scratch, {"lines": lines})
    if answer is None:
        cause = f"it ended its process (status {done.code}) before it reached a parser. {done.complaints}"
        return Answer(cause.strip())
    try:
        return msgspec.json.decode(answer, type=Answer)
    except msgspec.DecodeError as error:
        return Answer(f"its parser holds something that a snapshot cannot express: {error}")
