"""The merge-base owns the policy and the approvals. The candidate's copies are only checked."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec.structs import asdict, replace

from interface_snapshot import limits
from interface_snapshot.capture.cache import digest
from interface_snapshot.capture.sources import Tree
from interface_snapshot.compare.findings import Finding, Location
from interface_snapshot.errors import GitError, LedgerError, LifecycleError, PolicyError
from interface_snapshot.gate.discovery import discover
from interface_snapshot.gate.policy import POLICY, Policy, read_policy
from interface_snapshot.gate.revisions import Fork, confirm_stable, find_stable
from interface_snapshot.ledger.reading import COMMANDS, FILES, FLAGS, Ledger, file_of, read_ledger, root_of
from interface_snapshot.report.rulebook import POLICY_CHANGED

_TESTS_AND_RECORDS = ("policy/*", "ledgers/*", "tests/*", "*/tests/*", "test/*", "*/test/*")
_TEST_FILES = ("test_*.py", "*_test.py", "*_test.go", "conftest.py")


def ledger_files(tree: Tree) -> dict[str, tuple[bytes, str]]:
    found = {name: tree.read(name, limits.LEDGER_BYTES) for name in FILES}
    return {name: (data, f"{name} at {tree.label}") for name, data in found.items() if data is not None}


def ledger_of(tree: Tree) -> Ledger:
    return read_ledger(ledger_files(tree))


class Governance:
    def __init__(self, fork: Fork, stable_ref: str = "") -> None:
        self.fork = fork
        self.notes: list[str] = []
        self.base_policy = read_policy(fork.base)
        self.candidate_policy = read_policy(fork.candidate)
        self.adopting = bool(self.candidate_policy and not self.base_policy)
        self.approved = ledger_of(fork.base)
        self.proposed = ledger_of(fork.candidate)
        own = self.base_policy or self.candidate_policy
        self.stable = find_stable(fork.base, own.tag_prefix if own else "")
        if not self.base_policy and not self.stable:  # A new policy's prefix must not hide a release.
            self.stable = find_stable(fork.base, "")
        confirm_stable(fork.base.git, self.stable, stable_ref)

    @cached_property
    def policy(self) -> Policy:
        """The policy that judges this change."""
        if self.base_policy:
            return self.base_policy
        if new := self.candidate_policy:
            self.notes.append(
                f"The merge-base has no policy, so {POLICY} says only where the CLI is, until it is merged."
            )
            return Policy(tuple(replace(cli, exclude=()) for cli in new.cli), require_stable=new.require_stable)
        return Policy(discover(filter(None, (self.fork.candidate, self.fork.base, self.stable))), require_stable=False)

    def require_stable(self) -> None:
        if self.stable:
            return
        example = f"{self.policy.tag_prefix}v1.0.0"
        if self.policy.require_stable:
            raise GitError(
                f"The merge-base contains no stable release: no tag such as {example}. Run `git fetch --tags`, tag a "
                f"release, or set require_stable = false in the base branch's {POLICY} until there is one."
            )
        self.notes.append(f"There is no stable release yet (no tag such as {example}), so only the base was compared.")

    def enforce(self) -> None:
        """What a change may not do to the files that govern it."""
        candidate, base, tip = self.fork
        if tip is not base and read_policy(tip) != self.base_policy:
            raise PolicyError(
                f"{POLICY} has changed on {base.label} since this branch left it. "
                f"Merge {base.label} into the branch, or rebase on it, so that today's policy judges."
            )
        for name in (POLICY, *FILES):
            if name in base.files() and name not in candidate.files():
                raise PolicyError(f"This change deletes {name}, which must judge the next change. Restore it.")
        known = {record.key for record in self.approved.records}
        for record in self.proposed.records:
            if not self.policy.entry(root_of(record)):
                names = ", ".join(cli.name for cli in self.policy.cli)
                raise LedgerError(
                    f"{file_of(record)}: the {record} does not start with a gated CLI ({names}). "
                    "Correct its path, or run `interface-snapshot ledger cleanup` to delete it."
                )
            if self.adopting and file_of(record) == FLAGS and record.key not in known:
                raise LifecycleError(
                    f"The change that adopts the gate must leave {FLAGS} empty. Propose the {record} in the next one."
                )
        if problem := next(self._evidence_problems(), ""):
            raise LifecycleError(problem)

    def _evidence_problems(self) -> Iterator[str]:
        candidate, base, _ = self.fork
        evidence = self.policy.evidence
        moves = [{m for m in side.migrations if file_of(m) == COMMANDS} for side in (self.approved, self.proposed)]
        for bridge in evidence.bridges if moves[0] != moves[1] else ():
            was, now = (tree.read(bridge, limits.SNAPSHOT_BYTES) for tree in (base, candidate))
            if was is None or now is None or was.splitlines() != now.splitlines():
                yield (
                    f"This change edits {COMMANDS}, so the evidence bridge {bridge} must exist and stay as the "
                    "merge-base has it. Edit the bridge in a change of its own."
                )
        for token, allowed in evidence.tokens.items():
            for file in candidate.containing(token):
                is_test = any(fnmatchcase(file.rpartition("/")[2], pattern) for pattern in _TEST_FILES)
                if file not in allowed and not is_test and not any(fnmatchcase(file, p) for p in _TESTS_AND_RECORDS):
                    yield (
                        f"{file} contains the evidence token {token!r}, which only {', '.join(allowed) or 'tests'} may "
                        "hold. Declare the alias or constant through the framework instead."
                    )

    def policy_findings(self) -> list[Finding]:
        old, new = self.base_policy, self.candidate_policy
        if not old or not new or old == new:
            return []
        edited = ", ".join(key for key, value in asdict(new).items() if value != getattr(old, key))
        after = f"{edited} (revision {digest(new)[:12]})"
        return [Finding(POLICY_CHANGED.kind, old.cli[0].name, after=after, location=Location(POLICY, 1))]
