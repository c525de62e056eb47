"""Answer one request: describe the program's parser, or replay command lines through it."""

from __future__ import annotations

import json
import os
import signal
import sys
import traceback
from typing import Any

from . import argparse_params, argparse_tree, click_tree, entry, guard, machine, optparse_tree, places, replay, text
from .describing import Description, ProbeError
from .intercept import Found, Interceptor

_DESCRIBERS = {"click": click_tree.describe, "argparse": argparse_tree.describe, "optparse": optparse_tree.describe}


def main(request_file: str) -> None:
    with open(request_file, encoding="utf-8") as stream:
        request = json.load(stream)
    _end_with_the_gate()
    guard.install(request["scratch"])
    machine.pin(elsewhere=request["elsewhere"])
    places.watch_the_environment()
    try:
        answer = _answer(request)
    except entry.Absent as absent:
        answer = {"error": str(absent), "absent": True}
    except ProbeError as error:
        answer = {"error": str(error)}
    except BaseException as error:
        answer = {"error": _crash(error)}
    answer["env_reads"] = places.variables_read()
    with open(request["answer"], "w", encoding="utf-8") as stream:
        json.dump(answer, stream)
    os._exit(0)  # The program's threads and exit handlers have no part in this.


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    program = entry.Program(request)
    interceptor = Interceptor(program.run)
    found = interceptor.find([])
    text.learn_paths(program.source_roots(), request["checkout"])
    description = Description(request["exclude"], interceptor, _DESCRIBERS, argparse_params.flags_of)
    description.describe(found, request["name"] or _own_name(found) or program.name)
    program.prove_origin()
    if request["lines"] is not None:
        return {"replays": replay.replay(found, request["lines"], description)}
    facts = {"may_vary": machine.may_vary(), "borrowed": program.borrowed_files()}
    return {"commands": description.commands, "places": description.places, **facts}


def _own_name(found: Found) -> str:
    name = str(getattr(found.parser, "name", None) or getattr(found.parser, "prog", None) or "")
    return "" if name == "main" or " " in name else name


def _crash(error: BaseException) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not places.is_plumbing(f.filename)]
    where = f" ({os.path.basename(frames[-1].filename)}, line {frames[-1].lineno})" if frames else ""
    return f"it raised {type(error).__name__}: {error}{where}"


def _end_with_the_gate() -> None:
    """Standard input is a pipe that the gate holds open, so even a killed gate leaves no probe behind.

    Its closing signals the whole process group. A waiting thread would upset programs that use gevent.
    """
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform != "win32":
        import fcntl

        signal.signal(signal.SIGIO, lambda *_: os._exit(1))
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
