"""Why a program cannot be captured. Each message continues a sentence about that program."""

from __future__ import annotations

import os
import traceback

from . import places, releases

OWN_ADAPTER = "<adapter>"  # The file name under which a project's own adapter runs.


class ProbeError(Exception):
    pass


class Absent(ProbeError):
    """The revision has no such program, which differs from having one that fails."""


class OwnAdapterError(ProbeError):
    """The project's own adapter is at fault."""


def unloadable(path: str, cause: object) -> ProbeError:
    if isinstance(cause, BaseException) and not isinstance(cause, ProbeError):
        if _is_raised_by_own_adapter(cause):
            return OwnAdapterError(explain(cause))
        releases.suspect(cause)
        cause = f"{type(cause).__name__}: {cause}"
    return ProbeError(f"its command `{path}` cannot be loaded: {cause}")


def require_lists(subject: object, *fields: str) -> None:
    """Where an adapter gives a lone string in place of a list, it would be read letter by letter."""
    for field in fields:
        if isinstance(getattr(subject, field, ()), str):
            raise OwnAdapterError(f"its `adapter` file gives a string as `{field}`, which must be a list of strings")


def explain(error: BaseException) -> str:
    """The error's message, and for one of the program's own, where it was raised."""
    if isinstance(error, ProbeError):
        return str(error)
    releases.suspect(error)
    cause = f"{type(error).__name__}: {error}"
    last = _origin(error)
    if last is None:
        return f"it raised {cause}"
    if last.filename == OWN_ADAPTER:
        return f"its `adapter` file raised {cause} (line {last.lineno})"
    return f"it raised {cause} ({os.path.basename(last.filename)}, line {last.lineno})"


def blame(error: BaseException) -> str:
    """The kind of the failure, as capture/probing/runs.py lists them."""
    if isinstance(error, Absent):
        return "absent"
    if isinstance(error, OwnAdapterError) or _is_raised_by_own_adapter(error):
        return "adapter"
    return "program"


def _is_raised_by_own_adapter(error: BaseException) -> bool:
    origin = _origin(error)
    return not isinstance(error, ProbeError) and origin is not None and origin.filename == OWN_ADAPTER


def _origin(error: BaseException) -> traceback.FrameSummary | None:
    """The innermost place outside the probe and the standard library that the error came through."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == OWN_ADAPTER or not places.is_plumbing(frame.filename):
            return frame
    return None
