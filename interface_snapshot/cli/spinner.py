"""Progress on a terminal: one line for each thread that is at work."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from interface_snapshot.report.escaping import plain


class Activities:
    """What each thread last said that it is doing. A thread's line goes when the thread ends."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_thread: dict[threading.Thread, str] = {}

    def update(self, doing: str) -> None:
        with self._lock:
            self._by_thread[threading.current_thread()] = plain(doing)

    def __rich__(self) -> Text:
        with self._lock:
            self._by_thread = {thread: doing for thread, doing in self._by_thread.items() if thread.is_alive()}
            lines = dict.fromkeys(self._by_thread.values())
        return Text("\n".join(lines) or "Working")


@contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    activities = Activities()
    with Console(stderr=True).status(activities):
        yield activities.update
