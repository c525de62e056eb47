"""Rules for a tool's positionals, which are matched by their order."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interface_snapshot.schema.declaration import Family, Hit

if TYPE_CHECKING:
    from interface_snapshot.schema.model import Positional
    from interface_snapshot.schema.pairs import ToolPair

TOOL: Family[ToolPair] = Family()


@TOOL.rule(
    "tool_positional_removed",
    "block",
    headline="{subject} was removed",
    why="Calls that pass it now have a word too many.",
    example="`job.run` loses its second positional.",
    remedy="Keep it, as an optional positional.",
)
def _removed(pair: ToolPair) -> Iterator[Hit]:
    for lost in pair.old.positionals[len(pair.new.positionals) :]:
        yield Hit(f"<{lost.name}>", str(lost))


@TOOL.rule(
    "tool_positional_changed",
    "block",
    headline="{subject} changed from {before} to {after}",
    why="A positional keeps its name, index and type. It may become optional, and the last may become variadic.",
    example="`files` stops being variadic.",
    remedy="Restore it, and take the new input through a parameter.",
)
def _changed(pair: ToolPair) -> Iterator[Hit]:
    for old, new in zip(pair.old.positionals, pair.new.positionals, strict=False):
        is_same = (old.name, old.index, old.type) == (new.name, new.index, new.type)
        is_variadic_tail = new.variadic and new is pair.new.positionals[-1]
        keeps_count = old.variadic == new.variadic or is_variadic_tail
        became_required = new.required and not old.required
        if not is_same or not keeps_count or became_required:
            yield Hit(f"<{old.name}>", str(old), str(new))


@TOOL.rule(
    "tool_positional_inserted",
    "block",
    headline="the new positional {after} breaks existing calls",
    why="A required one is missing from them, and one that follows a variadic one takes their last word.",
    example="`job.run` gains a required `target`.",
    remedy="Make it optional and put it last, or use a parameter.",
)
def _inserted(pair: ToolPair) -> Iterator[Hit]:
    for added in pair.new.positionals[len(pair.old.positionals) :]:
        if _breaks_calls(added, pair.new.positionals):
            yield Hit(f"<{added.name}>", after=str(added))


@TOOL.addition("tool_positional_added", headline="{subject} was added", example="An optional positional is appended.")
def _added(pair: ToolPair) -> Iterator[Hit]:
    for added in pair.new.positionals[len(pair.old.positionals) :]:
        if not _breaks_calls(added, pair.new.positionals):
            yield Hit(f"<{added.name}>", after=str(added))


def _breaks_calls(added: Positional, positionals: tuple[Positional, ...]) -> bool:
    return added.required or any(other.variadic and other.index < added.index for other in positionals)
