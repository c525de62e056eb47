"""Judge one change: trust, then findings, then authorizations."""
