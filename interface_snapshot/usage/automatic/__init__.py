"""The lines that nobody has to write: where they come from, and what their outcomes mean."""
