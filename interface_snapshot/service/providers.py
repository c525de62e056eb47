"""A provider follows its files: a change reloads it, and a failed reload keeps what it had."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from interface_snapshot.errors import GateError
from interface_snapshot.service.edition import Contents, Edition
from interface_snapshot.service.library import Library


class Source(NamedTuple):
    stamp: Callable[[], object]  # Differs whenever `load` might.
    load: Callable[[], tuple[Contents, Contents | None]]  # The current contents and the configured baseline.


class State(NamedTuple):
    current: Edition
    previous: Edition | None = None
    failure: str = ""


class Provider:
    def __init__(
        self, name: str, source: Source, library: Library | None = None, probes: Mapping[str, Sequence[str]] = {}
    ) -> None:
        self.name = name
        self.probes = probes
        self._source = source
        self._library = library
        self._lock = threading.Lock()
        self._seen = self._look()
        self._state = self._load(None)

    def state(self) -> State:
        with self._lock:
            try:
                seen = self._look()
            except (GateError, OSError) as error:
                return self._state._replace(failure=str(error))
            if seen != self._seen:
                before, self._seen = self._seen, seen
                try:
                    self._state = self._load(self._state)
                except (GateError, OSError) as error:  # Tried again once the files change again.
                    self._state = self._state._replace(failure=str(error))
                except BaseException:
                    self._seen = before  # Or the next call would take the old view for a fresh one.
                    raise
            return self._state

    def _look(self) -> tuple[object, tuple[str, ...]]:
        """The stamp of the source, and the names of the documents."""
        documents = self._library.names() if self._library else ()
        return self._source.stamp(), documents

    def _load(self, old: State | None) -> State:
        contents, baseline = self._source.load()
        _, documents = self._seen
        current = Edition(self.name, contents, self._library, documents)
        if baseline:
            return State(current, Edition(self.name, baseline))
        if old is None:
            return State(current)
        if old.current.revision == current.revision:
            return State(current, old.previous)
        return State(current, old.current)
