"""Parse one command line with the program's real parsers, and encode what they bind."""

from __future__ import annotations

from collections.abc import Sequence

from ..adapter import Binding, Rejected
from ..search.finding import Found, Met
from ..search.words import HELP
from . import text
from .parameters import Json

COMPUTED = "(computed)"


def replay(found: Found, line: Sequence[str]) -> Json:
    """`accepted` (None if the replay could not tell), and the values by destination."""
    sharing = found.sharing_the_line()
    others = [stage for stage in found.stages if stage.parser.target is not found.final.parser.target]
    stages = [stage for stage in others if stage in sharing or stage.depth < found.final.depth]
    try:
        early = [_bind(stage) for stage in stages]
        last = _bind(found.final)
    except (Rejected, SystemExit):
        return {"accepted": False}
    except Exception:
        return {"accepted": None}
    if last is None:
        return {"accepted": None}
    values: dict[str, list[str]] = {}
    for binding in filter(None, [*early, last]):
        for level in binding.values:
            for dest, value in level.items():
                if binding is last or value is not None:
                    values.setdefault(dest, []).append(_as_text(value))
    commands = found.words_before(line)
    for stage, bound in zip([*stages, found.final], [*early, last]):
        if bound is not None and stage.depth == found.final.depth:
            commands += bound.commands
    commands += found.route[len(commands) :]  # The parser may read a command's name as a positional.
    return {"accepted": True, "commands": commands, "values": values, "extras": list(map(str, last.extras))}


def _bind(met: Met) -> Binding | None:
    """The search put a request for help at the end of the line, which is no part of it."""
    words = [str(word) for word in met.parser.words]
    if words[-1:] == [HELP]:
        words.pop()
    return met.adapter.replay(met.parser, words)


def _as_text(value: object) -> str:
    try:
        return text.as_text(value, text.plain)
    except text.Computed:
        return COMPUTED
