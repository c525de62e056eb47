"""How to ship a break that is intended: the commands to paste, and the cheaper ways that apply."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interface_snapshot.report.entries import Entry
from interface_snapshot.report.escaping import shell_word
from interface_snapshot.report.model import Approval, Report

_REMOVALS = ("flag_removed", "command_removed")


class Step(NamedTuple):
    sentence: str
    commands: Sequence[str] = ()


def way_out(report: Report, listed: Sequence[Entry]) -> list[Step]:
    """Empty unless the report blocks a change to a repository, which is what the ledger commands work on."""
    candidate = (report.revisions or {}).get("candidate")
    if not candidate or not (candidate.commit or report.approval) or report.compatible or report.errors:
        return []
    approval = report.approval or Approval()
    if approval.same_change:
        steps = [
            Step("If that is intended, record it:", [_ledger('propose --reason "..."', approval), _commit(approval)])
        ]
    else:
        steps = _two_steps(approval, f"approve-{candidate.commit[:7]}")
    return [*steps, *map(Step, _cheaper_ways(approval, listed))]


def _two_steps(approval: Approval, branch: str) -> list[Step]:
    propose = [_ledger(f'propose --branch {branch} --reason "..."', approval)]
    consume = []
    if approval.remote:
        propose.append(f"git push {shell_word(approval.remote)} {branch}")
        consume.append(f"git fetch {shell_word(approval.remote)}")
    if approval.base:
        consume.append(f"git merge --no-edit {shell_word(approval.base)}")
        then = f"Once {branch} is merged, come back to this branch:"
    else:
        then = f"Once {branch} is merged, merge the base branch into this one, and then:"
    consume += [_ledger("consume", approval), _commit(approval)]
    return [Step("If that is intended, have it approved by a pull request of its own:", propose), Step(then, consume)]


def _ledger(arguments: str, approval: Approval) -> str:
    command = f"interface-snapshot ledger {arguments}"
    if approval.tests:
        command += " --tests"
    return f"{command} --base-ref {shell_word(approval.base)}" if approval.base else command


def _commit(approval: Approval) -> str:
    return f'git add :/{approval.ledgers} && git commit -m "Record an intended break"'


def _cheaper_ways(approval: Approval, listed: Sequence[Entry]) -> Iterator[str]:
    """Where the policy allows `deprecated`, each finding's own advice says how many releases it takes."""
    if approval.next_major:
        yield f"Or first raise the base branch's version to {approval.next_major}: a major release needs no records."
    removes = any(entry.level == "blocking" and entry.finding.kind in _REMOVALS for entry in listed)
    if removes and not approval.allows_deprecated:
        yield "Or deprecate it for one release: with `deprecated = 1` under [allow], it can then go with no record."
    if not approval.same_change:
        yield 'With `approval = "same-change"` in the policy, the record is one command within the same pull request.'
