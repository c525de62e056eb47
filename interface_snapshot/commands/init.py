"""`init`: the files that a repository needs to adopt the gate. Nothing is overwritten."""

import json
import os
from importlib.metadata import distribution

from interface_snapshot.capture.sources import Cli
from interface_snapshot.commands.refs import working_tree
from interface_snapshot.files import write_files
from interface_snapshot.git.revisions import find_stable, release_prefixes
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.editing import empty_ledger
from interface_snapshot.ledger.reading import FILES
from interface_snapshot.policy.discovery import discover
from interface_snapshot.policy.file import POLICY

WORKFLOW = ".github/workflows/interface-snapshot.yml"
CODEOWNERS = ".github/CODEOWNERS.suggested"

_POLICY = """\
# The merge-base's copy of this file judges each change, so an edit takes effect once it is merged.
approval = "two-step"
stale_receipts = "reject"
require_stable = {require_stable}
"""
_WORKFLOW = """\
name: Interface

on: [pull_request, merge_group]

permissions:
  contents: read

jobs:
  interface-snapshot:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # The merge-base and the release tags.
          persist-credentials: false  # Capturing runs the change's code.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pipx install --python python "$CHECKER"
        env:
          CHECKER: {requirement}
      - run: >-
          interface-snapshot check --format github --summary "$GITHUB_STEP_SUMMARY"
          --base-ref "origin/${{BASE#refs/heads/}}"
        env:
          BASE: ${{{{ github.base_ref || github.event.merge_group.base_ref }}}}
"""
_CODEOWNERS = """\
# Put your own team in, move these lines to .github/CODEOWNERS, and delete this file.
# Then require code owners' review, and the interface-snapshot check, on the base branch.
/policy/ @OWNER/TEAM
/ledgers/ @OWNER/TEAM
/.github/ @OWNER/TEAM
"""


def adopt() -> list[str]:
    tree = working_tree()
    contents = {name: empty_ledger(name) for name in FILES}
    contents[WORKFLOW] = _WORKFLOW.format(requirement=_quoted(_own_requirement())).encode()
    contents[CODEOWNERS] = _CODEOWNERS.encode()
    contents[POLICY] = b""
    missing = {name: data for name, data in contents.items() if not os.path.lexists(tree.repository / name)}
    if POLICY in missing:
        missing[POLICY] = "\n".join([_head(tree), *map(_table, discover([tree], everywhere=True))]).encode()
    write_files({tree.repository / name: data for name, data in missing.items()})
    return [
        *(f"{'wrote' if name in missing else 'kept':<6}{name}" for name in sorted(contents)),
        f"Next: check where {WORKFLOW} installs the gate from, follow {CODEOWNERS}, and merge these files.",
    ]


def _head(tree: CommitTree) -> str:
    if tree.commit and find_stable(tree, ""):
        return _POLICY.format(require_stable="true")
    prefixes = release_prefixes(tree) if tree.commit else []
    if len(prefixes) == 1:
        return _POLICY.format(require_stable="true") + f"tag_prefix = {_quoted(prefixes[0])}\n"
    choices = "".join(f"# tag_prefix = {_quoted(prefix)}\n" for prefix in prefixes)
    return _POLICY.format(require_stable="false  # Make it true after the first release.") + choices


def _table(cli: Cli) -> str:
    directory = f"directory = {_quoted(cli.directories[0])}\n" if cli.directories != (".",) else ""
    return (
        f"[[cli]]\nname = {_quoted(cli.name)}\n{directory}# schema = {{ derived = true }}  # Gate agents' view too.\n"
    )


def _quoted(text: str) -> str:
    """A string in TOML and in YAML alike."""
    return json.dumps(text, ensure_ascii=False)


def _own_requirement() -> str:
    """Where this copy came from, if CI can reach that too. A bare name could fetch somebody else's package."""
    installed = distribution("interface-snapshot")
    origin = json.loads(installed.read_text("direct_url.json") or "null")
    if origin is None:
        return f"interface-snapshot=={installed.version}"
    if "vcs_info" in origin and not origin["url"].startswith("file:"):
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return "git+https://HOST/OWNER/interface-snapshot@COMMIT"
