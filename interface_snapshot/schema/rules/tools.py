"""Rules for what a tool says about itself: its path, interface, safety and way of running."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from interface_snapshot.schema.declaration import KEEP_AND_ADD, Family, Hit, field_hit
from interface_snapshot.schema.values import stated

if TYPE_CHECKING:
    from interface_snapshot.schema.pairs import ToolPair

TOOL: Family[ToolPair] = Family()

_SAFE_HINTS = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True, "openWorldHint": False}
_IMPLIED_BY_READ_ONLY = {"destructiveHint": False, "idempotentHint": True}


@TOOL.rule(
    "tool_path_changed",
    "block",
    headline="{subject} moved from {before} to {after}",
    why="Agents build command lines from `primary_cli_path`.",
    example="`job log` becomes `logs`.",
    remedy="Restore the path, or record a command_move.",
)
def _path_changed(pair: ToolPair) -> Iterator[Hit]:
    if pair.old.cli_path != pair.new.cli_path:
        yield Hit(before=pair.old.cli_path or "the root", after=pair.new.cli_path or "the root")


@TOOL.rule(
    "tool_interface_changed",
    "block",
    headline="{subject} changed from {before} to {after}",
    why="`interface_mode` and `interface_ref` say what the tool really calls.",
    example="`interface_ref` names another remote procedure.",
    remedy=KEEP_AND_ADD,
)
def _interface_changed(pair: ToolPair) -> Iterator[Hit]:
    return _changed_fields(pair.old.interface, pair.new.interface)


@TOOL.rule(
    "tool_safety_changed",
    "block",
    headline="{subject} changed from {before} to {after}",
    why="Agents decide from availability, effect, risk, confirmation and idempotency whether to ask, run or retry.",
    example="`effect` goes from `read` to `write`.",
    remedy="Restore the value, and give different behaviour a tool of its own.",
)
def _safety_changed(pair: ToolPair) -> Iterator[Hit]:
    return _changed_fields(pair.old.safety, pair.new.safety)


@TOOL.rule(
    "tool_hint_weakened",
    "block",
    headline="{subject} became less safe: {before} is now {after}",
    why="Clients run a tool unasked on the strength of its MCP hints. A hint that is left out means the unsafe value.",
    example="`readOnlyHint: true` is dropped.",
    remedy="Restore the hint, and give less safe behaviour a tool of its own.",
)
def _hint_weakened(pair: ToolPair) -> Iterator[Hit]:
    promised = pair.new.hints
    if promised.get("readOnlyHint"):
        promised = _IMPLIED_BY_READ_ONLY | promised
    for hint, safe in _SAFE_HINTS.items():
        if pair.old.hints.get(hint) is safe and promised.get(hint) is not safe:
            yield field_hit(hint, stated(safe), stated(pair.new.hints.get(hint)))


@TOOL.rule(
    "tool_dry_run_changed",
    "block",
    headline="{subject} changed from {before} to {after}",
    why="Agents rely on a declared dry run to preview a call without its effects.",
    example="`dry_run` is dropped.",
    remedy="Restore `dry_run` as it was.",
)
def _dry_run_changed(pair: ToolPair) -> Iterator[Hit]:
    if pair.old.dry_run and pair.old.dry_run != pair.new.dry_run:
        yield field_hit("dry_run", pair.old.dry_run, pair.new.dry_run)


@TOOL.rule(
    "tool_became_invalid",
    "block",
    headline="MCP clients must drop {subject}: {after}",
    why="A client leaves out a tool whose input schema the protocol forbids, so agents can no longer call it.",
    example="A property with `x-mcp-header` goes from `integer` to `number`.",
    remedy="Keep an object at the root, and each `x-mcp-header` unique and on a string, integer or boolean property.",
)
def _became_invalid(pair: ToolPair) -> Iterator[Hit]:
    for reason in pair.new_reasons_to_drop:
        yield Hit(after=reason)


@TOOL.rule(
    "tool_task_required",
    "block",
    headline="{subject} must now be called as a task",
    why="A server refuses a plain call to a tool that requires a task.",
    example="`execution.taskSupport` goes from `optional` to `required`.",
    remedy="Keep `taskSupport` at `optional`.",
)
def _task_required(pair: ToolPair) -> Iterator[Hit]:
    if pair.old.task_support != "required" and pair.new.task_support == "required":
        yield field_hit("taskSupport", pair.old.task_support, pair.new.task_support)


@TOOL.rule(
    "tool_task_support_removed",
    "warn",
    headline="{subject} can no longer be called as a task",
    why="A client that does not read the list again still asks for a task, and is refused.",
    example="`execution.taskSupport` goes from `optional` to `forbidden`.",
    remedy="Keep `taskSupport` at `optional`.",
)
def _task_support_removed(pair: ToolPair) -> Iterator[Hit]:
    if pair.old.task_support != "forbidden" and pair.new.task_support == "forbidden":
        yield field_hit("taskSupport", pair.old.task_support, pair.new.task_support)


def _changed_fields(old: dict[str, str], new: dict[str, str]) -> Iterator[Hit]:
    for field, before in old.items():
        if before != new[field]:
            yield field_hit(field, before, new[field])
