"""Compare the candidate's catalog with each reference's."""

from collections.abc import Mapping, Sequence

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger.migrations import Grant
from interface_snapshot.schema.catalog import Catalog


def compare_catalogs(
    candidate: Catalog, references: Mapping[str, Catalog], grants: Sequence[Grant], root: str
) -> dict[str, list[Finding]]:
    raise NotImplementedError
