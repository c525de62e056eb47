"""Which commits are the base and stable. No file of the candidate has a say in the base."""

import os
import re
from typing import NamedTuple

from packaging.version import Version

from interface_snapshot.errors import GitError
from interface_snapshot.git.repository import FETCH_ALL, Repository
from interface_snapshot.git.trees import CommitTree, WorkingTree

# The pull request's target branch on GitHub, GitLab, Azure Pipelines, Bitbucket, Buildkite and Jenkins.
CI_TARGETS = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
)
USUAL_BASES = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/master",
)


class Refs(NamedTuple):
    """What the user asked for; "" leaves the choice to the gate."""

    base: str = ""
    stable: str = ""
    candidate: str = ""
    working_tree: bool = False


class Fork(NamedTuple):
    candidate: CommitTree
    base: CommitTree  # The merge-base.
    tip: CommitTree  # Of the base ref.


def find_fork(git: Repository, refs: Refs, names: dict[str, str]) -> Fork:
    """`names` has the refs that a handed-over commit came from."""
    ref = refs.candidate or "HEAD"
    commit = git.resolve(ref)
    candidate = WorkingTree(git, commit) if refs.working_tree else CommitTree(git, commit, names.get("candidate", ref))
    name, tip = (refs.base, _branch_first(git, refs.base)) if refs.base else _usual_base(git)
    name = names.get("base", name)
    merge_base = git.text("merge-base", commit, tip, tolerate=1)
    if git.shallow and (not merge_base or git.hides_history_of(commit, tip, f"^{merge_base}")):
        raise GitError(f"This clone is too shallow to show where {ref} left {name}. Run `{FETCH_ALL}`.")
    if not merge_base:
        raise GitError(f"{ref} and {name} have no history in common. Name the branch to merge into with --base-ref.")
    base = CommitTree(git, merge_base, name)
    return Fork(candidate, base, base if tip == merge_base else CommitTree(git, tip, name))


def _branch_first(git: Repository, ref: str) -> str:
    """git would prefer a tag of the same name, which anyone could have put on the candidate."""
    return git.find(f"refs/heads/{ref}") or git.find(f"refs/remotes/{ref}") or git.resolve(ref)


def _usual_base(git: Repository) -> tuple[str, str]:
    target = next(filter(None, map(os.environ.get, CI_TARGETS)), "").removeprefix("refs/heads/")
    for ref in (f"refs/remotes/origin/{target}", f"refs/heads/{target}") if target else USUAL_BASES:
        if commit := git.find(ref):
            return ref.split("/", 2)[2], commit
    if target or git.shallow:
        branch, depth = target or "main", " --unshallow" * git.shallow
        raise GitError(
            f"This {'shallow ' * git.shallow}clone lacks the base branch {branch}. "
            f"Run `git fetch{depth} --tags origin +refs/heads/{branch}:refs/remotes/origin/{branch}`."
        )
    raise GitError("There is no origin/HEAD, origin/main, main or master to compare with. Name one with --base-ref.")


def find_stable(base: CommitTree, prefix: str) -> CommitTree | None:
    """The highest final release that the merge-base contains and that was not withdrawn."""
    git = base.git
    if git.hides_history_of(base.commit):
        raise GitError(f"This clone is shallow, which could hide the last stable release. Run `{FETCH_ALL}`.")
    withdrawn = set(_tags(git, "refs/tags/withdrawn"))
    final = re.compile(rf"{re.escape(prefix)}v?([0-9]+(\.[0-9]+)*(\.post[0-9]+)?)(\+[0-9A-Za-z.-]+)?")
    releases = [
        (Version(found[1]), tag)
        for tag in _tags_in(base)
        if (found := final.fullmatch(tag)) and f"withdrawn/{tag}" not in withdrawn
    ]
    # A bare number is more often a build number or a date, so it counts only where nothing else does.
    dotted = [release for release in releases if not release[1].isdigit()]
    if not releases:
        return None
    tag = max(dotted or releases)[1]
    return CommitTree(git, git.resolve(f"refs/tags/{tag}"), tag)


def release_prefixes(tree: CommitTree) -> list[str]:
    """What stands before the version in tags such as `shop-v1.2.0`."""
    found = (re.fullmatch(r"(?!withdrawn/)(.*?[-_/@])v?[0-9]+(\.[0-9]+)+", tag) for tag in _tags_in(tree))
    return sorted({match[1] for match in found if match})


def _tags_in(tree: CommitTree) -> list[str]:
    return _tags(tree.git, f"--merged={tree.commit}", "refs/tags")


def _tags(git: Repository, *selection: str) -> list[str]:
    return git.text("for-each-ref", "--format=%(refname:strip=2)", *selection).split()


def later_of(first: CommitTree | None, second: CommitTree | None) -> CommitTree | None:
    if first and second:
        return first if first.git.text("merge-base", first.commit, second.commit) == second.commit else second
    return first or second


def confirm_stable(git: Repository, stable: CommitTree | None, claimed: str) -> None:
    if claimed and git.resolve(claimed) != (stable and stable.commit):
        actual = f"the last stable release is {stable.label}" if stable else "the merge-base contains no stable release"
        raise GitError(f"--stable-ref is {claimed}, but {actual}. Leave the option out, or `git fetch --tags`.")
