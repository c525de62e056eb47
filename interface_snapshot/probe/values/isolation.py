"""Run the program's own code so that a hang, an exit or a crash costs one answer and not the whole probe."""

from __future__ import annotations

import json
import os
import select
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from typing import IO, Any

_SECONDS = 10  # For one question.
_MOST_HANGS = 3  # After this many, the remaining questions are not asked.

Question = Callable[[], Any]


class IsolatedQuestions:
    """Questions that a fork answers while this process goes on. They share that fork for as long as it lives."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.lost: list[int] = []  # After `answers`: the questions that ended their fork, or were left unasked.
        self._questions = questions
        self._fork = _Fork(questions) if questions and hasattr(os, "fork") else None

    def answers(self) -> list[Any]:
        """Each question's JSON answer, or None where it gave none."""
        if self._fork is None:
            return [_answer(question) for question in self._questions]
        answers, hangs = self._fork.wait()
        while len(answers) + 1 < len(self._questions) and hangs < _MOST_HANGS:
            self.lost.append(len(answers))
            answers.append(None)
            given, hung = _Fork(self._questions[len(answers) :]).wait()
            answers += given
            hangs += hung
        self.lost += range(len(answers), len(self._questions))
        return answers + [None] * (len(self._questions) - len(answers))


class _Fork:
    """Writes one line for each answer to a file, so that it never waits for a reader, and then closes a pipe."""

    _lines: IO[bytes]
    _ended: int
    _process: int

    def __init__(self, questions: Sequence[Question]) -> None:
        if sys.platform == "win32":
            raise NotImplementedError
        self._lines = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._ended, ending = os.pipe()
        self._process = os.fork()
        if not self._process:
            try:
                for stream in (1, 2):  # What a callback prints is no part of the program's help.
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                for question in questions:
                    self._lines.write(f"{json.dumps(_answer(question))}\n".encode())
                os.write(ending, b".")  # A process that the program forked may hold the pipe open.
            finally:
                os._exit(0)
        os.close(ending)

    def wait(self) -> tuple[list[Any], int]:
        """The answers that it gave before it ended, and 1 if it had to be stopped."""
        hung = self._falls_silent()
        os.close(self._ended)
        if sys.platform != "win32":
            os.kill(self._process, signal.SIGKILL)
        os.waitpid(self._process, 0)
        with self._lines:
            self._lines.seek(0)
            whole_lines = self._lines.read().split(b"\n")[:-1]
        return json.loads(b"[" + b",".join(whole_lines) + b"]"), int(hung)

    def _falls_silent(self) -> bool:
        while True:
            size = os.fstat(self._lines.fileno()).st_size
            if select.select([self._ended], [], [], _SECONDS)[0]:
                return False
            if os.fstat(self._lines.fileno()).st_size == size:
                return True


def _answer(question: Question) -> Any:
    try:
        return question()
    except BaseException:  # The program's code may raise anything.
        return None
