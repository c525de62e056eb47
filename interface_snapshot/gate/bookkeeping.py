"""The `ledger` commands. They compare the working tree with both references, and write the records."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from interface_snapshot.capture.sources import Progress
from interface_snapshot.errors import InputError, LifecycleError
from interface_snapshot.files import write_files
from interface_snapshot.gate import proposing
from interface_snapshot.gate.capturing import capturer
from interface_snapshot.gate.governance import Governance, ledger_files
from interface_snapshot.gate.revisions import Fork
from interface_snapshot.gate.session import Hearing, hearings
from interface_snapshot.ledger.editing import Edit, edited
from interface_snapshot.ledger.lifecycle import Standing
from interface_snapshot.ledger.reading import FILES, Record, file_of, read_ledger, root_of

Status = Literal["proposed", "approved", "ready", "receipt", "stale", "void", "reverted", "invalid"]

_NEXT_STEPS: dict[Status, str] = {
    "proposed": "merge this record first, without the change",
    "approved": "make the change, then run `interface-snapshot ledger consume`",
    "ready": "the change is in the working tree; run `interface-snapshot ledger consume`",
    "receipt": "keep it until a stable release has the change",
    "stale": "run `interface-snapshot ledger cleanup`",
    "void": "the merge-base no longer matches it; run `interface-snapshot ledger cleanup`",
    "reverted": "the change is undone; run `interface-snapshot ledger cleanup`",
}


class Entry(NamedTuple):
    record: Record
    status: Status
    problem: str = ""


class Books:
    def __init__(self, fork: Fork, progress: Progress) -> None:
        self._governance = Governance(fork)
        with capturer(progress) as captures:
            self._hearings = list(hearings(self._governance, captures))

    def propose(self, reason: str) -> list[str]:
        if not reason.strip():
            raise InputError("--reason is empty. Say why the change is worth making; reviewers will read it.")
        records = [r for h in self._hearings for r in proposing.propose(h.judgement, h.surfaces, reason.strip())]
        if not records:
            return ["Nothing to propose: the working tree breaks nothing that the ledgers do not already name."]
        self._write(Edit(add=records))
        lines = [f"{record.state:<9}{record}" for record in records]
        if all(record.state == "consumed" for record in records):
            return [*lines, "Next: the base branch already has this change, so commit ledgers/ and merge it."]
        if self._governance.policy.terms.same_change:
            return [*lines, "Next: run `interface-snapshot ledger consume`, and commit ledgers/ with the change."]
        return [
            *lines,
            "Next: commit only ledgers/ and merge that, without the change itself.",
            "Then make the change on a new branch, and run `interface-snapshot ledger consume`.",
        ]

    def consume(self) -> list[str]:
        entries = list(self._entries())
        ready = [entry.record for entry in entries if entry.status == "ready"]
        if problems := [f"{e.record}: {e.problem}." for e in entries if e.status == "invalid" and not ready]:
            raise LifecycleError("\n".join(problems))
        if not ready:
            return [
                "Nothing to consume: no pending record of the merge-base has its change in the working tree.",
                *self.status(),
            ]
        self._write(Edit(consume=ready))
        others = [line for e in entries if e.status in ("stale", "void", "invalid") for line in _describe(e)]
        return [*(f"consumed {record}" for record in ready), *others, "Next: commit ledgers/ together with the change."]

    def cleanup(self) -> list[str]:
        spent = [entry for entry in self._entries() if entry.status in ("stale", "void", "reverted")]
        if not spent:
            return ["Nothing to clean up: no record is stale, void or reverted."]
        self._write(Edit(delete=[entry.record for entry in spent]))
        return [*(f"deleted  {entry.record} ({entry.status})" for entry in spent), "Next: commit ledgers/."]

    def status(self) -> list[str]:
        return [line for entry in self._entries() for line in _describe(entry)] or ["The ledgers are empty."]

    def _entries(self) -> Iterator[Entry]:
        for hearing in self._hearings:
            for standing in hearing.judgement.standings:
                if standing.now != "absent":
                    yield self._of_migration(standing)
            yield from self._of_reviewed(hearing)
        gated = {hearing.cli.name for hearing in self._hearings}
        yield from (
            Entry(record, "void") for record in self._governance.proposed.records if root_of(record) not in gated
        )

    def _of_migration(self, standing: Standing) -> Entry:
        terms, record = self._governance.policy.terms, standing.migration
        if standing.void or standing.step == "stale":
            return Entry(record, "void" if standing.void else "stale")
        if standing.was == "consumed" and standing.candidate == "before" and standing.stable in ("before", None):
            return Entry(record, "reverted")
        if (standing.now, standing.base, standing.candidate) == ("pending", "before", "after") and not standing.edited:
            if standing.was == "absent" and not terms.same_change:
                return Entry(record, "proposed")
            base, _, candidate = standing.surfaces
            assert base and candidate
            problem = "; ".join(replace(record, state="consumed").objections(base, candidate, merged=False))
            return Entry(record, "invalid" if problem else "ready", problem)
        if problem := standing.violation(terms):
            return Entry(record, "invalid", problem)
        unneeded = standing.was == "consumed" and standing.stable is None
        statuses: dict[object, Status] = {"propose": "proposed", "wait": "approved"}
        return Entry(record, "stale" if unneeded else statuses.get(standing.step, "receipt"))

    def _of_reviewed(self, hearing: Hearing) -> Iterator[Entry]:
        judgement = hearing.judgement
        grants, approved = proposing.grants_in_effect(judgement), {change.key for change in judgement.approved.reviewed}
        for surface in ("interface", "schema") if judgement.proposed.reviewed else ():
            found = judgement.found(surface, judgement.unexcused(surface, grants)[0], grants)
            for change, ruling in judgement.rulings(surface, found).items():
                carried_out = change.key in found.base or change.key in found.stable
                if change.state == "consumed":
                    status: Status = "stale" if ruling.stale else "invalid" if ruling.violation else "receipt"
                elif change.key in approved or judgement.terms.same_change:
                    status = "ready" if carried_out else "approved"
                else:
                    status = "proposed"
                yield Entry(change, status, ruling.violation if status == "invalid" else "")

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


def _describe(entry: Entry) -> Sequence[str]:
    return [f"{entry.status:<9}{entry.record}", f"{'':<9}next: {entry.problem or _NEXT_STEPS[entry.status]}"]
