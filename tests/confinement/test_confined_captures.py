"""Confinement as a user meets it, through `check` and `generate`."""

import json
import shutil
import subprocess
import sys
import venv

import pytest

from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.confinement.mechanisms import CEILING_VARIABLE
from interface_snapshot.confinement.toolchains import toolchain_variables
from interface_snapshot.runner.surroundings import pinned_variables
from tests.support import CURRENT, POLICY, SOURCE, Repo, capture, run, save

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It forces Linux's mechanisms")

# Looks for its settings as python-dotenv does, in every folder above its own.
READS_SETTINGS = """import argparse, pathlib
found = [path for folder in pathlib.Path(__file__).parents for path in (folder / ".env", folder / "local.ini")]
settings = "".join(path.read_text() for path in found if path.is_file())

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--pin", default=settings or "unset")
    parser.parse_args()
"""
SNAPSHOT = json.dumps({"schema_version": 3, "commands": [{"path": "shop"}]})


def with_secrets(root, level):
    repo = Repo(root, files={SOURCE: READS_SETTINGS, ".gitignore": "local.ini\n.venv\n"})
    repo.env = {CEILING_VARIABLE: level}
    return repo.write(".env", "hunter2").write("local.ini", "hunter2")


def environment_in(folder):
    """A new environment's interpreter and its site-packages."""
    venv.create(folder, symlinks=True)
    return folder / "bin/python", next(folder.glob("lib/*/site-packages"))


def has_no_secret(result):
    return "unset" in result.exits(0).out and "hunter2" not in result.out


@pytest.mark.parametrize("target", [[], [f"{SOURCE}:main"], ["shop.cli:main"]])
def test_generate_sees_neither_ignored_files_nor_an_untracked_dotenv(tmp_path, target):
    assert has_no_secret(with_secrets(tmp_path, "landlock").run("generate", *target))


@pytest.mark.parametrize("level", ["", "landlock", "audit"])
def test_an_environment_in_the_checkout_is_readable_but_not_what_lies_above_it(tmp_path, level):
    repo = with_secrets(tmp_path, level)
    python, packages = environment_in(tmp_path / ".venv")
    save(packages / "other.py", READS_SETTINGS)
    result = repo.run("generate", "other:main", "--python", python)
    assert has_no_secret(result)
    assert ("Confinement was partial" in result.err) == (level == "audit")


def test_an_editable_script_is_run_from_a_copy(tmp_path):
    repo = with_secrets(tmp_path / "repo", "landlock")
    python, packages = environment_in(tmp_path / "venv")
    save(packages / "shop.pth", str(repo.root / "src"))
    save(packages / "shop-1.dist-info/METADATA", "Name: shop\n")
    save(packages / "shop-1.dist-info/entry_points.txt", "[console_scripts]\nshop = shop.cli:main\n")
    assert has_no_secret(run("generate", "shop", "--python", python, cwd=tmp_path, env=repo.env))


def test_a_dotenv_outside_any_repository_is_hidden_too(tmp_path):
    save(tmp_path / "app.py", READS_SETTINGS)
    save(tmp_path / ".env", "hunter2")
    assert has_no_secret(run("generate", "app.py:main", cwd=tmp_path, env={CEILING_VARIABLE: "landlock"}))


def test_a_command_may_use_git_its_home_and_its_checkout_but_not_the_users(tmp_path):
    script = f"git describe --tags > version && mkdir ~/.cache && ! cat {tmp_path}/cli.json && cat cli.json"
    policy = f'[[cli]]\nname = "shop"\ncommand = ["sh", "-c", "{script}"]\n'
    repo = Repo(tmp_path, policy, files={"cli.json": SNAPSHOT})
    repo.run("generate").exits(0)
    assert not (tmp_path / "version").exists()


@pytest.mark.parametrize("level", ["", "landlock"])
def test_neither_the_home_nor_another_worktree_nor_the_settings_of_git_can_be_read(tmp_path, level):
    files = [tmp_path / name for name in ("home/.config/token", "other/local.ini", "repo/.git/token")]
    script = f"cat {' '.join(map(str, files))} >&2; git log -1 --format=%H >&2 && exit 7"
    repo = Repo(tmp_path / "repo", f'[[cli]]\nname = "shop"\ncommand = ["sh", "-c", "{script}"]\n')
    repo.git("worktree", "add", "--detach", tmp_path / "other")
    for file in files:
        save(file, "hunter2")
    repo.env = {CEILING_VARIABLE: level, "HOME": tmp_path / "home"}
    assert "hunter2" not in repo.run("generate").exits(2, "status 7", "Confinement hides").err


