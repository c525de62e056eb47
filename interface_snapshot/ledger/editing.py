"""Rewrite a ledger file, and keep the records that are not concerned exactly as they were."""

import json
from codecs import BOM_UTF8
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import msgspec

from interface_snapshot.ledger.entries import REVIEWED, Record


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
    kept = []
    for stored, record in zip(document[array], records, strict=True):
        if record in consume:
            kept.append(stored | {"state": "consumed"})
        elif record not in delete:
            kept.append(stored)
    document[array] = kept + msgspec.to_builtins(list(edit.add))
    return _saved_like(data or b"", json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def _saved_like(original: bytes, text: str) -> bytes:
    """The text with the original's line endings and byte order mark."""
    if b"\r\n" in original:
        text = text.replace("\n", "\r\n")
    return text.encode("utf-8-sig" if original.startswith(BOM_UTF8) else "utf-8")
