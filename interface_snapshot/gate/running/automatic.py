"""Hold the candidate to a reference's automatic lines.

The candidate runs each line once. Only a line that ends differently costs more:

1. The reference runs it a second time, in another process. What differs between its runs promises nothing.
2. A seeming break is put to further runs: is it just a made-up value that is refused, or a file with a private name?
3. The candidate runs it in a fresh process, as users would. If the break still shows, it blocks.

All that differs without breaking is one warning.
"""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from interface_snapshot.capture.conditions import today
from interface_snapshot.compare.findings import Finding
from interface_snapshot.compare.outcomes.files import NOT_WRITTEN
from interface_snapshot.compare.outcomes.text import without_times
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.gate.running.baseline import Baseline, batches_for
from interface_snapshot.gate.running.witnesses import program_version, witness_of
from interface_snapshot.lines.model import Outcome, Session
from interface_snapshot.surface.binding.binder import bind
from interface_snapshot.usage.automatic.cases import Addition, Case, Tried
from interface_snapshot.usage.automatic.causes import Causes
from interface_snapshot.usage.automatic.departures import Departure, departures
from interface_snapshot.usage.automatic.file_names import renamings
from interface_snapshot.usage.rules import OUTPUT_CHANGED, STATUS_CHANGED, TEXT_CHANGED

_SHOWN_DIFFS = 3

Cause = tuple[str, str, str]  # A command, a place and an event.


class _Seen(NamedTuple):
    """One departure, on one line."""

    case: Case
    departure: Departure
    path: str

    @property
    def session(self) -> Session:
        return self.case.session[: self.departure.step + 1]

    @property
    def cause(self) -> Cause:
        change = self.departure.change
        if change.event == NOT_WRITTEN:  # Its name comes from the line, which is no part of an identity.
            return self.path, "the file that is named after a word of the line", change.event
        if self.addition:  # Or the approval of one flag's failure would cover every other flag's.
            return self.path, change.place, f"{change.event} when {self.addition.label} is given"
        return self.path, change.place, change.event

    @property
    def addition(self) -> Addition | None:
        """The flag or variable, if just one was added to a line whose success has become a failure."""
        case, departure = self.case, self.departure
        now_fails = departure.is_status and departure.change.place == Outcome(0).status
        is_last = departure.step == len(case.plain) - 1
        return case.additions[0] if now_fails and is_last and len(case.additions) == 1 else None

    @property
    def length(self) -> tuple[object, ...]:
        session = self.session
        return len(session), len(session[-1].words) + len(session[-1].env), len(session[0].files), session[-1].words


def automatic_findings(
    pair: RevisionPair, baseline: Baseline, of_the_parser: Sequence[Finding], of_examples: Sequence[Finding]
) -> list[Finding]:
    """None of them repeats a finding of the parser or of an example."""
    judge = _Judge(pair, baseline, Causes(*pair.surfaces, pair.explaining(of_the_parser)))
    by_cause: dict[Cause, list[_Seen]] = {}
    for suspect in sorted(judge.suspects(), key=lambda suspect: suspect.length):
        by_cause.setdefault(suspect.cause, []).append(suspect)
    told = {(finding.path, finding.before, finding.after) for finding in of_examples}
    findings = []
    warnings: dict[str, _Seen] = {}  # The shortest line of each command.
    failing: set[tuple[str, str]] = set()  # Each command with a flag or variable that makes it fail.
    for cause, suspects in sorted(by_cause.items(), key=lambda item: (item[1][0].addition is None, item[0])):
        for suspect in suspects:
            change = suspect.departure.change
            is_told = (suspect.path, change.place, change.event) in told
            is_told |= suspect.departure.is_status and not failing.isdisjoint(judge.parameters_of(suspect))
            if is_told or (suspect.path in warnings and not change.breaks):
                continue
            seen = judge.examine(suspect)
            if seen and seen.departure.change.breaks:
                findings.append(_finding(cause, seen))
                if suspect.addition:
                    failing.add((suspect.path, suspect.addition.key))
                break
            if seen:
                warnings.setdefault(seen.path, seen)
    for finding in findings:
        warnings.pop(finding.path, None)  # What else differs there is most likely of the same making.
    return [*findings, *_warning(pair.cli.name, list(warnings.values()))]


