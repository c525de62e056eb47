"""The one comparison of parsed lines: two outcomes of the reference, and one of the candidate.

A line promises something only if the reference takes it. If the candidate then makes something else of it, the
reference is asked again, from another start. What differs between its own two outcomes is chance:

    line           reference   candidate   reference again   verdict
    --size 4k      4096        refused     4096              rejected
    --size 4m      4194304     4000000     4194304           reparsed
    --size 4       4           4                             alike
    --size hello   refused                                   refused_before
    --salt a       "a-91f3"    "a-07c2"    "a-5be0"          alike
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from interface_snapshot.compare.findings import Effect
from interface_snapshot.lines.model import Line
from interface_snapshot.lines.parsed import UNKNOWN, Parsed
from interface_snapshot.surface.bound_values import VARIES, identical

Parse = Callable[[Sequence[Line]], Sequence[Parsed]]  # An outcome for each line.
Verdict = Effect | Literal["alike", "refused_before", "unknown"]


class Parsers(NamedTuple):
    reference: Parse
    reference_again: Parse  # From another start.
    candidate: Parse


class Question(NamedTuple):
    line: Line
    # Given the reference's outcome and the candidate's, which both bound the line: does a value of interest differ?
    differs: Callable[[Parsed, Parsed], bool]
    expects_refusal: bool = False  # The declarations or an earlier run show one, so it cannot be chance.


class Answer(NamedTuple):
    verdict: Verdict
    before: Parsed
    after: Parsed

    @property
    def effect(self) -> Effect | None:
        if self.verdict == "rejected" or self.verdict == "reparsed":
            return self.verdict
        return None


def ask(questions: Sequence[Question], parsers: Parsers) -> list[Answer]:
    """An answer to each question. Each of the three runs is one batch."""
    before = _outcomes(parsers.reference, [question.line for question in questions])
    after = _outcomes(parsers.candidate, [line for line, outcome in before.items() if outcome.accepted])
    answers = [_answer(each, before[each.line], after.get(each.line, UNKNOWN)) for each in questions]

    suspects = [index for index, answer in enumerate(answers) if _may_be_chance(questions[index], answer)]
    again = _outcomes(parsers.reference_again, [questions[index].line for index in suspects])
    for index in suspects:
        question = questions[index]
        promised = _common_part(before[question.line], again[question.line])
        answers[index] = _answer(question, promised, after[question.line])
    return answers


def _outcomes(parse: Parse, lines: Sequence[Line]) -> dict[Line, Parsed]:
    distinct = list(dict.fromkeys(lines))
    if not distinct:
        return {}
    return dict(zip(distinct, parse(distinct), strict=True))


def _answer(question: Question, before: Parsed, after: Parsed) -> Answer:
    verdict: Verdict = "alike"
    if before.accepted is False:
        verdict = "refused_before"
    elif before.accepted is None or after.accepted is None:
        verdict = "unknown"
    elif not after.accepted:
        verdict = "rejected"
    elif before.exited != after.exited or (not before.exited and question.differs(before, after)):
        verdict = "reparsed"
    return Answer(verdict, before, after)


def _may_be_chance(question: Question, answer: Answer) -> bool:
    return answer.verdict == "reparsed" or (answer.verdict == "rejected" and not question.expects_refusal)


def _common_part(first: Parsed, second: Parsed) -> Parsed:
    """What two outcomes of the reference agree on."""
    if (first.accepted, first.exited, first.commands) != (second.accepted, second.exited, second.commands):
        return UNKNOWN
    values = dict(first.values)
    for dest, bound in first.values.items():
        if not identical(bound, second.values.get(dest)):
            values[dest] = [VARIES] * len(bound)
    return replace(first, values=values)
