"""Bounded reads and atomic writes."""

import os
from pathlib import Path

from interface_snapshot.documents import check_size
from interface_snapshot.errors import InputError


def read_file(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            check_size(size, limit, str(path))
            data = stream.read() if size else stream.read(limit + 1)  # A pipe states no size.
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None
    check_size(len(data), limit, str(path))
    return data


def write_files(contents: dict[Path, bytes]) -> None:
    """Replace each file in one step, and only once all of them are safely on disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            if path.exists() and not path.is_file():  # Such as /dev/stdout, which cannot be replaced.
                path.write_bytes(data)
                continue
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[target] = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Check the path, permissions and free space."
        ) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
