"""What a blocking report needs to know in order to show the way out."""

from interface_snapshot.gate.governance import Governance
from interface_snapshot.git.repository import LOCAL
from interface_snapshot.policy.places import home_of
from interface_snapshot.report.model import Approval


def approval_of(governance: Governance, *, with_tests: bool) -> Approval:
    policy, fork, stable = governance.policy, governance.fork, governance.releases.stable
    base, remote = fork.tip.label, ""
    if f"refs/remotes/{base}" in fork.tip.git.branches:
        remote = base.partition("/")[0]
    elif LOCAL + base not in fork.tip.git.branches:  # A commit or a tag does not move when the approval is merged.
        base = ""
    next_major = ""
    if policy.allow.major and stable and not governance.releases.has_released(stable.version.major + 1):
        next_major = f"{stable.version.major + 1}.0.0"
    return Approval(
        same_change=policy.terms.same_change,
        base=base,
        remote=remote,
        ledgers=f"{home_of(fork.candidate)}ledgers",
        tests=with_tests,
        allows_deprecated=bool(policy.allow.deprecated),
        next_major=next_major,
    )
