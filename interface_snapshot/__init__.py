"""The compatibility gate for command-line programs."""
