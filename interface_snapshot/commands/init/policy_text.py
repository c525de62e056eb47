"""The policy that `init` writes."""

from collections.abc import Sequence

import tomlkit
from tomlkit.items import Table

from interface_snapshot.errors import GitError
from interface_snapshot.git.releases import Releases, guess_scheme, release_prefixes
from interface_snapshot.git.revisions import Fork, Refs, find_fork
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.projects.ecosystems import project_of
from interface_snapshot.projects.sources import Cli

_ALLOWANCES = {
    "deprecated": (1, "Hide or remove what this many releases have marked as deprecated."),
    "aliases": (True, "Rename a flag or move a command, while the old name stays as a hidden alias."),
    "hidden": (True, "Hide a flag or command that still works. Removing it later is a break all the same."),
    "experimental": (True, "Change what is marked as experimental."),
    "unreleased": (True, "Change what the last release does not have."),
    "major": (True, "Break anything, once the base branch has the next major version."),
    "inherited": (
        True,
        "A break that is already on the base branch fails that branch and releases, not other changes.",
    ),
}
_WHERE_VERSIONS_ARE_DATES = {"major": (False, "Versions are dates here, so a higher first number announces nothing.")}


def write(tree: CommitTree, clis: Sequence[Cli], approval: str, *, strict: bool) -> str:
    names = [cli.name for cli in clis] + [project_of(tree, cli).name for cli in clis]
    fork = _fork(tree)
    releases = Releases(fork, guess_scheme(fork.tip, names))
    policy = _settings(tree, releases, approval, strict=strict)
    tables = tomlkit.aot()
    for cli in clis:
        tables.append(_table(cli))
    policy["cli"] = tables
    if not strict:
        policy["allow"] = _allowances(uses_dates=bool(releases.stable and releases.stable.is_date))
    return tomlkit.dumps(policy)


def _fork(tree: CommitTree) -> Fork:
    """The change that `check` would see here, since releases on branches count only for the main line."""
    try:
        return find_fork(tree.git, Refs(working_tree=True), {})
    except GitError:  # There is no branch of a usual name.
        return Fork(tree, tree, tree)


def _settings(tree: CommitTree, releases: Releases, approval: str, *, strict: bool) -> tomlkit.TOMLDocument:
    policy = tomlkit.document()
    heading = "The merge-base's copy of this file judges each change, so an edit takes effect once it is merged."
    policy.add(tomlkit.comment(heading))
    policy["approval"] = approval
    policy["stale_receipts"] = "reject" if strict else "warn"
    if releases.stable:
        policy["require_stable"] = True
    else:
        policy["require_stable"] = tomlkit.item(False).comment("Make it true after the first release.")
    if releases.scheme.tag_prefix:
        policy["tag_prefix"] = releases.scheme.tag_prefix
    elif not releases.stable:
        for prefix in release_prefixes(tree):
            policy.add(tomlkit.comment(tomlkit.dumps({"tag_prefix": prefix}).strip()))
    if releases.scheme.releases == "branches":
        policy["releases"] = tomlkit.item("branches").comment("They are tagged on branches of their own.")
    return policy


def _table(cli: Cli) -> Table:
    table = tomlkit.table()
    table["name"] = cli.name
    if cli.directories != (".",):
        table["directory"] = cli.directories[0]
    if cli.extras:
        table["extras"] = cli.extras
    if "tests" in cli.run:
        table["run"] = cli.run
    table.add(tomlkit.comment("schema = { derived = true }  # Gate agents' view too."))
    return table


def _allowances(*, uses_dates: bool) -> Table:
    table = tomlkit.table()
    table.comment("Announced changes, which need no record.")
    allowances = _ALLOWANCES | _WHERE_VERSIONS_ARE_DATES if uses_dates else _ALLOWANCES
    for key, (value, meaning) in allowances.items():
        table[key] = tomlkit.item(value).comment(meaning)
    return table
