"""The `ledger` commands. They compare the working tree with both references, and write the records."""

from collections.abc import Iterable

from interface_snapshot.capture.sources import Progress
from interface_snapshot.errors import InputError, LifecycleError
from interface_snapshot.files import write_files
from interface_snapshot.gate import statuses
from interface_snapshot.gate.capturing import capturer
from interface_snapshot.gate.governance import Governance, ledger_files
from interface_snapshot.gate.proposing import propose
from interface_snapshot.gate.session import hearings
from interface_snapshot.git.revisions import Fork
from interface_snapshot.ledger.editing import Edit, edited
from interface_snapshot.ledger.reading import FILES, FLAGS, Record, file_of, read_ledger, root_of
from interface_snapshot.policy.file import POLICY

_GENTLER = {
    "flag_removed": "A removed flag breaks scripts. For a rename, keep the old spelling as a hidden alias instead",
    "flag_became_hidden": "No rename or extraction fits a hidden flag. For a rename, it must be a flag of its own that "
    "sets the same value as a visible one, and keeps its type, default and shorthand",
    "command_removed": "A removed command breaks scripts. For a move, keep the old command and hide it instead",
    "command_became_hidden": "No move fits a hidden command. For a move, one new command must take all its flags",
}


class Books:
    def __init__(self, fork: Fork, progress: Progress) -> None:
        self._governance = Governance(fork)
        with capturer(progress) as captures:
            self._hearings = list(hearings(self._governance, captures))

    def propose(self, reason: str) -> list[str]:
        if not reason.strip():
            raise InputError("--reason is empty. Say why the change is worth making; reviewers will read it.")
        records = [record for hearing in self._hearings for record in propose(hearing.judgement, reason.strip())]
        if not records:
            return ["Nothing to propose: the working tree breaks nothing that the ledgers do not already name."]
        if self._governance.adopting and FLAGS in map(file_of, records):
            raise LifecycleError(f"Merge {POLICY} first: the change that adopts the gate cannot propose a flag record.")
        self._write(Edit(add=records))
        lines = [f"{record.state:<9}{record}" for record in records]
        if all(record.state == "consumed" for record in records):
            return [*lines, "Next: the base branch already has this change, so commit ledgers/ and merge it."]
        kinds = {record.kind for record in records}
        lines += [f"Note: {hint}; see `interface-snapshot explain {k}`." for k, hint in _GENTLER.items() if k in kinds]
        if self._governance.policy.terms.same_change:
            return [*lines, "Next: run `interface-snapshot ledger consume`, and commit ledgers/ with the change."]
        return [
            *lines,
            "Next: commit only ledgers/ and merge that, without the change itself.",
            "Then make the change on a new branch, and run `interface-snapshot ledger consume`.",
        ]

    def consume(self) -> list[str]:
        entries = self._entries()
        ready = [entry.record for entry in entries if entry.status == "ready"]
        if not ready:
            if problems := [f"{entry.record}: {entry.problem}." for entry in entries if entry.problem]:
                raise LifecycleError("\n".join(problems))
            return ["Nothing to consume: no approved record has its change in the working tree.", *_describe(entries)]
        self._write(Edit(consume=ready))
        return [
            *(f"consumed {record}" for record in ready),
            *_describe(entry for entry in entries if entry.status in (*statuses.SPENT, "invalid")),
            "Next: commit ledgers/ together with the change.",
        ]

    def cleanup(self) -> list[str]:
        spent = [entry for entry in self._entries() if entry.status in statuses.SPENT]
        if not spent:
            return ["Nothing to clean up: no record is stale, void or reverted."]
        self._write(Edit(delete=[entry.record for entry in spent]))
        return [*(f"deleted  {entry.record} ({entry.status})" for entry in spent), "Next: commit ledgers/."]

    def status(self) -> list[str]:
        return _describe(self._entries()) or ["The ledgers are empty."]

    def _entries(self) -> list[statuses.Entry]:
        gated = {hearing.cli.name for hearing in self._hearings}
        orphans = [statuses.Entry(r, "void") for r in self._governance.proposed.records if root_of(r) not in gated]
        return [*(entry for hearing in self._hearings for entry in statuses.entries(hearing.judgement)), *orphans]

    def _write(self, edit: Edit) -> None:
        tree = self._governance.fork.candidate
        files = ledger_files(tree)
        contents = {}
        for name in FILES:
            own = Edit(*(_in(name, records) for records in edit))
            if any(own):
                stored = _in(name, self._governance.proposed.records)
                contents[name] = edited(name, files[name][0] if name in files else None, stored, own)
        read_ledger({name: (data, f"{name}, as it would be written") for name, data in contents.items()})
        write_files({tree.repository / name: data for name, data in contents.items()})


def _in(name: str, records: Iterable[Record]) -> list[Record]:
    return [record for record in records if file_of(record) == name]


def _describe(entries: Iterable[statuses.Entry]) -> list[str]:
    return [line for entry in entries for line in entry.lines()]
