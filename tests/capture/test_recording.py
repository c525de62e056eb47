"""Real suites are run and recorded, in each way that a test can call a program."""

import sys
import textwrap

import pytest

from interface_snapshot.cache import Cache
from interface_snapshot.capture.recording import record, suite
from interface_snapshot.capture.recording.requirements import requirements_of_tests
from interface_snapshot.capture.revision import RevisionCapture
from interface_snapshot.git.repository import Repository
from interface_snapshot.git.trees import CommitTree
from interface_snapshot.lines.model import SCRATCH, File
from interface_snapshot.projects.python.project import Project
from interface_snapshot.projects.sources import Cli
from interface_snapshot.projects.workspace import Workspace
from tests.support import PYPROJECT, SOURCE, Repo

CLICK = """
import sys

import click


@click.group()
def main(): ...


@main.command()
@click.argument("file", type=click.File())
@click.option("--into")
def show(file, into):
    text = file.read()
    if into:
        with open(into, "w") as stream:
            stream.write(text)
    click.echo(f"{file.name}: {text}")


@main.command()
@click.option("--code", type=int, default=0)
def leave(code):
    sys.exit(code)
"""
ARGPARSE = """
import argparse
import sys


def parser():
    made = argparse.ArgumentParser()
    made.add_argument("words", nargs="*")
    made.add_argument("--read", action="store_true")
    return made


def main(argv=None):
    options = parser().parse_args(argv)
    print(*options.words)
    if options.read:
        print(sys.stdin.readline(), end="", flush=True)
    if options.words == ["settings"]:
        open("settings.ini").close()
    return 3 if "fail" in options.words else 0


def side():
    argparse.ArgumentParser().parse_args()
"""
TYPER = """
import typer

main = typer.Typer()


@main.command()
def greet(name: str, loud: bool = False):
    print(name)


@main.command()
def part(): ...
"""


def tree_of(folder, files):
    repo = Repo(folder / "repo", files={path: textwrap.dedent(text) for path, text in files.items()})
    return CommitTree(Repository(repo.root, repo.root / ".git"), repo.git("rev-parse", "HEAD"), "main")


def capture_of(folder, files, name="shop", **policy):
    workspace = Workspace(tree_of(folder, files), folder, None, is_reference=True)
    return RevisionCapture(workspace, Cli(name, **{"environment": "current", "python": sys.executable, **policy}))


def by_test(recording):
    return {call.line.origin.rpartition("::")[2]: call for call in recording.calls}


@pytest.fixture(scope="module")
def with_click(tmp_path_factory):
    tests = """
        import argparse, os, subprocess
        from click.testing import CliRunner
        from shop import cli

        def run(*words, **more):
            return CliRunner().invoke(cli.main, words, **more)

        def test_own_folder(tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path)
            (tmp_path / "a.txt").write_text(f"in {tmp_path}")
            run("show", "a.txt", "--into", "b.txt", env={"SHOP_HOME": str(tmp_path)})

        def test_fixture(tmp_path):
            run("show", "tests/fixture.txt", "--into", str(tmp_path / "out.txt"))

        def test_input():
            run("show", "-", input="typed")

        def test_subcommand_alone():
            CliRunner().invoke(cli.leave, ["--code", "4"])

        def test_repository(tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path)
            subprocess.run(["git", "init", "-q"], check=True)
            run("leave")

        def test_first_of_two(tmp_path):
            run("show", str(tmp_path / "missing"))

        def test_second_of_two(tmp_path):
            run("show", str(tmp_path / "missing"))

        def test_another_parser():
            other = argparse.ArgumentParser()
            other.add_argument("--other")
            other.parse_args(["--other", "x"])

        def test_failing():
            run("leave", "--code", "5")
            assert False
    """
    files = {SOURCE: CLICK, "tests/test_cli.py": tests, "tests/fixture.txt": "fixed", "tests/unused.txt": ""}
    return record(capture_of(tmp_path_factory.mktemp("click"), files))


def test_a_call_keeps_its_folder_as_it_was_before(with_click):
    call = by_test(with_click)["test_own_folder"]
    assert call.line.words == ("show", "a.txt", "--into", "b.txt")
    assert call.line.files == (File("work/a.txt", f"in {SCRATCH}/work".encode()),)
    assert call.line.env == (("SHOP_HOME", f"{SCRATCH}/work"),)
    assert (call.status, call.stdout) == (0, f"a.txt: in {SCRATCH}/work\n")


