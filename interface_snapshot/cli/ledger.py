"""`ledger`."""

import click

from interface_snapshot.cli.output import base_ref_option, progress, say


@click.group()
def ledger() -> None:
    """Record intended changes: propose, consume, clean up."""


@ledger.command()
@click.option("--reason", required=True, help="Why the change is worth making.")
@base_ref_option
def propose(reason: str, base_ref: str) -> None:
    """Write the records for what the working tree breaks."""
    from interface_snapshot.commands.ledger import steps

    with progress() as doing, steps.working_change(base_ref, doing) as change:
        lines = steps.propose(change, reason)
    say(lines)


@ledger.command()
@base_ref_option
def consume(base_ref: str) -> None:
    """Mark the approved records whose change is in the working tree."""
    from interface_snapshot.commands.ledger import steps

    with progress() as doing, steps.working_change(base_ref, doing) as change:
        lines = steps.consume(change)
    say(lines)


@ledger.command()
@base_ref_option
def cleanup(base_ref: str) -> None:
    """Delete stale, void and reverted records."""
    from interface_snapshot.commands.ledger import steps

    with progress() as doing, steps.working_change(base_ref, doing) as change:
        lines = steps.cleanup(change)
    say(lines)


@ledger.command()
@base_ref_option
def status(base_ref: str) -> None:
    """Show each record and its next step."""
    from interface_snapshot.commands.ledger import steps

    with progress() as doing, steps.working_change(base_ref, doing) as change:
        lines = steps.status(change)
    say(lines)
