"""Gate this repository with the merge-base's own package.

Only the standard library is imported, so none of the candidate's modules has a say. BASE_REF, STABLE_REF and
CANDIDATE_REF come from the environment.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

POLICIES = ("policy/interface-snapshot.toml", ".interface-snapshot/policy/interface-snapshot.toml")
SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"

# The gate's own order. It resolves the merge-base again, and is the judge only if it finds the same one.
CI_TARGETS = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
)
ORIGIN = "refs/remotes/origin/"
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


class NoVerdict(Exception):
    """The checker could not be started."""


def git(*arguments: str | Path, env: dict[str, str] | None = None) -> str:
    """What git prints, or "" if it fails."""
    argv: list[str | Path] = ["git", "--no-replace-objects", "-c", f"core.hooksPath={os.devnull}", *arguments]
    done = subprocess.run(argv, env=os.environ | (env or {}), capture_output=True, encoding="utf-8", check=False)
    return "" if done.returncode else done.stdout.strip()


def find(ref: str) -> str:
    """The commit that a ref names, or ""."""
    return git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def first_commit(*refs: str) -> tuple[str, str]:
    """The short name and the commit of the first of these refs that exists."""
    for ref in refs:
        if commit := find(ref):
            return ref.removeprefix("refs/remotes/").removeprefix("refs/heads/"), commit
    raise NoVerdict(f"{' or '.join(refs)} names no commit. Correct the ref, or `git fetch` it with its history.")


def on_origin(ref: str) -> list[str]:
    """The branch of origin that a name may stand for."""
    return [] if ref.startswith("HEAD") else [ORIGIN + ref.removeprefix("refs/heads/")]


def base_refs(candidate: str) -> list[str]:
    """The refs that may be the base, in the order in which they are tried."""
    if chosen := os.environ.get("BASE_REF"):
        return [f"refs/heads/{chosen}", f"refs/remotes/{chosen}", *on_origin(chosen), chosen]
    target = next(filter(None, map(os.environ.get, CI_TARGETS)), "").removeprefix("refs/heads/")
    if target:
        return [ORIGIN + target, f"refs/heads/{target}"]
    if not origin_head_is_topic(candidate):
        return [ORIGIN + "HEAD", *USUAL_BASES]
    if "*" in git("config", "--get-all", "remote.origin.fetch"):
        return [*USUAL_BASES, ORIGIN + "HEAD"]
    return list(USUAL_BASES)


def origin_head_is_topic(candidate: str) -> bool:
    default_branch = git("symbolic-ref", "--quiet", ORIGIN + "HEAD").removeprefix(ORIGIN)
    current_branch = git("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    if default_branch in MAIN_LINES:
        return False
    if current_branch and candidate == find("HEAD"):
        return current_branch == default_branch
    return candidate == find(ORIGIN + "HEAD")


def check_out(commit: str, source: Path) -> None:
    """Write a commit's files into a new folder. A private index leaves the user's own untouched."""
    source.mkdir()
    private = {"GIT_INDEX_FILE": str(source.with_name("index")), "GIT_WORK_TREE": str(source)}
    whole = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
    git(*whole, "read-tree", "--reset", "-u", commit, env=private)


def checker_in(source: Path) -> object:
    """The `checker` of the policy in a checkout of the merge-base."""
    for name in POLICIES:
        if (source / name).is_file():
            return tomllib.loads((source / name).read_text("utf-8-sig")).get("checker")
    raise NoVerdict(f"The merge-base has no {' or '.join(POLICIES)}, so it cannot judge. Merge the base branch.")


def install(source: Path, home: Path) -> Path:
    """Install a checkout's package in a new environment, and return its command."""
    uv = shutil.which("uv")
    venv.create(home, with_pip=not uv, symlinks=sys.platform != "win32")
    installer: list[str | Path] = [home / SCRIPTS / "python", "-I", "-m", "pip", "install"]
    if uv:
        installer = [uv, "pip", "install", "--python", home]
    if subprocess.run([*installer, "--quiet", source], cwd=source, stdout=sys.stderr, check=False).returncode:
        raise NoVerdict("The package of the merge-base cannot be installed. Mend the cause above.")
    return home / SCRIPTS / "interface-snapshot"


def launch(surface: str) -> int:
    """Run the merge-base's `check` on one surface, and return its exit status."""
    for name in (*git("rev-parse", "--local-env-vars").split(), "PYTHONPATH"):
        os.environ.pop(name, None)
    candidate_ref = os.environ.get("CANDIDATE_REF") or "HEAD"
    candidate_name, candidate = first_commit(candidate_ref, *on_origin(candidate_ref))
    base_name, tip = first_commit(*base_refs(candidate))
    merge_base = git("merge-base", tip, candidate)
    if not merge_base:
        raise NoVerdict(f"No merge-base with {base_name}. If the clone is shallow, run `git fetch --unshallow --tags`.")
    options = ["--only", surface, "--base-ref", tip, "--candidate-ref", candidate]
    if stable := os.environ.get("STABLE_REF"):
        options += ["--stable-ref", stable]
    env = {"INTERFACE_SNAPSHOT_REF_NAMES": json.dumps({"base": base_name, "candidate": candidate_name})}
    with tempfile.TemporaryDirectory(prefix="interface-snapshot-run-") as folder:
        source = Path(folder, "source")
        check_out(merge_base, source)
        if checker_in(source) == ".":
            env["INTERFACE_SNAPSHOT_JUDGE"] = merge_base
        command = install(source, Path(folder, "venv"))
        return subprocess.run([command, "check", *options], env=os.environ | env, check=False).returncode


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return launch(sys.argv[1])
    except (NoVerdict, OSError, tomllib.TOMLDecodeError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("Interrupted; there is no verdict.", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
