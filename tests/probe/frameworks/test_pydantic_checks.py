"""pydantic's checks, in each framework that has them applied."""

import pytest

from tests.probe.frameworks.programs import Program
from tests.probe.frameworks.typed_environments import current_python
from tests.support import SOURCE, Repo

MODEL = """
from typing import Annotated
from pydantic import BaseModel, Field

class Limits(BaseModel):
    cores: int = Field(2, ge=1, le=8)
"""
PROGRAMS = {
    "cyclopts": "import cyclopts\nmain = cyclopts.App()\n@main.default\ndef run(*, limits: Limits = Limits()): ...",
    "tyro": "import tyro\ndef run(limits: Limits): ...\ndef main(): tyro.cli(run)",
}
TYPER = """\
from typing import Annotated

import typer
from pydantic import Field

main = typer.Typer()


@main.command()
def run(name: Annotated[str, Field(max_length=20, pattern="^[a-z_]+$")] = "a"): ...
"""


@pytest.mark.parametrize("framework", PROGRAMS)
def test_a_tighter_bound_blocks_and_a_wider_one_does_not(framework):
    program = Program(MODEL + PROGRAMS[framework], current_python())
    assert program.breaks(("le=8", "lt=8")) == {"limits.cores: range_narrowed"}
    assert program.breaks(("ge=1", "gt=-1")) == set()


def test_any_other_check_is_replayed_when_its_settings_change(tmp_path):
    repo = Repo(tmp_path, files={SOURCE: TYPER})
    repo.edit("=20", "=30").check().exits(0)
    repo.edit("=30", "=12").edit("a-z_", "a-z").check().exits(1, "my_name", "a" * 20)


@pytest.mark.slow
def test_a_bound_on_what_a_parser_returns_is_replayed(tmp_path):
    source = TYPER.replace("Annotated[str", "Annotated[int").replace('= "a"', "= 1")
    source = source.replace('Field(max_length=20, pattern="^[a-z_]+$")', "typer.Option(parser=lambda w: int(w), le=50)")
    repo = Repo(tmp_path, files={SOURCE: source})
    repo.edit("le=50", "le=60").check().exits(0)
    repo.edit("le=60", "le=40").check().exits(1, "no longer accepts")
