"""`examples`."""

from pathlib import Path

import click

from interface_snapshot.cli.output import emit, output_option, progress


@click.group()
def examples() -> None:
    """Work with the examples that `check` runs."""


@examples.command()
@click.option("--cli", "name", default="", metavar="NAME", help="Which of the project's CLIs, if it has several.")
@output_option
def suggest(name: str, output: Path | None) -> None:
    """Turn documented lines into examples.

    Runs the complete lines of the project's documents, confined, and prints as TOML those that succeed and repeat.
    """
    from interface_snapshot.commands.examples import suggest as suggest_examples

    with progress() as doing:
        tables = suggest_examples(name, doing)
    emit(tables, output)
