"""Turn a revision into a snapshot: environments, the probe and the cache."""
