"""`check`."""

import sys
from pathlib import Path
from typing import NoReturn

import click
from msgspec.structs import replace

from interface_snapshot.cli.output import (
    FILE,
    base_ref_option,
    deliver,
    emit,
    progress,
    render,
    report_options,
    reported,
)
from interface_snapshot.report.model import Report, SurfaceName


@click.command()
@base_ref_option
@click.option("--stable-ref", default="", metavar="REF", help="The release that you expect to be the last stable one.")
@click.option("--candidate-ref", default="", metavar="REF", help="The commit to judge. [default: HEAD]")
@click.option("--working-tree", is_flag=True, help="Judge the files on disk instead of a commit.")
@click.option("--only", type=click.Choice(["interface", "schema"]), help="Judge only one of the two surfaces.")
@click.option("--no-cache", is_flag=True, help="Capture every revision afresh.")
@click.option("--tests", is_flag=True, help="Also run the command lines that the references' own tests use.")
@click.option("--exit-zero", is_flag=True, help="Report breaking changes, but exit with 0. No verdict is still 2.")
@report_options
@click.option("--summary", type=FILE, help="Also write the report to this file, as Markdown.")
def check(
    base_ref: str,
    stable_ref: str,
    candidate_ref: str,
    working_tree: bool,
    only: SurfaceName | None,
    no_cache: bool,
    tests: bool,
    exit_zero: bool,
    style: str,
    output: Path | None,
    summary: Path | None,
) -> None:
    """Judge this branch against its merge-base and the last stable release."""
    from interface_snapshot.commands import check as command
    from interface_snapshot.git.revisions import Refs

    if working_tree and candidate_ref:
        raise click.UsageError("Give either --working-tree or --candidate-ref.")

    def leave(status: int) -> NoReturn:
        """The merge-base's checker is never told of `--exit-zero`, which an older one would not know."""
        sys.exit(0 if exit_zero and status == 1 else status)

    def judge() -> Report:
        refs = Refs(base_ref, stable_ref, candidate_ref, working_tree)
        with progress() as doing:
            outcome = command.check(refs, command.Options(only, no_cache, style, output, summary, tests), doing)
        if isinstance(outcome, Report):
            return outcome
        emit(outcome.output, None)
        click.echo(outcome.errors, err=True, nl=False)
        leave(outcome.code)

    report = reported(judge)
    report = replace(report, coverage=report.coverage or [])
    if exit_zero and report.exit_code == 1:
        report = replace(report, notes=[*report.notes, "This does not fail the run, because of --exit-zero."])
    deliver(report, style, output)
    if summary:
        emit(render(report, "markdown"), summary)
    leave(report.exit_code)
