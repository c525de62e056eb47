"""A pytest plugin that spends the time limit on the tests that reach the program. It drops no test.

Files that mention an entry point or a way to start a program go first. That is only a hint, so each file is also
watched: one that has made no call for a second is set aside, and is finished after all the others have had their turn.
So no file's fixtures are set up more than twice.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import re
import signal
import sys
import time
from collections import deque
from collections.abc import Generator, Iterator
from io import FileIO
from typing import Any

from . import startup

PATIENCE_SECONDS = 1
TEST_SECONDS = 30

_pytest: Any = importlib.import_module("pytest")  # pytest loads this module.
_clock = time.monotonic  # Tests freeze the module's.
_uncollected: list[str] = []


class _Hung(BaseException):
    """A test ran past its time limit."""


def pytest_load_initial_conftests(early_config: Any) -> Generator[None, None, None]:
    early_config.known_args_namespace.cov_source = []  # Measuring coverage would double the time.
    yield


def pytest_cmdline_main(config: Any) -> Generator[None, None, None]:
    config.option.numprocesses = 0  # This process decides the order.
    config.option.dist = "no"
    config.option.maxfail = 0
    yield


for _hook in (pytest_load_initial_conftests, pytest_cmdline_main):
    _pytest.hookimpl(hookwrapper=True, tryfirst=True)(_hook)


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _uncollected.append(str(report.longrepr).strip().rpartition("\n")[2])


def pytest_runtestloop(session: Any) -> bool:
    recorder = startup.recorder
    schedule = _Schedule(session.items)
    progress: dict[str, Any] = {"tests": len(session.items), "done": 0, "hung": 0, "uncollected": _uncollected}
    with FileIO(recorder.settings.progress, "w") as stream:
        item = schedule.take()
        while item is not None:
            following = schedule.take()  # pytest must know it, in order to keep the fixtures that both use.
            began, logged = _clock(), _size_of_log()
            with _time_limit():
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            recorder.guarded(recorder.flush)
            seconds = _clock() - began
            schedule.learn(item, seconds, made_a_call=_size_of_log() > logged)
            progress["done"] += 1
            progress["hung"] += seconds >= TEST_SECONDS
            stream.seek(0)
            stream.write(json.dumps(progress).encode())
            item = following
    return True


def _size_of_log() -> int:
    with FileIO(startup.recorder.settings.log) as stream:
        return stream.seek(0, os.SEEK_END)


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return

    def give_up(*_: object) -> None:
        raise _Hung

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, TEST_SECONDS, 1)  # Again and again, since its clean-up may wait too.
    try:
        with contextlib.suppress(_Hung):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


class _Schedule:
    def __init__(self, items: list[Any]) -> None:
        by_file: dict[str, deque[Any]] = {}
        for item in items:
            by_file.setdefault(_file_of(item), deque()).append(item)
        self._waiting = deque(by_file[file] for file in sorted(by_file, key=_promise, reverse=True))
        self._set_aside: deque[Any] = deque()
        self._idle_seconds = dict.fromkeys(by_file, 0.0)

    def take(self) -> Any:
        """The next test, or None."""
        while self._waiting:
            tests = self._waiting[0]
            if tests and self._idle_seconds[_file_of(tests[0])] < PATIENCE_SECONDS:
                return tests.popleft()
            self._set_aside += self._waiting.popleft()
        return self._set_aside.popleft() if self._set_aside else None

    def learn(self, item: Any, seconds: float, *, made_a_call: bool) -> None:
        file = _file_of(item)
        self._idle_seconds[file] = 0 if made_a_call else self._idle_seconds[file] + seconds


def _file_of(item: Any) -> str:
    return str(getattr(item, "path", None) or item.fspath)


def _promise(file: str) -> int:
    """How many of the signs of a call a file shows."""
    signs = {"argv", "subprocess", "invoke"}
    for target in startup.recorder.settings.scripts.values():
        signs.update(re.split("[.:]", target))
    try:
        with FileIO(file) as stream:
            text = stream.readall().decode(errors="replace")
    except OSError:
        return 0
    return len(signs.intersection(re.findall(r"\w+", text)))
