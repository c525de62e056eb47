"""`serve` and `query`."""

import os
import shlex
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from interface_snapshot.cli.output import Function, emit
from interface_snapshot.errors import GateError

if TYPE_CHECKING:
    from interface_snapshot.service.configuration import Project
    from interface_snapshot.service.core import Service

_SDK = "mcp>=2.4,<3"
_NAMED_OPTIONS = {
    "--provider": ("SNAPSHOT", "Serve this file. [default: the project's CLIs, from the working tree]"),
    "--previous": ("SNAPSHOT", "A provider's previous revision. [default: a project CLI's stable release]"),
    "--catalog": ("FILE", "A file provider's Schema catalog."),
    "--ledgers": ("FOLDER", "A file provider's ledgers."),
    "--documents": ("FOLDER", "A provider's Markdown documents. [default: a project CLI's docs folder]"),
    "--probe": ("COMMAND", "Prints an installed CLI's snapshot, for query_runtime. NAME may be PROVIDER::NAME."),
}


def _by_name(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, _, value in (each.partition("=") for each in given):
        if not name or not value:
            raise click.BadParameter(f"write it as {param.metavar}.")
        if name in found:
            raise click.BadParameter(f"{name} is given twice. Keep one of the two.")
        found[name] = value
    return found


def _provider_options(function: Function) -> Function:
    options = [
        *(
            click.option(flag, multiple=True, metavar=f"NAME={value}", callback=_by_name, help=purpose)
            for flag, (value, purpose) in _NAMED_OPTIONS.items()
        ),
        click.option("--enable", multiple=True, metavar="NAME", help="Serve only the providers named this way."),
        click.option("--bind", default="", metavar="NAME", help="Serve one provider, and refuse `providers` in calls."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def _open(options: dict[str, Any]) -> "Service":
    from interface_snapshot.service.configuration import Options, open_service

    def find_project() -> "Project":
        from interface_snapshot.commands.serve import ProjectClis

        return ProjectClis()

    return open_service(Options(**options), find_project)


@click.command()
@click.option("--http", "port", type=click.IntRange(0, 65_535), metavar="PORT", help="Listen on 127.0.0.1, not stdio.")
@_provider_options
def serve(port: int | None, **options: Any) -> None:
    """Let agents browse the CLI and check command lines, over MCP."""
    try:
        from interface_snapshot.service import server
    except ImportError as error:
        install = shlex.join((sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable, _SDK))
        raise GateError(f"`serve` needs the MCP SDK ({error}). Add it to this installation with:\n{install}") from None
    service = _open(options)
    with suppress(KeyboardInterrupt):
        if port is None:
            server.serve_stdio(service)
        else:
            server.serve_http(service, port, lambda url: click.echo(f"Serving {url}", err=True))


@click.command()
@click.argument("tool")
@click.option("--args", "arguments", default="{}", metavar="JSON", help="The tool's arguments, as one object.")
@_provider_options
def query(tool: str, arguments: str, **options: Any) -> None:
    """Call one tool of the query service, and print its JSON.

    TOOL is check_argv, search_commands, get_commands, list_changes, list_commands, list_providers, get_neighbors,
    resolve_selection, list_documents, read_documents, search_documents or query_runtime.
    """
    import msgspec

    from interface_snapshot.cli.main import NO_VERDICT
    from interface_snapshot.service.errors import Code, QueryError

    try:
        decoded = msgspec.json.decode(os.fsencode(arguments))
    except (ValueError, RecursionError) as damage:
        result = {"error": QueryError(Code.INPUT_INVALID, f"--args: {damage}. Give one JSON object.").as_json()}
    else:
        result = _open(options).call(tool, decoded)
    emit(msgspec.json.encode(result) + b"\n", None)
    sys.exit(NO_VERDICT if "error" in result else 0)
