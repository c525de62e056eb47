"""The clock, the host and chance. A second capture with all of them changed shows which defaults depend on them."""

from __future__ import annotations

import datetime
import os
import random
import re
import sys
import time
from typing import Any

from ..runtime import places

# Moves the year, month, day, weekday, hour, minute and second.
_SHIFT = datetime.timedelta(days=400, hours=1, minutes=1, seconds=1)
_SOURCES_OF_CHANGE = re.compile(
    rb"(import|from) [\w, ]*\b(time|datetime|arrow|pendulum|random|secrets|uuid|socket|platform|tempfile)\b"
    rb"|getpid|urandom|uname"
)

_counted_processors = False


def pin(*, elsewhere: bool) -> None:
    def count() -> int:
        global _counted_processors
        _counted_processors = True
        return 7 if elsewhere else 2

    random.seed(elsewhere)
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, count)
    if hasattr(os, "sched_getaffinity"):
        os.sched_getaffinity = lambda _: set(range(count()))
    if elsewhere:
        _move_the_clock()
        _rename_the_host()


def may_vary() -> bool:
    """Whether a second capture is worth its time."""
    files = (file for name, file in places.imported_files().items() if name.partition(".")[0] in places.own_packages)
    return _counted_processors or any(map(_mentions_change, files))


def _mentions_change(file: str) -> bool:
    if not file.endswith(".py") or not os.path.isfile(file):
        return True  # It cannot be read, so it may.
    with open(file, "rb") as source:
        return bool(_SOURCES_OF_CHANGE.search(source.read()))


def _move_the_clock() -> None:
    real_time, real_strftime = time.time, time.strftime

    def now() -> float:
        return real_time() + _SHIFT.total_seconds()

    def at_that_time(function: Any) -> Any:
        return lambda seconds=None: function(now() if seconds is None else seconds)

    class Later(datetime.datetime):
        __slots__ = ()

        @classmethod
        def now(cls, tz: Any = None) -> Any:
            return cls.fromtimestamp(now(), tz)

        @classmethod
        def utcnow(cls) -> Any:
            return cls.now()  # The probe's time zone is UTC.

    changed: dict[str, Any] = {name: at_that_time(getattr(time, name)) for name in ("localtime", "gmtime", "ctime")}
    changed["strftime"] = lambda pattern, moment=None: real_strftime(pattern, moment or time.localtime())
    vars(time).update(changed, time=now, time_ns=lambda: int(now() * 1e9))
    vars(datetime)["datetime"] = Later


def _rename_the_host() -> None:
    import platform
    import socket

    vars(socket).update(gethostname=lambda: "elsewhere", getfqdn=lambda name="": "elsewhere")
    vars(platform)["node"] = lambda: "elsewhere"
    if sys.platform != "win32":
        system, _, *rest = os.uname()
        os.uname = lambda: os.uname_result((system, "elsewhere", *rest))
