import sys

import pytest
from packaging.version import Version

from interface_snapshot.projects.python import locks, poetry
from interface_snapshot.projects.python.needs import Needs, remedies
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.python.pythons import python_requests
from tests.support import save

OWN = sys.executable


class Files:
    def __init__(self, contents):
        self.contents = contents

    def files(self):
        return frozenset(self.contents)

    def read(self, path, limit):
        return self.contents.get(path, "").encode()


def project_with(files, directory="."):
    return Project(Files(files), directory)


@pytest.mark.parametrize(
    "source",
    [
        'setup(entry_points={"console_scripts": ["shop = shop.cli:main [d]"], "plugins": ["csv = shop.csv:load"]})',
        'setup(entry_points=dict(console_scripts="shop=shop.cli:main[d]", pytest11=["csv=shop.csv:load"]))',
        'setup(entry_points="""\n  [console_scripts]\n  shop=shop.cli:main [d]\n  [plugins]\n  csv=shop.csv:load\n""")',
        'S = []\nS.append("shop=shop.cli:main [d]")\nP = ["csv=shop.csv:load"]\nE = {"console_scripts": S, "p": P}',
        'E = {"gui_scripts": ["csv=shop.csv:load"]}\nE["console_scripts"] = ["shop=shop.cli:main [d]"]',
        'def scripts():\n    return ["shop=shop.cli:main [d]"]\nsetup(entry_points={"console_scripts": scripts()})',
        'print "Python 2"\nsetup(entry_points={"console_scripts": ["shop=shop.cli:main [d]"]})',
    ],
)
def test_only_the_console_scripts_of_a_setup_py_are_scripts(source):
    project = project_with({"setup.py": source})
    assert (project.scripts, project.extras_of("shop")) == ({"shop": "shop.cli:main"}, ("d",))


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": 'project.optional-dependencies = { dev = ["mypy"], net = ["PySocks"], cli = ["rich"] }'},
        {"setup.cfg": "[options.extras_require]\ndev = mypy\nnet = PySocks\ncli = rich"},
        {"setup.py": 'setup(extras_require={"dev": ["mypy"], "net": ["PySocks"], "cli": ["rich"], ":os": []})'},
    ],
)
def test_the_extra_that_has_the_missing_module_is_tried_first(files):
    attempts = remedies(project_with(files), Needs(), "rich", with_extras=True, may_date=True)
    assert attempts == [Needs(("cli",)), Needs(dated=True), Needs(("net",))]


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"pyproject.toml": 'project.version = "2.0.0.dev0"'}, Version("2.0.0.dev0")),
        ({"pyproject.toml": 'tool.poetry.version = "2.0"'}, Version("2.0")),
        ({"setup.cfg": "\ufeff[metadata]\r\nversion = 2.0\r\n"}, Version("2.0")),
        ({"setup.cfg": "[metadata]\nversion = attr: shop.VERSION"}, None),
        ({"pyproject.toml": 'project.dynamic = ["version"]\ntool.poetry.version = "0.0.0"'}, None),
    ],
)
def test_only_a_static_version_is_read(files, version):
    assert project_with(files).version == version


@pytest.mark.parametrize(
    ("files", "requests"),
    [
        ({}, [OWN]),
        ({".python-version": "\ufeff# Ours\r\n3.10.4\r\n3.9\r\n"}, ["3.10", OWN]),
        ({".python-version": "3.10", "app/.python-version": "cpython@3.9"}, ["3.9", OWN]),
        ({".python-version": "system\n3.7.9\nmy-env"}, [OWN]),
        ({".python-version": f"3.{sys.version_info[1]}.0"}, [OWN]),
        ({".python-version": "3.9", "app/pyproject.toml": 'project.requires-python = ">=3.10"'}, [OWN]),
        ({"app/setup.cfg": "[options]\npython_requires = <3.11"}, ["<3.11,>=3.9"]),
        ({"app/pyproject.toml": 'tool.poetry.dependencies.python = "^3.9"'}, [OWN]),
        ({"app/pyproject.toml": 'tool.poetry.dependencies.python = "3.10"'}, ["==3.10.*,>=3.9"]),
        ({"app/pyproject.toml": 'tool.poetry.dependencies.python = "~3.9"'}, ["<3.10,>=3.9"]),
    ],
)
def test_the_project_chooses_its_python(files, requests, tmp_path, monkeypatch):
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path))
    assert python_requests(project_with(files, "app")) == requests


@pytest.mark.parametrize(
    ("constraint", "standard"),
    [
        ("^1.2.3", [">=1.2.3,<2.0.0"]),
        ("~1.2.3 || ~2", [">=1.2.3,<1.3.0", ">=2,<3"]),
        ("1.2", ["==1.2"]),
        ("1.2.*", ["==1.2.*"]),
        ("*", [""]),
    ],
)
def test_poetrys_constraints_keep_their_meaning(constraint, standard):
    assert poetry.specifiers(constraint) == standard


def test_a_package_that_is_locked_twice_is_pinned_by_its_markers():
    lock = """package = [
        { name = "a", version = "1", markers = "python_version < '3.10'" },
        { name = "a", version = "2", markers = { main = "python_version >= '3.10'" } },
        { name = "b", version = "1" },
        { name = "b", version = "2" },
        { name = "c", version = "1", source = { type = "git", url = "../c" } },
    ]"""
    pins = locks.constraints(project_with({"poetry.lock": lock}), with_hashes=False)
    assert pins == ["a==1 ; python_version < '3.10'", "a==2 ; python_version >= '3.10'"]


@pytest.mark.parametrize("files", [{".python-version": "3.9.1"}, {"setup.cfg": "[options]\npython_requires = <3.10"}])
def test_an_interpreter_of_pyenv_is_used_without_being_activated(files, tmp_path, monkeypatch):
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path))
    for name in ("3.8.20", "3.9.2", "3.9.18", "3.10.1", "my-env"):
        save(tmp_path / "versions" / name / "bin/python", "")
    assert python_requests(project_with(files))[0] == str(tmp_path / "versions/3.9.18/bin/python")


@pytest.mark.parametrize(
    "lock",
    [
        """[[package]]
        name = "Tool"
        source = { type = "git", url = "git@host:tool", resolved_reference = "abc", subdirectory = "lib" }""",
        'package = [{ name = "tool", git = "ssh://git@host/tool", revision = "abc", subdirectory = "lib" }]',
        """[[packages]]
        name = "tool"
        vcs = { type = "git", url = "ssh://git@host/tool", commit-id = "abc", subdirectory = "lib" }""",
    ],
    ids=["poetry", "pdm", "pylock"],
)
def test_a_locked_git_commit_replaces_the_branch_and_keeps_the_extras(lock):
    pyproject = 'project.dependencies = ["tool[cli] @ git+ssh://git@host/tool@main"]'
    project = project_with({"pyproject.toml": pyproject, "pdm.lock": lock})
    assert locks.overrides(project) == ["tool[cli] @ git+ssh://git@host/tool@abc#subdirectory=lib"]
