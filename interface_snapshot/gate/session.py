"""Everything that the gate and the ledger commands need to know about one change."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from interface_snapshot.capture.sources import Cli
from interface_snapshot.errors import CaptureError
from interface_snapshot.gate.capturing import Capturer, Taken, in_parallel
from interface_snapshot.gate.case import Case
from interface_snapshot.gate.governance import Governance, ledger_of
from interface_snapshot.gate.judging import Judgement
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.reading import Ledger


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
        (cli.name, role): partial(_reference, governance, capturer, cli, role, tree)
        for cli in policy.cli
        for role, tree in trees.items()
    }
    capturer.overlay_lender = fork.base
    # Every reference is in memory before any of the candidate's code runs.
    taken = dict(zip(jobs, in_parallel(list(jobs.values())), strict=True))
    extra = governance.policy_findings()
    for cli in policy.cli:
        references = {role: found for role in trees if (found := taken[cli.name, role])}
        if not references and governance.is_unlisted(cli):
            continue
        candidate = capturer.candidate(fork.candidate, cli, may_be_absent=bool(references))
        views = {role: reference.view for role, reference in references.items()}
        own = [finding for finding in extra if finding.path == cli.name]
        case = Case(cli.name, candidate.view, views, policy.severity, own, audits=True)
        approved = governance.approved.of(cli.name)
        if "base" in references and references["base"].tree.commit != fork.base.commit:
            approved = _as_of_stand_in(approved, ledger_of(references["base"].tree))
        yield Hearing(
            cli, candidate, references, Judgement(case, approved, governance.proposed.of(cli.name), policy.terms)
        )


def _reference(governance: Governance, capturer: Capturer, cli: Cli, role: str, tree: CommitTree) -> Taken | None:
    try:
        return capturer.reference(tree, cli, role, may_stand_in=role == "base")
    except CaptureError:
        if not governance.is_unlisted(cli):
            raise
        capturer.notes.append(f"{cli.name} is not in the new policy and cannot be captured, so it was not compared.")
        return None


def _as_of_stand_in(approved: Ledger, earlier: Ledger) -> Ledger:
    """What the merge-base consumed after its stand-in is approved, but the stand-in does not show it yet."""
    done = {record.key for record in earlier.records if record.state == "consumed"}

    def rewound(records: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(record if record.key in done else replace(record, state="pending") for record in records)

    return Ledger(rewound(approved.migrations), rewound(approved.reviewed))
