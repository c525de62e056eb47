"""Write what is generated from the code: the rules page, the editors' JSON Schemas and the README's picture."""

import io
import os
import re
import subprocess
import tempfile
from pathlib import Path

import msgspec
from rich.console import Console
from rich.text import Text
from sample_project import FORCE, GATE, Sample

from interface_snapshot.documents import encode_json
from interface_snapshot.ledger.entries import CommandLedger, FlagLedger, ReviewedLedger
from interface_snapshot.policy.model import Policy
from interface_snapshot.report import explain, text
from interface_snapshot.report.model import Report
from interface_snapshot.report.rulebook import RULES

DOCS = Path(__file__).resolve().parents[1] / "docs"
MODELS = {
    "policy": Policy,
    "approved-flag-migrations-v1": FlagLedger,
    "approved-command-migrations-v1": CommandLedger,
    "reviewed-changes-v1": ReviewedLedger,
}


def from_declarations() -> dict[Path, bytes]:
    files = {DOCS / "rules.md": explain.page().encode()}
    for name, model in MODELS.items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(model)}
        if model is Policy:
            schema["$defs"]["Policy"]["properties"]["severity"]["propertyNames"] = {"enum": sorted(RULES)}
        files[DOCS / "schemas" / f"{name}.schema.json"] = encode_json(schema)
    return files


def picture() -> bytes:
    """A real report on a real repository."""
    with tempfile.TemporaryDirectory() as folder:
        sample = Sample(Path(folder))
        sample.edit(FORCE, '@click.option("--dry-run", is_flag=True)\n')
        sample.edit('["json", "xml"]', '["json", "yaml"]')
        sample.commit()
        done = subprocess.run([GATE, "check", "--format=json"], cwd=sample.root, env=sample.env, capture_output=True)
    os.environ["COLUMNS"] = "100"
    console = Console(file=io.StringIO(), record=True, width=100, force_terminal=True)
    console.print(Text("$ interface-snapshot check", style="bold"))
    console.print(Text.from_ansi(text.render(msgspec.json.decode(done.stdout, type=Report)).rstrip()))
    svg = console.export_svg(title="", unique_id="report")
    return re.sub(r"(?s)@font-face \{.*?\}", "", svg).encode()  # It would fetch fonts from a third party.


def main() -> None:
    for path, content in (from_declarations() | {DOCS / "report.svg": picture()}).items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)


if __name__ == "__main__":
    main()
