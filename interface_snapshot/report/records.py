"""Ledger records in words: what a change does to them, and what is wrong with them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from interface_snapshot.compare.findings import Finding
from interface_snapshot.ledger.entries import Record, ReviewedChange
from interface_snapshot.ledger.lifecycle import CLEAN_UP
from interface_snapshot.report.model import RecordEdit
from interface_snapshot.report.rulebook import RULES, headline, place, surface_of

_LISTED_CAUSES = 10
_LISTED_RECORDS = 3


class Violation(NamedTuple):
    """A step that the lifecycle does not have."""

    record: Record | None  # None where the problem names its record itself.
    problem: str


def in_words(record: Record) -> str:
    """Such as "rename of `shop order` --item to --sku", or 'reviewed change "shop order: --rush was removed"'."""
    if not isinstance(record, ReviewedChange):
        return str(record)
    finding = Finding(*record.key, spelling=_spelling(record))
    what = headline(finding) if record.kind in RULES else f"{record.kind} {record.flag}".strip()
    return f'reviewed change "{place(finding)}: {what}"'


def _spelling(change: ReviewedChange) -> str:
    """How users most likely type the flag that it names, since a record does not say."""
    name = change.flag
    if not name or name.startswith("<") or surface_of(change.kind) != "interface":
        return name
    return f"-{name}" if len(name) == 1 else f"--{name}"


def record_edits(approved: Sequence[Record], proposed: Sequence[Record]) -> list[RecordEdit]:
    """What the candidate's ledgers add, consume and delete. This is what a reviewer approves."""
    in_base = {record.key: record for record in approved}
    edits = []
    for record in proposed:
        earlier = in_base.pop(record.key, None)
        if earlier is None or (earlier != record and earlier.state == "consumed"):
            edits.append(RecordEdit("added", record.state, in_words(record), record.reason))
        elif earlier.state != record.state:
            edits.append(RecordEdit("consumed", record.state, in_words(record), record.reason))
    return edits + [RecordEdit("deleted", each.state, in_words(each), each.reason) for each in in_base.values()]


def stale_note(records: Sequence[Record]) -> str:
    if len(records) == 1:
        return f"The receipt for the {in_words(records[0])} is stale and grants nothing: {CLEAN_UP}."
    return (
        f"{len(records)} records are stale, since a release has their changes: run `interface-snapshot ledger cleanup`."
    )


def describe_violations(violations: Sequence[Violation], path_of: Callable[[str], str] = str) -> str:
    """One line for each cause, however many records it holds for. `path_of` says where a ledger file is."""
    by_problem: dict[str, list[Record]] = {}
    for record, problem in violations:
        records = by_problem.setdefault(problem, [])
        if record:
            records.append(record)
    lines = []
    for problem, records in by_problem.items():
        lines.append(f"{path_of(records[0].file)}: {_listed(records)}: {problem}." if records else problem)
    if len(lines) > _LISTED_CAUSES:
        lines[_LISTED_CAUSES:] = [f"And {len(lines) - _LISTED_CAUSES} more."]
    return "\n".join(lines)


def _listed(records: Sequence[Record]) -> str:
    named = ", ".join(map(in_words, records[:_LISTED_RECORDS]))
    more = len(records) - _LISTED_RECORDS
    return f"{named} and {more} more" if more > 0 else named
