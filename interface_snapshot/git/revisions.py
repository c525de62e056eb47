"""Which commit is the base of a change. No file of the candidate has a say in it."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from interface_snapshot.errors import GitError
from interface_snapshot.git.repository import FETCH_ALL, LOCAL, ORIGIN, Repository
from interface_snapshot.git.trees import CommitTree, EmptyTree, WorkingTree

# The pull request's target branch on GitHub, GitLab, Azure Pipelines, Bitbucket, Buildkite and Jenkins.
CI_TARGETS = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
)
MAIN_LINES = ("main", "master", "develop", "trunk")
USUAL_BASES = (
    "refs/remotes/origin/main",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/master",
    "refs/heads/develop",
    "refs/remotes/origin/develop",
    "refs/heads/trunk",
    "refs/remotes/origin/trunk",
)


class Refs(NamedTuple):
    """What the user asked for; "" leaves the choice to the gate."""

    base: str = ""
    stable: str = ""
    candidate: str = ""
    working_tree: bool = False


class Fork(NamedTuple):
    """A change, and where it left the branch that it will be merged into."""

    candidate: CommitTree
    base: CommitTree  # The merge-base.
    tip: CommitTree  # Of the base ref.

    @property
    def candidate_is_base_branch(self) -> bool:
        """Whether the candidate is a commit of the base branch, and so no change that is yet to be merged."""
        if not self.candidate.immutable:
            return False
        if self.candidate.commit == self.base.commit:
            return True
        return self.candidate.commit in _tips_of(self.base.git, self._base_branch())

    def main_line_tips(self) -> list[str]:
        """The commits at which the base branch ends, here and on origin. Empty unless it is a main line."""
        branch = self._base_branch()
        if branch not in _main_lines(self.base.git):
            return []
        return [self.tip.commit, *_tips_of(self.base.git, branch)]

    def _base_branch(self) -> str:
        """The branch that the base ref names, without its remote. A bare commit belongs to a main line that has it."""
        git, label = self.tip.git, self.tip.label
        name = label.removeprefix(LOCAL).removeprefix("refs/remotes/")
        if name == "origin/HEAD":
            return git.default_branch
        if name != "HEAD" and _tips_of(git, name):
            return name
        if f"refs/remotes/{name}" in git.branches:
            return name.partition("/")[2]
        for branch in _main_lines(git):
            if any(git.merge_base(self.tip.commit, end) == self.tip.commit for end in _tips_of(git, branch)):
                return branch
        return ""


def find_fork(git: Repository, refs: Refs, names: Mapping[str, str]) -> Fork:
    """The candidate and its base. `names` has the refs that handed-over commits came from."""
    candidate: CommitTree
    if refs.working_tree:
        candidate = WorkingTree(git, git.find("HEAD"))
    else:
        ref = refs.candidate or "HEAD"
        candidate = CommitTree(git, git.resolve(ref), names.get("candidate", ref))
    if not candidate.commit:  # The first commit is being made.
        if any(ref in git.branches for ref in (ORIGIN + "HEAD", *USUAL_BASES)):
            raise GitError("This branch has no commit, and so no history in common with the base. Start it from there.")
        nothing = EmptyTree(git)
        return Fork(candidate, nothing, nothing)
    name, tip = _named_base(git, refs.base) if refs.base else _default_base(git, candidate)
    name = names.get("base", name)
    base = CommitTree(git, _merge_base(candidate, tip, name), name)
    return Fork(candidate, base, base if tip == base.commit else CommitTree(git, tip, name))


def _merge_base(candidate: CommitTree, tip: str, name: str) -> str:
    git = candidate.git
    found = git.merge_base(tip, *candidate.heads)
    if git.shallow and (not found or git.hides_history_of(*candidate.heads, tip, f"^{found}")):
        raise GitError(f"This clone is too shallow to show where {candidate.label} left {name}. Run `{FETCH_ALL}`.")
    if not found:
        raise GitError(
            f"{candidate.label} and {name} have no history in common. Name the branch to merge into with --base-ref."
        )
    return found


def _named_base(git: Repository, ref: str) -> tuple[str, str]:
    """A branch comes first. git would prefer a tag of the same name, which anyone could have put on the candidate."""
    commit = git.find(LOCAL + ref) or git.find(f"refs/remotes/{ref}") or git.find_on_origin(ref)
    return ref, commit or git.resolve(ref)


def _default_base(git: Repository, candidate: CommitTree) -> tuple[str, str]:
    """The name and the tip of CI's target branch, or else of the main line."""
    target = next(filter(None, map(os.environ.get, CI_TARGETS)), "").removeprefix(LOCAL)
    for ref in (ORIGIN + target, LOCAL + target) if target else _usual_bases(git, candidate):
        if commit := git.find(ref):
            return ref.split("/", 2)[2], commit
    if not target and not git.shallow:
        names = ", ".join(MAIN_LINES)
        raise GitError(f"There is no base branch: none of {names} is here or on origin. Name one with --base-ref.")
    branch = target or "main"
    clone, fetch = ("shallow clone", "git fetch --unshallow") if git.shallow else ("clone", "git fetch")
    raise GitError(
        f"This {clone} lacks the base branch {branch}. Run `{fetch} --tags origin +{LOCAL}{branch}:{ORIGIN}{branch}`."
    )


def _usual_bases(git: Repository, candidate: CommitTree) -> Iterator[str]:
    """The refs to try. A clone of somebody's working copy has their topic branch as origin/HEAD, so that comes last."""
    if not _origin_head_is_topic(git, candidate):
        yield ORIGIN + "HEAD"
    yield from USUAL_BASES
    if git.fetches_all_branches():  # Otherwise the main line may only be missing from this clone.
        yield ORIGIN + "HEAD"


def _origin_head_is_topic(git: Repository, candidate: CommitTree) -> bool:
    commit = git.find(ORIGIN + "HEAD")
    if not commit or git.default_branch in MAIN_LINES:
        return False
    if git.current_branch and candidate.commit == git.find("HEAD"):
        return git.current_branch == git.default_branch
    return candidate.commit == commit


def _main_lines(git: Repository) -> list[str]:
    return list(filter(None, (git.default_branch, *MAIN_LINES)))


def _tips_of(git: Repository, branch: str) -> list[str]:
    return [git.branches[ref] for ref in (LOCAL + branch, ORIGIN + branch) if ref in git.branches]
