"""The real gate stops a real break, passes its fix, and then takes one rename through its whole lifecycle."""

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


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="interface-snapshot-demo-", ignore_cleanup_errors=True) as folder:
        sample = Sample(Path(folder))
        break_and_fix(sample)
        rename(sample)
    tell("Done. In your own repository, run `interface-snapshot check`.")


if __name__ == "__main__":
    main()
