"""The `ledger` commands. They compare the working tree with both references, and write the records."""
