"""Package indexes in folders, and revisions installed from them."""

import hashlib
import tempfile
import zipfile
from pathlib import Path

from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import WorkingTree
from interface_snapshot.projects.python.environments import script_in
from interface_snapshot.projects.python.needs import Needs
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.sources import Cli
from interface_snapshot.projects.workspace import Workspace
from tests.support import execute, save


def wheel_in(index, version):
    return index / "tool" / f"tool-{version}-py3-none-any.whl"


def index_with(folder, *versions, more=""):
    """The URL of an index that has these versions of `tool`, and no upload dates."""
    (folder / "tool").mkdir(parents=True, exist_ok=True)
    for version in versions:
        with zipfile.ZipFile(wheel_in(folder, version), "w") as wheel:
            info = f"tool-{version}.dist-info"
            wheel.writestr("tool.py", f"VERSION = {version!r}\n{more}")
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tool\nVersion: {version}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", "".join(f"{name},,\n" for name in (*wheel.namelist(), f"{info}/RECORD")))
    links = (f'<a href="{wheel.name}">{wheel.name}</a>' for wheel in (folder / "tool").glob("*.whl"))
    save(folder / "tool/index.html", "\n".join(links))
    return folder.as_uri()


def lock_entry(name, index, version):
    """A lock file that has `tool` from an index."""
    wheel = wheel_in(index, version)
    sha256 = hashlib.sha256(wheel.read_bytes()).hexdigest()
    tool = f'name = "tool"\nversion = "{version}"'
    return {
        "poetry.lock": f"""[[package]]\n{tool}
            files = [{{ file = "{wheel.name}", hash = "sha256:{sha256}" }}]
            source = {{ type = "legacy", url = "{index.as_uri()}", reference = "mirror" }}""",
        "pylock.toml": f"""[[packages]]\n{tool}
            index = "{index.as_uri()}"
            wheels = [{{ url = "{wheel.as_uri()}", hashes = {{ sha256 = "{sha256}" }} }}]""",
        "uv.lock": f"""version = 1\nrequires-python = ">=3.11"\n[[package]]\n{tool}
            source = {{ registry = "{index.as_uri()}" }}
            wheels = [{{ url = "{wheel.as_uri()}", hash = "sha256:{sha256}" }}]
            [[package]]
            name = "shop"
            version = "1.0.0"
            source = {{ editable = "." }}
            dependencies = [{{ name = "tool" }}]
            metadata.requires-dist = [{{ name = "tool" }}]""",
    }[name]


def environment_of(repo, *, dated=False, target=()):
    """A new environment that has the working tree installed."""
    git = Repository(repo.root)
    tree = WorkingTree(git, git.find("HEAD"))
    workspace = Workspace(tree, Path(tempfile.mkdtemp(dir=repo.root.parent)), None, is_reference=False)
    return workspace.venv(Project(tree, "."), Cli("shop", target=target), Needs(dated=dated))


def output_of(venv, code):
    return execute(script_in(venv, "python"), "-B", "-c", code, cwd=venv).exits(0).out.strip()
