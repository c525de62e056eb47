"""Check each declared pagination against the tool's own schemas."""

from interface_snapshot.compare.findings import Finding
from interface_snapshot.schema.catalog import Catalog


def audit(catalog: Catalog, root: str) -> list[Finding]:
    raise NotImplementedError
