"""What a call to the loaded service costs, against a call to an MCP server that does nothing."""

import asyncio
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench_support import Json, own_format, write_snapshots
from bench_timing import METER, Goals
from mcp import Client, StdioServerParameters
from sample_project import Sample

COMMANDS = 15_000
ROUNDS = 60
TIMES_EMPTY = 5
MEGABYTES = 400
NOISE = 1.1  # Two timings of equal work differ by about this much.
PROJECT_FILES = 300

SERVE_FILES = ["serve", "--provider", "acme=current.json", "--previous", "acme=stable.json"]
POLICY = '[[cli]]\nname = "acme"\nfile = "cli.json"\n'
EMPTY_SERVER = """
import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

async def list_tools(context, request):
    return types.ListToolsResult(tools=[types.Tool(name="nothing", input_schema={"type": "object"})])

async def call_tool(context, request):
    return types.CallToolResult(content=[])

async def main():
    server = Server("empty", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(main)
"""

Request = tuple[str, Callable[[int], Json]]  # A tool, and its arguments in each round.
REQUESTS: dict[str, Request] = {
    "first page": ("list_commands", lambda _: {}),
    "page of changes": ("list_changes", lambda _: {}),
    "batch of 20": ("get_commands", lambda n: {"ids": [f"acme unit{20 * (n % 50) + i} get" for i in range(20)]}),
    "search": ("search_commands", lambda n: {"text": f"list unit{n} key-{n}"}),
    "check_argv, valid": ("check_argv", lambda n: {"argv": [f"u{n}", "get", "--common-01", "x"]}),
    "check_argv, with a hint": ("check_argv", lambda n: {"argv": [f"unt{n}", "get"]}),
}


async def call(client: Client, tool: str, arguments: Json) -> tuple[float, Json]:
    start = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    seconds = time.perf_counter() - start
    if result.is_error:
        sys.exit(f"{tool} failed: {result.structured_content}")
    return seconds, result.structured_content


async def last_full_page(service: Client) -> Json:
    """The very last one is short, which would flatter it."""
    pages: list[Json] = [{}]
    while cursor := (await call(service, "list_commands", pages[-1]))[1].get("nextCursor"):
        pages.append({"cursor": cursor})
    return pages[-2]


def make_project(folder: Path) -> Path:
    """A repository that holds the snapshots as its released and its current CLI."""
    sample = Sample(folder)
    (sample.root / "policy").mkdir()
    (sample.root / "policy/interface-snapshot.toml").write_text(POLICY, encoding="utf-8")
    for number in range(PROJECT_FILES):
        (sample.root / f"src/notes/module{number}.py").touch()
    shutil.copy(folder / "stable.json", sample.root / "cli.json")
    sample.commit()
    sample.git("tag", "v2.0.0")
    shutil.copy(folder / "current.json", sample.root / "cli.json")
    return sample.root


async def measure(folder: Path, serve: list[str]) -> dict[str, float]:
    """Median seconds. The requests take turns, so that a busy machine slows them all alike."""
    program = str(Path(sys.executable).with_name("interface-snapshot"))
    async with (
        Client(
            StdioServerParameters(command=sys.executable, args=["-c", METER, program, *serve], cwd=folder)
        ) as service,
        Client(StdioServerParameters(command=sys.executable, args=["-c", EMPTY_SERVER])) as empty,
    ):
        last = await last_full_page(service)
        requests = REQUESTS | {"last page": ("list_commands", lambda _: last), "empty": ("nothing", lambda _: {})}
        timings: dict[str, list[float]] = {label: [] for label in requests}
        for number in range(ROUNDS):
            for label, (tool, arguments) in requests.items():
                client = empty if label == "empty" else service
                await call(client, tool, arguments(ROUNDS + number))  # No process is timed while it wakes up.
                timings[label].append((await call(client, tool, arguments(number)))[0])
    return {label: statistics.median(seconds) for label, seconds in timings.items()}


def record(goals: Goals, source: str, folder: Path, serve: list[str]) -> None:
    medians = asyncio.run(measure(folder, serve))
    empty = medians.pop("empty")
    for label, seconds in medians.items():
        label = f"{source}, {label}: {seconds * 1000:.1f} ms, against {empty * 1000:.1f} ms empty"
        goals.record(label, seconds / empty, TIMES_EMPTY)
    goals.record(f"{source}, the last page against the first", medians["last page"] / medians["first page"], NOISE)
    peak = float((folder / "peak").read_text())
    goals.record(f"{source}, peak memory with {COMMANDS:,} commands", peak, MEGABYTES, "MB")


def main() -> int:
    goals = Goals()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_snapshots(folder, COMMANDS)
        own_format(folder)
        record(goals, "serving files", folder, SERVE_FILES)
        record(goals, "serving a project", make_project(folder), ["serve"])
    return goals.exit_code


if __name__ == "__main__":
    sys.exit(main())
