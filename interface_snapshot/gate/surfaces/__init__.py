"""What the gate observes beside two snapshots: replays, documented lines, examples and tool catalogs."""
