"""Rewrite a ledger file, and keep the records that are not concerned exactly as they were."""

import json
from codecs import BOM_UTF8
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import msgspec

from interface_snapshot.ledger.reading import REVIEWED, Record


class Edit(NamedTuple):
    add: Sequence[Record] = ()
    consume: Collection[Record] = ()
    delete: Collection[Record] = ()


def empty_ledger(name: str) -> bytes:
    return edited(name, None, (), Edit())


def edited(name: str, data: bytes | None, records: Sequence[Record], edit: Edit) -> bytes:
    """`records` are those of `data`, in order."""
    array = "changes" if name == REVIEWED else "migrations"
    document: dict[str, Any] = json.loads(data) if data else {"version": 1, array: []}
    consume, delete = set(edit.consume), set(edit.delete)
    document[array] = [
        stored | {"state": "consumed"} if record in consume else stored
        for stored, record in zip(document[array], records, strict=True)
        if record not in delete
    ] + msgspec.to_builtins(list(edit.add))
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    data = data or b""
    return BOM_UTF8 * data.startswith(BOM_UTF8) + text.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode()
