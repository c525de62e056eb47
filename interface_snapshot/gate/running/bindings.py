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
from interface_snapshot.compare.outcomes.text import CUT, ProgramVersion, last_words, may_be_masked
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.gate.running.baseline import Baseline, batches_for
from interface_snapshot.gate.running.refused_words import NeverWorked
from interface_snapshot.gate.running.witnesses import program_version, witness_of
from interface_snapshot.surface.model import Flag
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
        """Whether a command that now needs a subcommand only showed its help without one, and still succeeds."""
        if finding.kind != "command_became_non_runnable":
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
            changes = self._differences(first.case, self._new.run(first.case))
            elsewhere = self._differences_on_a_control(showing, first.case) if changes else []
            if _are_the_same(changes, elsewhere):
                agreeing.append(first.case)
                continue
            if elsewhere and showing.is_omission:
                continue
            if confirmed := self._differences(first.case, self._new.run_fresh(first.case)):
                return _shown(finding, first.case, confirmed[0])
        values = doubts.values_of(finding, *self._pair.surfaces)
        is_masked = values is not None and may_be_masked(*values)
        if not is_masked and any(self._sees_the_value(showing, case) for case in agreeing):
            return None
        return _unproved(self._pair, finding)

    def _differences(self, case: Case, other: Tried) -> list[Change]:
        """How another run of a case's last line departs from the reference's two."""
        first = self._old.run(case)
        if not _changes(case, Outcomes(first.outcomes[-1], first.outcomes[-1], other.outcomes[-1]), self._version):
            return []
        second = self._old.run(case, again=True)
        return _changes(case, Outcomes(*(each.outcomes[-1] for each in (first, second, other))), self._version)

    def _differences_on_a_control(self, showing: Showing, case: Case) -> list[Change]:
        """How the programs differ where the finding plays no part, so that some other edit is the cause."""
        if showing.is_omission:
            control = next(self._controls(showing, case), None)
        elif isinstance(showing.parameter, Flag):
            control = self._old.run(showing.without_it(case))
        else:
            control = None
        return self._differences(control.case, self._new.run(control.case)) if control else []

    def _sees_the_value(self, showing: Showing, case: Case) -> bool:
        return any(self._differences(case, control) for control in self._controls(showing, case))

    def _controls(self, showing: Showing, case: Case) -> Iterator[Tried]:
        """A value that the reference refuses shows nothing."""
        for control in showing.controls(case):
            for tried in self._old.run_all([control]):
                if has_result(tried.outcomes[-1]):
                    yield tried


def _changes(case: Case, outcomes: Outcomes, version: ProgramVersion) -> list[Change]:
    first, second, other = outcomes
    if first.status != second.status:
        return []
    if other.status != first.status:
        return [Change(True, "it", f"ends with {other.status}, and not with {first.status}", last_words(other))]
    changes = output_changes(case.session[-1].words, outcomes, "exact", version)
    return [change._replace(event=change.event.partition(" (")[0]) for change in changes]


def _are_the_same(changes: Sequence[Change], others: Sequence[Change]) -> bool:
    """Only a whole diff can tell. A line that now fails, or one whose diff is cut short, may hide more."""
    diffs = [change.detail for change in changes]
    is_whole = all(diff.startswith(("+", "-")) and "..." not in diff and not diff.endswith(CUT) for diff in diffs)
    return is_whole and diffs == [other.detail for other in others]


def _shown(finding: Finding, case: Case, change: Change) -> Finding:
    """The finding with both outputs. A kind that only warns where nothing shows gives way to one that blocks."""
    detail = f"When it runs, {change.place} {change.event}.\n{change.detail}".strip()
    kind = _ONCE_SHOWN.get(finding.kind, finding.kind)
    if kind == "flag_default_changed" and finding.flag.startswith("<"):
        kind = "positional_default_changed"
    return replace(finding, kind=kind, witness=witness_of(case.session), detail=detail, only_warns=False)
