"""What a confined process may do."""

from pathlib import Path
from typing import NamedTuple


class Bounds(NamedTuple):
    """The limits of a process and of all that it starts. It may read whatever is not hidden."""

    writable: tuple[Path, ...] = ()  # Readable too, even below a hidden path.
    hidden: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()  # Exceptions below a hidden path.
    network: bool = False  # Only for installing. Without it, a process reaches only the servers that it started.

    def with_writable(self, *paths: Path) -> "Bounds":
        return self._replace(writable=(*self.writable, *paths))