class _Judge:
    def __init__(self, pair: RevisionPair, baseline: Baseline, causes: Causes) -> None:
        self._surface = pair.surfaces[0]
        self._reference = pair.old.capture
        self._old = batches_for(pair.cli, pair.old)
        self._new = batches_for(pair.cli, pair.new)
        self._version = program_version(pair)
        self._baseline = baseline
        self._causes = causes
        self._second_runs: dict[Case, Tried] = {}
        self._fresh_runs: dict[Case, Tried] = {}
        self._still_working: set[str] = set()  # The commands of which some line succeeds at the candidate.

    def suspects(self) -> list[_Seen]:
        """Where the candidate departs from the reference's first run."""
        # A flag on a line that failed without a word has nothing to break.
        promising = [each for each in self._baseline.tried if each.gave_a_result or not each.case.additions]
        firsts = {each.case: each for each in promising if each.outcomes[0].code is not None}
        untouched = {case: self._causes.apart_from(case) for case in firsts}
        suspects = []
        for candidate in self._new.run_all([case for case in firsts if untouched[case]]):
            first = firsts[candidate.case]
            if first.succeeded and candidate.succeeded:
                self._still_working.add(candidate.case.path)
            if first == candidate or not any(departures(first, first, candidate, self._version)):
                continue
            if not any(departures(first, self._kept_second_run(first.case), candidate, self._version)):
                continue
            case = untouched[candidate.case]
            if case and case != candidate.case:
                first, candidate = self._old.run(case), self._new.run(case)
            suspects += self._seen(first, first, candidate)
        return suspects

    def _kept_second_run(self, case: Case) -> Tried:
        """It spares the reference's install where a line only shows chance. Anything more is run afresh."""

        def run() -> Tried:
            return self._second_run(case)

        return self._reference.cached(Tried, run, "again", case, today(), keep=lambda tried: tried.gave_a_result)

    def _second_run(self, case: Case) -> Tried:
        if case not in self._second_runs:
            self._second_runs[case] = self._old.run(case, again=True)
        return self._second_runs[case]

    def parameters_of(self, seen: _Seen) -> list[tuple[str, str]]:
        """The flags and variables that its line gives, each with the command."""
        line = seen.session[-1]
        keys = [use.parameter.key for level in bind(self._surface, line.words).levels for use in level.uses]
        return [(seen.path, key) for key in (*keys, *(f"${name}" for name, _ in line.env))]

    def examine(self, suspect: _Seen) -> _Seen | None:
        """What is left of a suspect after the further runs: a break, a mere difference, or nothing."""
        seen = self._again(suspect, self._new.run(suspect.case))
        if seen is None or not seen.departure.change.breaks:
            return seen
        if seen.departure.is_status and self._old.run(seen.case).outcomes[seen.departure.step].succeeded:
            seen = self._new_failure(seen)
        elif seen.departure.change.event == NOT_WRITTEN and not self._follows_a_word(seen):
            seen = seen._replace(departure=seen.departure.as_warning())
        if seen is None or not seen.departure.change.breaks:
            return seen
        if seen.case not in self._fresh_runs:
            self._fresh_runs[seen.case] = self._new.run_fresh(seen.case)
        return self._again(seen, self._fresh_runs[seen.case])

    def _again(self, suspect: _Seen, candidate: Tried) -> _Seen | None:
        """The same departure, if it holds against both runs of the reference."""
        case = suspect.case
        found = self._seen(self._old.run(case), self._second_run(case), candidate)
        return next((seen for seen in found if seen.cause == suspect.cause), None)

    def _seen(self, first: Tried, second: Tried, candidate: Tried) -> list[_Seen]:
        session = first.case.session
        return [
            _Seen(first.case, departure, bind(self._surface, session[departure.step].words).command.path)
            for departure in departures(first, second, candidate, self._version)
        ]

    def _new_failure(self, seen: _Seen) -> _Seen | None:
        """A made-up value that is refused by itself only warns: the program may just check its input now."""
        case, warning = seen.case, seen._replace(departure=seen.departure.as_warning())
        if not case.additions or seen.departure.step < len(case.plain) - 1:
            outcome = self._new.run(case).outcomes[seen.departure.step]
            is_named = any(word in outcome.stderr + outcome.stdout for word in case.made_up)
            return warning if case.made_up and (is_named or seen.path in self._still_working) else seen
        if self._fails_now(case.adding()):
            return None  # The plain line tells that.
        if len(case.additions) == 1:
            return warning if any(value.made_up for value in case.additions[0].values) else seen
        if any(self._fails_now(case.adding(addition)) for addition in case.additions):
            return None
        for addition in case.additions:
            fewer = case.adding(*(other for other in case.additions if other != addition))
            if self._fails_now(fewer):
                case = fewer
        return seen._replace(case=case)

    def _fails_now(self, case: Case) -> bool:
        return not self._new.run(case).succeeded and self._old.run(case).succeeded

    def _follows_a_word(self, seen: _Seen) -> bool:
        for case, file in renamings(seen.case, seen.departure.step, seen.departure.change.file):
            if file in map(without_times, self._old.run(case).outcomes[-1].files):
                return True
        return False


def _finding(cause: Cause, seen: _Seen) -> Finding:
    path, place, event = cause
    change, session = seen.departure.change, seen.session
    sentences = [f"The file {change.file} is missing."] if event == NOT_WRITTEN else []
    if len(session) > 1:
        sentences.append(f"It follows: {'; '.join(_typed(path, line.words) for line in session[:-1])}.")
    if session[-1].origin:
        sentences.append(f"The line is from {session[-1].origin}.")
    rule = STATUS_CHANGED if seen.departure.is_status else OUTPUT_CHANGED
    detail = "\n".join(filter(None, (change.detail, " ".join(sentences))))
    return Finding(
        rule.kind,
        path,
        before=place,
        after=event,
        witness=witness_of(session),
        detail=detail,
        source=session[-1].source,
    )


def _warning(name: str, differences: Sequence[_Seen]) -> list[Finding]:
    if not differences:
        return []
    lines = []
    for seen in differences[:_SHOWN_DIFFS]:
        change = seen.departure.change
        what = f"{change.place} {change.event}"
        if seen.departure.is_status:
            what = f"it ends with {change.event}, and not with {change.place}"
        lines += [f"`{_typed(name, seen.session[-1].words)}`: {what}.", change.detail]
    paths = [seen.path for seen in differences]
    path = paths[0] if len(paths) == 1 else name
    subject = "the outcome" if len(paths) == 1 else f"the outcome of {', '.join(paths)}"
    detail = "\n".join(filter(None, lines))
    source = differences[0].session[-1].source
    return [Finding(TEXT_CHANGED.kind, path, before=subject, after="differs", detail=detail, source=source)]


def _typed(path: str, words: Sequence[str]) -> str:
    return shlex.join([path.partition(" ")[0], *words])
