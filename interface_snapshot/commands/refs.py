"""The revisions and the policy that the commands outside the gate work on."""

from collections.abc import Sequence
from pathlib import Path

from interface_snapshot.errors import InputError
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import CommitTree, WorkingTree
from interface_snapshot.policy.discovery import discover
from interface_snapshot.policy.file import read_policy
from interface_snapshot.policy.model import Policy
from interface_snapshot.projects.sources import Cli


def working_tree() -> WorkingTree:
    git = Repository(Path.cwd())
    return WorkingTree(git, git.find("HEAD"))


def policy_tree_of(trees: Sequence[CommitTree]) -> CommitTree:
    """The first of these revisions that has a policy, or else the first."""
    return next(filter(read_policy, trees), trees[0])


def policy_for(trees: Sequence[CommitTree]) -> Policy:
    """The first of these revisions' policies, or else one that lists their console scripts."""
    return read_policy(policy_tree_of(trees)) or Policy(discover(trees))


def choose(policy: Policy, name: str, option: str) -> Cli:
    """The CLI of this name, or the only one. `option` says how the user names it."""
    chosen = [cli for cli in policy.cli if name in ("", cli.name)]
    if len(chosen) != 1:
        raise InputError(f"Choose one of this project's CLIs ({', '.join(cli.name for cli in policy.cli)}) {option}.")
    return chosen[0]
