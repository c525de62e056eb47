"""Generate a typed Python client."""

from interface_snapshot.schema.catalog import Catalog


def generate_client(catalog: Catalog, source: str, program: str) -> str:
    raise NotImplementedError
