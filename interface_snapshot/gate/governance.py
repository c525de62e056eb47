"""The merge-base owns the policy and the approvals. The candidate's copies are only checked."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from msgspec.structs import asdict, replace

from interface_snapshot import limits
from interface_snapshot.capture.cache import digest
from interface_snapshot.capture.sources import Cli, Tree
from interface_snapshot.compare.findings import Finding, Location
from interface_snapshot.errors import GitError, LedgerError, LifecycleError, PolicyError
from interface_snapshot.gate.evidence import check_evidence
from interface_snapshot.git.revisions import Fork, confirm_stable, find_stable, later_of, release_prefixes
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.lifecycle import CLEAN_UP
from interface_snapshot.ledger.reading import COMMANDS, FILES, FLAGS, Ledger, file_of, read_ledger, root_of
from interface_snapshot.policy.discovery import discover, scripts_of
from interface_snapshot.policy.file import POLICY, Policy, read_policy
from interface_snapshot.report.rulebook import POLICY_CHANGED

T = TypeVar("T")


def ledger_files(tree: Tree) -> dict[str, tuple[bytes, str]]:
    found = {name: tree.read(name, limits.LEDGER_BYTES) for name in FILES}
    return {name: (data, f"{name} at {tree.label}") for name, data in found.items() if data is not None}


def ledger_of(tree: Tree) -> Ledger:
    return read_ledger(ledger_files(tree))


def last_readable(tree: CommitTree, read: Callable[[CommitTree], T], notes: list[str]) -> T:
    """A file that was merged broken gives way to its last sound version, or no change could ever mend it."""
    try:
        return read(tree)
    except (PolicyError, LedgerError) as error:
        for ancestor in tree.ancestors():
            with suppress(PolicyError, LedgerError):
                found = read(ancestor)
                notes.append(f"{error} So the version at {ancestor.label} judges.")
                return found
        raise


class Governance:
    def __init__(self, fork: Fork, stable_ref: str = "") -> None:
        self.fork = fork
        self.notes: list[str] = []
        self.candidate_policy = read_policy(fork.candidate)
        self.proposed = ledger_of(fork.candidate)
        self.base_policy = last_readable(fork.base, read_policy, self.notes)
        self.approved = last_readable(fork.base, ledger_of, self.notes)
        self.adopting = bool(self.candidate_policy and not self.base_policy)
        own = self.base_policy or self.candidate_policy
        self.stable = find_stable(fork.base, own.tag_prefix if own else "")
        if self.adopting:  # A new policy's prefix must not hide a later release.
            self.stable = later_of(self.stable, find_stable(fork.base, ""))
        confirm_stable(fork.base.git, self.stable, stable_ref)

    @cached_property
    def policy(self) -> Policy:
        """The policy that judges this change."""
        if self.base_policy:
            return self.base_policy
        references = [tree for tree in (self.fork.base, self.stable) if tree]
        if new := self.candidate_policy:
            self.notes.append(f"The merge-base has no policy, so until {POLICY} is merged it only locates the CLI.")
            listed = {name for cli in new.cli for name in (cli.name, cli.script_name)}
            others = (cli for cli in scripts_of([self.fork.candidate, *references]) if cli.name not in listed)
            return Policy((*(replace(cli, exclude=()) for cli in new.cli), *others), require_stable=new.require_stable)
        return Policy(discover([self.fork.candidate, *references]), require_stable=False)

    def is_unlisted(self, cli: Cli) -> bool:
        """Leaving a script out of a new policy does not excuse breaking it in the same change."""
        return bool(self.adopting and self.candidate_policy and not self.candidate_policy.entry(cli.name))

    def require_stable(self) -> None:
        if self.stable:
            return
        example = f"{self.policy.tag_prefix}v1.0.0"
        others = ", ".join(release_prefixes(self.fork.base)[:5])
        hint = f" Some tags have a prefix ({others}); if those are its releases, set tag_prefix." * bool(others)
        if self.policy.require_stable:
            raise GitError(
                f"The merge-base contains no stable release: no tag such as {example}. Run `git fetch --tags`, tag a "
                f"release, or set require_stable = false in the base branch's {POLICY} until there is one.{hint}"
            )
        self.notes.append(f"There is no release tag such as {example}, so only the base was compared.{hint}")

    def enforce(self) -> None:
        """What a change may not do to the files that govern it."""
        candidate, base, tip = self.fork
        if tip is not base and last_readable(tip, read_policy, []) != self.base_policy:
            raise PolicyError(
                f"{POLICY} has changed on {base.label} since this branch left it. "
                f"Merge {base.label} into the branch, or rebase on it, so that today's policy judges."
            )
        for name in (POLICY, *FILES):
            if name in base.files() and name not in candidate.files():
                raise PolicyError(f"This change deletes {name}, which must judge the next change. Restore it.")
        known = {record.key for record in self.approved.records}
        for record in self.proposed.records:
            is_receipt = record.key in known and self.policy.terms.keep_stale
            if not self.policy.entry(root_of(record)) and not is_receipt:
                names = ", ".join(cli.name for cli in self.policy.cli)
                fix = "Its program is gone, so it is stale:" if record.key in known else "Correct its path, or"
                raise LedgerError(f"{file_of(record)}: the {record} is about none of {names}. {fix} {CLEAN_UP}.")
            if self.adopting and file_of(record) == FLAGS and record.key not in known:
                raise LifecycleError(
                    f"The change that adopts the gate must leave {FLAGS} empty. Propose the {record} in the next one."
                )
        was, now = ({m for m in side.migrations if file_of(m) == COMMANDS} for side in (self.approved, self.proposed))
        check_evidence(self.policy.evidence, self.fork, edits_command_ledger=was != now)

    def policy_findings(self) -> list[Finding]:
        old, new = self.base_policy, self.candidate_policy
        if not old or not new or old == new:
            return []
        edited = ", ".join(key for key, value in asdict(new).items() if value != getattr(old, key))
        after = f"{edited} (revision {digest(new)[:12]})"
        return [Finding(POLICY_CHANGED.kind, old.cli[0].name, after=after, location=Location(POLICY, 1))]
