"""Let the program decide what a finding of its parser is worth.

Say that `--codec` had no default, and now has the default `gzip`. Both programs run a line without the flag. If they
differ, that blocks. If they agree, the run may simply be blind to this flag, so the reference also runs a *control*,
`--codec zstd`. If that differs, the run can see the value, and the change is harmless. If nothing shows at all,
compare/doubts.py says whether the finding blocks or only warns.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from interface_snapshot.compare import doubts
from interface_snapshot.compare.confirming import AS_BEFORE
from interface_snapshot.compare.findings import Finding, Witness
from interface_snapshot.compare.outcomes.changes import Change, Outcomes
from interface_snapshot.compare.outcomes.output import output_changes
from interface_snapshot.compare.outcomes.text import ProgramVersion, last_words, may_be_masked
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.gate.running.baseline import Baseline, batches_for
from interface_snapshot.gate.running.refused_words import NeverWorked
from interface_snapshot.gate.running.witnesses import program_version, witness_of
from interface_snapshot.usage.automatic.cases import Case, Tried, has_result
from interface_snapshot.usage.automatic.departures import is_help
from interface_snapshot.usage.automatic.showing import Showing

_ONCE_SHOWN = {
    "default_became_unset": "default_dropped",
    "default_respelled": "flag_default_changed",
    "switch_stored_elsewhere": "flag_no_opt_changed",
}
_UNSEEN = "Both parsers bind this line alike, and no run showed a difference."


def judged_without_running(pair: RevisionPair, findings: Sequence[Finding]) -> list[Finding]:
    return [_unproved(pair, finding) for finding in findings]


def judged_by_running(pair: RevisionPair, baseline: Baseline, findings: Sequence[Finding]) -> list[Finding]:
    judge = _Judge(pair, baseline)
    never_worked = NeverWorked(pair, baseline)
    judged = []
    for finding in findings:
        kept: Finding | None = finding
        if finding.witness and pair.blocks(finding):
            kept = None if judge.only_shows_help(finding, finding.witness) else never_worked.verdict(finding)
        if kept and kept.witness and (doubts.is_about_a_bound_value(kept) or kept.detail == AS_BEFORE):
            kept = judge.verdict(kept, kept.witness)
        if kept:
            judged.append(kept)
    return judged


def _unproved(pair: RevisionPair, finding: Finding) -> Finding:
    if finding.detail == AS_BEFORE:
        return replace(finding, only_warns=True, detail=_UNSEEN)
    if pair.blocks(finding) and doubts.only_warns(finding, *pair.surfaces):
        return replace(finding, only_warns=True)
    return finding


class _Judge:
    def __init__(self, pair: RevisionPair, baseline: Baseline) -> None:
        self._pair = pair
        self._baseline = baseline
        self._old = batches_for(pair.cli, pair.old)
        self._new = batches_for(pair.cli, pair.new)
        self._old.take_over(baseline.tried)
        self._version = program_version(pair)

    def only_shows_help(self, finding: Finding, witness: Witness) -> bool:
        """Whether both programs answer with their help and with success, though only one parser takes the line."""
        if finding.flag or witness.effect != "rejected":
            return False
        case = Showing(self._pair.surfaces[0], finding, witness).witness
        runs = (side.run_all([case]) for side in (self._old, self._new))
        return all(tried and tried[0].succeeded and is_help(tried[0].outcomes[-1].stdout) for tried in runs)

    def verdict(self, finding: Finding, witness: Witness) -> Finding | None:
        showing = Showing(self._pair.surfaces[0], finding, witness)
        agreeing = []
        for first in self._old.run_all(showing.cases(self._baseline.tried)):
            if not has_result(first.outcomes[-1]):
                continue
            change = self._difference(first.case, self._new.run(first.case))
            if change is None:
                agreeing.append(first.case)
            elif self._is_caused_by_the_parameter(showing, first.case):
                confirmed = self._difference(first.case, self._new.run_fresh(first.case))
                if confirmed:
                    return _shown(finding, first.case, confirmed)
        values = doubts.values_of(finding, *self._pair.surfaces)
        is_masked = values is not None and may_be_masked(*values)
        if not is_masked and any(self._sees_the_value(showing, case) for case in agreeing):
            return None
        return _unproved(self._pair, finding)

    def _difference(self, case: Case, other: Tried) -> Change | None:
        """How another run of a case's last line departs from the reference's two."""
        first = self._old.run(case)
        if not _first_change(case, Outcomes(first.outcomes[-1], first.outcomes[-1], other.outcomes[-1]), self._version):
            return None
        second = self._old.run(case, again=True)
        return _first_change(case, Outcomes(*(each.outcomes[-1] for each in (first, second, other))), self._version)

    def _is_caused_by_the_parameter(self, showing: Showing, case: Case) -> bool:
        """False where the two programs differ just as well with another value, so that some other edit is the cause."""
        control = next(self._controls(showing, case), None) if showing.is_omission else None
        return control is None or self._difference(control.case, self._new.run(control.case)) is None

    def _sees_the_value(self, showing: Showing, case: Case) -> bool:
        return any(self._difference(case, control) for control in self._controls(showing, case))

    def _controls(self, showing: Showing, case: Case) -> Iterator[Tried]:
        """A value that the reference refuses shows nothing."""
        for control in showing.controls(case):
            for tried in self._old.run_all([control]):
                if has_result(tried.outcomes[-1]):
                    yield tried


def _first_change(case: Case, outcomes: Outcomes, version: ProgramVersion) -> Change | None:
    first, second, other = outcomes
    if first.status != second.status:
        return None
    if other.status != first.status:
        return Change(True, "it", f"ends with {other.status}, and not with {first.status}", last_words(other))
    changes = output_changes(case.session[-1].words, outcomes, "exact", version)
    return next((change._replace(event=change.event.partition(" (")[0]) for change in changes), None)


def _shown(finding: Finding, case: Case, change: Change) -> Finding:
    """The finding with both outputs. A kind that only warns where nothing shows gives way to one that blocks."""
    detail = f"When it runs, {change.place} {change.event}.\n{change.detail}".strip()
    kind = _ONCE_SHOWN.get(finding.kind, finding.kind)
    if kind == "flag_default_changed" and finding.flag.startswith("<"):
        kind = "positional_default_changed"
    return replace(finding, kind=kind, witness=witness_of(case.session), detail=detail, only_warns=False)
