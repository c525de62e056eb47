"""Keep compiled modules for the next start of the probe. A confined program cannot write them beside their source."""

from __future__ import annotations

import contextlib
import hashlib
import marshal
import os
from importlib.machinery import SourceFileLoader
from typing import Any

_getpid = os.getpid  # The real one. A later call of `os.getpid` counts as the program's.


def keep_in(folder: str) -> None:
    """The folder belongs to one revision and one interpreter."""
    compile_source: Any = SourceFileLoader.source_to_code

    def compile_once(loader: Any, data: Any, path: Any, *details: Any, **keywords: Any) -> Any:
        if details or keywords or not isinstance(data, bytes):
            return compile_source(loader, data, path, *details, **keywords)
        file = os.path.join(folder, hashlib.sha256(os.fsencode(path) + b"\0" + data).hexdigest())
        with contextlib.suppress(OSError), open(file, "rb") as stream:
            return marshal.loads(stream.read())
        code = compile_source(loader, data, path)
        _save(marshal.dumps(code), file)
        return code

    SourceFileLoader.source_to_code = compile_once  # type: ignore[method-assign, assignment]


def _save(data: bytes, file: str) -> None:
    """In one step, since another probe may be reading."""
    partial = f"{file}.{_getpid()}"
    with contextlib.suppress(OSError):
        with open(partial, "xb") as stream:
            stream.write(data)
        os.replace(partial, file)
