"""The policy that `init` writes."""

import json
from collections.abc import Sequence

from interface_snapshot.errors import GitError
from interface_snapshot.git.releases import Releases, guess_scheme, release_prefixes
from interface_snapshot.git.revisions import Fork, Refs, find_fork
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.sources import Cli

_ALLOW = """\
[allow]  # Announced changes, which need no record.
deprecated = 1       # Hide or remove what this many releases have marked as deprecated.
aliases = true       # Rename a flag or move a command, while the old name stays as a hidden alias.
experimental = true  # Change what is marked as experimental.
unreleased = true    # Change what the last release does not have.
{major}
inherited = true     # A break that is already on the base branch fails that branch and releases, not other changes.
"""
_MAJOR = "major = true         # Break anything, once the base branch has the next major version."
_NO_MAJOR = "major = false        # Versions are dates here, so a higher first number announces nothing."


def write(tree: CommitTree, clis: Sequence[Cli], approval: str, *, strict: bool) -> str:
    names = [cli.name for cli in clis] + [Project(tree, cli.directories[0]).name for cli in clis]
    fork = _fork(tree)
    releases = Releases(fork, guess_scheme(fork.tip, names))
    sections = [_settings(tree, releases, approval, strict=strict), *map(_table, clis)]
    if not strict:
        uses_dates = bool(releases.stable and releases.stable.is_date)
        sections.append(_ALLOW.format(major=_NO_MAJOR if uses_dates else _MAJOR))
    return "\n".join(sections)


def _fork(tree: CommitTree) -> Fork:
    """The change that `check` would see here, since releases on branches count only for the main line."""
    try:
        return find_fork(tree.git, Refs(working_tree=True), {})
    except GitError:  # There is no branch of a usual name.
        return Fork(tree, tree, tree)


def _settings(tree: CommitTree, releases: Releases, approval: str, *, strict: bool) -> str:
    lines = [
        "# The merge-base's copy of this file judges each change, so an edit takes effect once it is merged.",
        f"approval = {_toml(approval)}",
        f"stale_receipts = {_toml('reject' if strict else 'warn')}",
    ]
    if releases.stable:
        lines.append("require_stable = true")
    else:
        lines.append("require_stable = false  # Make it true after the first release.")
    if releases.scheme.tag_prefix:
        lines.append(f"tag_prefix = {_toml(releases.scheme.tag_prefix)}")
    elif not releases.stable:
        lines += [f"# tag_prefix = {_toml(prefix)}" for prefix in release_prefixes(tree)]
    if releases.scheme.releases == "branches":
        lines.append('releases = "branches"  # They are tagged on branches of their own.')
    return "\n".join(lines) + "\n"


def _table(cli: Cli) -> str:
    lines = ["[[cli]]", f"name = {_toml(cli.name)}"]
    if cli.directories != (".",):
        lines.append(f"directory = {_toml(cli.directories[0])}")
    if cli.extras:
        lines.append(f"extras = {_toml(cli.extras)}")
    lines.append("# schema = { derived = true }  # Gate agents' view too.")
    return "\n".join(lines) + "\n"


def _toml(value: str | tuple[str, ...]) -> str:
    """JSON's strings, and arrays of them, are TOML's too."""
    return json.dumps(value, ensure_ascii=False)
