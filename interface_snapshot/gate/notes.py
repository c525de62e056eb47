"""What a check did not look at, so that a pass is not taken for more than it is."""

from collections.abc import Sequence

from interface_snapshot.errors import PolicyError
from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.session import Hearing
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.policy.file import POLICY
from interface_snapshot.report.model import SurfaceName
from interface_snapshot.surface.model import Command


def uncommitted(candidate: CommitTree) -> list[str]:
    if not candidate.immutable or candidate.commit != candidate.git.find("HEAD"):
        return []
    status = candidate.git.text("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules").splitlines()
    edited = any(not line.startswith("??") or line.startswith(("?? ledgers/", "?? policy/")) for line in status)
    return ["Uncommitted changes were not judged. Commit them, or add --working-tree."] * edited


def ungated(governance: Governance, heard: Sequence[Hearing]) -> list[str]:
    policies = filter(None, (governance.policy, governance.candidate_policy))
    gated = {cli.script_name or cli.name for policy in policies for cli in policy.cli}
    projects = (hearing.candidate.capture.project for hearing in heard if hearing.cli.is_python)
    others = sorted({script for project in projects for script in project.scripts} - gated)
    return [f"The script {script} is not gated. To gate it, add a [[cli]] table to {POLICY}." for script in others]


def open_ended(heard: Sequence[Hearing]) -> list[str]:
    surfaces = (hearing.candidate.view.surface for hearing in heard if hearing.cli.is_python)
    paths = [c.path for s in surfaces if s for c in s.commands.values() if _reads_on(c) and not s.words(c.path)]
    named = ", ".join(paths[:5]) + f" and {len(paths) - 5} more" * (len(paths) > 5)
    note = f"The program reads the rest of the line by itself after: {named}. That part was not compared."
    return [note] * bool(paths)


def _reads_on(command: Command) -> bool:
    """Whether it may hide subcommands or flags that no parser declares."""
    settings, is_root = command.settings, not command.parent
    if any(positional.arity == "..." for positional in command.positionals):
        return is_root or not command.local_flags
    return is_root and settings.extra_args and (settings.unknown_options or not settings.interspersed)


def caveats(governance: Governance, only: SurfaceName | None) -> list[str]:
    clis = governance.policy.cli
    notes = [f"{cli.name} is read from {cli.file}, which is taken on trust." for cli in clis if cli.file]
    if only != "interface" and not any(cli.schema for cli in clis):
        adds_one = governance.candidate_policy and any(cli.schema for cli in governance.candidate_policy.cli)
        if only == "schema" and not adds_one:
            raise PolicyError(
                f"No Schema is declared, so there is nothing to check. Add `schema = {{ derived = true }}`, or another "
                f"source, to a [[cli]] table in {POLICY}."
            )
        notes += [] if adds_one else ["No Schema is declared, so only the command-line interface was compared."]
    return notes
