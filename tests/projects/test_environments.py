import sys
import sysconfig

import pytest

from interface_snapshot.surface.model import FORMAT
from tests.gate.changes import remove
from tests.support import CURRENT, POLICY, PROGRAM, PYPROJECT, RUSH, SOURCE, Repo, execute, run, save

BOTH = {"base": ["flag_removed"], "stable": ["flag_removed"]}
ISOLATED = '[[cli]]\nname = "shop"\n'


def test_with_no_policy_every_script_of_a_project_in_a_subdirectory_is_gated(tmp_path):
    two = PYPROJECT.replace("scripts = { ", 'scripts = { till = "shop.cli:main", ')
    files = {
        "pyproject.toml": None,
        SOURCE: None,
        "tools/my shöp/pyproject.toml": two,
        f"tools/my shöp/{SOURCE}": PROGRAM,
    }
    repo = Repo(tmp_path, policy=None, files=files | {"tools/my shöp/src/shop/__init__.py": ""})
    repo.edit(RUSH, "", f"tools/my shöp/{SOURCE}").write("tools/my shöp/pyproject.toml", PYPROJECT)
    findings = repo.check().exits(1).findings()
    assert {(f["kind"], f["path"]) for f in findings} == {
        ("flag_removed", "shop order"),
        ("console_script_removed", "till"),
    }
    assert findings[0]["location"]["file"] == f"tools/my shöp/{SOURCE}"


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[tool.poetry.scripts]\nshop = "shop.cli:main"\n'},
        {"pyproject.toml": None, "setup.cfg": "[options.entry_points]\nconsole_scripts =\n    shop = shop.cli:main\n"},
        {"pyproject.toml": None, "setup.py": "setup(entry_points={'console_scripts': ['shop=shop.cli:main']})"},
        {"pyproject.toml": None, POLICY: CURRENT + 'target = ["gone.cli:main", "shop.cli:main"]\n'},
        {"pyproject.toml": None, POLICY: CURRENT + f'target = "{SOURCE}:main"\n'},
    ],
)
@pytest.mark.sampled
def test_the_script_is_found_however_it_is_declared(tmp_path, files):
    assert remove(Repo(tmp_path, files=files)).check().exits(1).kinds() == BOTH


def test_the_layout_and_the_directory_may_change(tmp_path):
    repo = Repo(tmp_path, CURRENT + 'directory = ["app", "."]\n')
    (repo.root / "app/lib").mkdir(parents=True)
    repo.git("mv", "src/shop", "app/lib")
    repo.git("mv", "pyproject.toml", "app")
    repo.check().exits(0)
    assert repo.edit(RUSH, "", "app/lib/shop/cli.py").check().exits(1).kinds() == BOTH


def test_a_copy_among_the_samples_is_not_taken_for_the_program(tmp_path):
    copies = {"tests/data/src/shop/cli.py": PROGRAM, "plugin/src/shop/cli.py": PROGRAM}
    repo = Repo(tmp_path, files={SOURCE: None, "src/shop/__init__.py": None, "shop/cli.py": PROGRAM, **copies})
    assert repo.edit(RUSH, "", "shop/cli.py").check().exits(1).kinds() == BOTH


def test_the_cache_sees_an_edit_to_a_module_from_outside_the_revision(tmp_path):
    shared = save(tmp_path / "elsewhere/common/names.py", 'RUSH = "--rush"')
    repo = Repo(tmp_path / "repo").edit('"--rush"', '__import__("common.names").names.RUSH')
    repo.env = {"PYTHONPATH": shared.parents[1]}
    repo.check().exits(0)
    save(shared, 'RUSH = "--fast"')
    repo.run("check").exits(1, "--rush was removed")


