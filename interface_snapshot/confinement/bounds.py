"""What a confined process may do."""

import os
from collections.abc import Iterable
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

    def resolved(self) -> "Bounds":
        """The same bounds without symbolic links, which is how the operating system sees paths."""
        return Bounds(_resolved(self.writable), _resolved(self.hidden), _resolved(self.readable), self.network)

    @property
    def exceptions(self) -> list[Path]:
        """The paths that stay visible inside what is hidden, each before those below it."""
        return sorted({path for path in (*self.readable, *self.writable) if is_below(path, self.hidden)})

    def may_write(self, path: str) -> bool:
        return is_below(path, self.writable)

    def hides(self, path: str) -> bool:
        """Whether a path should seem not to exist. The folders that lead to an exception do exist."""
        if not is_below(path, self.hidden):
            return False
        return not any(is_below(path, [visible]) or is_below(visible, [path]) for visible in self.exceptions)


def is_below(path: str | Path, folders: Iterable[str | Path]) -> bool:
    """Whether a path is one of these, or lies inside one."""
    return os.path.join(path, "").startswith(tuple(os.path.join(folder, "") for folder in folders))


def _resolved(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(Path(os.path.realpath(path)) for path in paths))
