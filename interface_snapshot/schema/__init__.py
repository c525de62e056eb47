"""Tool catalogs: reading, checking, projecting migrations, pagination and the generated client."""
