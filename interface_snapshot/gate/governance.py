"""The merge-base owns the policy and the approvals. The candidate's copies are only checked."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from interface_snapshot import limits
from interface_snapshot.errors import GateError, GitError, LedgerError, LifecycleError, PolicyError
from interface_snapshot.git.releases import Releases, ReleaseScheme, later_of, release_prefixes
from interface_snapshot.git.revisions import Fork
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.entries import FILES, FLAGS
from interface_snapshot.ledger.lifecycle import CLEAN_UP
from interface_snapshot.ledger.reading import Ledger, read_ledger
from interface_snapshot.policy.discovery import discover, scripts_of
from interface_snapshot.policy.file import read_policy
from interface_snapshot.policy.model import Policy
from interface_snapshot.policy.places import GOVERNING_FILES, HOMES, POLICY, path_in
from interface_snapshot.projects.sources import Cli
from interface_snapshot.report.records import in_words

T = TypeVar("T")


class Readable(NamedTuple, Generic[T]):
    """The last sound version of a governing file."""

    content: T
    tree: CommitTree
    notes: tuple[str, ...] = ()


class Governance(NamedTuple):
    """The files and releases that one change is judged by."""

    fork: Fork
    releases: Releases
    policy: Policy  # The one that judges.
    policy_tree: CommitTree  # Where it came from. Its adapters and example files come from there too.
    base_policy: Policy | None
    candidate_policy: Policy | None
    approved: Ledger  # The merge-base's.
    proposed: Ledger  # The candidate's; the merge-base's again where that cannot be read.
    released: Ledger  # Stable's.
    unreadable_ledger: LedgerError | None
    notes: list[str]

    @property
    def stable(self) -> CommitTree | None:
        return self.releases.stable.tree if self.releases.stable else None

    @property
    def adopting(self) -> bool:
        return bool(self.candidate_policy and not self.base_policy)

    def is_unlisted(self, cli: Cli) -> bool:
        """Whether a new policy leaves this script out, which does not excuse breaking it in the same change."""
        return bool(self.adopting and self.candidate_policy and not self.candidate_policy.entry(cli.name))


def read_governance(fork: Fork, stable_ref: str = "") -> Governance:
    candidate_policy = read_policy(fork.candidate)
    base_policy = last_readable(fork.base, read_policy)
    approved = last_readable(fork.base, ledger_of)
    notes = [*base_policy.notes, *approved.notes]
    try:
        proposed, unreadable = ledger_of(fork.candidate), None
    except LedgerError as error:
        proposed, unreadable = approved.content, error
    releases = _releases(fork, base_policy.content, candidate_policy)
    releases.confirm(stable_ref)
    if base_policy.content:
        policy, policy_tree = base_policy.content, base_policy.tree
    else:
        policy, policy_tree = _provisional_policy(fork, releases, candidate_policy), fork.candidate
    if candidate_policy and not base_policy.content:
        path = path_in(fork.candidate, POLICY)
        notes.append(f"The merge-base has no policy, so until {path} is merged it only locates the CLI.")
    return Governance(
        fork,
        releases,
        policy,
        policy_tree,
        base_policy.content,
        candidate_policy,
        approved.content,
        proposed,
        _released(releases),
        unreadable,
        notes,
    )


def _released(releases: Releases) -> Ledger:
    if releases.stable:
        with suppress(LedgerError, PolicyError):  # A release cannot be mended, and its ledger grants nothing.
            return ledger_of(releases.stable.tree)
    return Ledger()


def ledger_files(tree: CommitTree) -> dict[str, tuple[bytes, str]]:
    """The content of each ledger that a revision has, and how messages name it."""
    files = {}
    for name in FILES:
        path = path_in(tree, name)
        if (data := tree.read(path, limits.LEDGER_BYTES)) is not None:
            files[name] = (data, f"{path} at {tree.label}")
    return files


def ledger_of(tree: CommitTree) -> Ledger:
    return read_ledger(ledger_files(tree))


def last_readable(tree: CommitTree, read: Callable[[CommitTree], T]) -> Readable[T]:
    """A file that was merged broken gives way to its last sound version, or no change could ever mend it."""
    try:
        return Readable(read(tree), tree)
    except (PolicyError, LedgerError) as error:
        for ancestor in tree.ancestors():
            with suppress(PolicyError, LedgerError):
                return Readable(read(ancestor), ancestor, (f"{error} So the version at {ancestor.label} judges.",))
        raise


def require_current_files(governance: Governance) -> None:
    """Refuse a change that an outdated policy would judge, or that deletes what must judge the next one."""
    candidate, base, tip = governance.fork.candidate, governance.fork.base, governance.fork.tip
    if tip is not base and last_readable(tip, read_policy).content != governance.base_policy:
        raise PolicyError(
            f"The policy has changed on {base.label} since this branch left it. "
            f"Merge {base.label} into the branch, or rebase on it, so that today's policy judges."
        )
    for name in GOVERNING_FILES:
        for path in (home + name for home in HOMES):
            if path in base.files() and path_in(candidate, name) not in candidate.files():
                raise PolicyError(f"This change deletes {path}, which must judge the next change. Restore it.")


def require_stable(governance: Governance) -> list[str]:
    """Refuse to go on without a release if the policy wants one. Otherwise gives a note on what is missing."""
    if governance.stable:
        return []
    if not governance.fork.base.commit:
        return ["This is the first commit, so there is nothing to compare it with."]
    if governance.releases.candidate_is_first:
        return ["This is the first release, so only the base was compared."]
    example = governance.releases.scheme.example
    hint = ""
    if others := ", ".join(release_prefixes(governance.fork.base)[:5]):
        hint = f" Some tags have a prefix ({others}); if those are its releases, set tag_prefix."
    if higher := governance.releases.higher_on_branch:
        hint += f' {higher.tag} is on a branch of its own; to count it, set releases = "branches".'
    if governance.policy.require_stable:
        raise GitError(
            f"The merge-base contains no stable release: no tag such as {example}. Run `git fetch --tags`, tag a "
            f"release, or set require_stable = false in the base branch's policy until there is one.{hint}"
        )
    return [f"There is no release tag such as {example}, so only the base was compared.{hint}"]


def ledger_faults(governance: Governance) -> Iterator[GateError]:
    """What is wrong with the candidate's ledgers, whatever its programs do."""
    if governance.unreadable_ledger:
        yield governance.unreadable_ledger
    policy = governance.policy
    known = {record.key for record in governance.approved.records}
    for record in governance.proposed.records:
        path = path_in(governance.fork.candidate, record.file)
        may_linger = record.key in known and policy.terms.keep_stale
        if not policy.entry(record.root) and not may_linger:
            names = ", ".join(cli.name for cli in policy.cli)
            fix = "Its program is gone, so it is stale:" if record.key in known else "Correct its path, or"
            yield LedgerError(f"{path}: the {in_words(record)} is about none of {names}. {fix} {CLEAN_UP}.")
            return
        if governance.adopting and record.file == FLAGS and record.key not in known:
            yield LifecycleError(
                f"The change that adopts the gate must leave {path} empty. "
                f"Propose the {in_words(record)} in the next one."
            )
            return


def _releases(fork: Fork, base_policy: Policy | None, candidate_policy: Policy | None) -> Releases:
    if base_policy:
        return Releases(fork, base_policy.scheme)
    usual = Releases(fork, ReleaseScheme())
    if not candidate_policy:
        return usual
    stated = Releases(fork, candidate_policy.scheme)
    if not stated.stable or not usual.stable:
        return usual if usual.stable else stated
    # A new policy's prefix must not hide a later release.
    return stated if later_of(stated.stable.tree, usual.stable.tree) is stated.stable.tree else usual


def _provisional_policy(fork: Fork, releases: Releases, new: Policy | None) -> Policy:
    """What judges where the merge-base has no policy: every console script, and no allowance."""
    trees = [fork.candidate, fork.base]
    if releases.stable:
        trees.append(releases.stable.tree)
    if new is None:
        return Policy(discover(trees), require_stable=False)
    listed = {name for cli in new.cli for name in (cli.name, cli.script_name)}
    others = [cli for cli in scripts_of(trees) if cli.name not in listed]
    located = [replace(cli, exclude=(), docs=None, example=()) for cli in new.cli]
    return Policy((*located, *others), require_stable=new.require_stable)
