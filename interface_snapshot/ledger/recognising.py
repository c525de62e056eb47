"""See migrations in a change's findings, so that nobody has to type a record."""

from collections.abc import Iterable, Iterator

from interface_snapshot.compare.findings import Finding
from interface_snapshot.errors import LedgerError
from interface_snapshot.ledger.migrations import KINDS, Migration, phase
from interface_snapshot.ledger.reading import check_records
from interface_snapshot.surface.tree import Surface


def recognise(findings: Iterable[Finding], base: Surface, candidate: Surface, reason: str) -> Iterator[Migration]:
    """At most one migration for each finding: one that the gate would accept, and only if there is no other."""
    for finding in findings:
        for kind in KINDS.values():
            sound = [m for m in kind.recognise(finding, base, candidate, reason) if _is_sound(m, base, candidate)]
            if len(sound) == 1:
                yield sound[0]
                break


def _is_sound(migration: Migration, base: Surface, candidate: Surface) -> bool:
    try:
        check_records([migration], "")
    except LedgerError:
        return False
    if (phase(migration, base), phase(migration, candidate)) != ("before", "after"):
        return False
    return not any(migration.with_state("consumed").objections(base, candidate, merged=False))
