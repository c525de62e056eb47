"""The gate, as its stages: trust, capture, findings, authorizations, the next policy, and the report."""

import os
from collections.abc import Sequence
from functools import partial

from interface_snapshot.confinement.processes import in_parallel
from interface_snapshot.errors import GateError, LifecycleError
from interface_snapshot.gate import notes
from interface_snapshot.gate.approval import approval_of
from interface_snapshot.gate.authorizing import Decision
from interface_snapshot.gate.candidate_policy import validate_candidate_policy
from interface_snapshot.gate.capturing import capturer
from interface_snapshot.gate.evidence import check_evidence
from interface_snapshot.gate.findings import CliFindings, findings_of, narrowed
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
    # Trust: the merge-base's policy and ledgers judge.
    governance = read_governance(fork, stable_ref)
    require_current_files(governance)
    check_evidence(governance)
    notes.require_schema(governance, only)
    remarks = [*governance.notes, *require_stable(governance), *notes.on_references(governance)]

    with capturer(progress, governance.policy_tree, use_cache=use_cache, with_schema=only != "interface") as captures:
        # Capture: a snapshot of each CLI at each revision.
        captured = capture_revisions(governance, captures)

        # Findings: compare the snapshots, and run lines at both revisions.
        def findings_for(revisions: CapturedRevisions) -> CliFindings:
            progress(f"Comparing {revisions.cli.name} with its references")
            cli = narrowed(revisions.cli, only, with_tests=with_tests)
            return findings_of(governance, revisions._replace(cli=cli), captures)

        findings = in_parallel([partial(findings_for, revisions) for revisions in captured], os.cpu_count() or 1)

        # Authorizations: records and allowances excuse findings.
        decisions = [_authorize(governance, found, only) for found in findings]
        errors = _ledger_errors(governance, decisions)
        comparisons = []
        for decision, revisions in zip(decisions, captured, strict=True):
            comparisons += [located(comparison, revisions) for comparison in decision.comparisons]

        # The next policy: a change that passes must leave one that can judge.
        if not errors and all(comparison.compatible for comparison in comparisons):
            remarks += validate_candidate_policy(governance, captured, captures)

    # The report, with all that was not observed.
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
        approval=approval_of(governance, with_tests=with_tests),
        coverage=[found.coverage for found in findings if found.coverage],
    )


def _authorize(governance: Governance, found: CliFindings, only: SurfaceName | None) -> Decision:
    authorizer = authorizer_for(governance, found)
    surfaces = found.differences.published
    if "examples" in authorizer.reviewed_surfaces and "examples" not in surfaces:
        surfaces.append("examples")  # No line was run, but its records still have their lifecycle.
    if only:  # Documented lines and examples belong to the command-line interface.
        surfaces = [surface for surface in surfaces if (surface == "schema") == (only == "schema")]
    return authorizer.decide(surfaces)


def _ledger_errors(governance: Governance, decisions: Sequence[Decision]) -> list[GateError]:
    errors = list(ledger_faults(governance))
    violations = [violation for decision in decisions for violation in decision.violations]
    if violations and not errors:  # Those of a ledger that is faulty in itself would only repeat the cause.
        errors.append(LifecycleError(describe_violations(violations, partial(path_in, governance.fork.candidate))))
    return errors
