"""Command lines and their outcomes as plain values, and the generator of lines."""
