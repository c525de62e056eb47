"""One module per user command, each a short list of steps."""
