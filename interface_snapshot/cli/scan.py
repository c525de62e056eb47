"""`scan`."""

from pathlib import Path

import click

from interface_snapshot.cli.output import FILE, conclude, progress, report_options
from interface_snapshot.report.model import Report


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path, readable=False))
@click.option("--snapshot", type=FILE, help="Judge by this snapshot, and not by the project's working tree.")
@click.option("--fix", is_flag=True, help="Rewrite the legacy spellings that have a proved replacement.")
@report_options
def scan(paths: tuple[Path, ...], snapshot: Path | None, fix: bool, style: str, output: Path | None) -> None:
    """Find command lines that the CLI refuses.

    Reads Markdown, reStructuredText, shell scripts, Makefiles and CI workflows, and runs none of their lines. Without a
    PATH, it scans the project's documents.
    """
    from interface_snapshot.commands import scan as scanning

    def judge() -> Report:
        with progress() as doing:
            return scanning.scan(paths, snapshot, doing, fix=fix)

    conclude(judge, style, output)
