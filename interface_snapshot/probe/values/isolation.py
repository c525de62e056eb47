"""Run the program's own code so that a hang, an exit or a crash costs one answer and not the whole probe."""

from __future__ import annotations

import json
import os
import select
import signal
from collections.abc import Callable, Sequence
from typing import Any

_SECONDS = 10  # For one question.
_MOST_HANGS = 3  # After this many, the remaining questions are not asked.

Question = Callable[[], Any]


def answer_all(questions: Sequence[Question]) -> list[Any]:
    """Each question's JSON answer, or None where it gave none. They share one process for as long as it lives."""
    answers: list[Any] = []
    hangs = 0
    while len(answers) < len(questions) and hangs < _MOST_HANGS:
        given, hung = _in_a_fork(questions[len(answers) :])
        answers += given
        hangs += hung
        if len(answers) < len(questions):
            answers.append(None)
    return answers + [None] * (len(questions) - len(answers))


def _in_a_fork(questions: Sequence[Question]) -> tuple[list[Any], bool]:
    """The answers that a child process gave before it ended, and whether it had to be stopped."""
    if not hasattr(os, "fork"):
        return [_answer(question) for question in questions], False
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            for stream in (1, 2):  # What a callback prints is no part of the program's help.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            with open(writing, "w", encoding="ascii", buffering=1) as pipe:
                for question in questions:
                    pipe.write(json.dumps(_answer(question)) + "\n")
        finally:
            os._exit(0)
    os.close(writing)
    received, hung = _receive(reading, len(questions))
    os.close(reading)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return json.loads(b"[" + b",".join(received.split(b"\n")[:-1]) + b"]"), hung


def _answer(question: Question) -> Any:
    try:
        return question()
    except BaseException:  # The program's code may raise anything.
        return None


def _receive(pipe: int, lines: int) -> tuple[bytes, bool]:
    """What comes through the pipe, up to so many lines, and whether it fell silent."""
    chunks: list[bytes] = []
    while lines > 0:
        if not select.select([pipe], [], [], _SECONDS)[0]:
            return b"".join(chunks), True
        chunks.append(os.read(pipe, 1 << 16))
        if not chunks[-1]:
            break
        lines -= chunks[-1].count(b"\n")
    return b"".join(chunks), False
