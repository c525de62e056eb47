"""The candidate's policy will judge the next change, so a change may not leave one that cannot."""

from collections.abc import Iterator, Sequence

from interface_snapshot.errors import PolicyError
from interface_snapshot.gate import handover
from interface_snapshot.gate.capturing import Capturer
from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.session import Hearing
from interface_snapshot.git.revisions import find_stable
from interface_snapshot.policy.file import POLICY


def try_next_policy(governance: Governance, hearings: Sequence[Hearing], captures: Capturer) -> Iterator[str]:
    """Yields notes on what is new."""
    new, old, (candidate, base, _) = governance.candidate_policy, governance.base_policy, governance.fork
    if new is None:
        return
    for hearing in hearings:
        if not hearing.candidate.view.surface and new.entry(hearing.cli.name) == hearing.cli:
            raise PolicyError(f"This change has no {hearing.cli.name}, but {POLICY} still lists it. Remove its table.")
    if new.checker and (not old or new.checker != old.checker):
        handover.try_out(candidate, new.checker)
    elif new.checker:
        handover.require_folder(candidate, new.checker)
    if new == old:
        return
    stable = find_stable(base, new.tag_prefix)
    if new.require_stable and not stable:
        raise PolicyError(
            f"{POLICY} would require a stable release, but {base.label} has no tag such as {new.tag_prefix}v1.0.0. "
            "Correct tag_prefix, or set require_stable = false."
        )
    for cli in new.cli:
        judged = governance.policy.entry(cli.name)
        if cli != judged:
            captures.candidate(candidate, cli)
            if stable:
                captures.reference(stable, cli, "stable")
        if not judged:
            yield f"{cli.name} is new in the policy, and is gated from the next change on."
        elif cli.schema and not judged.schema:
            yield f"The Schema of {cli.name} is new in the policy, and is gated from the next change on."
