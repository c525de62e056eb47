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


def unloadable(path: str, cause: object) -> ProbeError:
    if isinstance(cause, BaseException) and not isinstance(cause, ProbeError):
        releases.suspect(cause)
        cause = f"{type(cause).__name__}: {cause}"
    return ProbeError(f"its command `{path}` cannot be loaded: {cause}")


def require_lists(subject: object, *fields: str) -> None:
    """Where an adapter gives a lone string in place of a list, it would be read letter by letter."""
    for field in fields:
        if isinstance(getattr(subject, field, ()), str):
            raise ProbeError(f"its `adapter` file gives a string as `{field}`, which must be a list of strings")


def explain(error: BaseException) -> str:
    """The error's message, and for one of the program's own, where it was raised."""
    if isinstance(error, ProbeError):
        return str(error)
    releases.suspect(error)
    if releases.unknown():
        return releases.unknown()
    cause = f"{type(error).__name__}: {error}"
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if frame.filename == OWN_ADAPTER or not places.is_plumbing(frame.filename)]
    if not frames:
        return f"it raised {cause}"
    last = frames[-1]
    if last.filename == OWN_ADAPTER:
        return f"its `adapter` file raised {cause} (line {last.lineno})"
    return f"it raised {cause} ({os.path.basename(last.filename)}, line {last.lineno})"
