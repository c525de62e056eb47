"""What reaches a terminal, a pipe and the exit status."""

import os
import subprocess
import sys

import pytest

from interface_snapshot.capture.revision import encode_commands
from tests.support import COMMAND, CURRENT, PYPROJECT, Repo, environment, save
from tests.usage.shop import COMMANDS

SCAN = [COMMAND, "scan", "a.sh", "--snapshot", "cli.json"]


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "cli.json", encode_commands(COMMANDS))
    save(tmp_path / "a.sh", "shop order --rsuh\n")
    return tmp_path


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal")
def test_progress_goes_to_a_terminal_and_never_into_the_report(folder):
    screen, terminal = os.openpty()
    done = subprocess.run(SCAN, cwd=folder, env=environment(TERM="xterm"), stdout=subprocess.PIPE, stderr=terminal)
    os.close(terminal)
    shown = os.read(screen, 65536)
    os.close(screen)
    assert b"Scanning for shop" in shown and b"Scanning" not in done.stdout and done.returncode == 1


def test_a_reader_that_leaves_early_does_not_change_the_verdict(folder):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(SCAN, cwd=folder, env=environment(), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(("status", "expected"), [(1, 0), (2, 2)])
def test_exit_zero_holds_for_a_merge_bases_checker_that_does_not_know_it(tmp_path, status, expected):
    package = PYPROJECT.replace('shop = "shop.cli:main"', 'interface-snapshot = "shop:main"').replace('"click"', "")
    judge = f"import sys\ndef main():\n    print(*sys.argv[1:])\n    return {status}\n"
    files = {"gate/pyproject.toml": package, "gate/src/shop/__init__.py": judge}
    result = Repo(tmp_path, f'checker = "gate"\n{CURRENT}', files=files).check("--exit-zero")
    assert "--exit-zero" not in result.exits(expected, "check --format json").out
