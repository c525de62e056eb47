"""The gate: trust, then findings, then authorizations, then the report."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from interface_snapshot.errors import GateError, LifecycleError
from interface_snapshot.gate import notes
from interface_snapshot.gate.authorizing import Decision
from interface_snapshot.gate.candidate_policy import validate_candidate_policy
from interface_snapshot.gate.capturing import capturer
from interface_snapshot.gate.evidence import check_evidence
from interface_snapshot.gate.governance import (
    Governance,
    ledger_faults,
    read_governance,
    require_current_files,
    require_stable,
)
from interface_snapshot.gate.judging import authorizer_for
from interface_snapshot.gate.locations import located
from interface_snapshot.gate.revisions import CapturedRevisions, capture_revisions
from interface_snapshot.git.revisions import Fork
from interface_snapshot.policy.places import path_in
from interface_snapshot.projects.sources import Progress
from interface_snapshot.report.model import Report, Revision, SurfaceName, verdict
from interface_snapshot.report.records import describe_violations, record_edits


def check(
    fork: Fork,
    stable_ref: str,
    only: SurfaceName | None,
    checker: str,
    progress: Progress,
    *,
    use_cache: bool,
    with_tests: bool = False,
) -> Report:
    governance = read_governance(fork, stable_ref)
    require_current_files(governance)
    check_evidence(governance)
    notes.require_schema(governance, only)
    remarks = [*governance.notes, *require_stable(governance), *notes.on_references(governance)]

    with capturer(progress, governance.policy_tree, use_cache=use_cache, with_schema=only != "interface") as captures:
        captured = capture_revisions(governance, captures)
        if with_tests:
            captured = [_with_tests(revisions) for revisions in captured]
        decisions = [_decide(governance, revisions, only, progress) for revisions in captured]
        comparisons = [comparison for decision in decisions for comparison in decision.comparisons]
        errors = _ledger_errors(governance, decisions)
        if not errors and all(comparison.compatible for comparison in comparisons):
            remarks += validate_candidate_policy(governance, captured, captures)

    remarks += notes.on_captures(governance, captured)
    remarks += sorted(captures.notes)
    remarks += [note for decision in decisions for note in decision.notes]
    remarks += notes.on_uncommitted_changes(fork.candidate)
    trees = {"candidate": fork.candidate, "base": fork.base, "stable": governance.stable}
    return verdict(
        comparisons,
        remarks,
        revisions={role: Revision(tree.label, tree.commit) for role, tree in trees.items() if tree},
        checker=checker,
        records=record_edits(governance.approved.records, governance.proposed.records),
        errors=errors,
    )


def _with_tests(revisions: CapturedRevisions) -> CapturedRevisions:
    return revisions._replace(cli=replace(revisions.cli, run=(*revisions.cli.run, "tests")))


def _decide(
    governance: Governance, revisions: CapturedRevisions, only: SurfaceName | None, progress: Progress
) -> Decision:
    progress(f"Comparing {revisions.cli.name} with its references")
    authorizer = authorizer_for(governance, revisions)
    decision = authorizer.decide(_chosen(authorizer.differences.published, only))
    comparisons = [located(comparison, revisions) for comparison in decision.comparisons]
    return decision._replace(comparisons=comparisons)


def _chosen(published: Sequence[SurfaceName], only: SurfaceName | None) -> list[SurfaceName]:
    """Documented lines and examples belong to the command-line interface."""
    if only is None:
        return list(published)
    return [surface for surface in published if (surface == "schema") == (only == "schema")]


def _ledger_errors(governance: Governance, decisions: Sequence[Decision]) -> list[GateError]:
    errors = list(ledger_faults(governance))
    violations = [violation for decision in decisions for violation in decision.violations]
    if violations and not errors:  # Those of a ledger that is faulty in itself would only repeat the cause.
        errors.append(LifecycleError(describe_violations(violations, partial(path_in, governance.fork.candidate))))
    return errors
