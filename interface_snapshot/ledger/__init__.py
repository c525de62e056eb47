"""Approvals: strict reading, one module per record kind, one lifecycle."""
