"""Compare output in CSV or TSV: first its columns, then its values."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from interface_snapshot.compare.outcomes.changes import Change
from interface_snapshot.compare.outcomes.text import ProgramVersion, compare_text

_DELIMITERS = {"TSV": "\t", "CSV": ","}
_COLUMN_NAME = re.compile(r"[^\W\d][\w .()/%#*-]{0,60}(?<![. ])|#")

Rows = list[list[str]]


class Table(NamedTuple):
    """What two runs of a reference printed in the same table format."""

    format: str
    first: Rows
    second: Rows


def read_table(first: str, second: str, *, is_asked_for: bool) -> Table | None:
    """None if the output is no table. A single row counts only where the command line asks for CSV or TSV."""
    for name, delimiter in _DELIMITERS.items():
        rows, other_rows = _read_rows(first, delimiter), _read_rows(second, delimiter)
        if not rows or not other_rows or len(rows[0]) != len(other_rows[0]) or len(rows[0]) < 2:
            continue
        # In prose a space follows a comma, and indentation leaves the first cell empty.
        is_text = any(cell.startswith(" ") for cell in rows[0]) or not any(row[0] for row in rows)
        if is_asked_for or (len(rows) > 1 and not is_text):
            return Table(name, rows, other_rows)
    return None


def compare_table(table: Table, output: str, version: ProgramVersion) -> list[Change]:
    """The columns that are lost or moved; if there are none, any values that differ."""
    delimiter = _DELIMITERS[table.format]
    rows = _read_rows(output, delimiter)
    width = len(table.first[0])
    if not rows:
        return [Change(True, "the output", f"is no longer {table.format}")]
    changes = list(_named_column_changes(table, rows) if _has_header(table) else _column_changes(table, rows))
    if changes:
        return changes
    texts = ["\n".join(delimiter.join(row[:width]) for row in run) for run in (table.first, table.second, rows)]
    difference = compare_text(texts[0], texts[1], texts[2], version)
    return [Change(False, "the output", "has other values", difference.diff)] if difference else []


def _read_rows(text: str, delimiter: str) -> Rows | None:
    """None unless all rows have the same number of cells."""
    try:
        rows = [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if row]
    except csv.Error:
        return None
    return rows if len({len(row) for row in rows}) == 1 else None


def _has_header(table: Table) -> bool:
    header, *body = table.first
    are_names = all(_COLUMN_NAME.fullmatch(cell) for cell in header) and len(set(header)) == len(header)
    recurs = any(cell == name for row in body for cell, name in zip(row, header, strict=True))
    return are_names and not recurs and header == table.second[0]


def _named_column_changes(table: Table, rows: Rows) -> Iterator[Change]:
    old, new = table.first[0], rows[0]
    detail = f"-{', '.join(old)}\n+{', '.join(new)}"
    lost = [name for name in old if name not in new]
    for name in lost:
        yield Change(True, f"the column {name}", "is gone", detail)
    moved = [name for index, name in enumerate(old) if name in new and new.index(name) != index]
    if moved and not lost:  # The later ones only follow the first.
        places = f"from place {old.index(moved[0]) + 1} to {new.index(moved[0]) + 1}"
        yield Change(True, f"the column {moved[0]}", f"moved {places}", detail)


def _column_changes(table: Table, rows: Rows) -> Iterator[Change]:
    """Without a header, a column is known by its values."""
    old, other, new = (list(zip(*run, strict=True)) for run in (table.first, table.second, rows))
    if len(new) < len(old):
        yield Change(True, "the number of columns", f"is {len(new)}, and was {len(old)}")
        return
    for index, column in enumerate(old):
        if column == other[index] and column != new[index] and column in new:
            yield Change(True, f"column {index + 1}", f"moved to place {new.index(column) + 1}")
            return
