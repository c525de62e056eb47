"""What the query service serves by default: the project's CLIs in the working tree, and at the stable release."""

import os
from collections.abc import Mapping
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
    surface: Surface
    catalog: Catalog | None
    ledger: Ledger
    severities: Mapping[str, Severity]


class ProjectClis:
    def __init__(self) -> None:
        try:
            tree = working_tree()
        except GitError as error:
            raise GitError(f"{error}\nOr serve a snapshot file, with --provider NAME=SNAPSHOT.") from None
        self._git = tree.git
        self._folders = {cli.name: cli.directories[0] for cli in policy_for([tree]).cli}
        self.names = list(self._folders)

    def files(self) -> list[str]:
        """Any file that git does not ignore may shape a CLI."""
        return [f"{self._git.root}/{file}" for file in WorkingTree(self._git, "").files()]

    def refs(self) -> str:
        """All that decides which release is stable."""
        return self._git.text("show-ref", "--head", tolerate=1)

    def watched(self) -> set[str]:
        """While none of these changes, git need not be asked again. It writes by renaming, which changes a folder."""
        root, common = self._git.root, self._git.git_dir
        ignored = self._git.text("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        skipped = {os.path.join(root, os.path.normpath(path)) for path in (".git", *ignored.split("\0"))}
        own = Path(self._git.text("rev-parse", "--absolute-git-dir"))
        paths = {*self.files(), *map(str, (common, own, own / "reftable", common / "info/exclude"))}
        for top in (root, common / "refs", common / "reftable"):
            for folder, below, _ in os.walk(top):
                paths.add(folder)
                below[:] = [name for name in below if os.path.join(folder, name) not in skipped]
        return paths

    def documents(self, name: str) -> Path:
        return self._git.root / self._folders[name] / "docs"

    def capture(self, name: str, *, with_stable: bool) -> tuple[Published, Published | None]:
        tree = working_tree()  # A repository remembers the tags that it has seen.
        policy = policy_for([tree])
        cli = policy.entry(name)
        if cli is None:
            raise PolicyError(f"{name} is no longer one of the project's CLIs. Restore it in the policy, or restart.")
        release = Releases.of(tree, policy.scheme).stable if with_stable else None
        stable = release.tree if release else None
        ledger, released = ledger_of(tree), ledger_of(stable) if stable else Ledger()
        # Callers need to hear what replaces what for as long as they use the old spelling.
        known = {migration.key for migration in ledger.migrations}
        receipts = [each for each in ever_consumed(tree, [FLAGS, COMMANDS]).migrations if each.key not in known]
        ledger = ledger._replace(migrations=(*receipts, *ledger.migrations))
        with capturer(lambda _: None, tree) as captures:
            was = captures.reference(stable, cli, "stable") if stable else None
            now = _published(captures.candidate(tree, cli), ledger, policy)
            return now, _published(was, released, policy) if was else None


def _published(captured: CapturedCli, ledger: Ledger, policy: Policy) -> Published:
    surface, catalog = captured.view
    assert surface
    return Published(surface, catalog(()) if catalog else None, ledger, policy.severity)
