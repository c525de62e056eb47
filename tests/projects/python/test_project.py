"""Projects as they are kept. The indexes here are folders, so the dependency `tool` exists nowhere else."""

import os
import sys

import pytest

from interface_snapshot.projects.python.uv import InstallError, any_version_allowed
from tests.projects.python.samples import environment_of, index_with, lock_entry, output_of
from tests.support import BIN, PROGRAM, PYPROJECT, SOURCE, Repo, execute, save

ISOLATED = '[[cli]]\nname = "shop"\n'
SUFFIXED = PROGRAM + "@main.command()\ndef audit_cmd(): ...\n"  # click 8.2 began to drop this suffix from the name.
NEEDS_TOOL = PYPROJECT.replace('["click"]', '["tool"]')
VERSION = "import tool; print(tool.VERSION)"


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """No index but those that a test sets up."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_INDEX", "UV_DEFAULT", "UV_EXTRA"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))


def installed(tmp_path, files, code=VERSION, **options):
    repo = Repo(tmp_path / "repo", None, files={"pyproject.toml": NEEDS_TOOL} | files)
    return output_of(environment_of(repo, **options), code)


def test_each_revision_has_the_dependencies_of_its_lock_file(tmp_path):
    lock = '[[package]]\nname = "click"\nversion = "8.1.8"\n'
    repo = Repo(tmp_path, ISOLATED, files={SOURCE: SUFFIXED, "poetry.lock": lock})
    result = repo.edit("8.1.8", "8.2.1", "poetry.lock").check().exits(1)
    assert {finding["path"] for finding in result.findings()} == {"shop audit-cmd"}


def test_a_uv_lock_is_followed(tmp_path):
    repo = Repo(tmp_path, ISOLATED, tag=None, files={SOURCE: SUFFIXED})
    execute(BIN / "uv", "lock", "-q", "--upgrade-package=click==8.1.8", cwd=repo.root).exits(0)
    assert "shop audit-cmd" in [command["path"] for command in repo.run("generate").exits(0).json["commands"]]


def test_an_old_release_gets_the_dependencies_of_its_date_but_a_candidate_does_not(tmp_path):
    needs_old_click = "import importlib.metadata as m\nassert m.version('click') < '8.2'\n"
    repo = Repo(tmp_path, ISOLATED, tag=None)
    repo.env = {"GIT_COMMITTER_DATE": "2025-03-01T00:00:00Z"}
    repo.write(
        "pyproject.toml", PYPROJECT.replace('["uv_build"]', '["hatchling"]').replace('"uv_build"', '"hatchling.build"')
    )
    repo.write(SOURCE, needs_old_click + PROGRAM).merge("v1.0.0").run("check").exits(2, "(candidate)")
    repo.write(SOURCE, PROGRAM).check().exits(0, "dependencies of its commit date")


@pytest.mark.parametrize(
    ("settings", "version"),
    [
        ("[global]\nindex-url = {old}", "1.0"),
        ("[global]\nindex-url = {old}\n[install]\nindex_url = {new}", "2.0"),
        ("[global]\nindex-url = {new}\nextra-index-url =\n  {old}\nfind-links = /not/there", "2.0"),
        ("[global]\nindex-url = {new}\nno-index = yes\nfind-links = {old}/tool", "1.0"),
    ],
)
def test_pips_configuration_names_the_index(offline, tmp_path, monkeypatch, settings, version):
    indexes = {"old": index_with(tmp_path / "old", "1.0"), "new": index_with(tmp_path / "new", "2.0")}
    monkeypatch.setenv("PIP_CONFIG_FILE", str(save(tmp_path / "pip.conf", settings.format(**indexes))))
    assert installed(tmp_path, {}) == version


def test_an_index_that_uv_is_given_wins_over_pips(offline, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "pip", "2.0"))
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", index_with(tmp_path / "extra", "3.0"))
    own = f'[[index]]\nurl = "{index_with(tmp_path / "own", "1.0")}"\ndefault = true\n'
    assert installed(tmp_path, {"uv.toml": own}) == "1.0"


@pytest.mark.parametrize("lock", ["poetry.lock", "pylock.toml", "uv.lock"])
@pytest.mark.parametrize("mirror", ["reachable", "gone", "impostor"])
def test_a_lock_file_that_names_a_mirror_still_pins_its_files(offline, tmp_path, monkeypatch, lock, mirror):
    named = index_with(tmp_path / "mirror", "1.0", "2.0")
    files = {lock: lock_entry(lock, tmp_path / "mirror", "1.0")}
    if mirror != "reachable":
        (tmp_path / "mirror").rename(tmp_path / "configured")
        monkeypatch.setenv("PIP_INDEX_URL", named.replace("/mirror", "/configured"))
    if mirror == "impostor":
        index_with(tmp_path / "configured", "1.0", more="# Other content")
        with pytest.raises(InstallError):
            installed(tmp_path, files)
    else:
        assert installed(tmp_path, files) == "1.0"


def test_packages_without_upload_dates_are_taken_as_they_are(offline, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "index", "1.0"))
    assert installed(tmp_path, {}, dated=True) == "1.0"


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": NEEDS_TOOL + '[tool.uv]\nrequired-version = "==0.5.0"\n'},
        {"uv.toml": "\ufeffrequired-version = '<0.6'\r\n"},
        {"pyproject.toml": NEEDS_TOOL + "[tool.uv]\npackage = false\n"},
        {"pyproject.toml": '[tool.poetry]\npackage-mode = false\ndependencies = { python = "^3.9", tool = "~1.0" }'},
        {"pyproject.toml": None, "requirements.txt": "tool<2\n"},
        {
            "pyproject.toml": NEEDS_TOOL.replace('["tool"]', "[]\noptional-dependencies.d = ['tool']").replace(
                ":main", ":main [d]"
            )
        },
    ],
)
def test_a_pinned_uv_an_application_and_a_script_with_an_extra_are_installed(offline, tmp_path, monkeypatch, files):
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "index", "1.0"))
    assert installed(tmp_path, files, f"import shop; {VERSION}", target="shop.cli:main") == "1.0"


def test_a_pinned_python_that_is_not_at_hand_gives_way(offline, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "index", "1.0"))
    assert installed(tmp_path, {".python-version": "3.99\n"}, "import sys; print(sys.version)") == sys.version


APPLICATION = "[tool.poetry]\npackage-mode = false\n"


@pytest.mark.parametrize(("published", "version"), [(("1.0", "2.0"), "1.0"), (("1.0", "2.0", "3.0"), "3.0")])
def test_each_of_poetrys_alternatives_may_serve(offline, tmp_path, monkeypatch, published, version):
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "index", *published))
    assert installed(tmp_path, {"pyproject.toml": APPLICATION + 'dependencies.tool = "^1 || ^3"'}) == version


@pytest.mark.parametrize(("tool", "version"), [('"*"', "2.0"), ('{ version = "*", source = "Our Own" }', "1.0")])
def test_an_explicit_source_serves_only_what_names_it(offline, tmp_path, monkeypatch, tool, version):
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "index", "2.0"))
    source = f'{{ name = "Our Own", url = "{index_with(tmp_path / "own", "1.0")}", priority = "explicit" }}'
    pyproject = f"{APPLICATION}dependencies.tool = {tool}\nsource = [{source}]"
    assert installed(tmp_path, {"pyproject.toml": pyproject}) == version


def test_a_git_dependency_is_installed_at_its_locked_commit(tmp_path):
    library = Repo(tmp_path / "library", None, files={"pyproject.toml": PYPROJECT.replace('["click"]', "[]")})
    locked, url = library.write("src/shop/__init__.py", "N = 1").merge().git("rev-parse", "HEAD"), library.root.as_uri()
    library.write("src/shop/__init__.py", "N = 2").merge()
    source = f'{{ type = "git", url = "{url}", resolved_reference = "{locked}" }}'
    files = {
        "pyproject.toml": APPLICATION + f'dependencies.shop = {{ git = "{url}", branch = "main" }}',
        "poetry.lock": f'package = [{{ name = "shop", version = "1.0.0", source = {source} }}]',
    }
    assert installed(tmp_path, files, "import shop; print(shop.N)") == "1"


def test_uvs_variables_do_not_choose_another_folder(offline, tmp_path, monkeypatch):
    other = Repo(tmp_path / "other", None, files={"src/shop/__init__.py": "WRONG = 1"})
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "index", "1.0"))
    for name in ("UV_WORKING_DIR", "UV_PROJECT"):
        monkeypatch.setenv(name, str(other.root))
    assert installed(tmp_path, {}, "import shop; print(hasattr(shop, 'WRONG'))") == "False"


def test_a_link_that_a_build_leaves_is_not_written_through(tmp_path):
    settings, outside = (
        save(tmp_path / "checkout/uv.toml", 'required-version = "==0.5"'),
        save(tmp_path / "mine", "kept"),
    )
    with any_version_allowed(settings.parent, settings.parent):
        settings.unlink()
        settings.symlink_to(outside)
    assert (outside.read_text(), settings.read_text()) == ("kept", 'required-version = "==0.5"')
