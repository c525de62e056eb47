"""`ledger propose`, `consume`, `cleanup` and `status`. Each gives the lines to print."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from interface_snapshot.commands.ledger import planning
from interface_snapshot.commands.ledger.statuses import Entry, entries
from interface_snapshot.errors import InputError, LifecycleError
from interface_snapshot.files import write_files
from interface_snapshot.gate.authorizing import Authorizer
from interface_snapshot.gate.capturing import capturer
from interface_snapshot.gate.findings import findings_of, narrowed
from interface_snapshot.gate.governance import Governance, last_readable, ledger_files, ledger_of, read_governance
from interface_snapshot.gate.judging import authorizer_for
from interface_snapshot.gate.revisions import capture_revisions
from interface_snapshot.git.commits import commit_to_new_branch, require_new_branch
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.revisions import Refs, find_fork
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.ledger.editing import Edit, edited
from interface_snapshot.ledger.entries import FILES, FLAGS, Record
from interface_snapshot.ledger.reading import Ledger, read_ledger
from interface_snapshot.policy.places import POLICY, path_in
from interface_snapshot.projects.sources import Progress
from interface_snapshot.report.records import Violation, describe_violations, in_words

_NOTHING_TO_PROPOSE = "Nothing to propose: the working tree breaks nothing that needs a new record."
_GENTLER_WAYS = {
    "flag_removed": "A removed flag breaks scripts. For a rename, keep the old spelling as a hidden alias instead",
    "flag_became_hidden": "No rename or extraction fits a hidden flag. For a rename, it must be a flag of its own that "
    "sets the same value as a visible one, and keeps its type, default and shorthand",
    "command_removed": "A removed command breaks scripts. For a move, keep the old command and hide it instead",
    "command_became_hidden": "No move fits a hidden command. For a move, one new command must take all its flags",
}


class WorkingChange(NamedTuple):
    """The working tree, compared with both references."""

    governance: Governance
    authorizers: list[Authorizer]  # One for each gated CLI.

    @property
    def folder(self) -> str:
        return path_in(self.governance.fork.candidate, "ledgers/")

    @property
    def orphans(self) -> list[Record]:
        """The records of programs that are not gated."""
        gated = {authorizer.differences.name for authorizer in self.authorizers}
        return [record for record in self.governance.proposed.records if record.root not in gated]

    def entries(self) -> list[Entry]:
        found = [entry for authorizer in self.authorizers for entry in entries(authorizer)]
        return found + [Entry(record, "void") for record in self.orphans]


def working_change(base_ref: str, progress: Progress, *, with_tests: bool) -> WorkingChange:
    fork = find_fork(Repository(Path.cwd()), Refs(base_ref, working_tree=True), {})
    governance = read_governance(fork)
    if governance.unreadable_ledger:
        raise governance.unreadable_ledger
    authorizers = []
    with capturer(progress, governance.policy_tree) as captures:
        for revisions in capture_revisions(governance, captures):
            cli = narrowed(revisions.cli, with_tests=with_tests)
            authorizers.append(
                authorizer_for(governance, findings_of(governance, revisions._replace(cli=cli), captures))
            )
    return WorkingChange(governance, authorizers)


def propose(change: WorkingChange, reason: str) -> list[str]:
    edit = _proposal(change, reason)
    lines = _apply(change, edit)
    if not edit.add:
        lines.append(_NOTHING_TO_PROPOSE)
        lines += _describe(entry for entry in change.entries() if entry.status in ("proposed", "ready", "invalid"))
    lines += _gentler_ways(edit)
    if any(record.state == "pending" for record in edit.add):
        lines.append(f"Next: commit only {change.folder} and merge that, without the change itself.")
        lines.append(
            "If the change is committed already, run this again with `--branch NAME`, which does that for you."
        )
        lines.append("Once the records are merged, make the change and run `interface-snapshot ledger consume`.")
    elif any(edit):
        lines.append(f"Next: commit {change.folder}, together with the change if there is one.")
    return lines


def propose_on_branch(change: WorkingChange, reason: str, branch: str) -> list[str]:
    """Commit only the records, on top of the base branch. They are worked out from the base's own ledgers."""
    governance, tip = change.governance, change.governance.fork.tip
    require_new_branch(tip.git, branch)
    authorizers = [each.with_ledger_unchanged().in_two_steps() for each in change.authorizers]
    on_base = WorkingChange(governance._replace(proposed=governance.approved), authorizers)
    edit = _proposal(on_base, reason)
    at_tip = ledger_of(tip)
    delete = [record for record in edit.delete if record in at_tip.records]
    kept = {record.key for record in at_tip.without(delete).records}
    # A record that the user has written already keeps its words, or merging the branch would conflict.
    own = {record.key: record for record in governance.proposed.records if record not in governance.approved.records}
    add = [own.get(each.key, each).with_state(each.state) for each in edit.add if each.key not in kept]
    if not add:
        return [f"{_NOTHING_TO_PROPOSE} So there is no branch {branch}.", *_on_approvals_at_tip(governance)]
    edit = Edit(add=add, delete=delete)
    message = f"Approve an intended break\n\n{reason.strip()}\n"
    commit_to_new_branch(tip.git, branch, tip.commit, _edited_files(tip, at_tip, edit), message)
    lines = [*_told(on_base, edit), *_gentler_ways(edit)]
    lines.append(f"Next: merge the new branch {branch}, which holds only these records, into {tip.label}.")
    lines.append(f"Then merge {tip.label} into this branch, and run `interface-snapshot ledger consume`.")
    return lines


