"""Let the merge-base's checker judge, so that a change cannot loosen its own judge."""

import json
import os
from collections.abc import Mapping, Sequence

from interface_snapshot import __version__
from interface_snapshot.confinement import processes
from interface_snapshot.errors import CaptureError, PolicyError
from interface_snapshot.git.revisions import Fork, Refs
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.policy.file import is_pinned
from interface_snapshot.policy.places import POLICY, path_in
from interface_snapshot.projects.python import environments
from interface_snapshot.projects.python.project import Project

# Set for the checker that is handed to. It holds the merge-base, so that it means nothing to any other run.
JUDGE = "INTERFACE_SNAPSHOT_JUDGE"
REF_NAMES = "INTERFACE_SNAPSHOT_REF_NAMES"
_CHECK_SECONDS = 24 * 3600  # The checker has time limits of its own.


def is_judge(fork: Fork) -> bool:
    return os.environ.get(JUDGE) == fork.base.commit


def ref_names() -> dict[str, str]:
    return {str(role): str(name) for role, name in json.loads(os.environ.get(REF_NAMES, "{}")).items()}


def checker_name(fork: Fork, checker: str) -> str:
    name = f"interface-snapshot {__version__}"
    if not checker or not is_judge(fork):
        return f"{name}, as installed"
    return f"{name}, as the merge-base pins it" if is_pinned(checker) else f"{name}, from `{checker}` in the merge-base"


def hand_over(fork: Fork, checker: str, refs: Refs, options: Sequence[str]) -> processes.Finished:
    argv = ["check", *options, "--base-ref", fork.tip.commit]
    if refs.working_tree:
        argv.append("--working-tree")
    else:
        argv += ["--candidate-ref", fork.candidate.commit]
    if refs.stable:
        argv += ["--stable-ref", refs.stable]
    names = json.dumps({"base": fork.base.label, "candidate": fork.candidate.label})
    done = _run(fork.base, checker, argv, {JUDGE: fork.base.commit, REF_NAMES: names})
    # Python also exits with 1 when it crashes.
    crashed = b"Traceback (most recent call last)" in done.errors or not (done.output or "--output" in options)
    if done.code not in (0, 1, 2) or (done.code == 1 and crashed):
        raise CaptureError(
            f"The merge-base's checker `{checker}` gave no verdict (status {done.code}). {done.complaints}"
        )
    return done


def try_out(tree: CommitTree, checker: str) -> None:
    done = _run(tree, checker, ["check", "--help"], {})
    if done.code:
        policy = path_in(tree, POLICY)
        raise CaptureError(
            f"The new checker `{checker}` does not start. Correct `checker` in {policy}. {done.complaints}"
        )


def require_folder(tree: CommitTree, checker: str) -> None:
    if not is_pinned(checker) and not Project(tree, checker).exists:
        raise PolicyError(f"{tree.label} has no folder {checker}. Restore it, or correct `checker` in the policy.")


def _run(tree: CommitTree, checker: str, argv: Sequence[str], told: Mapping[str, str]) -> processes.Finished:
    """It is installed afresh each time: a cached copy could be damaged, or edited by an earlier candidate."""
    require_folder(tree, checker)
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | dict(told)
    with processes.scratch_folder() as scratch:
        source, venv = scratch / "source", scratch / "venv"
        tree.check_out(source)
        try:
            environments.install(venv, ["--", checker if is_pinned(checker) else str(source / checker)], source)
            script = environments.script_in(venv, "interface-snapshot")
            return processes.run([script, *argv], tree.repository, env, _CHECK_SECONDS, "The checker")
        except CaptureError as error:
            raise CaptureError(f"Cannot run the checker `{checker}` of {tree.label}: {error}") from None
