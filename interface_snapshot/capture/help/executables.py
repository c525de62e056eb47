"""Capture any executable by asking it. Every run of it is confined."""

import re
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from interface_snapshot.capture import refusals
from interface_snapshot.capture.help import scrubbing
from interface_snapshot.capture.help.crawler import crawl
from interface_snapshot.capture.help.fetching import Fetcher
from interface_snapshot.capture.help.visits import TIMED_OUT, Page, Words
from interface_snapshot.confinement.processes import TimeLimitError
from interface_snapshot.projects.sources import Progress
from interface_snapshot.runner import runner as running
from interface_snapshot.runner.surroundings import Context
from interface_snapshot.surface.binding.values import VERSION
from interface_snapshot.surface.formats.help.page import read_page
from interface_snapshot.surface.model import EMPTY_DEFAULTS, Command, Flag

Program = Callable[[Path], tuple[list[str], Context]]  # The words that start it, and its context in a scratch folder.

# A subcommand that ignores `--help` may start a server. It gets this long, or this many times the root's time.
_SUBCOMMAND_SECONDS = 10
_SUBCOMMAND_FACTOR = 20
_VERSION = re.compile(r"(?<![\d.])\d+(?:\.\d+)+(?:[-+]?[A-Za-z0-9]+(?:[.+-][A-Za-z0-9]+)*)?")


class Described(NamedTuple):
    commands: tuple[Command, ...]
    gaps: list[str]  # Sentences on what could not be observed.


def describe(
    name: str,
    program: Program,
    scratch: Path,
    seconds: int,
    *,
    project: Path | None = None,
    exclude: Sequence[str] = (),
    secrets: Sequence[str] = (),
    progress: Progress = lambda _: None,
) -> Described:
    """`project` is the checkout that it was built in, and `seconds` limits each page."""
    argv, context = program(Path(tempfile.mkdtemp(prefix="help-", dir=scratch)))
    tokens = scrubbing.path_tokens(argv[0], context, scratch, project)
    with running.Runner(running.Program(name, program, secrets=secrets), scratch) as runner:
        fetch = Fetcher(runner, seconds, tokens)
        _time_the_root(name, fetch)
        commands = crawl(name, fetch, exclude=exclude, progress=progress)
        again = _seen_again(commands, fetch.answers, Fetcher(runner, fetch.seconds, tokens, elsewhere=True))
        version = _version_tokens(commands, fetch)
    steady = scrubbing.without_the_volatile(_scrubbed(commands, version), _scrubbed(again, version))
    return Described(steady, refusals.gaps_of(name, (refusal for _, refusal in sorted(fetch.refusals.items()))))


def _time_the_root(name: str, fetch: Fetcher) -> None:
    start = time.monotonic()
    [root] = fetch([("--help",)])
    if root.status == TIMED_OUT and not root.text:
        raise TimeLimitError(
            f"`{name} --help` gave no answer within the time limit of {fetch.seconds} s. Look for something that "
            "waits at start-up, or raise `timeout` in the policy's [[cli]] table."
        )
    allowed = max(_SUBCOMMAND_SECONDS, _SUBCOMMAND_FACTOR * (time.monotonic() - start))
    fetch.seconds = min(fetch.seconds, round(allowed))


def _seen_again(commands: Sequence[Command], answers: Mapping[Words, Page], elsewhere: Fetcher) -> list[Command]:
    """The commands as a second look shows them. A default may be the time, or the number of processors.

    Many pages may state the default of one flag. Only the first of them is read again.
    """
    unseen = {(flag.spelling, flag.default) for command in commands for flag in command.flags if _may_vary(flag)}
    requests = []
    for words, answer in answers.items():
        if not any(spelling in answer.text for spelling, _ in unseen):  # This spares most pages a second reading.
            continue
        if stated := unseen.intersection(_by_default(answer)):
            requests.append(words)
            unseen -= stated
    changed: dict[tuple[str, str], Flag] = {}
    for words, answer in zip(requests, elsewhere(requests), strict=True):
        now = {flag.spelling: flag for flag in _by_default(answer).values()}
        for key, flag in _by_default(answers[words]).items():
            if now.get(flag.spelling, flag) != flag:
                changed[key] = now[flag.spelling]

    def again(flag: Flag) -> Flag:
        return changed.get((flag.spelling, flag.default), flag)

    return [_with_flags(command, again) for command in commands]


def _may_vary(flag: Flag) -> bool:
    is_fixed = flag.default in EMPTY_DEFAULTS or flag.default in ("true", "0s", *(flag.accepts.choices or ()))
    return not is_fixed and not (flag.default == "0" and flag.type != "string")


def _by_default(answer: Page) -> dict[tuple[str, str], Flag]:
    return {(flag.spelling, flag.default): flag for flag in read_page(answer.text).flags}


def _version_tokens(commands: Sequence[Command], fetch: Fetcher) -> dict[str, str]:
    """The token for the program's version, if what was read may hold that, and the help says how to ask for it."""
    texts = [text for command in commands for text in (command.summary, *command.unread)]
    texts += [text for command in commands for flag in command.local_flags for text in (flag.summary, flag.default)]
    requests = [(flag.spelling,) for flag in commands[0].flags if flag.name == "version" and flag.arity == "0"]
    requests += [("version",) for command in commands if command.path == f"{commands[0].path} version"]
    if not requests or not any(map(_VERSION.search, texts)):
        return {}
    [answer] = fetch(requests[:1])
    version = _VERSION.search(answer.text)
    if answer.status != 0 or version is None:
        return {}
    return dict.fromkeys((version[0], re.split(r"[-+]", version[0])[0]), VERSION)


def _scrubbed(commands: Sequence[Command], tokens: Mapping[str, str]) -> Sequence[Command]:
    if not tokens:
        return commands

    def clean(text: str) -> str:
        return scrubbing.scrubbed(text, tokens)

    def clean_flag(flag: Flag) -> Flag:
        texts = {field: clean(getattr(flag, field)) for field in ("summary", "default", "help_default")}
        return replace(flag, **texts)

    return [
        replace(_with_flags(each, clean_flag), summary=clean(each.summary), unread=tuple(map(clean, each.unread)))
        for each in commands
    ]


def _with_flags(command: Command, change: Callable[[Flag], Flag]) -> Command:
    local, inherited = tuple(map(change, command.local_flags)), tuple(map(change, command.inherited_flags))
    return replace(command, local_flags=local, inherited_flags=inherited)
