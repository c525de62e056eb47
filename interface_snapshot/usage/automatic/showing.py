"""Lines on which a finding of the parser could show, and their controls.

A witness is made for a parser, and often names files that do not exist. So its flag is also put on lines that are
known to work.
"""

from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.compare.witness.lines import flag_words
from interface_snapshot.lines.model import Line
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.surface.binding.level import Level, Use
from interface_snapshot.surface.binding.values import domains
from interface_snapshot.surface.model import Flag, Parameter
from interface_snapshot.surface.tree import Surface
from interface_snapshot.usage.automatic import generator, values
from interface_snapshot.usage.automatic.cases import Addition, Case, Tried, Value, best_of

_MOST_LINES = 12  # That work, for one finding.
_MOST_CONTROLS = 4


class Showing:
    def __init__(self, surface: Surface, finding: Finding, witness: Witness) -> None:
        self._surface = surface
        self._finding = finding
        self._line = Line(witness.argv, env=tuple(witness.env.items()))
        self.witness = Case((self._line,), bind(surface, witness.argv, witness.env).command.path)
        self.uses = self._uses_in(self.witness)  # Of the finding's parameter.
        self.is_omission = not self.uses

    @property
    def parameter(self) -> Parameter | None:
        command = self._surface.resolve(self._finding.path)
        parameters = (*command.flags, *command.positionals) if command else ()
        return next((each for each in parameters if each.key == self._finding.flag), None)

    def cases(self, baseline: Sequence[Tried]) -> list[Case]:
        """The witness, and working lines that give or omit the parameter as it does."""
        working = self.working_lines(baseline)
        if not self.is_omission:
            working = working[:2]
        cases = [self.witness, *filter(None, map(self.like_the_witness, working)), *self._giving_it(baseline)]
        return list({case.session: case for case in cases}.values())

    def _giving_it(self, baseline: Sequence[Tried]) -> list[Case]:
        """Lines that have the witness's words for the parameter already. A flag may work only beside another."""
        given = [use.values for use in self.uses]
        if not given or self._line.env:
            return []
        own = (each.case for each in baseline if each.case.path == self.witness.path and each.gave_a_result)
        alike = (case for case in own if [use.values for use in self._uses_in(case)] == given)
        return [_flattened(case) for case in islice(alike, _MOST_LINES)]

    def working_lines(self, baseline: Sequence[Tried]) -> list[Case]:
        """Lines of the finding's command that leave its flag out, the best first."""
        prefix = f"{self._finding.path} "
        found = [each for each in baseline if f"{each.case.path} ".startswith(prefix) and each.gave_a_result]
        if isinstance(self.parameter, Flag) or self.is_omission:
            found = [each for each in found if not self._uses_in(each.case)]
        best = best_of([each for each in found if not each.case.additions])
        found.sort(key=lambda each: (each is not best, not each.outcomes[-1].stdout, len(each.case.additions)))
        return [_flattened(each.case) for each in found[:_MOST_LINES]]

    def like_the_witness(self, case: Case) -> Case | None:
        """The case with the witness's variables, and with its words for the parameter."""
        case = _flattened(case.adding(Addition("", env=self._line.env)))
        for use in self.uses:
            given = self.with_words(case, use.values, use.spelling)
            if given is None:
                return None
            case = given
        return case

    def controls(self, case: Case) -> list[Case]:
        """The case with other values for the parameter."""
        parameter = self.parameter
        if parameter is None:
            return []
        if parameter.arity == "0" and isinstance(parameter, Flag):
            if self.is_omission:
                spellings = [words[0] for words in (parameter.spellings, parameter.negations) if words]
                return list(filter(None, (self.with_words(case, (), spelling) for spelling in spellings)))
            return [self.without_it(case)]
        plain = self.without_it(case) if isinstance(parameter, Flag) else case
        return list(filter(None, (self.with_words(plain, (word,)) for word in self._other_words(parameter))))

    def _other_words(self, parameter: Parameter) -> list[str]:
        # That a run tells 10 from 1 does not show that it would tell 10 from 20. So a new number is its own control.
        if domains(parameter)[0].numeric and self._finding.kind.endswith("default_changed"):
            words = (self._finding.before, self._finding.after)
            if all(map(domains(parameter)[0].takes, words)):
                return [self._finding.after]
        given = [*values.marked_words(parameter), *values.declared_values(parameter)]
        taken = {parameter.default, *(word for use in self.uses for word in use.values)}
        return [value.word for value in given if value.word not in taken][:_MOST_CONTROLS]

    def with_words(self, case: Case, words: tuple[str, ...], spelling: str = "") -> Case | None:
        """The case with these values for the parameter. None if its line has no place for them."""
        level, parameter = self._level_in(case), self.parameter
        if level is None or parameter is None:
            return None
        if isinstance(parameter, Flag):
            is_last = not words and parameter.arity != "0"  # Or it would take an operand for its value.
            at = len(case.session[-1].words) if is_last else level.position + 1
            return _flattened(case.adding(Addition(parameter.key, at, flag_words(parameter, spelling, words))))
        if present := self._uses_in(case):
            return generator.with_value(self._surface, case, present[0], Value(words[0])) if words else None
        return _flattened(case.adding(Addition(parameter.key, len(case.session[-1].words), words)))

    def without_it(self, case: Case) -> Case:
        line = case.session[-1]
        words = list(line.words)
        for use in reversed(self._uses_in(case)):
            is_attached = use.spelling and words[use.position] != use.spelling
            count = 1 if is_attached else len(use.values) + bool(use.spelling)
            del words[use.position : use.position + count]
        return Case((*case.session[:-1], replace(line, words=tuple(words))), case.path)

    def _level_in(self, case: Case) -> Level | None:
        levels = bind(self._surface, case.session[-1].words).levels
        return next((level for level in levels if level.command.path == self._finding.path), None)

    def _uses_in(self, case: Case) -> list[Use]:
        level = self._level_in(case)
        return [use for use in level.uses if use.parameter.key == self._finding.flag] if level else []


def _flattened(case: Case) -> Case:
    """The case with its additions as a part of its lines."""
    return Case(case.session, case.path, case.values)
