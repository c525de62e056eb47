"""The entry point. Subcommands load when they are called, and errors are caught here, once."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module

import click

from interface_snapshot import __version__
from interface_snapshot.errors import GateError

NO_VERDICT = 2

# Each command with the module that declares it.
_COMMANDS = {
    "changelog": "reading",
    "check": "check",
    "compare": "compare",
    "examples": "examples",
    "explain": "reading",
    "generate": "generate",
    "init": "init",
    "ledger": "ledger",
    "query": "service",
    "scan": "scan",
    "schema": "schema",
    "serve": "service",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__package__}.{_COMMANDS[cmd_name]}"), cmd_name)
        return command


@click.group("interface-snapshot", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """The compatibility gate for command-line programs.

    Start with `interface-snapshot check`. Exit status: 0 compatible, 1 breaking changes, 2 no verdict.
    """


def run() -> None:
    """Status 1 means "breaking changes", so no failure may end with it."""
    gc.set_threshold(200_000)  # Snapshots are many objects and no cycles, so frequent collections find nothing.
    atexit.register(gc.freeze)  # Nor does the last one.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
    try:
        sys.exit(main(prog_name="interface-snapshot", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted; there is no verdict.", err=True)
    except Exception as error:
        from interface_snapshot.cli.output import complain, explain_failure

        if os.environ.get("INTERFACE_SNAPSHOT_DEBUG") and not isinstance(error, GateError):
            sys.excepthook(type(error), error, error.__traceback__)
        complain(str(explain_failure(error)))
    sys.exit(NO_VERDICT)
