"""What a confined process may do.

Hidden and visible paths nest, and the innermost one decides. With `~` and `~/lib/shop` hidden, and `~/lib` and
`~/lib/shop/.venv` readable, a process can read `~/lib/other` and the environment, but not the rest of `shop`.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_MOST_LINKS = 40  # Where the kernel gives up on a path too.


class Layer(NamedTuple):
    """A path that is hidden inside what is visible, or the reverse."""

    path: str
    is_visible: bool


class Bounds(NamedTuple):
    """The limits of a process and of all that it starts. It may read whatever is not hidden."""

    writable: tuple[Path, ...] = ()  # Readable too, even below a hidden path.
    hidden: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()  # Exceptions below a hidden path.
    network: bool = False  # Only for installing. Without it, a process reaches only the servers that it started.
    links: tuple[Path, ...] = ()  # The symbolic links on the way to what is visible. `resolved` finds them.

    def with_writable(self, *paths: Path) -> "Bounds":
        return self._replace(writable=(*self.writable, *paths))

    def with_readable(self, *paths: Path) -> "Bounds":
        return self._replace(readable=(*self.readable, *paths))

    def resolved(self) -> "Bounds":
        """The same bounds without symbolic links, which is how the operating system sees paths."""
        writable, to_writable = _resolved(self.writable)
        readable, to_readable = _resolved(self.readable)
        hidden, _ = _resolved(self.hidden)
        # A home or a checkout is not laid open by being on PATH.
        readable = tuple(path for path in readable if path not in hidden)
        return Bounds(writable, hidden, readable, self.network, (*self.links, *to_writable, *to_readable))

    @property
    def layers(self) -> list[Layer]:
        """Each path at which visibility changes, before those below it."""
        return _layers((*self.readable, *self.writable), self.hidden)

    def may_write(self, path: str) -> bool:
        return _innermost(path, _marks(self.writable, self.hidden), default=False)

    def may_read(self, path: str) -> bool:
        return _innermost(path, _marks((*self.readable, *self.writable), self.hidden), default=True)


def withheld(complaint: str, bounds: Bounds, env: Mapping[str, str]) -> str:
    """Sentences on the user's files and variables that a failed process names, and that it was not given."""
    bounds = bounds.resolved()
    sentences = []
    for named in dict.fromkeys(re.findall(r"""(?<![\w.])~?/[^\s"'`:,;)]+""", complaint)):
        path = os.path.realpath(os.path.expanduser(named))
        if os.path.exists(path) and not bounds.may_read(path):
            sentences.append(
                f"Confinement hides {named}, like the rest of your home and your checkout. If it needs that, add the "
                "path to `writable = [...]` in the policy's [[cli]] table."
            )
    for name in dict.fromkeys(re.findall(r"\b[A-Z][A-Z0-9_]{2,}\b", complaint)):
        if name in os.environ and name not in env:
            sentences.append(
                f"Confinement withholds your variable {name}. If it needs that, add the name to `pass_env = [...]` in "
                "the policy's [[cli]] table."
            )
    return " ".join(sentences)


def is_below(path: str | Path, folders: Iterable[str | Path]) -> bool:
    """Whether a path is one of these, or lies inside one."""
    return os.path.join(path, "").startswith(tuple(os.path.join(folder, "") for folder in folders))


@lru_cache(64)
def _marks(granted: tuple[Path, ...], hidden: tuple[Path, ...]) -> dict[str, bool]:
    return dict.fromkeys(map(str, hidden), False) | dict.fromkeys(map(str, granted), True)


@lru_cache(64)
def _layers(visible: tuple[Path, ...], hidden: tuple[Path, ...]) -> list[Layer]:
    marks = _marks(visible, hidden)
    layers = []
    for path, is_visible in sorted(marks.items()):
        if is_visible != _innermost(os.path.dirname(path), marks, default=True):
            layers.append(Layer(path, is_visible))
    return layers


def _innermost(path: str, marks: Mapping[str, bool], *, default: bool) -> bool:
    while path not in marks:
        path, below = os.path.dirname(path), path
        if path == below:
            return default
    return marks[path]


@lru_cache(64)
def _resolved(paths: tuple[Path, ...]) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """The real paths, and the links that lead to them."""
    real_paths: dict[Path, None] = {}
    links: dict[Path, None] = {}
    for path in paths:
        real = Path(os.path.realpath(path))
        real_paths[real] = None
        if real != path:
            links |= dict.fromkeys(_links_on_the_way(path.absolute()))
    return tuple(real_paths), tuple(links)


def _links_on_the_way(path: Path) -> Iterator[Path]:
    for _ in range(_MOST_LINKS):
        link = next(filter(os.path.islink, (*reversed(path.parents), path)), None)
        if link is None:
            return
        yield Path(os.path.normpath(link))
        path = link.parent / os.readlink(link) / path.relative_to(link)
