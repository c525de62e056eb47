"""Pin the clock, the host and chance, so that a value which depends on them can be compared.

Every run has the same conditions, except for the reruns that find out which values depend on them.
"""

from __future__ import annotations

import datetime
import functools
import gc
import os
import random
import socket
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from .custom_code import running_frames


class Conditions(NamedTuple):
    moment: float
    time_zone: str
    host: str
    processors: int
    seed: int


_USUAL = Conditions(
    1_709_716_530.0, "UTC", "localhost", 2, 0
)  # 2024-03-06 09:15:30 UTC. This host name always resolves.
_BY_NAME = {
    "usual": _USUAL,
    # 2025-04-10 10:16:31 there, and the day before in UTC. With so many processors, a cap on their number shows.
    "elsewhere": Conditions(1_744_229_791.0, "EAST-14", "elsewhere", 67, 1),
    "reseeded": _USUAL._replace(seed=2),
}
_FROZEN_READINGS = 100_000

_consulted = False
_seeded_state: object = None


def pin(name: str) -> None:
    """Put the named conditions in place of the real ones."""
    conditions = _BY_NAME[name]
    if conditions.time_zone != "UTC" and hasattr(time, "tzset"):  # The gate starts the probe in UTC.
        os.environ["TZ"] = conditions.time_zone
        time.tzset()
    _pin_the_clock(conditions.moment)
    _pin_the_host(conditions)
    _pin_chance(conditions.seed)


def were_consulted() -> bool:
    """Whether the program asked for anything that another run could answer differently."""
    if not _consulted and random.getstate() != _seeded_state:
        note_consultation()
    return _consulted


def note_consultation() -> None:
    global _consulted
    _consulted = True


def _note_if_for_the_program() -> None:
    if not _consulted and running_frames():
        note_consultation()


def _noting(function: Callable[..., Any]) -> Callable[..., Any]:
    """The method, with a note of each call."""

    def noted(*arguments: Any, **keywords: Any) -> Any:
        _note_if_for_the_program()
        return function(*arguments, **keywords)

    return noted


class _Noting:
    """The same for a built-in function, which does not become a method when a class holds it."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self._function = function
        self.__name__ = name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        _note_if_for_the_program()
        return self._function(*arguments, **keywords)


def _replace(module: Any, **functions: Callable[..., Any]) -> None:
    for name, function in functions.items():
        if hasattr(module, name):
            setattr(module, name, _Noting(function, name))


class _Clock:
    """Stands still, unless the program sleeps or keeps reading it. Then it may be waiting for time to pass."""

    def __init__(self, moment: float) -> None:
        self._moment = moment
        self._readings = 0
        self._sleep = time.sleep

    def now(self) -> float:
        self._readings += 1
        if self._readings > _FROZEN_READINGS:
            self._moment += 0.001
        return self._moment

    def sleep(self, seconds: float) -> None:
        self._sleep(seconds)
        self._moment += seconds


def _pin_the_clock(moment: float) -> None:
    clock = _Clock(moment)
    localtime, gmtime, ctime, strftime = time.localtime, time.gmtime, time.ctime, time.strftime

    def or_now(seconds: float | None) -> float:
        return time.time() if seconds is None else seconds

    _replace(
        time,
        time=clock.now,
        sleep=clock.sleep,
        time_ns=lambda: int(clock.now() * 1e9),
        localtime=lambda seconds=None: localtime(or_now(seconds)),
        gmtime=lambda seconds=None: gmtime(or_now(seconds)),
        ctime=lambda seconds=None: ctime(or_now(seconds)),
        strftime=lambda pattern, fields=None: strftime(pattern, fields or time.localtime()),
    )
    _replace_class_methods(
        datetime.datetime,
        now=lambda cls, tz=None: cls.fromtimestamp(time.time(), tz),
        utcnow=lambda cls: cls.fromtimestamp(time.time(), datetime.timezone.utc).replace(tzinfo=None),
    )
    _replace_class_methods(datetime.date, today=lambda cls: cls.fromtimestamp(time.time()))


def _replace_class_methods(kind: type, **functions: Callable[..., Any]) -> None:
    """Change a built-in class in place. A subclass in its stead would fail every test of a value's exact type."""
    members = gc.get_referents(vars(kind))[0]
    for name, function in functions.items():
        members[name] = classmethod(function)
    clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache
    clear_caches()


def _pin_the_host(conditions: Conditions) -> None:
    host, processors = conditions.host, conditions.processors
    _replace(socket, gethostname=lambda: host, getfqdn=lambda name="": name or f"{host}.invalid")
    _replace(os, cpu_count=lambda: processors, process_cpu_count=lambda: processors)
    _replace(os, sched_getaffinity=lambda _: set(range(processors)))
    if sys.platform != "win32":
        system, _, *rest = os.uname()
        _replace(os, uname=lambda: os.uname_result((system, host, *rest)))


def _pin_chance(seed: int) -> None:
    """Seed what can be seeded. The other sources of chance, a started program among them, are only noted."""
    global _seeded_state
    random.seed(seed)
    _seeded_state = random.getstate()
    if hasattr(os, "register_at_fork"):  # Python would seed each fork anew.
        os.register_at_fork(before=were_consulted, after_in_child=functools.partial(random.setstate, _seeded_state))
    _replace(os, urandom=os.urandom, getpid=os.getpid)
    _replace(random, _urandom=os.urandom)
    random.Random.seed = _noting(random.Random.seed)  # type: ignore[method-assign]
    sys.addaudithook(_note_started_program)


def _note_started_program(event: str, _: object) -> None:
    if event in ("subprocess.Popen", "os.system"):
        _note_if_for_the_program()
