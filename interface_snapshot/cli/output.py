"""What the commands share: the report options, printing, and progress."""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from interface_snapshot.errors import GateError
from interface_snapshot.files import write_files
from interface_snapshot.report.escaping import plain, plain_lines
from interface_snapshot.report.model import Report, verdict

Function = TypeVar("Function", bound=Callable[..., Any])

FORMATS = ("text", "json", "markdown", "github", "sarif", "junit")
FILE = click.Path(dir_okay=False, path_type=Path)

output_option = click.option("--output", type=FILE, help="Write to this file instead of standard output.")
base_ref_option = click.option(
    "--base-ref", default="", metavar="REF", help="The branch to merge into. [default: CI's target, origin/HEAD, main]"
)


def report_options(function: Function) -> Function:
    choice = click.option(
        "--format",
        "style",
        type=click.Choice(FORMATS),
        default="text",
        show_default=True,
        help="The form of the report.",
    )
    return choice(output_option(function))


def emit(content: str | bytes, output: Path | None) -> None:
    if output and str(output) != "-":
        write_files({output: content if isinstance(content, bytes) else click.unstyle(content).encode()})
        return
    try:
        click.echo(content, nl=False, color=False if os.environ.get("NO_COLOR") else None)
    except BrokenPipeError:  # The reader has seen enough, which changes nothing about the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say(lines: Iterable[str]) -> None:
    emit("".join(f"{plain(line)}\n" for line in lines), None)


def render(report: Report, style: str) -> str:
    return str(import_module(f"interface_snapshot.report.{style}").render(report))


def conclude(
    judge: Callable[[], Report],
    style: str,
    output: Path | None,
    about: Path | None = None,
) -> NoReturn:
    """Print the report and exit with its verdict.

    `about` is the file that was judged, where there is no source code to point at.
    """
    report = reported(judge)
    if style == "sarif" and about:
        report = import_module("interface_snapshot.report.sarif").located_in(report, about.as_posix())
    deliver(report, style, output)
    sys.exit(report.exit_code)


def reported(judge: Callable[[], Report]) -> Report:
    """A failure is a report too, so that no stale one is left behind."""
    try:
        return judge()
    except (GateError, OSError) as error:
        return verdict([], [], errors=[explain_failure(error)])


def deliver(report: Report, style: str, output: Path | None) -> None:
    if style != "text" or output or not report.errors:
        emit(render(report, style), output)
    elif report.comparisons:
        emit(import_module("interface_snapshot.report.text").render_without_errors(report), None)
    for failure in report.errors:
        complain(failure.message)


def explain_failure(error: Exception) -> GateError:
    if isinstance(error, GateError):
        return error
    from interface_snapshot.confinement import resources

    lacks_memory = isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
    if lacks_memory or "can't start new thread" in str(error):  # Python has no class for that failure.
        return GateError(resources.OUT_OF_MEMORY)
    if isinstance(error, OSError):
        if full := resources.full_temporary_folder():
            return GateError(f"{error}. {full}")
        return GateError(f"{error}. Check permissions and free space, then run this again.")
    return GateError(
        f"Internal error: {error!r}. Please report it, with the trace that INTERFACE_SNAPSHOT_DEBUG=1 prints."
    )


def complain(message: str) -> None:
    click.echo(click.style("error: ", fg="red", bold=True) + plain_lines(message), err=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal; nothing elsewhere. Any thread may call it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from interface_snapshot.cli.spinner import spinner

    with spinner() as update:
        yield update
