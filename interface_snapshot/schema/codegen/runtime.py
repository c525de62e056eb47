"""The part of every generated client that does not depend on the catalog. It is copied in as text."""

import asyncio
import contextlib
import dataclasses
import enum
import json
import re
import typing
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Generator,
    Mapping,
    Sequence,
)
from typing import Any, Generic, TypeVar

Row = TypeVar("Row")
Output = TypeVar("Output")
Transport = Callable[[str, dict[str, Any]], Awaitable[Any]]
_Path = tuple[str | int, ...]


class ToolError(RuntimeError):
    """The tool failed, or did not answer in JSON."""


class PaginationError(RuntimeError):
    """Going on would lose or repeat rows."""


class Omit(enum.Enum):
    """Leaves out an argument for which None means null."""

    OMIT = enum.auto()


OMIT: typing.Final = Omit.OMIT


class PaginatedResponse(Generic[Row]):
    """`async for` yields each non-empty list of rows; `await` returns all rows. Each use walks from the start."""

    def __init__(self, initial: Any, fetch: Callable[[Any], Awaitable[tuple[list[Row], Any]]]) -> None:
        """`fetch` takes a state, and returns its rows with the next state, or with None after the last page."""
        self._initial = initial
        self._fetch = fetch

    async def __aiter__(self) -> AsyncIterator[list[Row]]:
        state = self._initial
        while True:
            rows, state = await self._fetch(state)
            if rows:
                yield rows
            if state is None:
                return

    def __await__(self) -> Generator[Any, None, list[Row]]:
        return self._all().__await__()

    async def _all(self) -> list[Row]:
        return [row async for rows in self for row in rows]


def mcp_transport(session: Any) -> Transport:
    """A transport over an MCP client session: anything with the SDK's `call_tool`."""

    async def call(tool: str, arguments: dict[str, Any]) -> Any:
        result = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
        text = "".join(block.get("text", "") for block in result.get("content") or ())
        if result.get("isError"):
            raise ToolError(f"{tool} failed: {text or result.get('structuredContent')}")
        if result.get("structuredContent") is not None:
            return result["structuredContent"]
        with contextlib.suppress(ValueError):
            return json.loads(text)
        return text

    return call


@dataclasses.dataclass(frozen=True)
class _Flag:
    spelling: str
    style: str = "value"
    negation: str = ""

    def words(self, value: Any) -> list[str]:
        if self.style == "switch":
            word = self.spelling if value else self.negation
            return [word] if word else []
        if self.style == "count":
            return [self.spelling] * int(value)
        if self.style == "value":
            return [word for item in _items(value) for word in self._attached(_text(item))]
        uses = _items(value) if self.style == "repeated_words" else [value]
        return [word for use in uses for word in (self.spelling, *map(self._detached, _items(use)))]

    def _attached(self, text: str) -> list[str]:
        if len(self.spelling) > 2:
            return [f"{self.spelling}={text}"]
        return [self.spelling, text] if text[:1] in ("", "=") else [self.spelling + text]

    def _detached(self, value: Any) -> str:
        text = _text(value)
        if text.startswith("-") and not re.fullmatch(r"-[0-9]*\.?[0-9]*", text):
            raise ValueError(f"{self.spelling} takes separate words, so {text!r} could be read as an option.")
        return text


@dataclasses.dataclass(frozen=True)
class _Paging:
    strategy: str
    done: str
    parameter: str  # The index, the offset, the cursor or a window's lower bound.
    rows: _Path = ()
    rowless: bool = False
    start: int = 0
    size: str = ""
    default_size: float | None = None
    cursor: _Path = ()
    total: _Path = ()
    counts: str = ""
    end: str = ""
    order: str = ""
    step: int = 0


@dataclasses.dataclass(frozen=True)
class _Tool(Generic[Output]):
    id: str
    path: tuple[str, ...]
    flags: Mapping[str, _Flag]
    positionals: tuple[str, ...] = ()
    nullable: tuple[str, ...] = ()

    def argv(self, arguments: Mapping[str, Any]) -> list[str]:
        given = {name: value for name, value in arguments.items() if value is not None}
        words = [word for name, flag in self.flags.items() if name in given for word in flag.words(given[name])]
        filled = [name for name in self.positionals if name in given]
        if filled != list(self.positionals[: len(filled)]):
            raise ValueError(f"{self.id} takes {filled[-1]} only after the positionals before it. Pass those too.")
        rest = [_text(item) for name in filled for item in _items(given[name])]
        if rest:
            words += ["--", *rest]
        return [*self.path, *words]


@dataclasses.dataclass(frozen=True)
class _Position:
    value: Any
    pages: int = 0
    covered: float = 0
    sent: set[str] | None = None  # The cursors of this walk so far.


