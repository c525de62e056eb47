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
from interface_snapshot.gate.governance import Governance, ledger_files, read_governance
from interface_snapshot.gate.judging import authorizer_for
from interface_snapshot.gate.revisions import capture_revisions
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.revisions import Refs, find_fork
from interface_snapshot.ledger.editing import Edit, edited
from interface_snapshot.ledger.entries import FILES, FLAGS, Record
from interface_snapshot.ledger.reading import read_ledger
from interface_snapshot.policy.places import POLICY, path_in
from interface_snapshot.projects.sources import Progress
from interface_snapshot.report.records import Violation, describe_violations, in_words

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
            authorizers.append(authorizer_for(governance, findings_of(governance, revisions._replace(cli=cli))))
    return WorkingChange(governance, authorizers)


def propose(change: WorkingChange, reason: str) -> list[str]:
    if not reason.strip():
        raise InputError("--reason is empty. Say why the change is worth making; reviewers will read it.")
    edit = _combined(change, [planning.plan_proposal(each, reason.strip()) for each in change.authorizers])
    if change.governance.adopting and any(record.file == FLAGS for record in edit.add):
        policy = path_in(change.governance.fork.candidate, POLICY)
        raise LifecycleError(f"Merge {policy} first: the change that adopts the gate cannot propose a flag record.")
    lines = _apply(change, edit)
    if not edit.add:
        lines.append("Nothing to propose: the working tree breaks nothing that needs a new record.")
        lines += _describe(entry for entry in change.entries() if entry.status in ("ready", "invalid"))
    kinds = {record.kind for record in edit.add}
    for kind, way in _GENTLER_WAYS.items():
        if kind in kinds:
            lines.append(f"Note: {way}; see `interface-snapshot explain {kind}`.")
    if any(record.state == "pending" for record in edit.add):
        lines.append(f"Next: commit only {change.folder} and merge that, without the change itself.")
        lines.append("Then make the change on a new branch, and run `interface-snapshot ledger consume`.")
    elif any(edit):
        lines.append(f"Next: commit {change.folder}, together with the change if there is one.")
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


def _combined(change: WorkingChange, edits: Sequence[Edit]) -> Edit:
    return Edit(
        add=[record for edit in edits for record in edit.add],
        consume=[record for edit in edits for record in edit.consume],
        delete=[record for edit in edits for record in edit.delete] + change.orphans,
    )


def _apply(change: WorkingChange, edit: Edit) -> list[str]:
    """Write the ledgers that the edit concerns, all or none. Gives a line for each record."""
    statuses = {entry.record: entry.status for entry in change.entries()}
    tree = change.governance.fork.candidate
    files = ledger_files(tree)
    contents = {}
    for name in FILES:
        own = Edit(_in_file(name, edit.add), _in_file(name, edit.consume), _in_file(name, edit.delete))
        if any(own):
            data = files[name][0] if name in files else None
            contents[name] = edited(name, data, _in_file(name, change.governance.proposed.records), own)
    read_ledger({name: (data, f"{path_in(tree, name)}, as it would be written") for name, data in contents.items()})
    write_files({tree.repository / path_in(tree, name): data for name, data in contents.items()})
    return [
        *(f"deleted  {in_words(record)} ({statuses[record]})" for record in edit.delete),
        *(f"consumed {in_words(record)}" for record in edit.consume),
        *(f"{record.state:<9}{in_words(record)}" for record in edit.add),
    ]


def _in_file(name: str, records: Iterable[Record]) -> list[Record]:
    return [record for record in records if record.file == name]


def _describe(found: Iterable[Entry]) -> list[str]:
    return [line for entry in found for line in entry.lines()]