def test_a_fixture_of_the_checkout_travels_with_the_line(with_click):
    line = by_test(with_click)["test_fixture"].line
    assert line.words[-1] == f"{SCRATCH}/tmp/1/out.txt"
    assert line.files == (File("tmp/1", kind="folder"), File("work/tests/fixture.txt", b"fixed"))


def test_input_a_repository_and_a_skipped_root_are_kept(with_click):
    calls = by_test(with_click)
    assert calls["test_input"].line.stdin == b"typed"
    assert {"work/.git/HEAD", "work/.git/objects"} <= {file.path for file in calls["test_repository"].line.files}
    alone = calls["test_subcommand_alone"]
    assert (alone.line.words, alone.status) == (("leave", "--code", "4"), 4)


def test_only_repeats_and_other_programs_are_left_out(with_click):
    calls = by_test(with_click)
    assert "test_first_of_two" in calls and "test_failing" in calls
    assert len(with_click.calls) == 7
    assert with_click.gaps == []


PLAIN_TESTS = """
    import contextlib, io, subprocess, sys, unittest
    from unittest import mock
    from shop import cli

    class Calls(unittest.TestCase):
        def test_argument(self):
            with contextlib.redirect_stdout(io.StringIO()):
                cli.main(["fail"])

        def test_patched(self):
            with mock.patch("sys.argv", ["shop", "settings"]):
                cli.main()

        def test_parser_only(self):
            cli.parser().parse_args(["parsed"])

        def test_child_that_streams(self):
            env = {"PYTHONPATH": "src", "LANG": "C.UTF-8", "SHOP_MODE": "child"}
            argv = [sys.executable, "-m", "shop", "--read"]
            with subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
                child.stdin.write(b"first\\n")
                child.stdin.flush()
                child.wait()

        def test_other_script(self):
            with mock.patch("sys.argv", ["side"]):
                cli.side()
"""
PLAIN = {
    "pyproject.toml": PYPROJECT.replace("scripts = { ", 'scripts = { side = "shop.cli:side", '),
    SOURCE: ARGPARSE,
    "src/shop/__main__.py": "import sys, shop.cli\nsys.exit(shop.cli.main())\n",
    "settings.ini": "[shop]\n",
    "tests/test_cli.py": PLAIN_TESTS,
}


@pytest.mark.parametrize("command", [(), ("python", "-m", "unittest", "discover", "-s", "tests")])
def test_main_is_recorded_however_it_gets_its_words(tmp_path, command):
    calls = by_test(record(capture_of(tmp_path, PLAIN, test_command=command)))
    assert {name: (call.line.words, call.status) for name, call in calls.items()} == {
        "test_argument": (("fail",), 3),
        "test_patched": (("settings",), 0),
        "test_parser_only": (("parsed",), None),
        "test_child_that_streams": (("--read",), 0),
    }
    assert calls["test_argument"].stdout == "fail\n"
    assert calls["test_patched"].line.files == (File("work/settings.ini", b"[shop]\n"),)
    child = calls["test_child_that_streams"].line
    assert (child.stdin, child.env) == (b"first\n", (("SHOP_MODE", "child"),))


def test_the_suite_runs_once_for_all_scripts_and_is_cached(tmp_path):
    tree, told = tree_of(tmp_path, PLAIN), []
    for _ in range(2):
        workspace = Workspace(tree, tmp_path, Cache(tmp_path / "cache"), is_reference=True)
        for name, count in (("shop", 4), ("side", 1)):
            capture = RevisionCapture(workspace, Cli(name, environment="current", python=sys.executable))
            assert len(record(capture, told.append).calls) == count
    assert told.count("recording its tests") == 1


def test_typers_runner_is_recorded_despite_options_for_a_missing_plugin(tmp_path):
    tests = """
        from typer.testing import CliRunner
        from shop.cli import main

        def test_greet():
            CliRunner().invoke(main, ["greet", "you"])
    """
    files = {SOURCE: TYPER, "tests/test_cli.py": tests, "pytest.ini": "[pytest]\naddopts = --no-such-plugin\n"}
    [call] = record(capture_of(tmp_path, files)).calls
    assert (call.line.words, call.status, call.stdout) == (("greet", "you"), 0, "you\n")


def test_a_parser_is_known_although_the_program_reads_a_flag_by_hand(tmp_path):
    program = """
        import getopt, sys

        def run(words):
            if "-v" in words:
                sys.exit(print("1.0"))
            getopt.gnu_getopt(words, "abcde:")

        def main():
            run(sys.argv[1:])
    """
    tests = """
        import getopt
        from shop import cli

        def test_run():
            cli.run(["-e", "x"])
            getopt.gnu_getopt(["-a"], "ab")
    """
    recording = record(capture_of(tmp_path, {SOURCE: program, "tests/test_cli.py": tests}))
    assert [call.line.words for call in recording.calls] == [("-e", "x")]


