"""Find the programs of a revision, and install or build them."""