def test_an_editable_install_never_stands_in_for_a_revision(repo, tmp_path):
    execute(sys.executable, "-m", "venv", "--without-pip", repo.root / ".venv", cwd=tmp_path).exits(0)
    packages = next((repo.root / ".venv").glob("lib/*/site-packages"))
    save(packages / "shop.pth", f"{repo.root / 'src'}\n{sysconfig.get_path('purelib')}\n")
    repo.write(".gitignore", ".venv\nextra.py\n").env = {"PATH": f"{repo.root / '.venv/bin'}:/usr/bin:/bin"}
    assert remove(repo).check().exits(1).kinds() == BOTH
    repo.write("src/extra.py", "").append("import extra").check().exits(2, "No module named 'extra'")
    inject = "import sys, types; m = sys.modules['extra'] = types.ModuleType('extra')"
    save(packages / "hook.pth", f"{inject}; m.__file__ = {str(repo.root / 'src/extra.py')!r}\n")
    repo.check().exits(2, "not part of that revision")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import not_there", "No module named 'not_there' (cli.py, line"),
        ("raise SystemExit(0)", "neither a parser nor usable help"),
        ("import os; os._exit(0)", "neither a parser nor usable help"),
        ("def broken(:", "SyntaxError"),
        ("import time; time.sleep(60)", "time limit of 2 s"),
        ('main.add_command(main, "again")', "32 levels"),
    ],
)
def test_a_failed_capture_is_never_a_pass(tmp_path, code, cause):
    assert Repo(tmp_path, CURRENT + "timeout = 2\n").append(code).check().exits(2, cause).json["compatible"] is False


@pytest.mark.parametrize("source", ['file = "cli.json"', 'command = ["cat", "cli.json"]'])
def test_another_language_brings_its_own_snapshot(tmp_path, source):
    def cobra(*flags):
        command = {"path": "shop", "runnable": True, "local_flags": [{"name": f, "type": "string"} for f in flags]}
        return {"schema_version": 3, "commands": [command]}

    repo = Repo(tmp_path, f"{ISOLATED}{source}\n", files={"cli.json": cobra("a", "b")})
    result = repo.write("cli.json", cobra("a")).check().exits(1)
    assert (result.kinds(), "taken on trust" in result.out) == (BOTH, "file" in source)
    assert repo.run("generate").exits(0).json["format"] == FORMAT


def test_a_manifest_with_no_root_takes_the_policys_name(tmp_path):
    manifest = {
        "version": "1.0.0",
        "commands": {"order": {"id": "order", "flags": {}}, "list": {"id": "list", "flags": {}}},
    }
    repo = Repo(tmp_path, f'{ISOLATED}file = "cli.json"\n', files={"cli.json": manifest})
    del manifest["commands"]["list"]
    assert {finding["path"] for finding in repo.write("cli.json", manifest).check().exits(1).findings()} == {
        "shop list"
    }


@pytest.mark.slow
def test_generate_installs_released_packages_once(tmp_path):
    env = {"INTERFACE_SNAPSHOT_CACHE": tmp_path / "cache"}
    first = run("generate", "--package=tabulate==0.9.0", "--package=flask==3.0.3", "flask", cwd=tmp_path, env=env)
    assert "flask run" in [command["path"] for command in first.exits(0).json["commands"]]
    again = ("generate", "--package=flask==3.0.3", "--package=tabulate==0.9.0", "flask")
    [kept] = (tmp_path / "cache/environments").iterdir()
    assert run(*again, cwd=tmp_path, env=env).out == first.out and list(kept.parent.iterdir()) == [kept]
    damaged = next(kept.glob("lib/*/site-packages/flask/cli.py"))
    damaged.unlink()
    assert run(*again, cwd=tmp_path, env=env).out == first.out


def test_a_script_that_reaches_no_parser_can_give_way_to_a_target(tmp_path):
    files = {SOURCE: PROGRAM + "\nparser, main = main, lambda: print('Usage: shop')\n"}
    Repo(tmp_path / "stuck", None, files=files).check().exits(2, "script = false", "only those that keep their table")
    repo = Repo(tmp_path / "freed", CURRENT + 'script = false\ntarget = "shop.cli:parser"\n', files=files)
    assert repo.edit(RUSH, "").check().exits(1).kinds()["base"] == ["flag_removed"]