@dataclasses.dataclass(frozen=True)
class _Walk:
    call: Callable[[dict[str, Any]], Awaitable[Any]]
    paging: _Paging
    size: float | None

    async def page(self, at: _Position) -> tuple[list[Any], _Position | None]:
        """A rowless walk has the whole output as its one row."""
        paging = self.paging
        output = await self.call({paging.parameter: OMIT if at.value is None else at.value})
        rows = [output] if paging.rowless else self.rows(output)
        covers = (self.size or 0) if paging.rowless else len(rows)
        reached = _Position(at.value, at.pages + 1, at.covered + covers, at.sent)
        if self.is_last(output, rows, reached):
            return rows, None
        if paging.strategy in ("token", "seek"):
            holder = rows if paging.strategy == "seek" else output
            return rows, self.after(_find(holder, paging.cursor), reached)
        step = 1 if paging.strategy == "page" else covers
        return rows, dataclasses.replace(reached, value=at.value + step)

    def rows(self, output: Any) -> list[Any]:
        rows = _find(output, self.paging.rows)
        if rows is not None and not isinstance(rows, list):
            raise PaginationError(f"The rows are a {type(rows).__name__}, not a list. Correct `done.rows`.")
        return rows or []

    def is_last(self, output: Any, rows: list[Any], reached: _Position) -> bool:
        if not rows:
            return self.paging.done != "absent_cursor"
        if self.paging.done != "total":
            return self.paging.done == "short_page" and len(rows) < (self.size or 0)
        total = _find(output, self.paging.total)
        if isinstance(total, bool) or not isinstance(total, int | float):
            raise PaginationError(f"The total is {total!r}, so the walk cannot tell its end. Correct `done.path`.")
        return (reached.pages if self.paging.counts == "pages" else reached.covered) >= total

    def after(self, cursor: Any, at: _Position) -> _Position | None:
        is_missing = cursor is None or (cursor == "" and self.paging.strategy == "token")
        if is_missing or (self.paging.done == "unchanged" and cursor == at.value):
            return None
        sent = at.sent or {json.dumps(at.value, sort_keys=True)}
        text = json.dumps(cursor, sort_keys=True)
        if text in sent:
            raise PaginationError(f"The cursor {text} came back, so the walk would never end. Check `cursor.from`.")
        sent.add(text)
        return dataclasses.replace(at, value=cursor, sent=sent)

    async def window(self, rest: tuple[float, float, float]) -> tuple[list[Any], tuple[float, float, float] | None]:
        """The state is the range that is left, and the width of a window."""
        paging = self.paging
        start, end, span = rest
        if paging.order == "ascending":
            low, high = start, min(start + span, end)
            rest, is_last = (high + paging.step, end, span), high >= end
        else:
            low, high = max(end - span, start), end
            rest, is_last = (start, low - paging.step, span), low <= start
        if not is_last and rest[:2] == (start, end):
            raise ValueError(f"A span of {span} is too small to move the window. Pass a larger one.")
        rows = self.rows(await self.call({paging.parameter: low, paging.end: high}))
        if self.size and len(rows) >= self.size:
            raise PaginationError(
                f"The window {low} to {high} filled a page of {self.size} rows, so some may be missing. "
                "Pass a smaller span or a larger size, or allow_truncation=True."
            )
        if is_last or rest[0] > rest[1]:
            return rows, None
        return rows, rest


class _Connection:
    def __init__(self, command: Sequence[str], transport: Transport | None) -> None:
        self._command = [command] if isinstance(command, str) else list(command)
        self._transport = transport

    async def _call(self, tool: _Tool[Output], arguments: Mapping[str, Any]) -> Output:
        given = {k: v for k, v in arguments.items() if v is not OMIT and (v is not None or k in tool.nullable)}
        answer = self._transport(tool.id, given) if self._transport else _run([*self._command, *tool.argv(given)])
        return typing.cast(Output, await answer)

    def _walk(self, tool: _Tool[Any], paging: _Paging, arguments: Mapping[str, Any], sized: bool) -> _Walk:
        given = arguments.get(paging.size)
        size = paging.default_size if given is None or given is OMIT else given
        size = size if size and size > 0 else None
        if sized and size is None:
            raise ValueError(f"This walk of {tool.id} needs the page size. Pass a positive {paging.size!r}.")
        return _Walk(lambda changes: self._call(tool, {**arguments, **changes}), paging, size)

    def _pages(self, tool: _Tool[Any], paging: _Paging, arguments: Mapping[str, Any]) -> PaginatedResponse[Any]:
        sized = paging.rowless and (paging.strategy == "offset" or paging.counts == "items")
        first = arguments.get(paging.parameter) if paging.strategy in ("token", "seek") else paging.start
        return PaginatedResponse(_Position(first), self._walk(tool, paging, arguments, sized).page)

    def _outputs(self, tool: _Tool[Output], paging: _Paging, arguments: Mapping[str, Any]) -> AsyncIterator[Output]:
        pages = self._pages(tool, paging, arguments)
        return (outputs[0] async for outputs in pages)

    def _windows(
        self, tool: _Tool[Any], paging: _Paging, arguments: Mapping[str, Any], span: float | None, truncate: bool
    ) -> PaginatedResponse[Any]:
        start, end = arguments[paging.parameter], arguments[paging.end]
        if start > end:
            raise ValueError(f"{paging.parameter!r} lies after {paging.end!r}. Swap them.")
        if span is not None and not span > 0:
            raise ValueError("The span is the width of a window. Pass a positive one.")
        walk = self._walk(tool, paging, arguments, sized=bool(paging.size) and not truncate)
        if truncate:
            walk = dataclasses.replace(walk, size=None)
        return PaginatedResponse((start, end, span or float("inf")), walk.window)


async def _run(argv: list[str]) -> Any:
    pipe = asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            *argv, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe
        )
    except OSError as failure:
        raise ToolError(f"Cannot run {argv[0]}: {failure}. Give Client the command that starts it.") from failure
    try:
        output, errors = await process.communicate()
    finally:
        if process.returncode is None:  # The call was cancelled.
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if process.returncode:
        message = (errors or output).decode(errors="replace").strip()
        raise ToolError(f"{argv[0]} exited with {process.returncode}: {message}")
    try:
        return json.loads(output) if output.strip() else None
    except ValueError as failure:
        raise ToolError(
            f"{argv[0]} did not print JSON: {output[:200]!r}. Pass its option for JSON output."
        ) from failure


def _find(value: Any, path: _Path) -> Any:
    for segment in path:
        has_key = isinstance(segment, str) and isinstance(value, dict) and segment in value
        has_index = isinstance(segment, int) and isinstance(value, list) and -len(value) <= segment < len(value)
        if not (has_key or has_index):
            return None
        value = value[segment]
    return value


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
