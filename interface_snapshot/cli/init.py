"""`init`."""

from typing import Literal

import click

from interface_snapshot.cli.output import progress, say


@click.command()
@click.option("--strict", is_flag=True, help="Allow nothing without a record, and reject stale receipts.")
@click.option(
    "--approval",
    type=click.Choice(["two-step", "same-change"]),
    default="two-step",
    show_default=True,
    help="With same-change, one change can add a record and carry it out.",
)
@click.option("--install-from", default="", metavar="REQUIREMENT", help="Where the workflow installs the gate from.")
def init(strict: bool, approval: Literal["two-step", "same-change"], install_from: str) -> None:
    """Write the policy, empty ledgers and a CI workflow. Nothing is overwritten."""
    from interface_snapshot.commands.init import steps

    with progress() as doing:
        outcome = steps.init(steps.Options(strict, approval, install_from), doing)
    say(outcome.lines)
    if outcome.failure:
        raise outcome.failure
