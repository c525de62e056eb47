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
@click.option("--current", default="HEAD", show_default=True, metavar="FILE|REF", help="The candidate.")
@click.option("--base", metavar="FILE|REF", help="The merge-base.")
@click.option("--stable", metavar="FILE|REF", help="The last stable release.")
@ledger_options
@report_options
def compare(
    current: str, base: str | None, stable: str | None, style: str, output: Path | None, **ledgers: Path | None
) -> None:
    """Compare snapshot files or git refs."""

    def judge() -> Report:
        given = {
            role: name
            for role, name in (("candidate", current), ("base", base), ("stable", stable))
            if name is not None
        }
        pairs = comparing.ledger_pairs(given, ledgers)
        if all(map(comparing.is_file, given.values())):
            surfaces = comparing.read_surfaces({role: Path(name) for role, name in given.items()})
            return comparing.compare_views({role: View(each) for role, each in surfaces.items()}, "interface", pairs)
        from interface_snapshot.commands.compare_refs import compare_refs

        with progress() as doing:
            return compare_refs(given, pairs, doing)

    conclude(judge, style, output, about=Path(current) if comparing.is_file(current) else None)
