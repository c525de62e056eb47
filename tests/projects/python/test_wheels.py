"""A candidate's wheel is assembled only where that gives what its build would."""

import pytest

from interface_snapshot.cache import Cache
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import WorkingTree
from interface_snapshot.projects.python import wheels
from interface_snapshot.projects.python.project import Project
from tests.projects.python.samples import environment_of, output_of
from tests.support import PYPROJECT, SOURCE, Repo, save

BACKENDS = {
    "hatchling": "hatchling.build",
    "flit_core": "flit_core.buildapi",
    "poetry-core": "poetry.core.masonry.api",
    "setuptools": "setuptools.build_meta",
}


def built_by(package="hatchling"):
    metadata = PYPROJECT.partition("[build-system]")[0].replace('["click"]', '[]\ndescription = "Shop"')
    return f'{metadata}[build-system]\nrequires = ["{package}"]\nbuild-backend = "{BACKENDS[package]}"\n'


def project_of(repo):
    git = Repository(repo.root)
    return Project(WorkingTree(git, git.find("HEAD")), ".")


def key_of(repo):
    return wheels.plan_key(project_of(repo), repo.root)


def contents(venv):
    """The installed files, without the installer's notes on where they came from."""
    notes = ("RECORD", "direct_url.json", "uv_build.json", "uv_cache.json")
    files = [path for path in (*venv.glob("lib/*/site-packages/**/*"), venv / "bin/shop") if path.is_file()]
    return {
        path.relative_to(venv): path.read_bytes() for path in files if path.name not in notes and path.suffix != ".pyc"
    }


def was_assembled(venv):
    return any(venv.parent.glob("*.whl"))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.sampled
def test_an_assembled_wheel_installs_what_the_build_would(tmp_path, backend):
    files = {"pyproject.toml": built_by(backend), "src/shop/data.json": "{}", "tests/__init__.py": ""}
    repo, cache = Repo(tmp_path / "repo", None, files=files), Cache(tmp_path / "cache")
    environment_of(repo, cache, is_reference=True)
    repo.append("# Edited").write("src/shop/data.json", "[]").write("src/shop/__init__.py", "NEW = 1")
    assembled = environment_of(repo, cache)
    built = environment_of(repo, cache, is_reference=True)
    assert was_assembled(assembled) and not was_assembled(built)
    assert contents(assembled) == contents(built)


def test_a_candidate_leaves_no_plan(tmp_path):
    environment_of(
        Repo(tmp_path / "repo", None, files={"pyproject.toml": built_by("flit_core")}), Cache(tmp_path / "cache")
    )
    assert not (tmp_path / "cache").exists()


def test_a_dependency_in_the_repository_comes_from_the_candidate(tmp_path):
    pyproject = (
        built_by().replace("[]", '["lib @ {root:uri}/lib"]') + "[tool.hatch.metadata]\nallow-direct-references = true"
    )
    library = {"lib/pyproject.toml": PYPROJECT.replace("shop", "lib"), "lib/src/lib/__init__.py": "print('old')"}
    repo, cache = (
        Repo(tmp_path / "repo", None, files={"pyproject.toml": pyproject, **library}),
        Cache(tmp_path / "cache"),
    )
    environment_of(repo, cache, is_reference=True)
    assert output_of(environment_of(repo.edit("old", "new", "lib/src/lib/__init__.py"), cache), "import lib") == "new"


def test_any_change_that_could_ship_other_files_or_metadata_changes_the_key(tmp_path):
    pyproject = built_by().replace("description", 'readme = "README.md"\ndescription')
    files = {"pyproject.toml": pyproject, "README.md": "", ".gitignore": "", "MANIFEST.in": "", "LICENSE": ""}
    repo = Repo(tmp_path, None, files=files)
    keys = [key_of(repo)]
    assert key_of(repo.append("# Edited")) == keys[0]
    for name in files:
        keys.append(key_of(repo.append("# Edited", name)))
    keys.append(key_of(repo.write("src/shop/new.py", "")))
    (repo.root / SOURCE).unlink()
    keys.append(key_of(repo))
    (repo.root / SOURCE).symlink_to("new.py")
    keys.append(key_of(repo))
    assert None not in keys and len(set(keys)) == len(keys)


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": built_by() + "[tool.hatch.build.targets.wheel.hooks.custom]"},
        {"pyproject.toml": built_by() + "[tool.hatch.metadata.hooks.custom]"},
        {"pyproject.toml": built_by() + '[tool.hatch.build.force-include]\nassets = "shop/assets"'},
        {"pyproject.toml": built_by() + '[tool.uv.sources]\nclick = { path = "vendor/click" }'},
        {"pyproject.toml": built_by() + 'backend-path = ["."]'},
        {"pyproject.toml": built_by().replace('version = "1.0.0"', 'dynamic = ["version"]')},
        {"pyproject.toml": built_by().replace('"hatchling"', '"hatchling", "hatch-mypyc"')},
        {"pyproject.toml": built_by(), "hatch.toml": ""},
        {"pyproject.toml": built_by("setuptools"), "setup.py": ""},
        {"pyproject.toml": built_by("setuptools") + '[tool.setuptools.cmdclass]\nbuild_py = "tools.Build"'},
        {"pyproject.toml": built_by("setuptools") + '[tool.setuptools.package-dir]\nshop = "lib"'},
        {"pyproject.toml": built_by("poetry-core") + '[tool.poetry.build]\nscript = "build.py"'},
    ],
)
def test_a_build_that_may_do_more_than_copy_always_runs(tmp_path, files):
    assert key_of(Repo(tmp_path, None, files=files)) is None


@pytest.mark.parametrize(("twin", "installed"), [("old/shop/cli.py", "same"), ("notes.txt", "generated")])
def test_there_is_no_plan_unless_each_file_has_one_source(tmp_path, twin, installed):
    repo = Repo(tmp_path / "repo", None, files={SOURCE: "same", twin: "same"})
    info = {"WHEEL": "Tag: py3-none-any", "METADATA": "", "RECORD": "shop/cli.py,,"}
    for name, text in info.items():
        save(tmp_path / "site/shop-1.0.dist-info" / name, text)
    save(tmp_path / "site/shop/cli.py", installed)
    assert wheels.learn_plan(project_of(repo), repo.root, tmp_path / "site") is None
    (repo.write(SOURCE, installed).root / twin).unlink()
    assert wheels.learn_plan(project_of(repo), repo.root, tmp_path / "site").sources == {"shop/cli.py": SOURCE}
