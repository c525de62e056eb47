"""A receipt is deleted once it is released, but git still knows what it recorded."""

from collections.abc import Iterable
from contextlib import suppress

from interface_snapshot import limits
from interface_snapshot.errors import LedgerError, LimitError
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.reading import FILES, Ledger, read_ledger


def ever_consumed(tree: CommitTree, files: Iterable[str] = FILES) -> Ledger:
    """The consumed records in every version of these ledgers up to this revision, the oldest first."""
    versions = []
    for name in files:
        for data in (*tree.past_versions(name), tree.read(name, limits.LEDGER_BYTES) or b""):
            with suppress(LedgerError, LimitError):  # A draft on a branch, which approved nothing.
                versions.append(read_ledger({name: (data, name)}))
    migrations = {(m.key, m.paths): m for each in versions for m in each.migrations if m.state == "consumed"}
    reviewed = {change.key: change for each in versions for change in each.reviewed if change.state == "consumed"}
    return Ledger(tuple(migrations.values()), tuple(reviewed.values()))
