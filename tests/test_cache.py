import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from interface_snapshot.cache import Cache
from tests.gate.changes import remove
from tests.projects.python.samples import index_with
from tests.support import BIN, CURRENT, PYPROJECT, SOURCE, Repo, save

# For each thing outside the commit, an expression that reads its state.
READERS = {
    "module": "__import__('shared').STATE",
    "tool": "subprocess.check_output(['shop-tool'], text=True).strip()",
    "variable": "str(len(os.environ['SHOP_TOKEN']))",
    "submodule": "str(len(os.listdir(os.path.dirname(__file__) + '/plugins')) and 1)",
    "tag": "str(subprocess.check_output(['git', 'tag', '--merged'], cwd=os.path.dirname(__file__)).count(b'mark'))",
}


def program_with(expressions):
    """A program with one flag for each expression, named after its value."""
    flags = "".join(f"    parser.add_argument('--{name}-' + {value})\n" for name, value in expressions.items())
    start = "import argparse, os, subprocess\ndef main():\n    parser = argparse.ArgumentParser()\n"
    return f"{start}{flags}    parser.parse_args()\n"


class World:
    """A repository, and the things around it that its program reads."""

    def __init__(self, folder):
        self.folder = folder
        self.states = dict.fromkeys(READERS, 0) | {"variable": 20}
        plugins = Repo(folder / "plugins", None)
        policy = f'require_stable = false\n{CURRENT}pass_env = ["SHOP_TOKEN"]\nrun = []\n'
        self.repo = Repo(folder / "repo", policy, tag=None, files={SOURCE: program_with(READERS)})
        self.repo.write(".gitmodules", f'[submodule "p"]\npath = src/shop/plugins\nurl = {plugins.root}\n')
        (self.repo.root / "src/shop/plugins").mkdir()
        self.repo.git(
            "update-index", "--add", "--cacheinfo", f"160000,{plugins.git('rev-parse', 'HEAD')},src/shop/plugins"
        )
        self.repo.merge()
        self.repo.env = {"PYTHONPATH": folder / "lib", "PATH": f"{folder / 'bin'}:{BIN}:{os.environ['PATH']}"}
        for name in ("module", "tool", "variable"):
            self.change(name)

    def change(self, name):
        state = self.states[name] = 1 if name == "submodule" else self.states[name] + 1
        if name == "module":
            save(self.folder / "lib/shared/__init__.py", f"STATE = '{state}'")
        elif name == "tool":
            save(self.folder / "bin/shop-tool", f"#!/bin/sh\necho {state}").chmod(0o755)
        elif name == "variable":
            self.repo.env["SHOP_TOKEN"] = "x" * state
        elif name == "submodule":
            self.repo.git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
        else:
            self.repo.git("tag", f"mark-{'i' * state}", "main")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.sampled
def test_the_cache_never_changes_a_verdict(tmp_path, seed):
    """Each step changes one thing around the repository. The candidate then fixes some flags at old or new states."""
    chance, world = random.Random(seed), World(tmp_path)
    world.repo.check().exits(0)
    for name in chance.sample(sorted(READERS), len(READERS)):
        before = dict(world.states)
        world.change(name)
        states = chance.choice([before, world.states])
        fixed = {each: repr(str(states[each])) for each in READERS if each == name or chance.random() < 0.3}
        cached = world.repo.branch().write(SOURCE, program_with(READERS | fixed)).check()
        fresh = world.repo.run("check", "--format", "json", "--no-cache").exits(int(states != world.states))
        assert cached.json == fresh.json, name


def released_twice(tmp_path):
    """A repository whose references were cached before their unlocked dependency had its second release."""
    files = {
        "pyproject.toml": PYPROJECT.replace('["click"]', '["tool"]'),
        SOURCE: program_with({"since": "__import__('tool').VERSION[0]"}),
    }
    repo = Repo(tmp_path / "repo", None, files=files)
    repo.env = {"UV_DEFAULT_INDEX": index_with(tmp_path / "index", "1.0")}
    repo.check().exits(0)
    index_with(tmp_path / "index", "2.0")
    return repo


def test_a_new_release_of_an_unlocked_dependency_renews_a_reference(tmp_path):
    released_twice(tmp_path).append("# A comment.").check().exits(0)


def test_a_candidate_that_holds_a_dependency_back_does_not_vouch_for_the_cached_one(tmp_path):
    released_twice(tmp_path).edit('["tool"]', '["tool<2"]', "pyproject.toml").check().exits(1, "since-2")


