"""Everything that the gate and the ledger commands need to know about one change."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from interface_snapshot.capture.sources import Cli
from interface_snapshot.gate.capturing import Capturer, Taken, in_parallel
from interface_snapshot.gate.case import Case
from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.judging import Judgement


class Hearing(NamedTuple):
    """One CLI's revisions, with the ledgers applied."""

    cli: Cli
    candidate: Taken
    references: dict[str, Taken]
    judgement: Judgement


def hearings(governance: Governance, capturer: Capturer) -> Iterator[Hearing]:
    policy, fork = governance.policy, governance.fork
    trees = {"base": fork.base} | ({"stable": governance.stable} if governance.stable else {})
    jobs = {
        (cli.name, role): partial(capturer.reference, tree, cli, role, may_stand_in=role == "base")
        for cli in policy.cli
        for role, tree in trees.items()
    }
    # Every reference is in memory before any of the candidate's code runs.
    taken = dict(zip(jobs, in_parallel(list(jobs.values())), strict=True))
    extra = governance.policy_findings()
    for cli in policy.cli:
        references = {role: found for role in trees if (found := taken[cli.name, role])}
        candidate = capturer.candidate(fork.candidate, cli, may_be_absent=bool(references))
        views = {role: reference.view for role, reference in references.items()}
        own = [finding for finding in extra if finding.path == cli.name]
        case = Case(cli.name, candidate.view, views, policy.severity, own, audits=True)
        ledgers = governance.approved.of(cli.name), governance.proposed.of(cli.name)
        yield Hearing(cli, candidate, references, Judgement(case, *ledgers, policy.terms))
