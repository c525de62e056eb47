"""Why a program cannot be captured. Each message continues a sentence about that program."""

from __future__ import annotations

import os
import traceback

from . import places


class ProbeError(Exception):
    pass


class Absent(ProbeError):
    """The revision has no such program, which differs from having one that fails."""


def unloadable(path: str, cause: object) -> ProbeError:
    if isinstance(cause, BaseException) and not isinstance(cause, ProbeError):
        cause = f"{type(cause).__name__}: {cause}"
    return ProbeError(f"its command `{path}` cannot be loaded: {cause}")


def explain(error: BaseException) -> str:
    """The error's message, and for one of the program's own, where it was raised."""
    if isinstance(error, ProbeError):
        return str(error)
    message = f"it raised {type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not places.is_plumbing(frame.filename)]
    if not frames:
        return message
    return f"{message} ({os.path.basename(frames[-1].filename)}, line {frames[-1].lineno})"