def test_parallel_runs_and_a_damaged_cache_are_harmless(repo, tmp_path):
    remove(repo).commit().env = {"INTERFACE_SNAPSHOT_CACHE": tmp_path / "cache"}
    with ThreadPoolExecutor() as pool:
        reports = {result.exits(1).out for result in pool.map(lambda _: repo.run("check"), range(3))}
    entries = sorted((tmp_path / "cache/captures").iterdir())
    contents = [entry.read_bytes() for entry in entries]
    for entry, other in zip(entries, [contents[-1][:40], *contents], strict=False):
        entry.write_bytes(other)
    assert reports == {repo.run("check").out}


def test_the_cache_drops_what_was_used_longest_ago(tmp_path):
    cache = Cache(tmp_path, max_bytes=25_000)
    for key in "abc":
        cache.put(key, key.encode() * 10_000)
        for age, entry in enumerate(sorted(tmp_path.iterdir())):
            os.utime(entry, (age, age))
    assert [cache.get(key) is not None for key in "abc"] == [False, True, True]


BACKEND = """import os, pathlib, uv_build
def build_wheel(*arguments, **options):
    with open(os.environ["BUILDS"], "a") as log: log.write("+")
    pathlib.Path("src/shop/table.py").write_text(pathlib.Path("tables/flags.txt").read_text())
    return uv_build.build_wheel(*arguments, **options)
"""


def test_only_an_edit_that_the_build_never_reads_is_not_installed(tmp_path):
    builds = save(tmp_path / "log/builds", "")
    files = {
        "pyproject.toml": PYPROJECT.replace('d = "uv_build"', 'd = "backend"\nbackend-path = ["build"]'),
        "build/backend.py": BACKEND,
        "tables/flags.txt": "NAME = 'old'",
        "tests/test_shop.py": "",
        SOURCE: program_with({"from": "__import__('shop.table').table.NAME"}),
    }
    policy = f'[[cli]]\nname = "shop"\nrun = []\nwritable = ["{builds}"]\nenv = {{ BUILDS = "{builds}" }}\n'
    repo = Repo(tmp_path / "repo", policy, files=files)
    repo.run("check").exits(0)
    so_far = builds.read_text()
    repo.write("tests/test_shop.py", "# More.").write("tests/test_new.py", "").check().exits(0)
    assert builds.read_text() == so_far != ""
    repo.edit("old", "new", "tables/flags.txt").check().exits(1, "--from-old was removed")


# Python tells an audit hook of each source that it compiles.
NAMES_WHAT_IT_COMPILES = """import argparse, sys
compiled = []
sys.addaudithook(lambda event, details: event == "compile" and compiled.append(str(details[1])))
from shop import table
def main():
    assert table.where.__code__.co_filename == table.__file__
    parser = argparse.ArgumentParser()
    parser.add_argument(table.FLAG)
    if {check}:
        assert table.__file__ not in compiled
    parser.parse_args()
"""


def test_a_candidate_compiles_only_what_it_changed(tmp_path):
    table = "src/shop/table.py"
    files = {SOURCE: NAMES_WHAT_IT_COMPILES.format(check=False), table: "FLAG = '--old'\ndef where(): pass\n"}
    repo = Repo(tmp_path / "repo", f"{CURRENT}run = []\n", files=files)
    repo.write(SOURCE, NAMES_WHAT_IT_COMPILES.format(check=True)).check().exits(0)
    repo.append("# The references come from the cache now.").check().exits(0)
    repo.write(SOURCE, files[SOURCE]).edit("--old", "--new", table).check().exits(1, "--old")


def test_a_secret_in_a_generated_module_stays_out_of_the_cache(tmp_path):
    source = """import argparse, os, sys, tempfile
sys.path.append(tempfile.mkdtemp())
with open(sys.path[-1] + "/settings.py", "w") as file:
    file.write(f"TOKEN = {os.environ['SHOP_TOKEN']!r}")
import settings
def main(): argparse.ArgumentParser().parse_args()
"""
    repo = Repo(tmp_path / "repo", f'{CURRENT}run = []\npass_env = ["SHOP_TOKEN"]\n', files={SOURCE: source})
    repo.env = {"SHOP_TOKEN": "s3cr3t-0123456789", "INTERFACE_SNAPSHOT_CACHE": tmp_path / "cache"}
    repo.append("# A comment.").check().exits(0)
    entries = [entry.read_bytes() for entry in (tmp_path / "cache/captures").iterdir()]
    assert entries and not any(b"s3cr3t" in entry for entry in entries)
