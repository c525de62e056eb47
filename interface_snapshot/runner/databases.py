"""Read an SQLite file that a line wrote: its tables, and its rows as text."""

import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from interface_snapshot.lines.model import Tables

_HEADER = b"SQLite format 3\0"


def read(path: Path, data: bytes) -> tuple[Tables, bytes] | None:
    """None if the file is no sound database. A copy is opened, since opening one may change it."""
    if not data.startswith(_HEADER):
        return None
    import sqlite3

    tables: Tables = {}
    rows = []
    with tempfile.TemporaryDirectory() as folder, suppress(sqlite3.Error):
        copy = Path(folder, "copy")
        copy.write_bytes(data)
        log = Path(f"{path}-wal")
        if log.is_file() and not log.is_symlink():
            shutil.copy(log, f"{copy}-wal")
        with closing(sqlite3.connect(copy)) as database:
            database.text_factory = lambda text: text.decode(errors="backslashreplace")
            database.execute("pragma trusted_schema = off")
            # Views and virtual tables have no root page, and reading one would run the program's own SQL.
            names = database.execute("select name from sqlite_master where type = 'table' and rootpage > 0 order by 1")
            for (name,) in names.fetchall():
                tables[name] = dict(database.execute("select name, type from pragma_table_info(?)", (name,)))
                quoted = name.replace('"', '""')
                rows.append(f"{name}: {', '.join(tables[name])}")
                rows += [f"{name}: {row!r}" for row in database.execute(f'select * from "{quoted}"')]
        return tables, "\n".join(rows).encode(errors="backslashreplace")
    return None
