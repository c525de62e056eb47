"""A word that the reference's program refused after parsing, while it took the line without it, never worked.

So a check that moves from a command's body into its parser is no break. But a run may also fail for want of a file or
of the network, and a lost flag must not pass for that. A refusal therefore counts only if it is no crash, confinement
had no part in it, and no line with the word is known to work.
"""

from msgspec.structs import replace

from interface_snapshot.compare.findings import Finding
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.gate.running.baseline import Baseline, batches_for
from interface_snapshot.gate.running.witnesses import witness_of
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.usage.automatic import values
from interface_snapshot.usage.automatic.cases import Addition, Case, Tried, best_of
from interface_snapshot.usage.automatic.showing import Showing
from interface_snapshot.usage.lines.legacy import flag_uses


class NeverWorked:
    def __init__(self, pair: RevisionPair, baseline: Baseline) -> None:
        self._old_surface, self._new_surface = pair.surfaces
        self._baseline = baseline
        self._old = batches_for(pair.cli, pair.old)
        self._old.take_over(baseline.tried)

    def verdict(self, finding: Finding) -> Finding | None:
        """The finding, unless the reference refused the word that it is about."""
        assert finding.witness
        showing = Showing(self._old_surface, finding, finding.witness)
        if extras := bind(self._old_surface, finding.witness.argv).levels[-1].extras:
            return None if self._refuses_left_over(showing.witness, extras) else finding
        if finding.kind in ("group_tightened", "combination_refused"):
            return None if self._refuses_together(showing) else finding
        parameter = showing.parameter
        if parameter is None or not showing.uses or finding.witness.effect != "rejected":
            return finding
        is_about_a_value = self._takes_it_still(finding) and bool(showing.uses[0].values)
        if not is_about_a_value and parameter.arity != "0":
            return finding  # Its value is made up, so a refusal would say nothing of the flag.
        if not self._is_refused_everywhere(showing, finding):
            return finding
        if is_about_a_value and parameter.accepts.choices is None:
            return self._with_a_word_that_worked(showing, finding)
        # The reference declares the word, so it may work where something is set up that a scratch folder lacks.
        detail = "The reference refuses this word too, after parsing, on each line that works without it."
        return replace(finding, only_warns=True, detail=detail)

    def _refuses_left_over(self, witness: Case, extras: list[str]) -> bool:
        line = witness.plain[0]
        without = Case((replace(line, words=tuple(word for word in line.words if word not in extras)),), witness.path)
        runs = self._old.run_all([witness, without])
        return len(runs) == 2 and _is_refusal(runs[0], extras) and runs[1].succeeded

    def _refuses_together(self, showing: Showing) -> bool:
        """Whether the reference refuses the witness's flags beside each other, and says so by naming them."""
        line = showing.witness.plain[0]
        level = bind(self._old_surface, line.words).levels[-1]
        uses = [use for use, flag in flag_uses(level) if not flag.required]
        if len(uses) < 2:
            return False
        keys = {use.parameter.key for use in uses}
        working = [each for each in self._baseline.tried if each.succeeded and each.case.path == showing.witness.path]
        if any(keys <= self._keys_of(each.case) for each in working):
            return False
        cases = [showing.witness]
        if best := best_of([each for each in working if keys.isdisjoint(self._keys_of(each.case))]):
            base = Case(best.case.session, best.case.path)
            at = bind(self._old_surface, base.plain[-1].words).levels[-1].position + 1
            cases = [base.adding(*(Addition(use.parameter.key, at, (use.spelling, *use.values)) for use in uses))]
        runs = self._old.run_all(cases)
        return bool(runs) and all(_is_refusal(runs[0], [use.spelling]) for use in uses)

    def _keys_of(self, case: Case) -> set[str]:
        return {use.parameter.key for use in bind(self._old_surface, case.session[-1].words).levels[-1].uses}

    def _takes_it_still(self, finding: Finding) -> bool:
        """Whether the candidate has the parameter, and only refuses the witness's value."""
        assert finding.witness
        problems = bind(self._new_surface, finding.witness.argv, finding.witness.env).problems
        return all(problem.code == "invalid_value" for problem in problems)

    def _is_refused_everywhere(self, showing: Showing, finding: Finding) -> bool:
        words = [word for use in showing.uses for word in use.values] or [showing.uses[0].spelling]
        for tried in self._baseline.tried:
            if (
                tried.succeeded
                and tried.case.path == showing.witness.path
                and set(words) <= set(tried.case.session[-1].words)
            ):
                return False
        working = [case for case in showing.working_lines(self._baseline.tried) if self._old.run(case).succeeded]
        cases = list(filter(None, map(showing.like_the_witness, working)))
        # A value that is no number, say, may also make the body crash.
        may_crash = bool(showing.uses[0].values)
        return bool(cases) and all(_is_refusal(self._old.run(case), words, may_crash=may_crash) for case in cases)

    def _with_a_word_that_worked(self, showing: Showing, finding: Finding) -> Finding | None:
        """The witness's value was made up, and another that the candidate refuses may have worked."""
        parameter = showing.parameter
        assert parameter
        [base, *_] = showing.working_lines(self._baseline.tried)
        words = [value.word for value in (*values.help_words(parameter), *values.declared_values(parameter))]
        cases = [showing.with_words(base, (word,)) for word in words]
        cases += [tried.case for tried in self._baseline.tried if tried.succeeded and tried.case.path == base.path]
        for case in filter(None, cases):
            problems = bind(self._new_surface, case.session[-1].words).problems
            is_refused = any(problem.code == "invalid_value" for problem in problems)
            if is_refused and self._gives(case, parameter.key, problems[0].token) and self._old.run(case).succeeded:
                return replace(finding, witness=replace(witness_of(case.session), effect="rejected", seen_in="parsers"))
        if parameter.has_custom_code or finding.kind.startswith("converter"):
            return replace(finding, only_warns=True)  # The binder cannot tell which other words it refuses now.
        return None

    def _gives(self, case: Case, key: str, word: str) -> bool:
        levels = bind(self._old_surface, case.session[-1].words).levels
        return any(use.parameter.key == key and word in use.values for level in levels for use in level.uses)


def _is_refusal(tried: Tried, words: list[str], *, may_crash: bool = False) -> bool:
    """Whether the program failed, and named one of these words as the cause. With `may_crash`, a crash counts too."""
    outcome = tried.outcomes[-1]
    if not outcome.code or outcome.advice:
        return False
    if outcome.crashed:  # A trace seldom names the word.
        return may_crash
    said = "\n".join((outcome.stdout + outcome.stderr).strip().splitlines()[-3:])
    return any(word in said for word in words)
