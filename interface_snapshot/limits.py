"""Input past these limits is refused at once."""

MIB = 1024 * 1024

SNAPSHOT_BYTES = 256 * MIB  # Catalogs too.
LEDGER_BYTES = 8 * MIB  # Policies too.
COMMANDS = 200_000
COMMAND_LEVELS = 32
JSON_LEVELS = 200
PROBE_SECONDS = 120
