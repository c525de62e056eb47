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

POLICY = "policy/interface-snapshot.toml"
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
    pass


def git(*arguments: str | Path, env: dict[str, str] | None = None) -> str:
    """What git prints, or "" if it fails."""
    argv: list[str | Path] = ["git", "--no-replace-objects", "-c", f"core.hooksPath={os.devnull}", *arguments]
    done = subprocess.run(argv, env=os.environ | (env or {}), capture_output=True, encoding="utf-8", check=False)
    return "" if done.returncode else done.stdout.strip()


def first_commit(*refs: str) -> tuple[str, str]:
    for ref in refs:
        if commit := git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"):
            return ref.removeprefix("refs/remotes/").removeprefix("refs/heads/"), commit
    raise NoVerdict(f"{' or '.join(refs)} names no commit. Correct the ref, or `git fetch` it with its history.")


def base_refs() -> tuple[str, ...]:
    if chosen := os.environ.get("BASE_REF"):
        return (f"refs/heads/{chosen}", f"refs/remotes/{chosen}", chosen)
    target = next(filter(None, map(os.environ.get, CI_TARGETS)), "").removeprefix("refs/heads/")
    return (f"refs/remotes/origin/{target}", f"refs/heads/{target}") if target else ("refs/remotes/origin/HEAD", *USUAL_BASES)


def install(commit: str, scratch: Path) -> Path:
    """The commit's package in a new environment. A private index leaves the user's own untouched."""
    source, home = scratch / "source", scratch / "venv"
    source.mkdir()
    private = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_WORK_TREE": str(source)}
    git(
        "-c",
        "core.sparseCheckout=false",
        "-c",
        "core.splitIndex=false",
        "read-tree",
        "--reset",
        "-u",
        commit,
        env=private,
    )
    if not (source / POLICY).is_file():
        raise NoVerdict(f"The merge-base {commit[:9]} has no {POLICY}, so it cannot judge. Merge the base branch.")
    uv = shutil.which("uv")
    venv.create(home, with_pip=not uv, symlinks=sys.platform != "win32")
    python = home / SCRIPTS / "python"
    installer: list[str | Path] = (
        [uv, "pip", "install", "--python", home] if uv else [python, "-I", "-m", "pip", "install"]
    )
    if subprocess.run([*installer, "--quiet", source], cwd=source, stdout=sys.stderr, check=False).returncode:
        raise NoVerdict(f"The package of the merge-base {commit[:9]} cannot be installed. Mend the cause above.")
    return home / SCRIPTS / "interface-snapshot"


def launch(surface: str) -> int:
    for name in (*git("rev-parse", "--local-env-vars").split(), "PYTHONPATH"):
        os.environ.pop(name, None)
    candidate_name, candidate = first_commit(os.environ.get("CANDIDATE_REF") or "HEAD")
    base_name, tip = first_commit(*base_refs())
    merge_base = git("merge-base", candidate, tip)
    if not merge_base:
        raise NoVerdict(f"No merge-base with {base_name}. If the clone is shallow, run `git fetch --unshallow --tags`.")
    with tempfile.TemporaryDirectory(prefix="interface-snapshot-run-") as folder:
        checker = install(merge_base, Path(folder))
        env = {"INTERFACE_SNAPSHOT_REF_NAMES": json.dumps({"base": base_name, "candidate": candidate_name})}
        if tomllib.loads(Path(folder, "source", POLICY).read_text("utf-8-sig")).get("checker") == ".":
            env["INTERFACE_SNAPSHOT_JUDGE"] = merge_base
        options = ["--only", surface, "--base-ref", tip, "--candidate-ref", candidate]
        options += ["--stable-ref", stable] if (stable := os.environ.get("STABLE_REF")) else []
        return subprocess.run([checker, "check", *options], env=os.environ | env, check=False).returncode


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
