"""Have a parser render a command's help page."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Callable

from . import redaction


def rendered(render: Callable[[], object]) -> tuple[str, str]:
    """Whether the page "works" or "crashes", and what it returned or printed."""
    printed = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", errors="replace", write_through=True)
    returned = None
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            returned = render()
    except SystemExit as stop:
        if stop.code:
            return "crashes", ""
    except Exception:
        return "crashes", ""
    printed.seek(0)
    return "works", redaction.scrub(printed.read() + (returned if isinstance(returned, str) else ""))
