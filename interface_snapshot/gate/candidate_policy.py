"""The candidate's policy will judge the next change, so an edit of it is reported, and must leave one that can."""

from collections.abc import Sequence

import msgspec

from interface_snapshot import limits
from interface_snapshot.cache import digest
from interface_snapshot.compare.findings import Finding, Location
from interface_snapshot.errors import PolicyError
from interface_snapshot.gate import handover
from interface_snapshot.gate.capturing import Capturer
from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.observing import observe
from interface_snapshot.gate.pairs import RevisionPair
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.git.releases import Releases
from interface_snapshot.policy.model import Policy
from interface_snapshot.policy.places import POLICY, path_in
from interface_snapshot.projects.sources import Cli
from interface_snapshot.report.rulebook import POLICY_CHANGED, headline

# A stored reviewed change quotes a policy's digest, so keys that came later count only where they are set.
_LATER_KEYS = (
    *("releases", "allow", "adapter", "build", "executable", "writable", "docs", "example", "url"),
    *("pass_env", "run", "test_command", "test_requires", "hidden"),
)


def policy_findings(governance: Governance) -> list[Finding]:
    old, new = governance.base_policy, governance.candidate_policy
    if not old or not new:
        return []
    findings = []
    if old != new:
        edited = ", ".join(key for key in new.__struct_fields__ if getattr(new, key) != getattr(old, key))
        after = f"{edited} (revision {digest(_stated(new))[:12]})"
        location = Location(path_in(governance.fork.candidate, POLICY), 1)
        findings.append(Finding(POLICY_CHANGED.kind, old.cli[0].name, after=after, location=location))
    for cli in old.cli:
        if (source := _edited_adapter(governance, cli)) is not None:
            after = f"adapter {cli.adapter} (revision {digest(source)[:12]})"
            findings.append(Finding(POLICY_CHANGED.kind, cli.name, after=after, location=Location(cli.adapter, 1)))
    return findings


def validate_candidate_policy(
    governance: Governance, captured: Sequence[CapturedRevisions], captures: Capturer
) -> list[str]:
    """Raise if the candidate's policy could not judge the next change. Gives notes on what it newly gates."""
    new = governance.candidate_policy
    if new is None:
        return []
    path = path_in(governance.fork.candidate, POLICY)
    for revisions in captured:
        if not revisions.candidate.view.surface and new.entry(revisions.cli.name) == revisions.cli:
            raise PolicyError(f"This change has no {revisions.cli.name}, but {path} still lists it. Remove its table.")
    _validate_checker(governance, new)
    _validate_example_files(governance, new)
    edited = [cli for cli in new.cli if _is_edited(governance, cli)]
    if new == governance.base_policy and not edited:
        return []
    base, releases = governance.fork.base, Releases(governance.fork, new.scheme)
    if new.require_stable and not releases.stable and not releases.candidate_is_first:
        raise PolicyError(
            f"{path} would require a stable release, but {base.label} has no tag such as {new.scheme.example}. "
            "Correct tag_prefix, or set require_stable = false."
        )
    next_captures = captures.under_policy_of(governance.fork.candidate)
    notes = _newly_gated(governance.policy, new)
    for cli in edited:
        next_captures.candidate(governance.fork.candidate, cli)
        if releases.stable:
            next_captures.reference(releases.stable.tree, cli, "stable")
        notes += _try_new_examples(governance, cli, next_captures)
    return notes


def _try_new_examples(governance: Governance, cli: Cli, captures: Capturer) -> list[str]:
    """They only judge the next change, but their author should learn now what they guard and what they show."""
    judged = governance.policy.entry(cli.name)
    added = tuple(example for example in cli.example if judged and example not in judged.example)
    if not added:
        return []
    cli = msgspec.structs.replace(cli, example=added, run=(), docs=(), schema=None)
    base = captures.reference(governance.fork.base, cli, "base", may_stand_in=True)
    if base is None:
        return []
    candidate = captures.candidate(governance.fork.candidate, cli)
    pair = RevisionPair(cli, "base", base, candidate, governance.policy.severity)
    observed = observe(pair)
    breaks = [
        f"The new example `{finding.flag}` shows a break in this change, and will judge the next: {headline(finding)}."
        for finding in observed.findings.get("examples", ())
        if pair.blocks(finding)
    ]
    return [*observed.notes, *breaks]


def _validate_checker(governance: Governance, new: Policy) -> None:
    if not new.checker:
        return
    if governance.base_policy and governance.base_policy.checker == new.checker:
        handover.require_folder(governance.fork.candidate, new.checker)
    else:
        handover.try_out(governance.fork.candidate, new.checker)


def _validate_example_files(governance: Governance, new: Policy) -> None:
    for cli in new.cli:
        for example in cli.example:
            from interface_snapshot.gate.running.examples import example_inputs

            example_inputs(governance.fork.candidate, cli, example)


def _is_edited(governance: Governance, cli: Cli) -> bool:
    return cli != governance.policy.entry(cli.name) or _edited_adapter(governance, cli) is not None


def _edited_adapter(governance: Governance, cli: Cli) -> bytes | None:
    """The candidate's copy of the CLI's adapter, if it is not the one that judges. Empty if it is gone."""
    if not cli.adapter:
        return None
    judging = governance.policy_tree.read(cli.adapter, limits.LEDGER_BYTES) or b""
    own = governance.fork.candidate.read(cli.adapter, limits.LEDGER_BYTES) or b""
    return None if own.splitlines() == judging.splitlines() else own


def _newly_gated(judging: Policy, new: Policy) -> list[str]:
    notes = []
    for cli in new.cli:
        judged = judging.entry(cli.name)
        if not judged:
            notes.append(f"{cli.name} is new in the policy, and is gated from the next change on.")
        elif cli.schema and not judged.schema:
            notes.append(f"The Schema of {cli.name} is new in the policy, and is gated from the next change on.")
    return notes


def _stated(value: object) -> object:
    """A policy's settings as plain values, for its digest."""
    if isinstance(value, tuple):
        return [_stated(item) for item in value]
    if not isinstance(value, msgspec.Struct):
        return value
    stated = {}
    for field in msgspec.structs.fields(value):
        setting = getattr(value, field.name)
        if field.name not in _LATER_KEYS or setting != field.default:
            stated[field.name] = _stated(setting)
    return stated
