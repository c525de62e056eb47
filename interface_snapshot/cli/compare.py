"""`compare`."""

from pathlib import Path

import click

from interface_snapshot.cli.output import FILE, Function, conclude, progress, report_options
from interface_snapshot.commands import compare as comparing
from interface_snapshot.gate.differences import View
from interface_snapshot.report.model import Report


def ledger_options(function: Function) -> Function:
    for name in reversed(comparing.LEDGER_OPTIONS):
        for side, owner in (("candidate", "candidate"), ("approved", "merge-base")):
            text = f"The {owner}'s ledger of {name.replace('-', ' ')}."
            function = click.option(f"--{side}-{name}", type=FILE, help=text)(function)
    return function


@click.command()
@click.option("--current", default="HEAD", show_default=True, metavar="SIDE", help="The candidate.")
@click.option("--base", metavar="SIDE", help="The merge-base, or the release that you use now.")
@click.option("--stable", metavar="SIDE", help="The last stable release.")
@click.option("--script", default="", metavar="NAME", help="Compare only this one of a package's programs.")
@click.option(
    "--used-in",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Block only on what breaks a command line in this file or folder. Repeatable.",
)
@ledger_options
@report_options
def compare(
    current: str,
    base: str | None,
    stable: str | None,
    script: str,
    used_in: tuple[Path, ...],
    style: str,
    output: Path | None,
    **ledgers: Path | None,
) -> None:
    """Compare releases, executables, git refs or snapshot files.

    A SIDE is pypi:REQUIREMENT, npm:NAME@VERSION, the path of an executable or of a snapshot, or a git ref.
    """

    def judge() -> Report:
        given = {
            role: name
            for role, name in (("candidate", current), ("base", base), ("stable", stable))
            if name is not None
        }
        pairs = comparing.ledger_pairs(given, ledgers)
        if all(map(comparing.is_snapshot, given.values())):
            surfaces = comparing.read_surfaces({role: Path(name) for role, name in given.items()})
            views = {role: View(each) for role, each in surfaces.items()}
            return comparing.compare_views(views, "interface", pairs, used_in)
        from interface_snapshot.commands.compare_programs import compare_programs

        with progress() as doing:
            return compare_programs(given, comparing.Question(pairs, script, used_in), doing)

    conclude(judge, style, output, about=Path(current) if comparing.is_snapshot(current) else None)
