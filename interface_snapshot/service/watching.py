"""Tell cheaply whether files have changed."""

import os
import time
from collections.abc import Callable, Iterable
from operator import attrgetter
from pathlib import Path

Stamps = dict[Path | str, object]

_CLOCK_TICK = 0.02
_signature = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")


def stamp(path: Path | str) -> object:
    """A value that differs after any later write, or None while the file is missing."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    # File times move in ticks, so a second write within this one would go unseen.
    age = time.time() - status.st_ctime
    if 0 <= age < _CLOCK_TICK:
        time.sleep(_CLOCK_TICK - age)
    return _signature(status)


def stamps(paths: Iterable[Path | str]) -> Stamps:
    return {path: stamp(path) for path in paths}


def are_current(seen: Stamps) -> bool:
    """Whether each path still has its stamp. Every call to a served project runs this over all of its files."""
    for path, known in seen.items():
        try:
            if _signature(os.stat(path)) != known:
                return False
        except OSError:
            if known is not None:
                return False
    return True


def until_changed(compute: Callable[[], object], watched: Callable[[], set[str]]) -> Callable[[], object]:
    """Keep a slow answer for as long as none of the watched paths changes."""
    seen: Stamps = {}
    answer: object = None

    def current() -> object:
        nonlocal seen, answer
        if not seen or not are_current(seen):
            fresh = stamps(watched())
            answer = compute()
            seen = fresh if fresh.keys() == watched() else {}  # A path that came meanwhile would go unwatched.
        return answer

    return current
