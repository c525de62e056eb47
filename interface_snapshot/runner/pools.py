"""Things that serve one line at a time, such as a probe or a folder, made as threads come to need them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")


class Pool(Generic[T]):
    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._idle: list[T] = []
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self) -> Iterator[T]:
        with self._lock:
            member = self._idle.pop() if self._idle else self._make()
        try:
            yield member
        finally:
            with self._lock:
                self._idle.append(member)

    def empty(self) -> list[T]:
        """Take out all that are idle."""
        with self._lock:
            idle, self._idle = self._idle, []
        return idle