def consume(change: WorkingChange) -> list[str]:
    edit = _combined(change, [planning.plan_consume(authorizer) for authorizer in change.authorizers])
    waiting = [entry for entry in change.entries() if entry.record not in (*edit.consume, *edit.delete)]
    invalid = [entry for entry in waiting if entry.problem]
    if invalid and not edit.consume:
        raise LifecycleError(describe_violations([Violation(entry.record, entry.problem) for entry in invalid]))
    lines = _apply(change, edit)
    if edit.consume:
        return [*lines, *_describe(invalid), f"Next: commit {change.folder} together with the change."]
    lines += ["Nothing to consume: no approved record has its change in the working tree.", *_describe(waiting)]
    lines += _on_approvals_at_tip(change.governance)
    if edit.delete:
        lines.append(f"Next: commit {change.folder}.")
    return lines


def cleanup(change: WorkingChange) -> list[str]:
    edit = _combined(change, [planning.plan_cleanup(authorizer) for authorizer in change.authorizers])
    if not edit.delete:
        return ["Nothing to clean up: no record is stale, void or reverted."]
    return [*_apply(change, edit), f"Next: commit {change.folder}."]


def status(change: WorkingChange) -> list[str]:
    return _describe(change.entries()) or ["The ledgers are empty."]


def _proposal(change: WorkingChange, reason: str) -> Edit:
    if not reason.strip():
        raise InputError("--reason is empty. Say why the change is worth making; reviewers will read it.")
    edit = _combined(change, [planning.plan_proposal(each, reason.strip()) for each in change.authorizers])
    if change.governance.adopting and any(record.file == FLAGS for record in edit.add):
        policy = path_in(change.governance.fork.candidate, POLICY)
        raise LifecycleError(f"Merge {policy} first: the change that adopts the gate cannot propose a flag record.")
    return edit


def _gentler_ways(edit: Edit) -> list[str]:
    kinds = {record.kind for record in edit.add}
    return [
        f"Note: {way}; see `interface-snapshot explain {kind}`." for kind, way in _GENTLER_WAYS.items() if kind in kinds
    ]


def _on_approvals_at_tip(governance: Governance) -> list[str]:
    """An approval counts only once the merge-base has it."""
    tip = governance.fork.tip
    at_tip = last_readable(tip, ledger_of).content.without(governance.approved.records)
    if not any(record.state == "pending" for record in at_tip.records):
        return []
    return [f"Next: merge {tip.label}, which has new approvals, and run `interface-snapshot ledger consume`."]


def _combined(change: WorkingChange, edits: Sequence[Edit]) -> Edit:
    return Edit(
        add=[record for edit in edits for record in edit.add],
        consume=[record for edit in edits for record in edit.consume],
        delete=[record for edit in edits for record in edit.delete] + change.orphans,
    )


def _apply(change: WorkingChange, edit: Edit) -> list[str]:
    """Write the ledgers that the edit concerns, all or none. Gives a line for each record."""
    tree = change.governance.fork.candidate
    files = _edited_files(tree, change.governance.proposed, edit)
    write_files({tree.repository / path: data for path, data in files.items()})
    return _told(change, edit)


def _edited_files(tree: CommitTree, ledger: Ledger, edit: Edit) -> dict[str, bytes]:
    """The new content of each ledger file that the edit concerns, by its path. `ledger` is what the tree has now."""
    files = ledger_files(tree)
    contents = {}
    for name in FILES:
        own = Edit(_in_file(name, edit.add), _in_file(name, edit.consume), _in_file(name, edit.delete))
        if any(own):
            data = files[name][0] if name in files else None
            contents[name] = edited(name, data, _in_file(name, ledger.records), own)
    read_ledger({name: (data, f"{path_in(tree, name)}, as it would be written") for name, data in contents.items()})
    return {path_in(tree, name): data for name, data in contents.items()}


def _told(change: WorkingChange, edit: Edit) -> list[str]:
    statuses = {entry.record: entry.status for entry in change.entries()}
    return [
        *(f"deleted  {in_words(record)} ({statuses[record]})" for record in edit.delete),
        *(f"consumed {in_words(record)}" for record in edit.consume),
        *(f"{record.state:<9}{in_words(record)}" for record in edit.add),
    ]


def _in_file(name: str, records: Iterable[Record]) -> list[Record]:
    return [record for record in records if record.file == name]


def _describe(found: Iterable[Entry]) -> list[str]:
    return [line for entry in found for line in entry.lines()]