def test_the_tests_get_no_grant_and_what_is_lost_is_named(tmp_path):
    kept = tmp_path / "data" / "kept.txt"
    kept.parent.mkdir()
    kept.write_text("precious")
    tests = f"""
        import os
        from shop import cli

        def test_large(tmp_path):
            (tmp_path / "large").write_bytes(bytes(5_000_000))
            cli.main([str(tmp_path / "large")])

        def test_mocked(monkeypatch):
            monkeypatch.setattr(os, "getcwd", None)
            cli.main(["x"])

        def test_remove():
            os.remove({str(kept)!r})
    """
    files = {SOURCE: ARGPARSE, "tests/test_cli.py": tests, "tests/test_more.py": "import not_installed\n"}
    uncollected, large, mocked, none = record(capture_of(tmp_path, files, writable=(str(kept.parent),))).gaps
    assert kept.exists() and "a mock" in mocked
    assert "not_installed" in uncollected and "too large" in large and "no call of shop" in none


def test_a_project_without_tests_is_told_what_to_set(tmp_path):
    [gap] = record(capture_of(tmp_path, {})).gaps
    assert "No test suite" in gap and "test_command" in gap


@pytest.mark.slow
def test_a_slow_file_does_not_keep_the_calls_from_being_recorded(tmp_path, monkeypatch):
    monkeypatch.setattr(suite, "SECONDS", 15)
    slow = """
        import subprocess, time, pytest
        from shop.cli import main  # It looks more promising than the other: argv, invoke.

        @pytest.mark.parametrize("number", range(200))
        def test_waits(number):
            time.sleep(0.6)
    """
    quick = "from shop import cli\n\ndef test_call():\n    cli.main(['x'])\n"
    capture = capture_of(tmp_path, {SOURCE: ARGPARSE, "tests/test_a.py": slow, "tests/test_b.py": quick}, timeout=15)
    recording = record(capture)
    assert [call.line.words for call in recording.calls] == [("x",)]
    [gap] = recording.gaps
    assert "of 201 tests" in gap and "`timeout`" in gap


@pytest.mark.slow
@pytest.mark.parametrize("pytest_pin", ["pytest", "pytest==3.0.0"])
def test_an_isolated_project_gets_its_tests_dependencies_elsewhere(tmp_path, pytest_pin):
    tests = "import subprocess, six\n\ndef test_script():\n    subprocess.run(['shop', 'fail'])\n"
    pyproject = f'{PYPROJECT}\n[dependency-groups]\ntest = ["six", "{pytest_pin}"]\n'
    files = {"pyproject.toml": pyproject, SOURCE: ARGPARSE, "src/shop/test_cli.py": tests}
    files["conftest.py"] = "import shop\n"
    capture = capture_of(tmp_path, files, environment="isolated", python="")
    [call] = record(capture).calls
    assert (call.line.words, call.status) == (("fail",), 3)
    assert not list(tmp_path.rglob("six.py"))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": '[dependency-groups]\na = ["one"]\ntest = [{include-group = "a"}]\ndev = ["x"]'}, ["one"]),
        ({"pyproject.toml": '[dependency-groups]\ndev = ["one"]\nlatest = ["x"]\ndocs = ["y"]'}, ["one"]),
        (
            {"pyproject.toml": '[project]\nname = "shop"\noptional-dependencies = {a = ["one"], tests = ["shop[a]"]}'},
            ["one"],
        ),
        ({"tests/requirements.txt": "\ufeff-e .\r\n-r ../a.txt\r\ntwo>1 # why\r\n", "a.txt": "one"}, ["one", "two>1"]),
        ({"tox.ini": "[testenv]\ndeps =\n  py27: old\n  one\n  -r{toxinidir}/a.txt", "a.txt": "two"}, ["one", "two"]),
        ({"pyproject.toml": '[tool.poetry.group.test.dependencies]\none = "^1.0"'}, ["one"]),
        ({"pyproject.toml": '[tool.hatch.envs.default]\ndependencies = ["one"]'}, ["one"]),
        ({"docs/requirements.txt": "x"}, []),
    ],
)
def test_the_tests_dependencies_are_found(tmp_path, files, expected):
    assert requirements_of_tests(Project(tree_of(tmp_path, files), "."), None) == expected
