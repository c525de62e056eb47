"""An installer reaches its indexes and caches, and nothing else of the user's."""

import json
import os
import shutil
import sys
import zipfile

import pytest
from uv import find_uv_bin

from interface_snapshot.confinement.installing import run_installer
from interface_snapshot.confinement.mechanisms import partial_confinement_note
from tests.support import Repo, save

pytestmark = pytest.mark.skipif(sys.platform != "linux" or partial_confinement_note() != "", reason="It needs Landlock")


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("UV_", "PIP_", "XDG_", "GIT_", "CARGO_", "GO")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return save(tmp_path / "home/.aws/credentials", "hunter2").parents[1]


@pytest.fixture
def work(tmp_path):
    return save(tmp_path / "work/.keep", "").parent


def shell(script, work, **options):
    return run_installer(["sh", "-c", script], work, {}, "it", writable=[work], **options)


def test_a_build_can_neither_read_nor_change_the_home_or_a_worktree(home, work, tmp_path):
    repo = Repo(tmp_path / "repo").write("local.ini", "hunter2")
    repo.git("worktree", "add", "--detach", tmp_path / "other")
    files = [home / ".aws/credentials", repo.root / "local.ini", save(tmp_path / "other/local.ini", "hunter2")]
    named = " ".join(f"{tmp_path}/./{file.relative_to(tmp_path)}" for file in files)
    save(work / "build.sh", f"cat {named} ~/.aws/credentials; chmod 0 {named}; rm -f {named}")
    done = shell(". ./build.sh", work, repository=repo.root)
    assert b"hunter2" not in done.output and "Confinement hides" in done.complaints
    assert [(file.read_text(), bool(file.stat().st_mode & 0o400)) for file in files] == [("hunter2", True)] * 3


def test_it_gets_the_variables_of_indexes_and_no_others(home, work, monkeypatch):
    save(home / ".npmrc", "//registry.example/:_authToken=${REGISTRY_KEY}\n")
    for name in ("UV_EXCLUDE_NEWER", "https_proxy", "REGISTRY_KEY", "SHOP_TOKEN", "UV_PUBLISH_TOKEN"):
        monkeypatch.setenv(name, "marked")
    lines = shell("env", work).output.decode().splitlines()
    assert {line.partition("=")[0] for line in lines if line.endswith("=marked")} == {
        "UV_EXCLUDE_NEWER",
        "https_proxy",
        "REGISTRY_KEY",
    }


def test_git_keeps_its_way_to_a_remote(home, work):
    save(home / ".gitconfig", "[include]\npath = more\n[user]\nname = Private\n")
    save(home / "more", '[url "https://a \\"b\\"@example.com/"]\ninsteadOf = short:\n')
    listed = shell("git config --global --list", work).output
    assert listed == b'url.https://a "b"@example.com/.insteadof=short:\n'


def test_a_home_that_is_kept_does_not_keep_the_credentials(home, work):
    save(home / ".netrc", "machine example.com password hunter2")
    done = run_installer(["sh", "-c", "cat ~/.netrc"], work, {"HOME": str(work)}, "it", writable=[work])
    assert b"hunter2" in done.output and not os.path.lexists(work / ".netrc")


@pytest.mark.parametrize("keeps_downloads", [True, False])
def test_uv_installs_from_an_index_that_the_users_settings_name(home, work, keeps_downloads):
    with zipfile.ZipFile(save(home / "wheels/part-1-py3-none-any.whl", ""), "w") as wheel:
        wheel.writestr("part.py", "")
        wheel.writestr("part-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: part\nVersion: 1\n")
        wheel.writestr("part-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("part-1.dist-info/RECORD", "")
    settings = save(home / "dotfiles/uv.toml", f"no-index = true\nfind-links = [{json.dumps(str(home / 'wheels'))}]")
    (home / ".config/uv").mkdir(parents=True)
    (home / ".config/uv/uv.toml").symlink_to(settings)
    argv = [find_uv_bin(), "pip", "install", "--python", sys.executable, "--target", "site", "part"]
    done = run_installer(argv, work, {}, "uv", writable=[work], keeps_downloads=keeps_downloads)
    assert done.code == 0, done.complaints
    assert (work / "site/part.py").exists()
    assert bool(list(home.glob(".cache/uv/*"))) == keeps_downloads


def test_a_toolchain_in_the_home_runs_but_cannot_be_changed(home, work, monkeypatch):
    tool = home / ".local/share/uv/python/cpython-3/bin/tool"
    tool.parent.mkdir(parents=True)
    shutil.copy(shutil.which("touch"), tool.with_name("touch"))
    (home / ".local/bin").mkdir()
    (home / ".local/bin/touch").symlink_to(tool.with_name("touch"))
    monkeypatch.setenv("PATH", f"{home}/.local/bin:{os.environ['PATH']}")
    shell("touch made $UV_PYTHON_INSTALL_DIR/made", work)
    assert (work / "made").exists() and not list(home.rglob("made"))
