"""The real gate stops a real break, passes its fix, takes a rename through its lifecycle, and guards a JSON key."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from sample_project import FOLDER, FORCE, GATE, SOURCE, Sample

RENAMED = (
    '@click.option("--folder", "folder", required=True)\n'
    '@click.option("--dir", "folder", hidden=True, expose_value=False)\n'
)
SHOW_COMMAND = """

@main.command()
@click.argument("note", type=click.File())
def show(note):
    title, body = note.read().split("\\n---\\n")
    click.echo(json.dumps({"title": title, "words": len(body.split())}))
"""
TEST = "tests/test_show.py"
SHOW_TEST = """\
import json

from click.testing import CliRunner

from notes.cli import main


def test_show(tmp_path):
    (tmp_path / "milk.txt").write_text("Milk\\n---\\nTwo pints")
    result = CliRunner().invoke(main, ["show", str(tmp_path / "milk.txt")])
    assert json.loads(result.output) == {"title": "Milk", "words": 2}
"""


def tell(text: str) -> None:
    click.secho(f"\n== {text}", fg="magenta", bold=True)


def gate(sample: Sample, *arguments: str, expect: int = 0) -> None:
    click.secho(f"$ interface-snapshot {shlex.join(arguments)}", bold=True)
    code = subprocess.run([GATE, *arguments], cwd=sample.root, env=sample.env, check=False).returncode
    if code != expect:
        sys.exit(f"The demo expected exit status {expect} here, and got {code}.")
    click.secho(f"(exit status {code})", dim=True)


def check(sample: Sample, expect: int = 0) -> None:
    sample.commit()
    gate(sample, "check", expect=expect)


def break_and_fix(sample: Sample) -> None:
    tell("`notes` is released as v1.0.0. A branch renames --force to --overwrite. There is no configuration.")
    sample.edit('"--force"', '"--overwrite"')
    check(sample, expect=1)
    tell("The fix keeps the old spelling beside the new one.")
    sample.edit(FORCE.replace("--force", "--overwrite"), FORCE.replace('"--force"', '"--overwrite", "--force"'))
    check(sample)
    sample.merge()


def rename(sample: Sample) -> None:
    tell("Now --dir should leave the help, and live on as a hidden alias of --folder. The gate writes the record.")
    sample.edit(FOLDER, RENAMED)
    gate(sample, "ledger", "propose", "--reason", "Every command says folder.")
    tell("A change cannot approve itself.")
    check(sample, expect=2)
    tell("Step 1: the pending record is reviewed and merged alone.")
    sample.git("checkout", "main", "--", SOURCE)
    check(sample)
    sample.merge()
    tell("Step 2: the rename follows, and consumes the record.")
    sample.edit(FOLDER, RENAMED)
    gate(sample, "ledger", "consume")
    check(sample)
    sample.merge()
    tell("Step 3: v1.1.0 ships the rename, so the receipt can go.")
    sample.git("tag", "v1.1.0")
    gate(sample, "ledger", "cleanup")
    check(sample)


def renamed_key(sample: Sample) -> None:
    tell("v1.2.0 has a command that prints a note as JSON, and a test of it. There is no policy, and so no example.")
    sample.edit("import click", "import json\n\nimport click")
    sample.append(SOURCE, SHOW_COMMAND)
    sample.append(TEST, SHOW_TEST)
    sample.commit()
    sample.merge()
    sample.git("tag", "v1.2.0")
    tell("A branch renames the key `title` to `name`, and updates the test. The release's own test still shows it.")
    sample.edit('"title"', '"name"')
    sample.edit('"title"', '"name"', TEST)
    sample.commit()
    gate(sample, "check", "--tests", expect=1)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="interface-snapshot-demo-", ignore_cleanup_errors=True) as folder:
        sample = Sample(Path(folder))
        break_and_fix(sample)
        rename(sample)
        renamed_key(sample)
    tell("Done. In your own repository, run `interface-snapshot check`.")


if __name__ == "__main__":
    main()
