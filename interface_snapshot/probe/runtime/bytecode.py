"""Keep compiled modules for the next start of the probe. A confined program cannot write them beside their source.

Each is filed under a hash of its source, so it serves any revision that has the same file.
"""

from __future__ import annotations

import _imp
import contextlib
import hashlib
import marshal
import os
import sys
from importlib import machinery
from typing import Any

_getpid = os.getpid  # The real one. A later call of `os.getpid` counts as the program's.
_COMPILER = f"{sys.version} {sys.flags.optimize}\0".encode()
_usual_way = machinery.SourceFileLoader.source_to_code


class SourceFileLoader(machinery.SourceFileLoader):
    """Python's own loader, with another place for what it compiles."""

    folder = ""

    def source_to_code(self, data: Any, path: Any, *details: Any, **keywords: Any) -> Any:  # type: ignore[override]
        compile_source: Any = machinery.SourceFileLoader.source_to_code
        if compile_source is not _usual_way or details or keywords or not isinstance(data, bytes):
            return compile_source(self, data, path, *details, **keywords)  # The program compiles in its own way.
        file = os.path.join(self.folder, hashlib.sha256(_COMPILER + data).hexdigest())
        with contextlib.suppress(OSError, EOFError), open(file, "rb") as stream:
            code = marshal.loads(stream.read())
            _imp._fix_co_filename(code, os.fsdecode(path))  # type: ignore[attr-defined]  # As for a moved .pyc file.
            return code
        code = compile_source(self, data, path)
        _save(marshal.dumps(code), file)
        return code


def keep_in(folder: str) -> None:
    """Have the modules on the import path loaded with this folder as their store."""
    SourceFileLoader.folder = folder
    hook = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (SourceFileLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
    # Python's own hook is the last. Any that the environment has put before it keeps its turn.
    sys.path_hooks.insert(-1, hook)
    sys.path_importer_cache.clear()


def _save(data: bytes, file: str) -> None:
    """In one step, since another probe may be reading."""
    partial = f"{file}.{_getpid()}"
    with contextlib.suppress(OSError):
        with open(partial, "xb") as stream:
            stream.write(data)
        os.replace(partial, file)
