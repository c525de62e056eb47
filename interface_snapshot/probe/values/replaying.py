"""Parse one command line with the program's real parsers, and encode what they bind."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Sequence

from ..adapter import Binding, Rejected
from ..runtime.errors import OWN_ADAPTER
from ..search.alarm import Alarm
from ..search.finding import Found, Met
from ..search.words import HELP
from .custom_code import is_probe
from .encoding import encode
from .parameters import Json

_IDLE_SECONDS = 10


class _Hang(BaseException):
    """The program's code waits, or computes for long."""


def replay(found: Found, line: Sequence[str], armed: Sequence[str] | None) -> Json:
    """`accepted` (None if the replay could not tell), and the values by destination.

    The program's own code runs for the destinations in `armed`, or for all if that is None.
    """
    sharing = found.sharing_the_line()
    stages = [stage for stage in found.stages if stage in sharing or stage.depth < found.final.depth]
    stages = [stage for stage in stages if stage.parser.target is not found.final.parser.target]
    alarm = _alarm()
    alarm.limit_time(_interrupt, _IDLE_SECONDS)
    try:
        early = [_bind(stage, armed) for stage in stages]
        last = _bind(found.final, armed)
    except _Hang:
        return {"accepted": None}
    except Rejected:
        return {"accepted": False}
    except SystemExit as stop:
        return {"accepted": False} if stop.code else {"accepted": True, "exited": True}
    except Exception as error:
        *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
        if innermost.f_code.co_filename == OWN_ADAPTER:
            raise
        return {"accepted": None if is_probe(innermost) or _may_be_confinement(error) else False}
    finally:
        alarm.disarm()
    if last is None:
        return {"accepted": None}
    values: dict[str, list[object]] = {}
    for binding in filter(None, [*early, last]):
        for level in binding.values:
            for dest, value in level.items():
                if binding is last or value is not None:
                    values.setdefault(dest, []).append(encode(value))
    commands = found.words_before(line)
    for stage, bound in zip([*stages, found.final], [*early, last]):
        if bound is not None and stage.depth == found.final.depth:
            commands += bound.commands
    commands += found.route[len(commands) :]  # The parser may read a command's name as a positional.
    return {"accepted": True, "commands": commands, "values": values, "extras": list(map(str, last.extras))}


@functools.cache
def _alarm() -> Alarm:
    return Alarm(())


def _interrupt() -> None:
    raise _Hang


def _bind(met: Met, armed: Sequence[str] | None) -> Binding | None:
    """What one parser binds. The search put a request for help at the end of the line, which is no part of it."""
    met.parser.armed = lambda dest: armed is None or dest in armed
    words = [str(word) for word in met.parser.words]
    if words[-1:] == [HELP]:
        words.pop()
    return met.adapter.replay(met.parser, words)


def _may_be_confinement(error: Exception) -> bool:
    """Users, who are not confined, might not meet such an error."""
    return isinstance(error, OSError) and not isinstance(error, (FileNotFoundError, IsADirectoryError))
