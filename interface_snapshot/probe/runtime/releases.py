"""Notice that a built-in adapter has met a release of its framework that it does not know.

An adapter reads what it needs as plain attributes, with no default. So on such a release it raises, and the error is
recognised by where it was raised: in the adapter, and not in the program or the framework. The gate is then told, and
reads the program's help instead.

Say that click renames `Option.opts`. `option.opts` raises AttributeError in frameworks/click/parameters.py, `suspect`
keeps "the adapter for click does not know the release that it uses (...)", and the run's report carries that sentence.
"""

from __future__ import annotations

import functools
import mmap
import os
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

_PROBE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "")
_ADAPTERS = os.path.join(_PROBE, "frameworks", "")
_ADAPTER_PACKAGE = f"{__name__.rsplit('.', 2)[0]}.frameworks."

# Forks share this memory. The error may come in one of them, or be swallowed by the program.
_sentence = mmap.mmap(-1, mmap.PAGESIZE)
_unhooked: dict[str, str] = {}  # The sentence for each framework that could not be hooked, by its package.


def unknown(*, lacks_a_parser: bool) -> str:
    """Why the adapters cannot be trusted with this program, or "".

    A framework that could not be hooked may just be some library's import. It matters if no parser was found, or if it
    is running now, on top of the lesser parser that was.
    """
    if _sentence[0]:
        return _sentence[:].rstrip(b"\0").decode(errors="replace")
    for package, sentence in _unhooked.items():
        if lacks_a_parser or _is_running(package):
            return sentence
    return ""


def suspect(error: BaseException) -> None:
    """Take note of the error if a built-in adapter raised it."""
    if not isinstance(error, Exception):
        return
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    while frames and _only_looks_up(frames[-1]):
        frames.pop()
    module = ""
    while frames and frames[-1].f_code.co_filename.startswith(_PROBE):
        frame = frames.pop()
        if frame.f_code.co_filename.startswith(_ADAPTERS):
            module = frame.f_globals["__name__"]
    blame(module, error)


def blame(module: str, error: Exception) -> None:
    """Take note of the error if this is the module of a built-in adapter."""
    if is_built_in(module) and not _sentence[0]:
        sentence = _describe(module, error).encode()[: len(_sentence)]
        _sentence[: len(sentence)] = sentence


def note_unhooked(module: str, target: str, error: Exception) -> None:
    """The adapter in this module has failed to install its hooks in the framework's module `target`."""
    _unhooked[target.partition(".")[0]] = _describe(module, error)


def is_built_in(module: str) -> bool:
    return module.startswith(_ADAPTER_PACKAGE)


def watched(question: Callable[..., Any]) -> Callable[..., Any]:
    """For an adapter's function whose errors are taken as the program's answer. A missing name is no such answer."""
    return functools.partial(_watch, question)


def _watch(question: Callable[..., Any], *arguments: object) -> Any:
    try:
        return question(*arguments)
    except (AttributeError, ImportError) as error:
        suspect(error)
        raise


def _describe(module: str, error: Exception) -> str:
    framework = module.removeprefix(_ADAPTER_PACKAGE).partition(".")[0]
    return f"the adapter for {framework} does not know the release that it uses ({type(error).__name__}: {error})"


def _only_looks_up(frame: FrameType) -> bool:
    """Whether an error here just says that a name which the caller wants is missing."""
    return frame.f_code.co_name == "__getattr__" or _package_of(frame) == "importlib"


def _is_running(package: str) -> bool:
    return any(_package_of(frame) == package for frame, _ in traceback.walk_stack(sys._getframe()))


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
