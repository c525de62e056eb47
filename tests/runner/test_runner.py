"""A forked line ends as it would in a process of its own."""

import sys
import textwrap

import pytest

from interface_snapshot.confinement.bounds import Bounds
from interface_snapshot.lines.model import HANG, SCRATCH, File, Line
from interface_snapshot.runner.launching import Launch
from interface_snapshot.runner.runner import Program, Runner
from interface_snapshot.runner.surroundings import pinned_variables, scratch_context
from tests.support import save

HEAD = "import atexit, os, sqlite3, sys, threading, time\n"


def runner_of(folder, source):
    program = save(folder / "app.py", HEAD + textwrap.dedent(source))
    bounds = Bounds().with_readable(folder)

    def command(place):
        argv = [sys.executable, "-c", f"import sys; sys.path[0] = {str(folder)!r}; import app; sys.exit(app.main())"]
        return argv, scratch_context(place, pinned_variables(), bounds)

    launch = Launch(sys.executable, "shop", targets=[f"{program}:main"], bounds=bounds)
    return Runner(Program("shop", command, lambda: launch), folder)


LINE = Line(("one",), env=(("SHOP", "set"),), stdin=b"input", files=(File("work/settings", b"given"),))


@pytest.mark.parametrize(
    ("source", "forks"),
    [
        ("def main(): print(sys.argv[1:], os.environ['SHOP'], sys.stdin.read(), os.getcwd())", True),
        ("def main(): return 'a complaint'", True),
        ("def main(): return 259", True),
        ("def main(): os.execvp('echo', ['echo', 'another program'])", True),
        ("def main(): atexit.register(print, 'at exit')", True),
        ("def main(): threading.Timer(0.05, print, ['late']).start()", True),
        ("def main():\n    global kept\n    kept = open('unclosed', 'w')\n    kept.write('text')", True),
        ("sys.excepthook = lambda *_: sys.exit(7)\ndef main(): 1 / 0", True),
        ("print('at import')\ndef main(): print('in main')", True),
        ("os.mkdir(os.path.expanduser('~/made'))\ndef main(): print(os.listdir(os.path.expanduser('~')))", True),
        ("SHOP = os.environ.get('SHOP')\ndef main(): print(SHOP)", True),
        ("GIVEN = os.path.exists('settings')\ndef main(): print(GIVEN)", True),
        ("def main(words=sys.argv[1:]): print(words)", False),
        ("log = open('log', 'w')\ndef main(): log.write('a line')", False),
    ],
)
def test_a_fork_and_a_fresh_process_agree(tmp_path, source, forks):
    with runner_of(tmp_path, source) as runner:
        [outcome] = runner.run([LINE], 10)
        assert outcome.code is not None and not outcome.crashed
        assert [outcome] == runner.run([LINE], 10, fresh=True)
        assert runner.forks == forks


def test_a_session_shares_a_folder_and_the_next_finds_it_empty(tmp_path):
    with runner_of(
        tmp_path, "def main():\n    print(os.listdir())\n    open(sys.argv[1], 'w').write(os.getcwd())"
    ) as runner:
        first, second = runner.run([Line(("a",)), Line(("b",))], 10)
        assert (first.files, second.stdout) == ({"a": f"{SCRATCH}/work"}, "['a']\n")
        assert runner.run([Line(("c",))], 10)[0].stdout == "[]\n"


def test_a_hang_ends_its_session_and_not_the_probe(tmp_path):
    with runner_of(tmp_path, "def main(): time.sleep(int(sys.argv[1]))") as runner:
        assert [outcome.status for outcome in runner.run([Line(("600",)), Line(("0",))], 1)] == [HANG]
        assert runner.run([Line(("0",))], 10)[0].succeeded


def test_a_database_is_read_with_what_its_log_holds(tmp_path):
    source = """
        def main():
            sqlite3.connect("a.db").executescript("pragma journal_mode = wal; create table notes (id INTEGER)")
            os._exit(0)
    """
    with runner_of(tmp_path, source) as runner:
        assert runner.run([Line(())], 10)[0].tables == {"a.db": {"notes": {"id": "INTEGER"}}}


def test_no_link_leads_the_gate_out_of_the_folder(tmp_path):
    kept = save(tmp_path / "outside/kept", "private")
    files = (File("work/link", bytes(kept.parent), "link"), File("work/link/kept"), File("../outside/kept"))
    with runner_of(tmp_path, f"def main(): os.symlink({str(kept)!r}, 'leak')") as runner:
        assert runner.run([Line((), files=files)], 10)[0].files == {"leak": "<not a readable file>"}
        runner.run([Line(("again",))], 10)
    assert kept.read_text() == "private"
