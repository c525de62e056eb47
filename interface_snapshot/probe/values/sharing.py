"""Replay many samples from one run, since the program's way to its parser costs more than the parsing does.

The samples of one parameter share a fork. Code with a memory, such as "this flag was given already", would then answer
the later ones wrongly. So the first is asked again at the end, and if that differs, each gets a fork of its own.
"""

from __future__ import annotations

import functools
import gc
from collections.abc import Callable, Sequence

from ..runtime import forks
from ..search.finding import Found
from ..search.words import HELP
from .isolation import IsolatedQuestions
from .parameters import Json
from .replaying import replay

Words = Sequence[str]


def replay_others(found: Found, line: Words, others: Sequence[tuple[Words, Words]]) -> list[Json | None]:
    """An answer for each other line with its armed destinations. None for one that might not have come this way."""
    offsets = _offsets(found, line)
    if not others or offsets is None or not forks.CAN_FORK or _steers_a_stage(found, line):
        return []
    taken = list(line[: max(offsets)])  # These words led here.
    by_armed: dict[tuple[str, ...], dict[int, Callable[[], Json]]] = {}
    for index, (words, armed) in enumerate(others):
        if list(words[: len(taken)]) == taken and not _steers_a_stage(found, words):
            ask = functools.partial(_replay_instead, found, offsets, words, armed)
            by_armed.setdefault(tuple(armed), {})[index] = ask
    gc.freeze()  # A fork that collects garbage would copy every page of memory.
    answers: dict[int, Json | None] = {}
    for questions in by_armed.values():
        answers.update(zip(questions, _ask(list(questions.values()))))
    return [answers.get(index) for index in range(len(others))]


def _offsets(found: Found, line: Words) -> list[int] | None:
    """Where in the line the words of each parser begin. None if the program changed them on the way."""
    offsets = []
    for met in (*found.stages, found.final):
        words = [str(word) for word in met.parser.words]
        if words[-1:] == [HELP]:
            words.pop()
        offsets.append(len(line) - len(words))
        if offsets[-1] < 0 or list(line[offsets[-1] :]) != words:
            return None
    return offsets


def _steers_a_stage(found: Found, line: Words) -> bool:
    """Whether it has a flag of an early parser, after which the program may build another final one."""
    spellings = {spelling for stage in found.stages for flag in stage.flags for spelling in flag.spellings}
    return any(word.partition("=")[0] in spellings for word in line)


def _replay_instead(found: Found, offsets: Sequence[int], line: Words, armed: Words) -> Json:
    for met, offset in zip((*found.stages, found.final), offsets):
        met.parser.words = [*line[offset:], HELP]
    return replay(found, line, armed)


def _ask(questions: Sequence[Callable[[], Json]]) -> list[Json | None]:
    answers = IsolatedQuestions([*questions, questions[0]]).answers()
    if answers.pop() == answers[0] and None not in answers:
        return answers
    return [IsolatedQuestions([question]).answers()[0] for question in questions]
