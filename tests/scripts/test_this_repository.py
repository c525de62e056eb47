"""This project, copied into a new repository: it installs, shows its demo and gates itself."""

import shutil
import sys
import tomllib

import pytest

from interface_snapshot import __version__
from tests.gate.changes import remove
from tests.support import BIN, ROOT, Repo, execute

PARTS = ("interface_snapshot", "policy", "ledgers", "scripts")
ALWAYS_PASSES = "import click\n@click.command()\ndef main(): ...\ndef run():\n    main(['--help'])\n"


@pytest.fixture
def own(tmp_path):
    root = tmp_path / "own"
    for part in PARTS:
        shutil.copytree(ROOT / part, root / part, ignore=shutil.ignore_patterns("__pycache__"))
    files = {name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md", "Makefile", ".gitignore")}
    unused = dict.fromkeys(("src/shop/__init__.py", "src/shop/cli.py"))
    return Repo(root, policy=None, tag=None, files=files | unused)


def make(repo, *argv):
    return execute("make", f"PYTHON={sys.executable}", *argv, cwd=repo.commit().root)


@pytest.mark.slow
def test_the_merge_bases_package_judges_a_change_that_replaces_it(own):
    shutil.rmtree(own.root / "interface_snapshot")
    own.write("interface_snapshot/__init__.py", "").write("interface_snapshot/cli/main.py", ALWAYS_PASSES)
    make(own, "interface-integrity").exits(2, "command_removed", "from `.` in the merge-base", "Error 1")


@pytest.mark.slow
def test_the_targets_pass_an_addition_and_stop_a_lost_report_key_and_a_removal(own):
    line = '@click.option("--no-cache", is_flag=True, help="Capture every revision afresh.")\n'
    own.edit(line, line + '@click.option("--quiet", is_flag=True)\n', "interface_snapshot/cli/check.py")
    make(own, "interface-integrity", "BASE_REF=main").exits(0, "new flag --quiet")
    model = "interface_snapshot/report/model.py"
    own.edit("class Comparison(Struct):", 'class Comparison(Struct, rename={"blocking": "breaking"}):', model)
    make(own, "interface-integrity").exits(2, "example_output_changed", "$.comparisons[].blocking")
    own.edit(line, "", "interface_snapshot/cli/check.py")
    make(own, "schema-compatibility").exits(2, "parameter_removed")
    make(own, "schema-compatibility", "BASE_REF=nope; true").exits(2, "nope; true names no commit")


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.sampled
def test_an_installed_copy_does_the_same_job(own, repo, tmp_path, source):
    requirement = f"git+{own.root.as_uri()}"
    if source == "wheel":
        execute(BIN / "uv", "build", "-q", "--out-dir", tmp_path / "dist", cwd=own.root).exits(0)
        requirement = next((tmp_path / "dist").glob("*.whl"))
    execute(BIN / "uv", "venv", "--python", sys.executable, tmp_path / "venv", cwd=tmp_path).exits(0)
    execute(BIN / "uv", "pip", "install", "--python", tmp_path / "venv", requirement, cwd=tmp_path).exits(0)
    shutil.rmtree(own.root)
    installed = tmp_path / "venv/bin/interface-snapshot"
    assert execute(installed, "check", cwd=remove(repo).commit().root).exits(1).out == repo.run("check").out
    execute(installed, "serve", cwd=repo.root).exits(2, "mcp")


@pytest.mark.slow
def test_the_demo_stops_a_break_and_walks_a_rename(tmp_path):
    execute(sys.executable, ROOT / "scripts/demo.py", cwd=tmp_path).exits(
        0, "--force was removed", "deleted  rename of", "$.title is gone"
    )


def test_the_version_is_the_packages():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == __version__
