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


class _Seen(NamedTuple):
    stamp: object
    documents: tuple[str, ...]


class State(NamedTuple):
    current: Edition
    previous: Edition | None = None
    failure: str = ""


class ReloadNeeded(Exception):
    """The files have changed or are being reloaded, and the caller will not wait for that."""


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
        self._state = self._load(self._seen, None)

    def state(self, *, may_wait: bool = True) -> State:
        """What the files hold now. Without `may_wait`, raises ReloadNeeded in place of reloading."""
        if not self._lock.acquire(blocking=may_wait):
            raise ReloadNeeded
        try:
            seen = self._look()
            if seen != self._seen:
                if not may_wait:
                    raise ReloadNeeded
                self._state = self._reloaded(seen)
                self._seen = seen
            return self._state
        except (GateError, OSError) as error:
            return self._state._replace(failure=str(error))
        finally:
            self._lock.release()

    def _reloaded(self, seen: _Seen) -> State:
        try:
            return self._load(seen, self._state)
        except (GateError, OSError) as error:  # Tried again once the files change again.
            return self._state._replace(failure=str(error))

    def _look(self) -> _Seen:
        documents = self._library.names() if self._library else ()
        return _Seen(self._source.stamp(), documents)

    def _load(self, seen: _Seen, old: State | None) -> State:
        contents, baseline = self._source.load()
        current = Edition(self.name, contents, self._library, seen.documents)
        if baseline:
            return State(current, Edition(self.name, baseline))
        if old is None:
            return State(current)
        if old.current.revision == current.revision:
            return State(current, old.previous)
        return State(current, old.current)
