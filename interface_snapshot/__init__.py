"""The compatibility gate for command-line programs."""

__version__ = "0.2.0"  # Also in pyproject.toml; reading it from there would slow every start.
