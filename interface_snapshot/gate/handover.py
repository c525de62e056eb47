"""Let the merge-base's checker judge, so that a change cannot loosen its own judge."""

import json
import os
import posixpath
from collections.abc import Sequence

from interface_snapshot import __version__
from interface_snapshot.capture import environments, processes
from interface_snapshot.errors import CaptureError, PolicyError
from interface_snapshot.gate.policy import POLICY, is_pinned
from interface_snapshot.gate.revisions import Fork, Refs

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
    """It is installed afresh each time: a cached copy could be damaged, or edited by an earlier candidate."""
    pinned = is_pinned(checker)
    prefix = "" if posixpath.normpath(checker) == "." else f"{posixpath.normpath(checker)}/"
    if not pinned and not any(file.startswith(prefix) for file in fork.base.files()):
        raise PolicyError(f"The merge-base has no folder {checker}. Correct `checker` in the base branch's {POLICY}.")
    with processes.scratch_folder() as scratch:
        fork.base.check_out(scratch / "base")
        try:
            requirement = checker if pinned else str(scratch / "base" / prefix)
            environments.install(scratch / "venv", ["--", requirement], scratch / "base")
            argv = [str(environments.script_in(scratch / "venv", "interface-snapshot")), "check", *options]
            argv += ["--base-ref", fork.tip.commit]
            argv += ["--working-tree"] if refs.working_tree else ["--candidate-ref", fork.candidate.commit]
            argv += ["--stable-ref", refs.stable] if refs.stable else []
            names = json.dumps({"base": fork.base.label, "candidate": fork.candidate.label})
            env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
            env |= {JUDGE: fork.base.commit, REF_NAMES: names}
            done = processes.run(argv, fork.base.repository, env, _CHECK_SECONDS, "The merge-base's checker")
        except CaptureError as error:
            raise CaptureError(f"Cannot run the merge-base's checker `{checker}`: {error}") from None
    if done.code not in (0, 1, 2) or (done.code == 1 and not done.output and "--output" not in options):
        raise CaptureError(
            f"The merge-base's checker `{checker}` gave no verdict (status {done.code}). {done.complaints}"
        )
    return done
