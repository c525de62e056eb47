"""On its way out: import from `usage.lines.replacements`."""

from interface_snapshot.usage.lines.replacements import Replacements

__all__ = ["Replacements"]
