"""`explain` and `changelog`, which write for people and give no verdict."""

from pathlib import Path

import click

from interface_snapshot.cli.output import emit, output_option, progress


def _kinds(ctx: click.Context, param: click.Parameter, prefix: str) -> list[str]:
    from interface_snapshot.report.rulebook import RULES

    return [kind for kind in sorted(RULES) if kind.startswith(prefix)]


@click.command()
@click.argument("kind", default="", shell_complete=_kinds)
def explain(kind: str) -> None:
    """Give a rule's reason, example and remedies. With no KIND, list the rules."""
    from interface_snapshot.report.explain import explanation, listing

    emit(explanation(kind) if kind else listing(), None)


@click.command()
@click.option("--from", "start", default="", metavar="REF", help="The earlier revision. [default: the last release]")
@click.option("--to", "end", default="HEAD", show_default=True, metavar="REF", help="The later revision.")
@click.option("--tests", is_flag=True, help="Also run the command lines that the earlier revision's tests use.")
@output_option
def changelog(start: str, end: str, tests: bool, output: Path | None) -> None:
    """Write the interface changes as Markdown, with the semver step that they call for."""
    from interface_snapshot.commands.changelog import changes
    from interface_snapshot.report.changelog import render

    with progress() as doing:
        report, start = changes(start, end, doing, with_tests=tests)
    emit(render(report, start, end), output)
