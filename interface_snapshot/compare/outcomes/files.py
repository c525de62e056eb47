"""Compare the files that a line wrote: which there are, the tables of those in SQLite, and their contents."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from interface_snapshot.compare.outcomes.changes import Change, Outcomes, Strictness
from interface_snapshot.compare.outcomes.text import (
    ProgramVersion,
    compare_text,
    exact_change,
    keeps_promise,
    without_times,
)
from interface_snapshot.lines.model import Tables

T = TypeVar("T")

NOT_WRITTEN = "is no longer written"

_PRIVATE_FILE = re.compile(r"^~/.*(?:cache|\blogs?\b|\.local/state/)|(?:^|/)(?:\.git|__pycache__)/", re.IGNORECASE)
_NAMED_FILES = 5


def file_changes(outcomes: Outcomes, strictness: Strictness, version: ProgramVersion) -> Iterator[Change]:
    old, other, new = (_by_steady_name(outcome.files) for outcome in outcomes)
    databases = [_by_steady_name(outcome.tables) for outcome in outcomes]
    added = [name for name in new if name not in old and name not in other]
    for name in old:
        if name not in other:
            continue
        if name not in new:
            successors = [each for each in added if keeps_promise(name, name, each, version)]
            if not successors:
                yield Change(True, f"the file {name}", NOT_WRITTEN, _beside(added), name)
            added = [each for each in added if each not in successors]
            continue
        if all(name in run for run in databases):
            lost = list(_table_changes(name, *(run[name] for run in databases)))
            if lost or _gains_tables_or_columns(databases[0][name], databases[2][name]):
                yield from lost
                continue
        yield from _content_changes(name, (old[name], other[name], new[name]), strictness, version)
    # Otherwise the names are by chance, or a new file stands in for one that is gone.
    if added and old.keys() == other.keys() and old.keys() <= new.keys():
        yield Change(False, f"the file {added[0]}", "is new", _beside(added[1:]), added[0])


def _by_steady_name(files: Mapping[str, T]) -> dict[str, T]:
    return {without_times(name): files[name] for name in sorted(files) if not _PRIVATE_FILE.search(name)}


def _beside(added: Sequence[str]) -> str:
    return f"New beside it: {', '.join(added[:_NAMED_FILES])}." if added else ""


def _content_changes(name: str, texts: Sequence[str], strictness: Strictness, version: ProgramVersion) -> list[Change]:
    if strictness == "exact":
        return exact_change(f"the file {name}", texts, version)
    if all(text.startswith("sha256 ") for text in texts):
        return []  # An archive or a picture holds times and versions that cannot be told from its content.
    difference = compare_text(texts[0], texts[1], texts[2], version)
    return [Change(False, f"the file {name}", "has other text", difference.diff, name)] if difference else []


def _table_changes(file: str, old: Tables, other: Tables, new: Tables) -> Iterator[Change]:
    """A change of type names no column, since one cause often gives many columns another."""
    for table, columns in old.items():
        if table not in other or table.startswith(("_", "sqlite_")):
            continue
        if table not in new:
            yield Change(True, f"the SQLite table {table}", "is gone", f"In {file}.", file)
            continue
        for column, was in columns.items():
            if other[table].get(column) != was or column.startswith("_"):
                continue
            now = new[table].get(column)
            where = f"In {file}, the table {table}"
            if now is None:
                yield Change(True, f"the SQLite column {column}", "is gone", f"{where}.", file)
            elif was and now.upper() != was.upper():
                event = f"has the type {now.upper() or 'none'}, and had {was.upper()}"
                yield Change(True, "an SQLite column", event, f"{where}, the column {column}.", file)


def _gains_tables_or_columns(old: Tables, new: Tables) -> bool:
    """Additions pass, and with them no row reads as it did."""
    return any(columns.keys() - old.get(table, {}).keys() for table, columns in new.items())
