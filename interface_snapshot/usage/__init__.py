"""How a CLI is really used: the command lines in its documents, and what its examples print."""
