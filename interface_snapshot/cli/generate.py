"""`generate`."""

from pathlib import Path

import click

from interface_snapshot.cli.output import emit, output_option, progress


@click.command()
@click.argument("target", default="")
@click.option("--python", default="", metavar="EXE", help="The interpreter that has the program.")
@click.option("--package", "packages", multiple=True, metavar="REQ", help="Install this requirement first. Repeatable.")
@click.option("--name", default="", metavar="ROOT", help="The root command's name.")
@click.option(
    "--writable",
    multiple=True,
    type=click.Path(path_type=Path, resolve_path=True),
    help="Let the program write this file or folder. Repeatable.",
)
@output_option
def generate(
    target: str, python: str, packages: tuple[str, ...], name: str, writable: tuple[Path, ...], output: Path | None
) -> None:
    """Write a CLI's snapshot as canonical JSON.

    TARGET is a console script, any other program, module:attr or file.py:attr. By default it is this
    project's own script.
    """
    from interface_snapshot.commands import generate as generating
    from interface_snapshot.confinement.mechanisms import partial_confinement_note
    from interface_snapshot.documents import encode_json
    from interface_snapshot.surface.gaps import gaps

    with progress() as doing:
        snapshot, notes = generating.generate(target, python, packages, name, doing, writable)
    if note := partial_confinement_note():
        click.echo(note, err=True)
    for gap in dict.fromkeys((*notes, *gaps(snapshot))):
        click.echo(gap, err=True)
    emit(encode_json(snapshot), output)