def test_a_command_gets_a_variable_only_by_pass_env_and_cannot_show_it(tmp_path):
    flag = {"name": "token", "type": "string", "spellings": ["--token"], "default": "@"}
    snapshot = {"format": "interface-snapshot/2", "commands": [{"path": "shop", "local_flags": [flag]}]}
    files = {"export": f"printf '{json.dumps(snapshot).replace('@', '%s')}' ${{SHOP_TOKEN:?}}"}
    policy = '[[cli]]\nname = "shop"\ncommand = ["sh", "export"]\n'
    repo = Repo(tmp_path, policy, files=files)
    repo.env = {"SHOP_TOKEN": "hunter2"}
    repo.run("generate").exits(2, "SHOP_TOKEN", "pass_env")
    repo.write(POLICY, f'{policy}pass_env = ["SHOP_TOKEN"]\n')
    assert "hunter2" not in repo.run("generate").exits(0, "<SHOP_TOKEN>").out


def test_a_program_may_look_up_its_user_and_have_a_timer(tmp_path):
    start = """import argparse, getpass, os, pwd, signal
pwd.getpwnam(getpass.getuser())
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
for _ in range(200):
    os.mkdir("folder"), os.listdir("folder"), os.rmdir("folder")
signal.setitimer(signal.ITIMER_REAL, 0)
main = argparse.ArgumentParser()
"""
    assert capture(tmp_path, start).root.path == "shop"


def test_any_process_may_look_up_its_user():
    assert subprocess.run(["sh", "-c", "id $USER"], env=pinned_variables(), capture_output=True).returncode == 0


def test_a_refused_write_is_named_even_if_the_program_does_not_name_it(tmp_path):
    database = save(tmp_path / "state/shop.db", "")
    repo = Repo(tmp_path / "repo")
    repo.append(f"import sqlite3\nsqlite3.connect({str(database)!r}).execute('create table if not exists t (n)')")
    repo.run("generate").exits(2, str(database), "writable")
    assert database.read_bytes() == b""
    repo.run("generate", f"{SOURCE}:main", "--writable", database.parent).exits(0)
    database.write_bytes(b"")
    repo.write(POLICY, f'{CURRENT}writable = ["{database.parent}"]\n').run("generate").exits(0)
    assert database.read_bytes()


@pytest.mark.skipif(not shutil.which("cargo"), reason="It needs Rust")
def test_cargo_builds_with_a_dependency_that_was_never_downloaded(tmp_path):
    manifest = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    library = {"Cargo.toml": manifest.format("page"), "src/lib.rs": f'pub const TEXT: &str = r#"{SNAPSHOT}"#;'}
    dependency = Repo(tmp_path / "page", files=library)
    files = {
        "Cargo.toml": manifest.format("shop") + f'[dependencies]\npage = {{ git = "{dependency.root.as_uri()}" }}\n',
        "src/main.rs": 'fn main() { print!("{}", page::TEXT) }',
    }
    repo = Repo(tmp_path / "repo", '[[cli]]\nname = "shop"\ncommand = ["cargo", "run", "-q"]\n', files=files)
    repo.env = {"CARGO_HOME": tmp_path / "cargo", "CARGO_TARGET_DIR": tmp_path / "target"}
    assert repo.run("generate").exits(0).json["commands"][0]["path"] == "shop"
    assert not (tmp_path / "target").exists()


def test_a_build_cache_is_the_users_own_only_where_it_is_granted(tmp_path, monkeypatch):
    own = tmp_path / "own"
    monkeypatch.setenv("GOCACHE", str(own))
    assert toolchain_variables(tmp_path / "scratch", Bounds())["GOCACHE"].startswith(str(tmp_path / "scratch"))
    assert toolchain_variables(tmp_path / "scratch", Bounds(writable=(own,)))["GOCACHE"] == str(own)


def test_a_module_that_is_kept_compiled_never_stands_in_for_its_edited_source(tmp_path):
    source = "import argparse\nmain = argparse.ArgumentParser()\nmain.add_argument('--{}')\n"
    names = [capture(tmp_path, source.format(name)).root.flags[0].name for name in ("old", "new", "old")]
    assert names == ["old", "new", "old"]
    assert list(tmp_path.glob("bytecode-*/*"))


SKIPS_A_PLUGIN = {
    "app.py": "import argparse, contextlib\nwith contextlib.suppress(OSError): open({log!r}, 'w')\n"
    "def main(): argparse.ArgumentParser().parse_args()\n",
    "tool": "#!/bin/sh\ntouch {log} 2>/dev/null\nprintf 'Usage: tool [OPTIONS]\\n\\nOptions:\\n  --all  All\\n'\n",
}


@pytest.mark.parametrize(("file", "target"), [("app.py", "app.py:main"), ("tool", "./tool")])
def test_a_refusal_that_the_program_survives_is_named_until_it_is_granted(tmp_path, file, target):
    log = tmp_path / "plugin.log"
    save(tmp_path / "program" / file, SKIPS_A_PLUGIN[file].format(log=str(log))).chmod(0o755)
    assert str(log) in run("generate", target, cwd=tmp_path / "program").exits(0).err
    assert "refused" not in run("generate", target, "--writable", log, cwd=tmp_path / "program").exits(0).err
