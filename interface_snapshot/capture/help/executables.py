"""Capture any executable from its help alone. Every run of it is confined."""

import itertools
import os
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from interface_snapshot.capture.help import scrubbing
from interface_snapshot.capture.help.crawler import TIMED_OUT, Page, crawl
from interface_snapshot.confinement import processes
from interface_snapshot.limits import MIB
from interface_snapshot.projects.sources import Progress
from interface_snapshot.runner.surroundings import Context
from interface_snapshot.surface.formats.help.page import read_page
from interface_snapshot.surface.model import Command

Program = Callable[[Path], tuple[list[str], Context]]  # The words that start it, and its context in a scratch folder.

_PAGE_BYTES = 16 * MIB
_MOST_WORKERS = 8
# A subcommand that ignores `--help` may start a server. It gets this long, or this many times the root's time.
_SUBCOMMAND_SECONDS = 10
_SUBCOMMAND_FACTOR = 20
# Wide lines keep a formatter from breaking a path or cutting a long spelling short.
_FOR_READING = {"COLUMNS": "1000", "MANWIDTH": "1000", "NO_COLOR": "1", "PAGER": "cat", "MANPAGER": "cat"}
_VERSION = re.compile(r"(?<![\d.])\d+(?:\.\d+)+(?:[-+]?[A-Za-z0-9]+(?:[.+-][A-Za-z0-9]+)*)?")


def describe(
    name: str,
    program: Program,
    scratch: Path,
    seconds: int,
    *,
    project: Path | None = None,
    exclude: Sequence[str] = (),
    progress: Progress = lambda _: None,
) -> tuple[Command, ...]:
    """The program's commands. `project` is the checkout that it was built in, and `seconds` limits each page."""
    first = _Runs(name, program, scratch, seconds, project)
    first.learn_version()
    commands = crawl(name, first.pages, exclude=exclude, progress=progress)

    # A default may be the time, a random number or the number of processors. A second look shows which are.
    stating = {command.path for command in commands if any(flag.default for flag in command.flags)}
    if not stating:
        return scrubbing.without_the_volatile(commands, commands)
    second = _Runs(name, program, scratch, seconds, project, elsewhere=True)
    second.take_over(first, but_for=stating)
    return scrubbing.without_the_volatile(commands, crawl(name, second.pages, exclude=exclude, progress=progress))


class _Runs:
    """Runs of one program under the same conditions. No list of arguments is run twice."""

    def __init__(
        self, name: str, program: Program, scratch: Path, seconds: int, project: Path | None, *, elsewhere: bool = False
    ) -> None:
        """`elsewhere` is in another time zone, and on one processor."""
        folder = Path(tempfile.mkdtemp(prefix="help-", dir=scratch))
        self._argv, self._context = program(folder)
        self._env = {**self._context.env, **_FOR_READING}
        if elsewhere:
            self._env["TZ"] = "UTC+12" if time.gmtime().tm_hour < 12 else "UTC-12"  # Where it is another day.
        self._name = name
        self._elsewhere = elsewhere
        self._seconds = seconds
        self._subcommand_seconds = seconds
        self._tokens = scrubbing.path_tokens(self._argv[0], self._context, scratch, project)
        self._answers: dict[tuple[str, ...], Page] = {}

    def learn_version(self) -> None:
        """Keep the version out of every page, if the help says how to ask for it."""
        start = time.monotonic()
        root = self._run(("--help",))
        allowed = max(_SUBCOMMAND_SECONDS, _SUBCOMMAND_FACTOR * (time.monotonic() - start))
        self._subcommand_seconds = min(self._seconds, round(allowed))
        if arguments := _version_request(root.text, self._name):
            answer = self._run(arguments)
            if answer.status == 0 and (version := _VERSION.search(answer.text)):
                self._tokens[version[0]] = scrubbing.VERSION
                self._tokens[re.split(r"[-+]", version[0])[0]] = scrubbing.VERSION
        self._answers["--help",] = root._replace(text=scrubbing.scrubbed(root.text, self._tokens))

    def take_over(self, other: "_Runs", but_for: set[str]) -> None:
        """Reuse what other runs have learned, except for the pages of these command paths."""
        self._subcommand_seconds = other._subcommand_seconds
        self._tokens = other._tokens | self._tokens
        for arguments, page in other._answers.items():
            words = list(itertools.takewhile(lambda word: not word.startswith("-"), arguments))
            if len(words) == len(arguments):  # `help WORD...`
                del words[0]
            if " ".join((self._name, *words)) not in but_for:
                self._answers[arguments] = page

    def pages(self, requests: Sequence[tuple[str, ...]]) -> list[Page]:
        new = [arguments for arguments in dict.fromkeys(requests) if arguments not in self._answers]
        processors = _processors()
        turns = itertools.cycle(processors)

        def take_a_processor() -> None:
            if self._elsewhere and hasattr(os, "sched_setaffinity"):
                os.sched_setaffinity(0, [next(turns)])  # For this thread, and so for the processes that it starts.

        jobs = [partial(self._run, arguments) for arguments in new]
        pages = processes.in_parallel(jobs, min(len(processors), _MOST_WORKERS), take_a_processor)
        self._answers.update(zip(new, pages, strict=True))
        return [self._answers[arguments] for arguments in requests]

    def _run(self, arguments: tuple[str, ...]) -> Page:
        is_root = arguments == ("--help",)
        try:
            done = processes.run(
                [*self._argv, *arguments],
                self._context.cwd,
                self._env,
                self._seconds if is_root else self._subcommand_seconds,
                f"`{' '.join((self._name, *arguments))}`",
                bounds=self._context.bounds,
                output_limit=_PAGE_BYTES,
            )
        except processes.TimeLimitError:
            if is_root:
                raise
            return Page("", TIMED_OUT)
        text = b"\n\n".join((done.output, done.errors)).decode(errors="replace")
        if done.code:
            text += f"\n{done.refusal}"
        return Page(scrubbing.scrubbed(text, self._tokens), done.code)


def _version_request(root_help: str, name: str) -> tuple[str, ...]:
    page = read_page(root_help, name)
    for flag in (*page.flags, *page.usage_flags):
        if flag.name == "version" and flag.arity == "0":
            return (flag.spelling,)
    is_command = any(listed.name == "version" and listed.certain for listed in page.commands)
    return ("version",) if is_command else ()


def _processors() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))
