"""`schema`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from interface_snapshot import limits
from interface_snapshot.cli.compare import ledger_options
from interface_snapshot.cli.output import FILE, conclude, emit, output_option, progress, report_options
from interface_snapshot.commands import compare as comparing
from interface_snapshot.errors import InputError
from interface_snapshot.files import read_file
from interface_snapshot.gate.differences import Differences, View
from interface_snapshot.report.model import AUDIT, Report, verdict

if TYPE_CHECKING:
    from interface_snapshot.schema.catalog import Catalog


@click.group()
def schema() -> None:
    """Work with the tool catalog that agents see."""


@schema.command()
@click.option("--cli", "name", default="", metavar="NAME", help="Which CLI's catalog, if several declare one.")
@output_option
def export(name: str, output: Path | None) -> None:
    """Print the working tree's catalog."""
    from interface_snapshot.commands.schema_export import export_schema

    with progress() as doing:
        catalog = export_schema(name, doing)
    emit(catalog, output)


@schema.command()
@click.option("--current", type=FILE, required=True, help="The candidate's catalog.")
@click.option("--base", type=FILE, help="The merge-base's catalog.")
@click.option("--stable", type=FILE, help="The last stable release's catalog.")
@click.option("--current-snapshot", type=FILE, help="The candidate's snapshot, which ledgers need.")
@click.option("--base-snapshot", type=FILE, help="The merge-base's snapshot.")
@click.option("--stable-snapshot", type=FILE, help="The last stable release's snapshot.")
@ledger_options
@report_options
def compare(style: str, output: Path | None, **files: Path | None) -> None:
    """Compare catalog files."""

    def by_role(suffix: str) -> dict[str, Path]:
        options = {"candidate": "current", "base": "base", "stable": "stable"}
        return {role: path for role, option in options.items() if (path := files[option + suffix])}

    def judge() -> Report:
        catalogs, snapshots = by_role(""), by_role("_snapshot")
        pairs = comparing.ledger_pairs(catalogs, files)
        if any(pair.approved for pair in pairs) and len(snapshots) < len(catalogs):
            raise InputError(
                "Ledgers are judged on snapshots. Give --current-snapshot, --base-snapshot and --stable-snapshot."
            )
        surfaces = comparing.read_surfaces(snapshots)
        views = {role: View.of(surfaces.get(role), _read(path)) for role, path in catalogs.items()}
        return comparing.compare_views(views, "schema", pairs)

    conclude(judge, style, output, about=files["current"])


@schema.command()
@click.argument("catalog", type=FILE)
@report_options
def audit(catalog: Path, style: str, output: Path | None) -> None:
    """Check the pagination that one catalog declares."""

    def judge() -> Report:
        from interface_snapshot.schema.audit import audit

        return verdict([Differences("", View(), {}).comparison("schema", AUDIT, audit(_read(catalog), ""))], [])

    conclude(judge, style, output, about=catalog)


@schema.command()
@click.argument("catalog", type=FILE)
@click.option("--program", default="", metavar="NAME", help="The executable to run. [default: the first product's id]")
@output_option
def client(catalog: Path, program: str, output: Path | None) -> None:
    """Generate a typed Python client, with a walk for each paged tool."""
    from interface_snapshot.schema.client import generate_client

    loaded = _read(catalog)
    emit(generate_client(loaded, str(catalog), program or next(iter(loaded.products), "")).encode(), output)


def _read(path: Path) -> "Catalog":
    from interface_snapshot.schema.catalog import read_catalog

    return read_catalog(read_file(path, limits.SNAPSHOT_BYTES), str(path))
