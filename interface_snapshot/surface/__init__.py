"""The snapshot model, its formats, and the binder that reads a command line against it."""
