"""A receipt is deleted once it is released, but git still knows what it recorded."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from interface_snapshot import limits
from interface_snapshot.errors import LedgerError, LimitError
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.entries import COMMANDS, FILES, ReviewedChange
from interface_snapshot.ledger.migrations import Migration
from interface_snapshot.ledger.reading import Ledger, read_ledger
from interface_snapshot.policy.places import HOMES, home_of


def ever_consumed(tree: CommitTree, files: Iterable[str] = FILES) -> Ledger:
    """The consumed records in every version of these ledgers up to this revision, the oldest first."""
    migrations: dict[object, Migration] = {}
    reviewed: dict[object, ReviewedChange] = {}
    for name in files:
        for version in _versions(tree, name):
            migrations.update((each.key, each) for each in version.migrations if each.state == "consumed")
            reviewed.update((each.key, each) for each in version.reviewed if each.state == "consumed")
    return Ledger(tuple(migrations.values()), tuple(reviewed.values()))


def moves_ever_made(tree: CommitTree) -> tuple[CommandMove, ...]:
    """A moved tool keeps its id for good, so receipts that were cleaned up long ago still count. The oldest first."""
    return tuple(each for each in ever_consumed(tree, [COMMANDS]).migrations if isinstance(each, CommandMove))


def _versions(tree: CommitTree, name: str) -> Iterator[Ledger]:
    home = home_of(tree)
    paths = [other + name for other in HOMES if other != home] + [home + name]  # The ledgers may have moved.
    contents = [content for path in paths for content in tree.past_versions(path)]
    for data in (*contents, tree.read(home + name, limits.LEDGER_BYTES) or b""):
        with suppress(LedgerError, LimitError):  # A draft on a branch, which approved nothing.
            yield read_ledger({name: (data, name)})
