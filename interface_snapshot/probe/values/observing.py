"""Ask each command's real parser for its help, and what an empty line, a bare flag and a set variable bind."""

from __future__ import annotations

import functools
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ..adapter import Command, Flag, Parameter, Rejected
from ..runtime import gaps
from . import conditions, literals, variables
from .encoding import REFUSED, encode
from .isolation import IsolatedQuestions, Question
from .parameters import Json
from .rendering import rendered

_BATCH_SIZE = 300  # Commands.
_MOST_BATCHES = 3  # At one time.
_MOST_WAITING = 450  # Commands. More than a batch, so that the last one is not tiny.
_WORTH_TWO_FORKS = 75  # Commands.
_TRUTH_TEXTS = ("true", "false", "1", "0")
_SEPARATORS = (" ", ":", ",")

Ask = Callable[[list[str], str], Any]
# What one question finds out: fields of `binds`, by the index of the parameter that they belong to.
Observation = list[tuple[int, Json]]


class Subject(NamedTuple):
    """A command and its parameters, each with the fields that stand for it in the snapshot."""

    command: Command
    fields: Json
    parameters: list[tuple[Parameter, Json]]


class Observer:
    """Fills in the `binds` and the `help_page` of commands. It asks in batches, while further ones are described."""

    def __init__(self, *, render: bool) -> None:
        self.pages: dict[str, str] = {}  # The rendered help, by path.
        self._render = render
        self._waiting: list[Subject] = []
        self._started: deque[_Batch] = deque()

    def add(self, subject: Subject) -> None:
        self._waiting.append(subject)
        if len(self._waiting) > _MOST_WAITING:
            self._start(_BATCH_SIZE)
        if len(self._started) > _MOST_BATCHES:
            self._started.popleft().finish(self.pages)

    def finish(self) -> None:
        if len(self._waiting) > _WORTH_TWO_FORKS:  # Nothing else is left to do, so two forks share the rest.
            self._start(len(self._waiting) // 2)
        self._start(len(self._waiting))
        while self._started:
            self._started.popleft().finish(self.pages)

    def _start(self, count: int) -> None:
        self._started.append(_Batch(self._waiting[:count], render=self._render))
        del self._waiting[:count]


class _Batch:
    def __init__(self, subjects: Sequence[Subject], *, render: bool) -> None:
        self._with_pages = [subject for subject in subjects if render and subject.command.render_help]
        self._with_values = [subject for subject in subjects if _needs_observing(subject.command)]
        # Pages and empty lines come first, since a flag's callback may leave something behind that changes them.
        asked: list[tuple[Subject, Callable[[], Observation]]]
        asked = [(subject, functools.partial(_omitted, subject)) for subject in self._with_values]
        asked += [(subject, question) for subject in self._with_values for question in _further_questions(subject)]
        self._asked = [subject for subject, _ in asked]
        questions: list[Question] = [functools.partial(_page, subject.command) for subject in self._with_pages]
        questions += [functools.partial(_with_reads, question) for _, question in asked]
        self._isolated = IsolatedQuestions(questions)

    def finish(self, pages: dict[str, str]) -> None:
        answers = self._isolated.answers()
        for subject, answer in zip(self._with_pages, answers):
            subject.fields["help_page"], page = answer or ("", "")
            if page:
                pages[subject.fields["path"]] = page
        for subject, answer in zip(self._asked, answers[len(self._with_pages) :]):
            if answer:
                _take_over(subject, *answer)
        for index in self._isolated.lost:
            path = [*self._with_pages, *self._asked][index].fields["path"]
            gaps.note(f"The parser of `{path}` hung or ended its process, so some values or its help are unknown.")
        for subject in self._with_values:
            _note_unobserved_defaults(subject)


def _page(command: Any) -> tuple[str, str]:
    return rendered(command.render_help)


def _take_over(subject: Subject, observation: Observation, reads: dict[str, list[str]], consulted: bool) -> None:
    variables.add(reads)
    if consulted:
        conditions.note_consultation()
    for index, binds in observation:
        fields = subject.parameters[index][1]
        fields["binds"].update(_members_as_choices(binds, fields.get("accepts", {}).get("choices", ())))


def _needs_observing(command: Command) -> bool:
    if command.ask is not None:
        return bool(command.flags or command.positionals)
    return any(callable(parameter.default) for parameter in (*command.flags, *command.positionals))


def _members_as_choices(value: Any, choices: Sequence[str]) -> Any:
    """The value with each enum member that is a choice as that word. Some parsers look the member up only later."""
    if not choices or not isinstance(value, (dict, list)):
        return value
    if isinstance(value, list):
        return [_members_as_choices(item, choices) for item in value]
    if value.get("$") == "enum":
        return value["value"] if value["value"] in choices else value
    return {key: _members_as_choices(item, choices) for key, item in value.items()}


def _with_reads(question: Callable[[], Observation]) -> tuple[Observation, dict[str, list[str]], bool]:
    """The observation, with what the program's code looked up meanwhile. A fork would take that with it."""
    known = variables.read()
    observation = question()
    reads = {name: texts for name, texts in variables.read().items() if name not in known}
    return observation, reads, conditions.were_consulted()


def _omitted(subject: Subject) -> Observation:
    ask = subject.command.ask
    together = _attempt(ask, [], "") if ask else None
    observation: Observation = []
    for index, (parameter, fields) in enumerate(subject.parameters):
        if fields["required"] and not fields.get("default"):
            continue
        if ask is None:
            values = _attempt(_call_default, parameter)
        else:
            values = _attempt(ask, [], parameter.dest) if together is None else together
        if values is not None and parameter.dest in values:
            observation.append((index, {"omitted": encode(values[parameter.dest])}))
    return observation


def _call_default(parameter: Any) -> Json:
    return {parameter.dest: parameter.default()} if callable(parameter.default) else {}


def _attempt(function: Callable[..., Any], *arguments: object) -> Any:
    try:
        return function(*arguments)
    except (Exception, SystemExit, Rejected):
        return None


def _further_questions(subject: Subject) -> Iterator[Callable[[], Observation]]:
    ask = subject.command.ask
    if ask is None:
        return
    for index, (parameter, fields) in enumerate(subject.parameters):
        if isinstance(parameter, Flag) and fields["arity"] in ("0", "?") and fields["no_opt"] != "prompt":
            yield functools.partial(_bare, ask, index, parameter)
        if parameter.env and (texts := _variable_texts(fields)):
            yield functools.partial(_with_variables, ask, index, parameter, texts)


def _bare(ask: Ask, index: int, flag: Flag) -> Observation:
    binds = {}
    for field, spellings in (("bare", flag.spellings), ("negated", flag.negations)):
        if not spellings:
            continue
        try:
            values = ask([spellings[0]], flag.dest)
        except SystemExit as stop:
            return [] if stop.code else [(index, {"exits": True})]
        # What a repeatable flag binds follows from its default and its constant.
        if flag.repeat == "last" and flag.dest in values:
            binds[field] = encode(values[flag.dest])
    return [(index, binds)]


def _variable_texts(fields: Json) -> Sequence[str]:
    """The texts that show how a variable is read. One that is taken whole reads as a word of the line does."""
    if fields["arity"] == "0":
        return _TRUTH_TEXTS if fields["repeat"] == "last" else ()
    if fields["arity"] in ("1", "?") and fields.get("repeat") != "append":
        return ()
    choices = fields.get("accepts", {}).get("choices") or ["1", "2"]
    return [separator.join((choices[0], choices[-1])) for separator in _SEPARATORS]


def _with_variables(ask: Ask, index: int, parameter: Parameter, texts: Sequence[str]) -> Observation:
    readings: dict[str, Json] = {}
    before = dict(os.environ)
    try:
        for name in parameter.env:
            for other in parameter.env:
                os.environ.pop(other, None)
            readings[name] = {}
            for text in texts:
                os.environ[name] = text
                try:
                    readings[name][text] = encode(ask([], parameter.dest)[parameter.dest])
                except Rejected:
                    readings[name][text] = REFUSED
    finally:
        for name in parameter.env:
            os.environ.pop(name, None)
        os.environ.update({name: before[name] for name in parameter.env if name in before})
    return [(index, {"variables": readings})]


def _note_unobserved_defaults(subject: Subject) -> None:
    """A callable default that gave no value can only be compared by its code."""
    for parameter, fields in subject.parameters:
        if fields.get("computed_default") and callable(parameter.default) and "omitted" not in fields["binds"]:
            fields["code"] = literals.of(parameter.default, fields["code"]).hash
