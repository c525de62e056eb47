"""What a check did not look at, so that a pass is not taken for more than it is."""

from collections.abc import Iterator, Sequence

from interface_snapshot.confinement.mechanisms import partial_confinement_note
from interface_snapshot.errors import PolicyError
from interface_snapshot.gate.governance import Governance
from interface_snapshot.gate.revisions import CapturedRevisions
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.policy.places import HIDDEN_FOLDER, POLICY, path_in
from interface_snapshot.report.entries import abridged
from interface_snapshot.report.gaps import gap_notes
from interface_snapshot.report.model import SurfaceName
from interface_snapshot.surface.exclusions import unmatched
from interface_snapshot.surface.model import Command
from interface_snapshot.usage.documents.selection import unmatched_entries

_GOVERNING_FOLDERS = ("ledgers/", "policy/", HIDDEN_FOLDER)


def require_schema(governance: Governance, only: SurfaceName | None) -> None:
    """`--only schema` must not pass with nothing to look at, unless this very change declares a Schema."""
    policies = filter(None, (governance.policy, governance.candidate_policy))
    if only == "schema" and not any(cli.schema for policy in policies for cli in policy.cli):
        raise PolicyError(
            "No Schema is declared, so there is nothing to check. Add `schema = { derived = true }`, or another "
            f"source, to a [[cli]] table in {path_in(governance.fork.candidate, POLICY)}."
        )


def on_references(governance: Governance) -> list[str]:
    higher = governance.releases.higher_on_branch
    if not higher or not governance.stable:
        return []
    return [
        f"{higher.tag} is a later release than {governance.stable.label}, but on a branch of its own. "
        'To compare with it, set releases = "branches" in the policy.'
    ]


def on_uncommitted_changes(candidate: CommitTree) -> list[str]:
    if not candidate.immutable or candidate.commit != candidate.git.find("HEAD"):
        return []
    status = candidate.git.text("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules")
    for line in status.splitlines():
        if not line.startswith("??") or line[3:].startswith(_GOVERNING_FOLDERS):
            return ["Uncommitted changes were not judged. Commit them, or add --working-tree."]
    return []


def on_captures(governance: Governance, captured: Sequence[CapturedRevisions]) -> list[str]:
    notes = [*_ungated_scripts(governance, captured), *_entries_without_documents(governance)]
    for revisions in captured:
        notes += _on_one_cli(revisions)
    runs_code = not all(revisions.cli.file for revisions in captured)
    if runs_code and (note := partial_confinement_note()):
        notes.append(note)
    return notes


def _ungated_scripts(governance: Governance, captured: Sequence[CapturedRevisions]) -> Iterator[str]:
    policies = filter(None, (governance.policy, governance.candidate_policy))
    gated = {cli.script_name or cli.name for policy in policies for cli in policy.cli}
    projects = [revisions.candidate.capture.project for revisions in captured if revisions.cli.is_python]
    path = path_in(governance.fork.candidate, POLICY)
    for script in sorted({script for project in projects for script in project.scripts} - gated):
        yield f"The script {script} is not gated. To gate it, add a [[cli]] table to {path}."


def _entries_without_documents(governance: Governance) -> Iterator[str]:
    policy = governance.candidate_policy or governance.policy
    for cli in policy.cli:
        if cli.docs:
            yield from unmatched_entries(governance.fork.candidate.files(), cli.name, cli.docs, cli.directories)


def _on_one_cli(revisions: CapturedRevisions) -> Iterator[str]:
    cli, surface = revisions.cli, revisions.candidate.view.surface
    if cli.file:
        yield f"{cli.name} is read from {cli.file}, which is taken on trust."
    snapshots = [each.whole for each in (revisions.candidate, *revisions.references.values()) if each.whole]
    for entry, nearest in unmatched(cli.exclude, snapshots).items():
        fix = f"Did you mean `{nearest}`?" if nearest else "Correct or delete it."
        yield f"The policy excludes `{entry}`, which no revision has. {fix}"
    if not surface or not cli.has_command_line:
        return
    references = {role: each.view.surface for role, each in revisions.references.items() if each.view.surface}
    yield from gap_notes(surface, references)
    leaves = [command for command in surface.commands.values() if not surface.words(command.path)]
    if revisions.candidate.capture.is_python and (paths := [command.path for command in leaves if _reads_on(command)]):
        yield f"The program reads the rest of the line by itself after: {abridged(paths)}. That part was not compared."


def _reads_on(command: Command) -> bool:
    """Whether it may hide subcommands or flags that no parser declares."""
    if command.from_help:
        return False
    settings, is_root = command.settings, not command.parent
    if any(positional.arity == "..." for positional in command.positionals):
        return is_root or not command.local_flags
    return is_root and settings.extra_args and (settings.unknown_options or not settings.interspersed)
