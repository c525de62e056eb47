"""`ledger` and `init`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from interface_snapshot.cli.output import base_ref_option, progress, say

if TYPE_CHECKING:
    from interface_snapshot.commands.ledger import Books


@click.command()
def init() -> None:
    """Write the policy, empty ledgers and a CI workflow. Nothing is overwritten."""
    from interface_snapshot.commands.init import adopt

    say(adopt())


@click.group()
def ledger() -> None:
    """Record intended changes: propose, consume, clean up."""


@ledger.command()
@click.option("--reason", required=True, help="Why the change is worth making.")
@base_ref_option
def propose(reason: str, base_ref: str) -> None:
    """Write pending records for what the working tree breaks."""
    say(_books(base_ref).propose(reason))


@ledger.command()
@base_ref_option
def consume(base_ref: str) -> None:
    """Mark the approved records whose change is in the working tree."""
    say(_books(base_ref).consume())


@ledger.command()
@base_ref_option
def cleanup(base_ref: str) -> None:
    """Delete stale, void and reverted records."""
    say(_books(base_ref).cleanup())


@ledger.command()
@base_ref_option
def status(base_ref: str) -> None:
    """Show each record and its next step."""
    say(_books(base_ref).status())


def _books(base_ref: str) -> "Books":
    from interface_snapshot.commands.ledger import Books
    from interface_snapshot.git.repository import Repository
    from interface_snapshot.git.revisions import Refs, find_fork

    with progress() as doing:
        return Books(find_fork(Repository(Path.cwd()), Refs(base_ref, working_tree=True), {}), doing)
