"""The authorizing stage: put together what judges one CLI's findings."""

from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.gate.findings import CliFindings
from interface_snapshot.gate.governance import Governance


def authorizer_for(governance: Governance, found: CliFindings) -> Authorizer:
    name = found.differences.name
    return Authorizer(
        found.differences,
        found.approved,
        governance.proposed.of(name),
        governance.policy.terms,
        found.allowances,
        found.unsound_renames,
        governance.released.of(name),
    )
