"""The folders in which revisions keep their compiled modules. Compiling takes most of a program's first start."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from interface_snapshot import limits
from interface_snapshot.cache import digest
from interface_snapshot.projects.workspace import Workspace

_MODULE_NAME = re.compile(r"[0-9a-f]{64}")  # As probe/runtime/bytecode.py files them.
_MOST_BYTES = 64 * limits.MIB


def bytecode_folder(scratch: Path, revision: str, secrets: Sequence[str] = ()) -> Path:
    """No other revision may write there. A build may put a secret into a module, so such a folder is not handed on."""
    folder = scratch / f"{'private-' * bool(secrets)}bytecode-{digest(revision)[:16]}"
    folder.mkdir(exist_ok=True)
    return folder


def hand_on_bytecode(base: Workspace, candidate: str) -> None:
    """Give the candidate what the references have compiled, in this check or an earlier one. Never the reverse."""
    target = bytecode_folder(base.scratch, candidate)
    modules = _modules_in([folder for folder in base.scratch.glob("bytecode-*") if folder != target])
    key = digest("bytecode", str(base.tree.repository))
    if base.cache and modules:
        base.cache.put(key, msgspec.msgpack.encode(modules))
    elif base.cache and (stored := base.cache.get(key)):
        modules = msgspec.msgpack.decode(stored, type=dict[str, bytes])
    for name, code in modules.items():
        with suppress(OSError), (target / name).open("xb") as file:
            file.write(code)


def _modules_in(folders: Sequence[Path]) -> dict[str, bytes]:
    modules = {}
    room = _MOST_BYTES
    for file in (file for folder in folders for file in folder.iterdir()):
        if _MODULE_NAME.fullmatch(file.name) and file.name not in modules and file.is_file() and not file.is_symlink():
            with suppress(OSError):
                room -= file.stat().st_size
                if room >= 0:
                    modules[file.name] = file.read_bytes()
    return modules
