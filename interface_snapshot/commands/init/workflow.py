"""The GitHub workflow that `init` writes, and where that installs the gate from."""

import json
import re
import textwrap
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from interface_snapshot.errors import GitError, InputError
from interface_snapshot.git.repository import Repository
from interface_snapshot.policy.places import TOP
from interface_snapshot.projects.base import BaseProject
from interface_snapshot.projects.cargo import CargoProject
from interface_snapshot.projects.go import GoProject
from interface_snapshot.projects.node import NodeProject

WORKFLOW = ".github/workflows/interface-snapshot.yml"
CODEOWNERS = ".github/CODEOWNERS.suggested"

_WORKFLOW = """\
name: Interface

on:
  pull_request:
  merge_group:
  push:  # The base branch and its releases answer for a break that was merged past the gate.
    branches: [{branch}]
    tags: ["**"]

permissions:
  contents: read

jobs:
  interface-snapshot:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # The merge-base and the release tags.
          persist-credentials: false  # Capturing runs the change's code.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
{toolchains}\
      - run: pipx install --python python "$CHECKER"
        env:
          CHECKER: {source}
      - uses: actions/cache/restore@v5
        with:{cache}
          restore-keys: interface-snapshot-
      - run: >-
          interface-snapshot check --format github --summary "$GITHUB_STEP_SUMMARY"
          --base-ref "origin/${{BASE#refs/heads/}}"
        env:
          BASE: >-
            ${{{{ github.base_ref || github.event.merge_group.base_ref || github.event.repository.default_branch }}}}
          INTERFACE_SNAPSHOT_CACHE: ${{{{ runner.temp }}}}/interface-snapshot
      - uses: actions/cache/save@v5
        # Only merged code writes what other runs read.
        if: ${{{{ !cancelled() && github.event_name == 'push' && github.ref_type == 'branch' }}}}
        with:{cache}
"""
_CACHE = """
          path: ${{ runner.temp }}/interface-snapshot/captures
          key: interface-snapshot-${{ github.run_id }}-${{ github.run_attempt }}"""
_CODEOWNERS = """\
# Put your own team in, move these lines to .github/CODEOWNERS, and delete this file.
# Then require code owners' review, and the interface-snapshot check, on the base branch.
"""
_SCP_STYLE = re.compile(r"[\w.-]+@([\w.-]+):/?(.+)")  # git@host:owner/name


def write(source: str, git: Repository, projects: Sequence[BaseProject]) -> str:
    steps = dict.fromkeys(map(_toolchain_steps, projects))
    return _WORKFLOW.format(
        source=_quoted(source),
        branch=_quoted(_main_line(git)),
        toolchains=textwrap.indent("".join(steps), " " * 6),
        cache=_CACHE,
    )


def _toolchain_steps(project: BaseProject) -> str:
    """The steps that install what builds a project, in the version that it asks for."""
    if isinstance(project, NodeProject):
        version = 'node-version: "lts/*"'
        if file := project.nearest(".node-version") or project.nearest(".nvmrc"):
            version = f"node-version-file: {_quoted(file)}"
        steps = f"- uses: actions/setup-node@v6\n  with:\n    {version}\n    package-manager-cache: false\n"
        if project.manager != "npm":
            steps += "- run: npm install --global corepack && corepack enable\n"
        return steps
    if isinstance(project, GoProject):
        version = f"go-version-file: {_quoted(project.manifest)}"
        return f"- uses: actions/setup-go@v6\n  with:\n    {version}\n    cache: false\n"
    if isinstance(project, CargoProject):
        if project.nearest("rust-toolchain.toml") or project.nearest("rust-toolchain"):
            return f"- run: rustup toolchain install\n  working-directory: {_quoted(project.directory)}\n"
        return "- run: rustup default stable\n"
    return ""


def _quoted(text: str) -> str:
    """JSON's strings are YAML's too."""
    return json.dumps(text, ensure_ascii=False)


def codeowners(home: str) -> str:
    folders = ["policy/", "ledgers/"] if home == TOP else [home]
    return _CODEOWNERS + "".join(f"/{folder} @OWNER/TEAM\n" for folder in (*folders, ".github/"))


def checked_source(requirement: str) -> str:
    if re.fullmatch(r"[\w.-]*(\[.*\])?", requirement.strip()):
        raise InputError(
            f"--install-from is {requirement!r}, but a bare name could fetch somebody else's package. "
            "Give git+URL@COMMIT, the URL of a wheel, or a version pinned with ==."
        )
    if "${{" in requirement or not requirement.isprintable():
        raise InputError("--install-from must be one line without `${{`, which GitHub would evaluate. Correct it.")
    return requirement


def own_source() -> str:
    """The git URL and commit that this copy of the gate came from, or "" if CI could not install that."""
    origin = json.loads(distribution("interface-snapshot").read_text("direct_url.json") or "{}")
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id", "")
    if url.startswith("file:"):
        return source_of_clone(Path(url2pathname(urlsplit(url).path)), commit)
    return _requirement(url, commit)


def source_of_clone(folder: Path, commit: str = "") -> str:
    """Where a local clone came from, provided that its origin has the commit."""
    if not (folder / ".git").exists():
        return ""
    try:
        git = Repository(folder)
        commit = commit or git.resolve("HEAD")
        is_pushed = git.text("for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes/origin")
        return _requirement(git.text("remote", "get-url", "origin"), commit) if is_pushed else ""
    except GitError:
        return ""


def _requirement(url: str, commit: str) -> str:
    """CI has no key for SSH, and a password must not reach the workflow, so the URL is plain HTTPS."""
    if scp := _SCP_STYLE.fullmatch(url):
        url = f"https://{scp[1]}/{scp[2]}"
    parts = urlsplit(url)
    if not commit or not parts.hostname or parts.scheme not in ("https", "ssh"):
        return ""
    host = parts.netloc.rpartition("@")[2] if parts.scheme == "https" else parts.hostname
    return f"git+https://{host}{parts.path}@{commit}"


def _main_line(git: Repository) -> str:
    usual = [name for name in ("main", "master", "develop", "trunk") if git.find(f"refs/heads/{name}")]
    return git.default_branch or next(iter(usual), git.current_branch or "main")
