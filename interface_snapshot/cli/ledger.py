"""`ledger`."""

import click

from interface_snapshot.cli.output import base_ref_option, progress, say

_tests_option = click.option(
    "--tests", is_flag=True, help="Also run the lines that the references' tests use, as `check --tests` does."
)


@click.group()
def ledger() -> None:
    """Record intended changes: propose, consume, clean up."""


@ledger.command()
@click.option("--reason", required=True, help="Why the change is worth making.")
@click.option("--branch", default="", metavar="NAME", help="Commit only the records, to a new branch from the base.")
@base_ref_option
@_tests_option
def propose(reason: str, branch: str, base_ref: str, tests: bool) -> None:
    """Write the records for what the working tree breaks."""
    from interface_snapshot.commands.ledger import steps

    with progress() as doing:
        change = steps.working_change(base_ref, doing, with_tests=tests)
    say(steps.propose_on_branch(change, reason, branch) if branch else steps.propose(change, reason))


@ledger.command()
@base_ref_option
@_tests_option
def consume(base_ref: str, tests: bool) -> None:
    """Mark the approved records whose change is in the working tree."""
    from interface_snapshot.commands.ledger import steps

    with progress() as doing:
        change = steps.working_change(base_ref, doing, with_tests=tests)
    say(steps.consume(change))


@ledger.command()
@base_ref_option
@_tests_option
def cleanup(base_ref: str, tests: bool) -> None:
    """Delete stale, void and reverted records."""
    from interface_snapshot.commands.ledger import steps

    with progress() as doing:
        change = steps.working_change(base_ref, doing, with_tests=tests)
    say(steps.cleanup(change))


@ledger.command()
@base_ref_option
@_tests_option
def status(base_ref: str, tests: bool) -> None:
    """Show each record and its next step."""
    from interface_snapshot.commands.ledger import steps

    with progress() as doing:
        change = steps.working_change(base_ref, doing, with_tests=tests)
    say(steps.status(change))
