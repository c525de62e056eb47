"""What the query service serves by default: the project's CLIs in the working tree, and at the stable release."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from interface_snapshot.commands.refs import policy_for, working_tree
from interface_snapshot.compare.declaration import Severity
from interface_snapshot.errors import GitError, PolicyError
from interface_snapshot.gate.capturing import CapturedCli, capturer
from interface_snapshot.gate.governance import ledger_of
from interface_snapshot.gate.receipts import ever_consumed
from interface_snapshot.git.releases import Releases
from interface_snapshot.git.trees import WorkingTree
from interface_snapshot.ledger.entries import COMMANDS, FLAGS
from interface_snapshot.ledger.reading import Ledger
from interface_snapshot.policy.model import Policy
from interface_snapshot.schema.model import Catalog
from interface_snapshot.surface.tree import Surface


class Published(NamedTuple):
    """One CLI at one revision."""

    surface: Surface
    catalog: Catalog | None
    ledger: Ledger
    severities: Mapping[str, Severity]


class ProjectClis:
    """The CLIs of the repository in the current directory, and the files that tell when they may have changed."""

    def __init__(self) -> None:
        try:
            tree = working_tree()
        except GitError as error:
            raise GitError(f"{error}\nOr serve a snapshot file, with --provider NAME=SNAPSHOT.") from None
        self._git = tree.git
        self._folders = {cli.name: cli.directories[0] for cli in policy_for([tree]).cli if cli.has_command_line}
        if not self._folders:
            raise PolicyError("The policy has no command line to serve. Print a server's tools with `schema export`.")
        self.names = list(self._folders)

    def files(self) -> list[str]:
        """Every file that git does not ignore, since any of them may shape a CLI."""
        return [f"{self._git.root}/{file}" for file in WorkingTree(self._git, "").files()]

    def refs(self) -> str:
        """HEAD, the branches and the tags, which decide which release is stable."""
        return self._git.text("show-ref", "--head", tolerate=1)

    def watched(self) -> set[str]:
        """The paths of which one changes whenever `files` or `refs` does."""
        return {*self.files(), *self._tree_folders(), *self._git_paths()}

    def _tree_folders(self) -> Iterator[str]:
        """Those that git does not ignore, even empty ones: a new file changes its folder."""
        root = self._git.root
        ignored = self._git.text("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        skipped = {os.path.join(root, os.path.normpath(path)) for path in (".git", *ignored.split("\0"))}
        for folder, below, _ in os.walk(root):
            yield folder
            below[:] = [name for name in below if os.path.join(folder, name) not in skipped]

    def _git_paths(self) -> Iterator[str]:
        """Where git keeps its refs, index and excludes. It writes by renaming, which changes a folder."""
        common = self._git.git_dir
        own = Path(self._git.text("rev-parse", "--absolute-git-dir"))  # Another one in a linked worktree.
        yield from map(str, (common, own, own / "reftable", common / "info/exclude"))
        for top in (common / "refs", common / "reftable"):
            yield from (folder for folder, _, _ in os.walk(top))

    def documents(self, name: str) -> Path:
        return self._git.root / self._folders[name] / "docs"

    def capture(self, name: str, *, with_stable: bool) -> tuple[Published, Published | None]:
        """The CLI in the working tree, and at the stable release if it is asked for and has the CLI."""
        tree = working_tree()  # A repository remembers the tags that it has seen.
        policy = policy_for([tree])
        cli = policy.entry(name)
        if cli is None:
            raise PolicyError(f"{name} is no longer one of the project's CLIs. Restore it in the policy, or restart.")
        release = Releases.of(tree, policy.scheme).stable if with_stable else None
        with capturer(lambda _: None, tree) as captures:
            stable = None
            if release and (released := captures.reference(release.tree, cli, "stable")):
                stable = _published(released, ledger_of(release.tree), policy)
            return _published(captures.candidate(tree, cli), _ledger_with_receipts(tree), policy), stable


def _ledger_with_receipts(tree: WorkingTree) -> Ledger:
    """The ledger with its cleaned-up records too: callers may use an old spelling long after its release."""
    ledger = ledger_of(tree)
    known = {migration.key for migration in ledger.migrations}
    receipts = [each for each in ever_consumed(tree, [FLAGS, COMMANDS]).migrations if each.key not in known]
    return ledger._replace(migrations=(*receipts, *ledger.migrations))


def _published(captured: CapturedCli, ledger: Ledger, policy: Policy) -> Published:
    surface, catalog = captured.view
    assert surface
    return Published(surface, catalog(()) if catalog else None, ledger, policy.severity)
