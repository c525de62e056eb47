"""Tell cheaply whether files have changed."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

_CLOCK_TICK = 0.02


def stamp(path: Path | str) -> object:
    """A value that differs after any later write, or None while the file is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    # File times move in ticks, so a second write within this one would go unseen.
    if 0 <= (age := time.time() - status.st_ctime) < _CLOCK_TICK:
        time.sleep(_CLOCK_TICK - age)
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def stamps(paths: Iterable[Path | str]) -> dict[Path | str, object]:
    return {path: stamp(path) for path in paths}


def until_changed(compute: Callable[[], object], watched: Callable[[], set[str]]) -> Callable[[], object]:
    """Keep a slow answer for as long as none of the watched paths changes."""
    seen: dict[Path | str, object] = {}
    answer: object = None

    def current() -> object:
        nonlocal seen, answer
        if not seen or stamps(seen) != seen:
            fresh = stamps(watched())
            answer = compute()
            seen = fresh if fresh.keys() == watched() else {}  # A path that came meanwhile would go unwatched.
        return answer

    return current
