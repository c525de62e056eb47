"""Read the ledger files strictly. Whatever two readers could understand differently is refused."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import asdict

from interface_snapshot.documents import decode_json
from interface_snapshot.errors import LedgerError
from interface_snapshot.ledger import states
from interface_snapshot.ledger.command_move import CommandMove
from interface_snapshot.ledger.entries import (
    COMMANDS,
    FLAGS,
    REVIEWED,
    CommandLedger,
    Defect,
    FlagLedger,
    Record,
    ReviewedChange,
    ReviewedLedger,
)
from interface_snapshot.ledger.flag_rename import FlagRename
from interface_snapshot.ledger.migrations import KINDS, Migration
from interface_snapshot.ledger.requiredness_change import RequirednessChange

T = TypeVar("T")


class Ledger(NamedTuple):
    """The records of all three files."""

    migrations: tuple[Migration, ...] = ()
    reviewed: tuple[ReviewedChange, ...] = ()

    @property
    def records(self) -> tuple[Record, ...]:
        return (*self.migrations, *self.reviewed)

    def of(self, root: str) -> "Ledger":
        """The records of one CLI."""
        return self.without({record for record in self.records if record.root != root})

    def without(self, records: Collection[Record]) -> "Ledger":
        return Ledger(
            tuple(migration for migration in self.migrations if migration not in records),
            tuple(change for change in self.reviewed if change not in records),
        )


def read_ledger(files: Mapping[str, tuple[bytes, str]]) -> Ledger:
    """`files` holds the bytes and the display name of each ledger that exists. A missing one is empty."""
    migrations: list[Migration] = []
    shapes: dict[str, type[FlagLedger | CommandLedger]] = {FLAGS: FlagLedger, COMMANDS: CommandLedger}
    for name, shape in shapes.items():
        if name in files:
            records = [_migration(asdict(entry)) for entry in _decode(*files[name], shape).migrations]
            check_records(records, files[name][1])
            migrations += records
    reviewed = _decode(*files[REVIEWED], ReviewedLedger).changes if REVIEWED in files else ()
    if reviewed:
        check_records(reviewed, files[REVIEWED][1])
    return Ledger(tuple(migrations), reviewed)


def _migration(fields: dict[str, Any]) -> Migration:
    fields["kind"] = fields["kind"] or "flag_rename"
    return KINDS[fields["kind"]](**fields)


def check_records(records: Sequence[Migration | ReviewedChange], source: str) -> None:
    claimed: dict[object, int] = {}
    renamed = {subject for record in records if isinstance(record, FlagRename) for subject in record.subjects}
    for index, record in enumerate(records):
        defect = next(_defects(record), None)
        if claimed.setdefault(_claim(record), index) != index:
            defect = defect or Defect("", f"record {claimed[_claim(record)]} already covers this; keep one of the two")
        if isinstance(record, RequirednessChange) and renamed.intersection(record.subjects):
            defect = defect or Defect("flag.name", "a rename names this flag too; finish one before the other")
        if defect:
            array = "changes" if isinstance(record, ReviewedChange) else "migrations"
            place = f"$.{array}[{index}].{defect.at}".removesuffix(".")
            raise LedgerError(f"{source}: at {place}: {defect.fix}.")


def _claim(record: Record) -> object:
    """A legacy flag has one target, and a command moves to one place."""
    if isinstance(record, FlagRename):
        return record.key[:3]
    return record.key[:2] if isinstance(record, CommandMove) else record.key


def _defects(record: Migration | ReviewedChange) -> Iterator[Defect]:
    yield from states.reason_defects(record.reason)
    if isinstance(record, ReviewedChange):
        yield from states.require(record.kind.isidentifier(), "kind", "write one exact finding kind")
        if record.path or not record.tool:
            yield from states.path_defects(record.path, "path")
        flag = "" if record.kind.startswith("example_") else record.flag  # There it is a line, and `*` is text.
        yield from states.require("*" not in flag + record.tool, "", "name one finding, with no wildcards")
    else:
        yield from record.defects()


def _decode(data: bytes, source: str, shape: type[T]) -> T:
    decoded = decode_json(data, shape, source, LedgerError)
    repeated: list[_Pairs] = []

    def note(pairs: list[tuple[str, Any]]) -> _Pairs:
        found = _Pairs(pairs)
        if len(dict(pairs)) != len(pairs):
            repeated.append(found)
        return found

    # msgspec lets the last of two equal keys win, so a second reader looks for them.
    document = json.loads(data, object_pairs_hook=note)
    if repeated:
        key = Counter(key for key, _ in repeated[0]).most_common(1)[0][0]
        place = next(_places(document, repeated[0], "$"))
        raise LedgerError(f"{source}: at {place}: the key {key!r} is repeated. Keep one of the two.")
    return decoded


class _Pairs(list[tuple[str, Any]]):
    pass


def _places(value: object, wanted: _Pairs, at: str) -> Iterator[str]:
    if value is wanted:
        yield at
    elif isinstance(value, _Pairs):
        yield from (place for key, item in value for place in _places(item, wanted, f"{at}.{key}"))
    elif isinstance(value, list):
        yield from (place for index, item in enumerate(value) for place in _places(item, wanted, f"{at}[{index}]"))
